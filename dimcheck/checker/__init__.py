"""Checks witnesses and certificates. Trusted code: it never searches."""
