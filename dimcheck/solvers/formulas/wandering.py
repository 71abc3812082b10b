"""New labellings of fixed points, by small moves from concepts that are known. It needs no solver."""

from __future__ import annotations

import random
from collections.abc import Container, Sequence
from fractions import Fraction

import numpy as np

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.model.formulas.algebraic import Algebraic
from dimcheck.model.formulas.formula import Value, simplest
from dimcheck.model.formulas.grid import labels_of
from dimcheck.model.formulas.space import Point, Space
from dimcheck.solvers.formulas.samples import random_value, sample_points

_MOVES = 300
_STEPS = [sign * simplest(Fraction(2) ** power) for power in range(-4, 5) for sign in (1, -1)]


def is_rational(point: Point) -> bool:
    return not any(isinstance(value, Algebraic) for value in point.values())


def _moved(space: Space, point: Point, r: random.Random) -> Point:
    moved = dict(point)
    for name in r.choices(list(point), k=r.choice((1, 1, 2, 3))):
        is_real = (sort := space.scalars[name]).base == "real"
        moved[name] = simplest(moved[name] + r.choice(_STEPS)) if is_real else random_value(r, sort, 16, ())
    return moved


def _is_near_a_gap(bits: str, found: Container[str]) -> bool:
    return any(bits[:at] + "10"[int(bit)] + bits[at + 1 :] not in found for at, bit in enumerate(bits))


def wander(
    H: SymbolicClass, points: Sequence[Point], labels: Sequence[Value], found: dict[str, Point]
) -> None:
    """Adds to `found`, which has a concept for each of some labellings, until the moves stop bringing more.

    Moves start from the labellings that are one flip away from a missing one, at their latest concepts.
    """
    space, r, idle = H.concept_space, random.Random(len(found)), 0
    latest = {bits: h for bits, h in found.items() if is_rational(h)}
    while idle < len(points) and len(found) < 2 ** len(points):
        starts = [h for bits, h in latest.items() if _is_near_a_gap(bits, found)]
        moves = (_moved(space, r.choice(starts), r) for _ in range(_MOVES if starts else 0))
        if not (concepts := [*filter(space.admits, moves)] or sample_points(space, _MOVES, 8, (), r)):
            return
        values, codes = labels_of(H.formula, concepts, points)
        rows = np.array(["0" if y == labels[0] else "1" if y == labels[1] else "?" for y in values])[codes]
        met = {bits: h for bits, h in zip(map("".join, rows.tolist()), concepts) if "?" not in bits}
        idle = 0 if met.keys() - found.keys() else idle + 1
        latest |= met
        found |= met | found
