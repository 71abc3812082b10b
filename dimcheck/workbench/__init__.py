"""Tools for testing conjectures: hand-written trees, and searches over small classes."""
