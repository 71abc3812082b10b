"""Deadlines, child processes, pools and compiled code. Knows nothing of the mathematics."""
