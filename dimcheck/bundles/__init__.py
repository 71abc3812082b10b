"""Folders for referees: the class, the claim in plain words, and the trusted code."""
