"""The sets of points that textbooks shatter."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count

from dimcheck.errors import InputError
from dimcheck.model.formulas.space import Point, Space

Vectors = Sequence[Sequence[int | Fraction]]


def usual_sets(space: Space, size: int) -> list[list[Point]]:
    """Sets of so many different points of the space, the likeliest first."""
    found: list[list[Point]] = []
    for vectors in _shapes(len(space.sorts), size) if "word" not in space.sorts.values() else ():
        for moved in _placements(vectors) if len(set(map(tuple, vectors))) == size else ():
            with suppress(InputError):
                points = list(map(space.point, moved))
                found += [points] * (points not in found)
                break
    return found


def _shapes(dimension: int, size: int) -> Iterator[Vectors]:
    """One with too few different points is passed over."""
    basis = [[int(axis == at) for axis in range(dimension)] for at in range(min(dimension, size))]
    if dimension > 1:
        yield basis
        yield [[0] * dimension, *basis][:size]
        yield [[sign * entry for entry in unit] for unit in basis for sign in (1, -1)][:size]
        yield [[1 - entry for entry in unit] for unit in basis]
        # Coordinate j of the i-th point is bit i of j, so that a single coordinate gives any labelling.
        yield [[axis >> at & 1 for axis in range(dimension)] for at in range(size)]
    yield [[t ** min(power, size) for power in range(1, dimension + 1)] for t in range(size)]
    if dimension > 1:
        yield [[*_on_circle(at / size), *[0] * (dimension - 2)] for at in range(size)]
        side = next(side for side in count(2) if side**dimension >= size)
        yield [[at // side**axis % side for axis in range(dimension)] for at in range(size)]
        r = random.Random(size)
        for reach in (2, 10):  # Points in general position.
            yield [[r.randint(-reach * size, reach * size) for _ in range(dimension)] for _ in range(size)]
    yield [[2**at] * dimension for at in range(size)]


def _on_circle(turn: float) -> tuple[Fraction, Fraction]:
    """A rational point of the unit circle, about so far round it."""
    slope = Fraction(math.tan(math.pi * turn)).limit_denominator(8)
    return (
        (Fraction(-1), Fraction(0))
        if turn == 0.5
        else ((1 - slope**2) / (1 + slope**2), 2 * slope / (1 + slope**2))
    )


def _placements(vectors: Vectors) -> Iterator[Vectors]:
    """As they are; whole and positive; and inside both the unit ball and the unit cube."""
    yield vectors
    scale = math.lcm(*(entry.denominator for vector in vectors for entry in vector))
    least = min(map(min, vectors))
    yield (whole := [[(entry - least) * scale + 1 for entry in vector] for vector in vectors])
    reach = 1 + max(map(sum, whole))
    yield [[Fraction(entry, reach) for entry in vector] for vector in whole]
