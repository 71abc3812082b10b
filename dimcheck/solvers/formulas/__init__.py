"""Witnesses and bounds for a class that is given by a formula."""
