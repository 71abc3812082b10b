"""What is claimed about a class: kinds, witnesses, bounds and certificates."""
