"""What the dimensions share that shatter a set with one concept for each way to take sides."""

from ..model.constraints import Concept, Model
from ..model.dimension import Rules
from ..model.pattern import Pattern
from ..model.table import Table


class Cubes(Pattern):
    """Each instance of a set has two sides. The set is shattered if some concept takes each choice of sides.
    In a witness, the bits of j, highest first, are the sides that the j-th concept takes.
    """

    rules: Rules = ("cases/splits", "lrat", "z3")

    def separate(self, m: Model, x: int, low: list[Concept], high: list[Concept]) -> None:
        """Requires that the two lists of concepts are on the two sides of x. No label is on both."""
        raise NotImplementedError

    def counting_bound(self, H: Table) -> float:
        return min(len(H).bit_length() - 1, len(H.instances))

    def state(self, m: Model, size: int) -> None:
        concepts, instances = m.concepts(2 ** min(size, 64)), m.instances(size, different=False)
        m.sorted_instances.append(instances)  # The definition treats all instances alike.
        for x in instances:
            sides = ([h for j, h in enumerate(concepts) if j >> (size - 1 - x) & 1 == bit] for bit in (0, 1))
            self.separate(m, x, *sides)
