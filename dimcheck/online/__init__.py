"""Learners, adversaries, the matches between them, and regret."""
