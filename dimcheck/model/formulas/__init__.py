"""Classes that are given by a formula."""
