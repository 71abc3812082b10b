"""What the dimensions share that shatter a set with one concept for each way to take sides."""

from collections.abc import Iterable
from itertools import chain

from ..model.constraints import Concept, Model
from ..model.pattern import BY_COUNTING_LABELLINGS, Pattern
from ..model.table import Ints, Label, Table


def together(concepts: Iterable[Concept]) -> Concept:
    return Concept(tuple(chain.from_iterable([concept.numbers for concept in concepts])))


class Cubes(Pattern):
    """Each instance of a set has two sides. The set is shattered if some concept takes each choice of sides.
    In a witness, the bits of j, highest first, are the sides that the j-th concept takes.
    """

    rules: tuple[str, ...] = (
        "cases/splits",
        "cases/blocks",
        "lrat",
        "z3",
        "alternation",
        *BY_COUNTING_LABELLINGS,
    )

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        """Requires that the two lists of concepts are on the two sides of x. No label is on both."""
        raise NotImplementedError

    def splits(self, labels: tuple[Label, ...], common: Ints) -> Iterable[Ints]:
        """Each gives every label a part from 0 up, or -1. The possible sides are two parts of one split, the
        lower first, or lie within two. A side of one label matters only if `common` holds its code.
        """
        raise NotImplementedError

    def plain_shape(self, H: Table, size: int) -> tuple[int, ...] | None:
        return (size,) if H.is_binary else None

    def counting_bound(self, H: Table) -> float:
        return min(len(H).bit_length() - 1, len(H.instances))

    def state(self, m: Model, size: int) -> None:
        concepts, instances = m.concepts(2 ** min(size, 64)), m.instances(size, different=False)
        m.sorted_instances.append(instances)  # The definition treats all instances alike.
        for x in instances:
            sides = ([h for j, h in enumerate(concepts) if j >> (size - 1 - x) & 1 == bit] for bit in (0, 1))
            self.separate(m, x, *sides)
