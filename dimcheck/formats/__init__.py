"""Readers of files and of rows from Python, and the writer of class files."""
