"""Fast searches for particular families of dimensions. Write no new dimension in their style."""
