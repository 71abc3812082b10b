"""The table of relations between dimensions."""

import math
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from ..model.dimension import Dimension
from ..model.table import Table

_PAPER = "arXiv:2605.30479"
_CUBES = "a Natarajan cube is a pseudo-cube, which holds an LCL tree and a graph-shattered set"
_LARGEST_BOUND = 64

_ORDERED = ("indifferent-littlestone", "indifferent-lcll", "indifferent-shape", "branching", "mistakes")
_WITH_BLOCKS = ("lcl", "vc", "lcll", "shape", "indifferent-lcll", "indifferent-shape")
_ALIKE_IF_BINARY = ("vc", "lcl", "natarajan", "graph", "ds")


def _same(kind: Any, bound: int) -> int:
    return bound


def _deepest(measure: Callable[[tuple[int, ...]], int]) -> Callable[[Any, int], int]:
    """The greatest depth at which this measure of the kind's shape is within the bound."""
    return lambda kind, b: next(d for d in count() if d == kind.largest or measure(kind.shape(d + 1)) > b)


def sauer_bound(rounds: int, lcl_bound: int) -> int:
    """A trie of rank r has 2^r leaves or more, and at most C(T, 0) + ... + C(T, lcl)."""
    return sum(math.comb(rounds, size) for size in range(lcl_bound + 1)).bit_length() - 1


class Relation(NamedTuple):
    """If one of the `others` is at most b, each of the `kinds` is at most bound(kind, b)."""

    kinds: tuple[str, ...]
    others: tuple[str, ...]
    bound: Callable[[Any, int], int]
    source: str
    needs_binary: bool = False


RELATIONS = (
    Relation(_ALIKE_IF_BINARY, _ALIKE_IF_BINARY, _same, "with two labels the definitions coincide", True),
    Relation(("natarajan", "ds"), ("ds", "graph", "lcl", "branching", "littlestone"), _same, _CUBES),
    Relation(("lcl",), ("branching",), _same, "a block is a sequence"),
    Relation(("mistakes",), ("lcl",), lambda kind, bound: sauer_bound(kind.largest, bound), _PAPER),
    Relation((*_ORDERED, *_WITH_BLOCKS), ("littlestone",), _deepest(sum), "open every block"),
    Relation(_ORDERED, ("branching",), _deepest(sum), "open every block, and keep the sequence"),
    Relation(_WITH_BLOCKS, ("lcl",), _deepest(max), "any one node is an LCL tree"),
    Relation(("indifferent-lcll",), ("lcll",), _same, "an indifferent tree is a tree"),
)


def implied_bound(H: Any, kind: Dimension, other: Dimension, bound: int) -> int | None:
    """The bound on `kind` that follows in one step from `other <= bound`, if there is one."""
    family = kind.name.partition(":")[0]
    # Only a binary class has a bound on vc, and for a formula nothing else tells without a solver.
    is_binary = "vc" in (family, other.name) or (isinstance(H, Table) and H.is_binary)
    for relation in RELATIONS if bound < _LARGEST_BOUND else ():
        if family in relation.kinds and other.name in relation.others and is_binary >= relation.needs_binary:
            return relation.bound(kind, bound)
    return None
