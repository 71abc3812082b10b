"""Upper bounds that need no search: counting, and the relations between kinds. Trusted code."""

from __future__ import annotations

from collections.abc import Iterator

from dimcheck.classes.table import ConceptClass
from dimcheck.structures.kinds import KINDS, Kind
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
    "natarajan": ("ds", "graph", "lcl"),
    "ds": ("lcl", "graph"),
    "lcl": ("branching",),
}
_EQUAL_IF_BINARY = ("vc", "lcl", "natarajan", "graph", "ds")


def implied_bound(kind: Kind, other: Kind, other_bound: int, binary: bool) -> int | None:
    """The bound on `kind` that follows in one step from `other <= other_bound`, if there is one."""
    if binary and kind.name in _EQUAL_IF_BINARY and other.name in _EQUAL_IF_BINARY:
        return other_bound
    if other.name in _AT_MOST.get(kind.name, ()):
        return other_bound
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
    if other.name == "littlestone" or (other.name == "branching" and kind.indifferent):
        return sum(shape)  # Open every block; an indifferent tree's positions are an order.
    if other.name == "lcl" and kind.name != "littlestone" and shape[-1] == depth:
        return max(shape)  # Any one node is an LCL tree.
    if (kind.name, other.name) == ("indifferent-lcll", "lcll"):
        return depth
    return None


def bounding_kinds(kind: Kind, binary: bool) -> Iterator[Kind]:
    """The other kinds whose upper bounds bound this one."""
    for other in KINDS.values():
        if (
            other != kind
            and (binary or other.name != "vc")
            and implied_bound(kind, other, 1, binary) is not None
        ):
            yield other
