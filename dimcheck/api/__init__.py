"""The library: a function for each command."""
