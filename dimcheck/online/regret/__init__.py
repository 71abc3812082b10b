"""Rademacher complexities and minimax regret, in exact arithmetic."""
