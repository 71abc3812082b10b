"""A reader for each file format. Each is imported only when a file needs it."""
