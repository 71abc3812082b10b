"""A condition as a union of boxes: ranges of depths, one range per kind.

No depth falls when concepts or instances are added. So a class in a box stays in it when it is cut down to
one witness of each lower end, and a smallest class in a box is nothing but those witnesses.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.dimensions.shape import position_count
from dimcheck.model.dimension import Dimension
from dimcheck.workbench.conditions import Condition


@dataclass(frozen=True)
class Box:
    """The classes that have each `required` witness and no `forbidden` one, given by kind and depth."""

    required: tuple[tuple[Dimension, int], ...]
    forbidden: tuple[tuple[Dimension, int], ...]

    @property
    def fewest_concepts(self) -> int:
        return max((2 ** sum(kind.shape(depth)) for kind, depth in self.required), default=1)

    @property
    def most_instances(self) -> int:
        """How many instances the required witnesses can use between them."""
        return max(1, sum(position_count(kind.shape(depth)) for kind, depth in self.required))

    def witness_rows(self, labels: int) -> int:
        """How many concepts the required witnesses can use between them."""
        sizes = (labels**d if kind.name == "ds" else 2 ** sum(kind.shape(d)) for kind, d in self.required)
        return max(1, sum(sizes))


def depth_vectors(condition: Condition, instances: int) -> int:
    """How many times `covering_boxes` evaluates the condition."""
    return prod(_depths_that_fit(kind, instances) for kind in condition.kinds)


def covering_boxes(condition: Condition, instances: int) -> list[Box]:
    """Boxes that together hold exactly the classes on this many instances that meet the condition."""
    kinds, names = condition.kinds, [kind.name for kind in condition.kinds]
    sizes = [_depths_that_fit(kind, instances) for kind in kinds]

    def holds(depths: tuple[int, ...]) -> bool:
        check_time()
        return condition.holds(dict(zip(names, depths)))

    wanted = np.fromiter(map(holds, product(*map(range, sizes))), bool).reshape(sizes)
    uncovered, boxes = wanted.copy(), []
    while uncovered.any():
        check_time()
        sides = _grown(wanted, [int(depth) for depth in np.unravel_index(uncovered.argmax(), sizes)])
        uncovered[tuple(sides)] = False
        required = [(kind, side.start) for kind, side in zip(kinds, sides) if side.start]
        forbidden = [(kind, side.stop) for kind, side, size in zip(kinds, sides, sizes) if side.stop < size]
        boxes.append(Box(tuple(required), tuple(forbidden)))
    return sorted(boxes, key=lambda box: box.witness_rows(2))


def _depths_that_fit(kind: Dimension, instances: int) -> int:
    """How many depths, from 0 on, have witnesses that need no more instances than these."""
    needs = position_count if kind.indifferent else sum
    return sum(needs(kind.shape(depth)) <= instances for depth in range((kind.deepest or instances) + 1))


def _grown(wanted: NDArray[np.bool_], point: list[int]) -> list[slice]:
    """A maximal box of wanted vectors round a point. It grows downwards first, to need smaller witnesses."""
    sides = [slice(depth, depth + 1) for depth in point]
    for down, up in ((1, 0), (0, 1)):
        for axis, size in enumerate(wanted.shape):
            while sides[axis].start - down >= 0 and sides[axis].stop + up <= size:
                wider = slice(sides[axis].start - down, sides[axis].stop + up)
                if not wanted[(*sides[:axis], wider, *sides[axis + 1 :])].all():
                    break
                sides[axis] = wider
    return sides
