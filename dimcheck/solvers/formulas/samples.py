"""Tables of random points of a class. Whatever witness such a table has, the class has too."""

from __future__ import annotations

import random
from collections.abc import Sequence
from fractions import Fraction

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.model.formulas.formula import Value, simplest
from dimcheck.model.formulas.grid import labels_of
from dimcheck.model.formulas.sorts import Sort
from dimcheck.model.formulas.space import Point, Space
from dimcheck.tables.cells import DenseCells
from dimcheck.tables.labels import encode_indexed

_DRAWS_PER_POINT = 4


def random_value(r: random.Random, sort: Sort, reach: int, marks: Sequence[Value]) -> Value:
    """A number is within `reach` of 0 or, less often, of one of the formula's constants."""
    if sort.base == "bool":
        return r.random() < 0.5
    if sort.held_as == "word":
        length = r.randint(0, 2 * reach.bit_length()) if sort.within is None else min(sort.within.stop, 64)
        bits = "".join(r.choice("01") if at in (sort.within or [at]) else "0" for at in range(length))
        return bits.rstrip("0") if sort.base == "set" else bits
    if sort.within:
        return r.randrange(sort.within.start, sort.within.stop)
    number: Value = r.randint(-reach, reach)
    if sort.base == "real" and r.random() < 0.25:
        number = Fraction(number, r.choice((2, 1 << reach.bit_length())))
    if marks and r.random() < 0.25:
        number += r.choice(marks)
    return (
        simplest(number) if sort.base == "real" else abs(int(number)) if sort.base == "nat" else int(number)
    )


def sample_points(
    space: Space, count: int, reach: int, marks: Sequence[Value], r: random.Random
) -> list[Point]:
    """Up to so many different points, at all scales up to `reach`."""
    points: dict[tuple[Value, ...], Point] = {}
    for _ in range(_DRAWS_PER_POINT * count):
        check_time()
        own_reach = round(reach ** r.random()) + 1
        point = {name: random_value(r, sort, own_reach, marks) for name, sort in space.scalars.items()}
        if space.admits(point):
            points[tuple(point.values())] = point
        if len(points) == count:
            break
    return list(points.values())


def sample_table(H: SymbolicClass, concepts: int, instances: int, seed: int) -> ConceptClass | None:
    """None if the conditions let no point through."""
    formulas = filter(None, [H.formula, *[space.where for space in H.spaces]])
    steps = (step for formula in formulas for step in formula.steps if step.operation == "constant")
    marks, r = sorted({step.value for step in steps if step.sort in ("int", "real")}), random.Random(seed)
    # A single variable needs a wide range to give many points.
    reach = 8 + round(instances ** (1 / len(H.instance_space.sorts)))
    columns = sample_points(H.instance_space, instances, reach, marks, r)
    rows = sample_points(H.concept_space, concepts, 2 * reach, marks, r)
    if not (rows and columns):
        return None
    values, table = labels_of(H.formula, rows, columns)
    codes, labels = encode_indexed(table, [None if value is None else H.label_for(value) for value in values])
    names = list(map(H.instance_space.name, columns)), list(map(H.concept_space.name, rows))
    return ConceptClass.from_cells(DenseCells(codes), labels, *names)
