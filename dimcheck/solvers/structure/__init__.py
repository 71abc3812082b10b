"""Finding a table's structure, whatever the order of its rows and columns and the names of its labels."""
