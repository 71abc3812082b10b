"""The two oldest dimensions for more than two labels."""

from ..model.constraints import Concept, Model, together
from ..model.table import Table
from .cubes import Cubes
from .shape import Shape


class Natarajan(Cubes):
    """The Natarajan dimension is the size of the largest shattered set, if each side is a single label."""

    rules = (*Cubes.rules, "cases/blocks", "cases/peeling")
    source, example = "Natarajan, Machine Learning 4 (1989)", ("hexagon", "natarajan", 1)

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        m.require(fork := together(low)(x) != together(high)(x))
        m.sorted_labels.append(fork.parts)  # The two sides can trade places.

    def plain_shape(self, H: Table, size: int) -> Shape | None:
        return (size,)


class Graph(Cubes):
    """The graph dimension is the size of the largest shattered set, if one side is a single label and the
    other is all the rest.
    """

    rules = (*Cubes.rules, "cases/blocks")
    source, example = "Natarajan, Machine Learning 4 (1989)", ("hexagon", "graph", 2)

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        label = together(low)(x)
        for concept in high:
            m.require(concept(x) != label)

    def plain_shape(self, H: Table, size: int) -> Shape | None:
        return (size,) if H.is_binary else None
