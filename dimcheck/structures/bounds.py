"""Upper bounds that need no search: counting, and the relations between kinds. Trusted code."""

from __future__ import annotations

import math

from dimcheck.classes.table import ConceptClass
from dimcheck.structures.kinds import Kind
from dimcheck.structures.shape import leaf_count, position_count


def counting_bound(H: ConceptClass, kind: Kind) -> int:
    """The greatest depth for which the class has enough concepts and instances.

    Leaves hold different concepts. No instance occurs twice on a path, or in an indifferent tree.
    """
    depth = 0
    while depth != kind.deepest:
        shape = kind.shape(depth + 1)
        instances = position_count(shape) if kind.indifferent else sum(shape)
        if leaf_count(shape) > len(H) or instances > len(H.instances):
            break
        depth += 1
    return depth


_AT_MOST = {
    "natarajan": ("ds", "graph", "lcl", "branching", "littlestone"),
    "ds": ("lcl", "graph", "branching", "littlestone"),
    "lcl": ("branching",),
}
_EQUAL_IF_BINARY = ("vc", "lcl", "natarajan", "graph", "ds")


def implied_bound(kind: Kind, other: Kind, other_bound: int, binary: bool) -> int | None:
    """The bound on `kind` that follows in one step from `other <= other_bound`, if there is one."""
    if binary and kind.name in _EQUAL_IF_BINARY and other.name in _EQUAL_IF_BINARY:
        return other_bound
    if other.name in _AT_MOST.get(kind.name, ()):
        return other_bound
    if kind.rounds is not None and other.name == "lcl":
        return sauer_bound(kind.rounds, other_bound)
    if kind.family == "set" or other.deepest is not None:
        return None
    depth = 0
    while depth != kind.deepest:
        if (needed := _depth_contained(kind, depth + 1, other)) is None:
            return None
        if needed > other_bound:
            break
        depth += 1
    return depth


def _depth_contained(kind: Kind, depth: int, other: Kind) -> int | None:
    """A depth of `other` that every witness of `kind` at `depth` contains."""
    shape = kind.shape(depth)
    if other.name == "littlestone" or (other.name == "branching" and kind.asks_in_order):
        return sum(shape)  # Open every block; an indifferent tree's positions are an order.
    if other.name == "lcl" and (kind.deepest is not None or kind.shape(2) != (1, 1)):
        return max(shape)  # Any one node is an LCL tree.
    if (kind.name, other.name) == ("indifferent-lcll", "lcll"):
        return depth
    return None


def sauer_bound(rounds: int, lcl_bound: int) -> int:
    """A trie of rank r has 2^r leaves or more, and at most C(T, 0) + ... + C(T, lcl)."""
    return sum(math.comb(rounds, size) for size in range(lcl_bound + 1)).bit_length() - 1
