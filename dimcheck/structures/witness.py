"""Witnesses of lower bounds. They hold names and labels, so they can be drawn without the class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from dimcheck.errors import InternalFault
from dimcheck.model.exact import Label
from dimcheck.runtime import display
from dimcheck.structures.shape import Shape, fork_positions, leaves_below

Row = tuple[Label, ...]


class Labelling(Protocol):
    """All that a witness needs of a class, finite or symbolic."""

    def labels_at(self, concepts: Sequence[str], instances: Sequence[str]) -> list[Label | None]:
        """The label of the i-th concept at the i-th instance. A name outside the class is a KeyError."""
        ...


class _Pictured:
    """Shows itself in a notebook."""

    def _repr_svg_(self) -> str:
        return display.markup(self)


@dataclass(frozen=True)
class Tree(_Pictured):
    """A tree of any shape; `structures.shape` explains forks and positions."""

    shape: Shape
    instances: tuple[str, ...]
    """The instance at each position."""
    labels: tuple[Label, ...]
    """The label on the edge into each vertex, from vertex 2 on."""
    concepts: tuple[str, ...]
    """The concept at each leaf, from left to right."""
    indifferent: bool = False
    order: tuple[str, ...] | None = None
    """For `branching`: the instances used, each once, in the order that they are asked."""
    rows: tuple[Row, ...] | None = None
    """For an indifferent or ordered tree: each leaf concept's labels along `sequence`."""

    @property
    def depth(self) -> int:
        """The number of blocks on a path or, for a single block, its size, as for `lcl`."""
        return self.shape[0] if len(self.shape) == 1 else len(self.shape)

    @property
    def levels(self) -> int:
        """The number of forks on a path."""
        return sum(self.shape)

    @property
    def sequence(self) -> tuple[str, ...]:
        return self.instances if self.order is None else self.order

    def instance_at(self, fork: int) -> str:
        return self.instances[fork_positions(self.shape)[fork]]

    def label_into(self, vertex: int) -> Label:
        return self.labels[vertex - 2]


@dataclass(frozen=True)
class ShatteredSet(_Pictured):
    """Instances, and the concepts whose `rows` on them show that the set is shattered.

    For `natarajan` and `graph` there are 2^d concepts, and the bits of j, highest first, say where the
    j-th differs from the first. For `ds` they are a pseudo-cube, in any order.
    """

    instances: tuple[str, ...]
    concepts: tuple[str, ...]
    rows: tuple[Row, ...]

    @property
    def depth(self) -> int:
        return len(self.instances)


Witness = Tree | ShatteredSet


def _defined(labels: list[Label | None]) -> Row:
    defined = tuple([label for label in labels if label is not None])
    if len(defined) != len(labels):
        raise InternalFault("an engine's witness uses an undefined cell")
    return defined


def _rows(H: Labelling, concepts: Sequence[str], instances: Sequence[str]) -> tuple[Row, ...]:
    width = len(instances)
    flat = _defined(H.labels_at([h for h in concepts for _ in instances], list(instances) * len(concepts)))
    return tuple(flat[i * width : (i + 1) * width] for i in range(len(concepts)))


def build_tree(
    H: Labelling,
    shape: Shape,
    instances: Sequence[str],
    concepts: Sequence[str],
    *,
    indifferent: bool = False,
    order: Sequence[str] | None = None,
) -> Tree:
    """The tree with these instances and leaves, its labels read off the class. It is not yet checked."""
    positions, levels = fork_positions(shape), sum(shape)
    vertices = range(2, 2 << levels)
    labels = H.labels_at(
        [concepts[leaves_below(vertex, levels).start] for vertex in vertices],
        [instances[positions[vertex >> 1]] for vertex in vertices],
    )
    rows = (
        _rows(H, concepts, order)
        if order is not None
        else _rows(H, concepts, instances)
        if indifferent
        else None
    )
    ordered = None if order is None else tuple(order)
    return Tree(shape, tuple(instances), _defined(labels), tuple(concepts), indifferent, ordered, rows)


def build_set(H: Labelling, instances: Sequence[str], concepts: Sequence[str]) -> ShatteredSet:
    return ShatteredSet(tuple(instances), tuple(concepts), _rows(H, concepts, instances))
