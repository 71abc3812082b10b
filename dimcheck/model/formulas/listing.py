"""The points of a space as arrays: all of them if they are few, or a sample of small ones. Trusted code."""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ...runtime.smt import Script, joined, numeral, satisfiable
from .formula import Formula, Value
from .grid import Coded, evaluate
from .sorts import Sort
from .space import Point, Space

_LARGEST_SIZE = 20
MAX_LISTED = 2**_LARGEST_SIZE


@dataclass(frozen=True)
class Points(Sequence[Point]):
    """For each scalar, its value at each of the points."""

    scalars: Mapping[str, Coded]

    @classmethod
    def of(cls, points: Sequence[Point]) -> Points:
        return cls({name: Coded.of(point[name] for point in points) for name in points[0]})

    def __len__(self) -> int:
        return next((len(codes) for _, codes in self.scalars.values()), 1)

    def __getitem__(self, at: Any) -> Any:
        return {name: values[codes.item(at)] for name, (values, codes) in self.scalars.items()}

    def take(self, index: Any) -> Points:
        return Points({name: Coded(values, codes[index]) for name, (values, codes) in self.scalars.items()})

    def times(self, other: Points) -> Points:
        mine, others = np.divmod(np.arange(len(self) * len(other)), len(other))
        return Points({**self.take(mine).scalars, **other.take(others).scalars})

    def meeting(self, conditions: Iterable[Formula]) -> Points:
        for condition in conditions:
            values, codes = evaluate(condition, self.scalars)
            self = self.take(np.array([value != 0 for value in values], bool)[codes])
        return self

    def simplest_first(self) -> Points:
        def weight(value: Value) -> float:
            return len(value) + value.count("1") if isinstance(value, str) else 3 * abs(value) + (value < 0)

        weights = sum(np.array(list(map(weight, values)))[codes] for values, codes in self.scalars.values())
        return self.take(np.argsort(weights, kind="stable"))


def _count(sort: Sort) -> float:
    if sort.within is None:
        return 2 if sort.base == "bool" else math.inf
    span = sort.within.stop - sort.within.start
    count = 2 ** min(span, _LARGEST_SIZE + 1) if sort.base == "set" else span
    return count if count <= MAX_LISTED else math.inf


def _values(sort: Sort, size: int) -> list[Value]:
    """In order: the whole numbers up to 2^size, or the words up to that length. A range starts anywhere."""
    if sort.base == "bool":
        return [False, True]
    if sort.base == "word":
        return [bin(number)[3:] for number in range(1, 2 << size)]
    if sort.base == "set":
        places = (sort.within or range(size))[:size]
        return ["", *("0" * places.start + bin(number)[:1:-1] for number in range(1, 1 << len(places)))]
    return list(
        (sort.within or range(0 if sort.base == "nat" else -(1 << size), (1 << size) + 1))[: 3 << size]
    )


def conditions_of(space: Space) -> list[Formula]:
    """The parts of the `where` that `and` joins. One without variables holds, as no space is empty."""
    if space.where is None:
        return []
    steps, joined = space.where.steps, {len(space.where.steps) - 1}
    for at in reversed(range(len(steps))):
        if at in joined and steps[at].operation == "and":
            joined = joined - {at} | {*steps[at].arguments}
    return [part for part in map(space.where.part, sorted(joined)) if part.variables]


def fewest_points(space: Space) -> float:
    """How many points the scalars give that the `where` leaves alone. Any number past the limit is inf."""
    free = space.scalars.keys() - (space.where.variables if space.where else ())
    return math.prod(float(_count(space.scalars[name])) for name in free)


def _lies_within(space: Space, endless: Sequence[str], reals: Sequence[Value], size: int) -> bool:
    """Whether z3 finds that at every point, these scalars are among `_values`, or if real among `reals`."""
    space.define(script := Script())
    terms, conditions = dict(zip(space.scalars, space.numbers(space.declare(script, "p")))), []
    for name in endless:
        sort, term = space.scalars[name], terms[name]
        start = numeral(sort.within.start if sort.within else 0, "Int")
        if sort.base == "real":
            conditions.append(joined("or", [f"(= {term} {numeral(y, 'Real')})" for y in reals], "false"))
        else:
            conditions.append(
                f"(<= (abs (- {term} {start})) {size if sort.held_as == 'word' else 1 << size})"
            )
    script.require(f"(not {joined('and', conditions, 'true')})")
    return not satisfiable(script)


def every_point(space: Space, most: float) -> Points | None:
    """In the order of their values. None if they may be too many.

    The variables go by name, as in the class's hash, and the first changes slowest.
    A `where` can confine an integer or a word, and a real number to the constants that it names.
    """
    steps = space.where.steps if space.where else ()
    reals = sorted({s.value for s in steps if s.operation == "constant" and s.sort in ("int", "real")})
    endless = [name for name, sort in space.scalars.items() if _count(sort) == math.inf]
    has_reals, has_equation = "real" in space.sorts.values(), any(s.operation == "=" for s in steps)
    fits = partial(_lies_within, space, endless, [Fraction(y) for y in reals])
    if fewest_points(space) > most or (has_reals and not has_equation):
        return None
    if endless and not fits(_LARGEST_SIZE - 1):
        return None
    size = bisect.bisect(range(_LARGEST_SIZE - 1), False, key=fits) if endless else 0
    points, conditions = Points({}), conditions_of(space)
    for name, sort in sorted(space.scalars.items(), key=lambda scalar: scalar[0].partition("[")[0]):
        values = reals if sort.base == "real" else _values(sort, size if name in endless else _LARGEST_SIZE)
        due = [each for each in conditions if name in each.variables]
        own = Points({name: Coded.of(values)}).meeting(each for each in due if len(each.variables) == 1)
        if len(points) * len(own) > MAX_LISTED:
            return None
        points = points.times(own)
        points = points.meeting(each for each in due if each.variables.keys() <= points.scalars.keys())
    return points if len(points) <= most else None


def _near(sort: Sort, numbers: Sequence[Value]) -> list[Value]:
    """The values of the sort that are among these sorted numbers, halfway between them, or just outside."""
    values, halfway = [], (Fraction(a + b, 2) for a, b in pairwise(numbers))
    for number in (*numbers, *halfway, numbers[0] - 1, numbers[-1] + 1):
        with suppress(ValueError):
            values.append(sort.value(number, ""))
    return values


def some_points(
    space: Space, size: int, count: int, random: np.random.Generator, numbers: Sequence[Value]
) -> Points:
    """Up to `count` of them, small or else near these numbers. Nothing rests on which they are."""
    conditions, choices = conditions_of(space), list[Points]()
    for name, sort in space.scalars.items():
        near = _near(sort, numbers) if numbers and sort.base in ("real", "int", "nat") else []
        own = Points({name: Coded.of(near or _values(sort, size))})
        choices.append(own.meeting(each for each in conditions if each.variables.keys() == {name}) or own)
    if math.prod(map(len, choices)) <= count:
        return reduce(Points.times, choices).meeting(conditions)
    drawn = (own.take(random.integers(len(own), size=count)).scalars for own in choices)
    return Points({name: values for scalars in drawn for name, values in scalars.items()}).meeting(conditions)
