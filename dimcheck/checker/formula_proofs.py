"""The proof rules that only a formula can use, as in `rules.RULES`. A table's referee need not read them."""

FORMULA_PROOFS = {
    "rule": "rates",
    "z3": "first_order",
    "rank": "ranks",
    "rank/equations": "ranks",
    "scaled-rank": "scaled_ranks",
    "scaled-rank/equations": "scaled_ranks",
    "convex": "convexity",
    "convex/levels": "convexity",
    "labellings": "labellings",
    "alternation": "alternation",
    "order-types": "order_types",
}
