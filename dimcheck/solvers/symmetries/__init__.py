"""Finding the symmetries of a table, and computing with the group that they generate."""
