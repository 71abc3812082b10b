"""How mistakes on a known sequence grow with the number of rounds: constant, log or linear."""

from typing import Any

from ..model.dimension import Dimension
from ..model.table import Table

RATES = ("constant", "log", "linear")
RATE_KINDS = ("uniform", "universal")

# The kinds that have a tree of every depth in a class that contains thresholds, or cubes of every size.
UNBOUNDED_IN_THRESHOLDS = ("littlestone", "branching", "indifferent-littlestone")
UNBOUNDED_IN_CUBES = (*UNBOUNDED_IN_THRESHOLDS, "lcl", "vc", "lcll", "indifferent-lcll")
BOUNDS_ORDINARY_TREES = ("littlestone",)


def unbounded_with(kind: Any) -> str:
    """A kind that has no bound only if this one is as large as can be."""
    if not hasattr(kind, "blocks"):
        return str(kind.name)
    return "lcl" if max(kind.blocks) > 1 else "littlestone"


class Rate(Dimension):
    """A learner is given the whole sequence of instances, and predicts their labels one by one. A rate says
    whether its mistakes can stay bounded (constant), grow like the logarithm of the rounds, or grow linearly.
    """

    source = "arXiv:2605.30479"

    def check_class(self, H: Any) -> None:
        """Every class has rates."""

    def follows_by_counting(self, H: Any, side: str, value: int | str) -> bool:
        """Halving errs at most log2 |H| times on a table, and nobody errs more than once a round."""
        return (side, value) == ("at_most", "constant" if isinstance(H, Table) else "linear")


class Uniform(Rate):
    """The uniform rate has one bound for all sequences."""


class Universal(Rate):
    """The universal rate's bound may depend on the infinite sequence."""
