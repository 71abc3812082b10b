"""Each claim as a constraint problem. Trusted code: it calls no solver."""
