"""A fixed listing of a space's points, the smallest first."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, cycle

from dimcheck.clock import check_time
from dimcheck.model.formulas.formula import Formula, Value, simplest
from dimcheck.model.formulas.listing import MAX_LISTED, conditions_of, every_point
from dimcheck.model.formulas.sorts import Sort
from dimcheck.model.formulas.space import Point, Space

_NEAR = 100


def _values(sort: Sort, centre: int, size: int) -> Iterator[Value]:
    """A word's size is its length, and the size of p/q is |p| + q - 1. Numbers count from the centre, and a
    range from its start.
    """
    if sort.base == "word":
        yield from (bin(number)[3:] for number in range(1 << size, 2 << size))
    elif sort.base == "set":
        start = sort.within.start if sort.within else 0
        numbers = range(1 << size - 1, 1 << size) if size else ()
        yield from ("0" * start + bin(number)[:1:-1] for number in numbers) if size else [""]
    elif sort.base == "bool":
        yield bool(size)
    elif sort.within or not size:
        yield size + (sort.within.start if sort.within else centre)
    else:
        for q in range(1, size + 1 if sort.base == "real" else 2):
            if math.gcd(p := size + 1 - q, q) == 1:
                values = (centre + simplest(Fraction(sign * p, q)) for sign in (1, -1))
                yield from (value for value in values if value >= 0 or sort.base != "nat")


def _largest_size(sort: Sort) -> float:
    if sort.within:
        return sort.within.stop - sort.within.start - (sort.base != "set")
    return 1 if sort.base == "bool" else math.inf


def _completions(
    point: Point, scalars: Sequence[tuple[str, Sort, int]], size: int, conditions: Sequence[Formula]
) -> Iterator[Point]:
    """The points that add these scalars, of this total size. A condition is tried as soon as it can be."""
    check_time()
    if not scalars:
        yield point
        return
    (name, sort, centre), *others = scalars
    due = [each for each in conditions if each.variables.keys() <= {*point, name}]
    later = [each for each in conditions if each not in due]
    by_length = [each for each in due if sort.base == "word" and not each.operations & {"bit", "startswith"}]
    room = sum(_largest_size(other) for _, other, _ in others)
    for own in range(int(max(0, size - room)), int(min(size, _largest_size(sort))) + 1):
        if all(each({**point, name: "0" * own}) for each in by_length):
            for value in _values(sort, centre, own):
                check_time()
                if all(each(longer) for longer in [{**point, name: value}] for each in due):
                    yield from _completions({**point, name: value}, others, size - own, later)


def listing(space: Space) -> Iterator[Point]:
    """Every point whose numbers are rational comes up. Finitely many are listed again and again."""
    if points := every_point(space, MAX_LISTED):
        yield from cycle(points)
    # Words come last, so that a condition on their lengths rules out all of one length at once.
    scalars = sorted(space.scalars.items(), key=lambda scalar: scalar[1].held_as == "word")
    # A condition such as x > 10**6 would keep the listing from ever starting at 0.
    centre = {name: 0 if isinstance(y, str) else math.floor(y) for name, y in space.some_point().items()}
    placed = [(name, sort, centre[name] * (abs(centre[name]) > _NEAR)) for name, sort in scalars]
    for size in count():
        for point in _completions({}, placed, size, conditions_of(space)):
            yield {name: point[name] for name in space.scalars}
