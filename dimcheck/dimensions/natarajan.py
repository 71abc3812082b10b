"""The two oldest dimensions for more than two labels."""

from collections.abc import Iterable

import numpy as np

from ..model.constraints import Concept, Model
from ..model.table import Ints, Label, Table
from .cubes import Cubes, together


class Natarajan(Cubes):
    """The Natarajan dimension is the size of the largest shattered set, if each side is a single label."""

    rules, ignores_values = (*Cubes.rules, "cases/peeling", "convex"), True
    source, example = "Natarajan, Machine Learning 4 (1989)", ("hexagon", "natarajan", 1)

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        m.require(fork := together(low)(x) != together(high)(x))
        m.sorted_labels.append(fork.parts)  # The two sides can trade places.

    def splits(self, labels: tuple[Label, ...], common: Ints) -> Iterable[Ints]:
        return [np.arange(len(labels))]

    def plain_shape(self, H: Table, size: int) -> tuple[int, ...] | None:
        return (size,)


class Graph(Cubes):
    """The graph dimension is the size of the largest shattered set, if one side is a single label and the
    other is all the rest.
    """

    ignores_values = True
    source, example = "Natarajan, Machine Learning 4 (1989)", ("hexagon", "graph", 2)

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        label = together(low)(x)
        for concept in high:
            m.require(concept(x) != label)

    def splits(self, labels: tuple[Label, ...], common: Ints) -> Iterable[Ints]:
        """Of two labels, either gives the same two parts."""
        return ((np.arange(len(labels)) != y).astype(int) for y in common[: 1 if len(labels) == 2 else None])
