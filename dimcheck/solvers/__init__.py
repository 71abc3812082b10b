"""The back ends, and the choice among them. Nothing here is trusted."""
