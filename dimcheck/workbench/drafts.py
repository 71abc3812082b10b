"""A tree as someone wrote it, before it meets a class."""

from __future__ import annotations

from dataclasses import dataclass

from dimcheck.dimensions.shape import Shape, fork_positions
from dimcheck.model.dimension import Dimension
from dimcheck.model.exact import Label
from dimcheck.structures.witness import Tree


@dataclass(frozen=True)
class Draft:
    """A complete binary tree, numbered as in `dimensions.shape`. Its leaves may lack concepts."""

    shape: Shape
    """The blocks as they were written."""
    asked: tuple[str, ...]
    """The instance at each fork, from fork 1 on."""
    labels: tuple[Label, ...]
    concepts: tuple[str | None, ...]
    kind: Dimension | None = None
    indifferent: bool = False
    order: tuple[str, ...] | None = None

    def clash(self, shape: Shape) -> tuple[int, int] | None:
        """Two forks that share a position of this shape and ask different instances, if there are any."""
        first_fork: dict[int, int] = {}
        for fork, position in enumerate(fork_positions(shape)[1:], 1):
            first = first_fork.setdefault(position, fork)
            if self.asked[first - 1] != self.asked[fork - 1]:
                return first, fork
        return None

    def fits(self, shape: Shape) -> bool:
        return sum(shape) == sum(self.shape) and self.clash(shape) is None

    def shape_for(self, kind: Dimension) -> Shape | None:
        """The kind's shape that has as many forks on a path as this tree."""
        levels = sum(self.shape)
        return next((s for s in map(kind.shape, range(levels + 1)) if sum(s) == levels), None)

    @property
    def blocks(self) -> Shape:
        """The shape of the stated kind if it fits, else the written one if it fits, else single forks."""
        stated = self.shape_for(self.kind) if self.kind else None
        return next((s for s in (stated, self.shape) if s and self.fits(s)), (1,) * sum(self.shape))

    def as_tree(self, shape: Shape) -> Tree:
        """The plain tree of a shape that fits, with empty names for missing concepts."""
        instances = dict(sorted(zip(fork_positions(shape)[1:], self.asked)))
        return Tree(shape, tuple(instances.values()), self.labels, tuple(h or "" for h in self.concepts))
