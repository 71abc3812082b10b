"""How mistakes on a known sequence grow with the number of rounds: constant, log or linear."""

from typing import Any

from ..model.dimension import Dimension
from ..model.table import Table
from . import FAMILY_OF_CLASS, kind_named

RATES = ("constant", "log", "linear")
RATE_KINDS = ("uniform", "universal")

# The kinds that have a witness of every size in a class that contains a pattern. The pattern's two labels may
# differ from instance to instance. Only `threshold` could mind, and half of the instances have them in one
# order: stairs that go down are stairs that go up, read from the other end.
UNBOUNDED_IN_THRESHOLDS = ("littlestone", "branching", "indifferent-littlestone", "threshold", "eluder")
UNBOUNDED_IN_SINGLETONS = ("star", "eluder")  # A singleton at a further instance is the centre.
UNBOUNDED_IN_GRAPH_CUBES = ("graph", *UNBOUNDED_IN_SINGLETONS)
UNBOUNDED_IN_CUBES = (
    *UNBOUNDED_IN_THRESHOLDS,
    *("lcl", "vc", "lcll", "indifferent-lcll", "natarajan", "graph", "pseudo", "star", "dual-vc"),
)
BOUNDS_ORDINARY_TREES = ("littlestone",)
# For the two rules that turn a finite depth into a rate, the kinds that they take.
REFUTED_KINDS = {"bounded-trees": ("littlestone", "branching"), "bounded-lcl": ("lcl",)}


def family_and_gap(kind: Any) -> tuple[str | None, Any]:
    """The entry for a kind in the lists above, and how far apart the pattern's labels must be for it."""
    family = FAMILY_OF_CLASS.get(type(kind).__name__)
    return ("pseudo", 2 * kind.scale) if family == "fat" else (family, 0)


def unbounded_with(kind: Any) -> Any:
    """A kind that has no bound only if this one is as large as can be."""
    if not hasattr(kind, "blocks"):
        return kind
    return kind_named("lcl" if max(kind.blocks) > 1 else "littlestone")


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
