"""The constraint model, and the classes that it speaks of. Trusted code."""
