"""A class's labels as whole numbers, and as much of its table as the searches can hold."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.limits import MAX_REGRET_SPREAD, MAX_REGRET_STEPS
from dimcheck.model.exact import Label, decimal_in, exact_value
from dimcheck.online.regret.scores import Scores, smallest_int_type
from dimcheck.solvers.accelerators.subtable import minority_counts
from dimcheck.tables.cells import DenseCells, Ints, distinct_rows, row_blocks

_MOST_CELLS = 1 << 23
_FEWEST_INSTANCES = 16


class Scoring:
    """With `values`, labels are rational numbers. Otherwise a column's first is -1 and its second +1.

    A score of 1 is worth `unit`, and no instance's scores differ by more than `spread`.
    """

    def __init__(self, H: ConceptClass, values: bool = False) -> None:
        if not values and not H.is_binary:
            raise InputError(
                f"--tree is for binary classes, and this one has {H.label_count} labels in a column; "
                "--values reads labels as numbers"
            )
        self._H = H
        self.unit, self._scores_of = _whole_numbers(set(H.labels)) if values else (Fraction(2), {})
        self.spread = max((int(scores.max()) for scores in self._scores_of.values()), default=1)

    def table(self, columns: Sequence[int] | Ints) -> Ints:
        """A row of scores for each of these instances, the least being 0."""
        table = np.array(self._H.cells.columns(columns).T, order="C")
        if self._scores_of:
            rows = [self._scores_of[self._H.labels[x]][codes] for x, codes in zip(columns, table)]
            table = np.array(rows, smallest_int_type(self.spread))
        table -= table.min(axis=1, keepdims=True)
        return table

    def scores(self) -> tuple[Scores, bool]:
        """The scores to search, and whether they are the whole class's.

        A large class gives its most evenly split instances, whose gains are lower bounds.
        """
        room = max(_MOST_CELLS // len(self._H), _FEWEST_INSTANCES)
        order = np.arange(len(self._H.instances))
        if len(order) > room:
            order = np.argsort(-minority_counts(self._H.cells), kind="stable")
        first: dict[bytes, int] = {}
        for column, row in self._rows(order):
            first.setdefault(row.tobytes(), column)
            if len(first) > room:
                break
        columns = sorted(list(first.values())[:room])
        # Different labels may spell one number, and concepts may differ only at instances left out.
        concepts, _ = distinct_rows(DenseCells(np.ascontiguousarray(self.table(columns).T)))
        return Scores(np.ascontiguousarray(concepts.codes.T), self.unit, columns), len(first) <= room

    def _rows(self, columns: Ints) -> Iterator[tuple[int, Ints]]:
        for block in row_blocks(len(columns), len(self._H)):
            yield from zip(columns[block].tolist(), self.table(columns[block]))


def _whole_numbers(columns: set[tuple[Label, ...]]) -> tuple[Fraction, dict[tuple[Label, ...], Ints]]:
    """The largest unit that measures all differences within a column, and each label's score in it."""
    shifted: dict[tuple[Label, ...], list[Fraction]] = {}
    unit = widest = Fraction(0)
    for labels in columns:
        numbers = list(map(_rational, labels))
        least = min(numbers)
        shifted[labels] = [number - least for number in numbers]
        for gap in shifted[labels]:
            check_time()
            unit = Fraction(
                math.gcd(unit.numerator, gap.numerator), math.lcm(unit.denominator, gap.denominator)
            )
            widest = max(widest, gap)
            if widest > unit * MAX_REGRET_STEPS or widest > MAX_REGRET_SPREAD:
                raise InputError(
                    "the values have too many digits for exact arithmetic; round or scale them to at most 12"
                )
    unit = unit or Fraction(1)
    return unit, {labels: np.array([int(gap / unit) for gap in gaps]) for labels, gaps in shifted.items()}


def _rational(label: Label) -> Fraction:
    """Text that would be a word elsewhere, as `2/4` or "0.50", is the number that it spells."""
    check_time()
    value = exact_value(label)
    if value is None:
        value = exact_value(decimal_in(str(label).strip()))
    # Any other exponent could ask for any number of digits.
    if value is None and "e" not in str(label).lower():
        with suppress(ValueError, ZeroDivisionError):
            value = Fraction(label)
    if value is None:
        raise InputError(f"the label {label!r} is not a rational number")
    return value
