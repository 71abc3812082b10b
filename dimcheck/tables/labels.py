"""Turning users' values into codes. Labels are opaque: only equality within a column matters."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import compress
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.model.exact import Label, decimal_in, exact_value, respellings
from dimcheck.tables.cells import UNDEFINED, DenseCells, Ints, refuse_width, row_blocks

Encoded = tuple[Ints, list[tuple[Label, ...]]]
"""A table of codes, and for each column the label of each code."""


def as_label(value: Any) -> Label | None:
    """A value as a label that JSON can hold, or None if it is None, NaN or pandas' NA or NaT."""
    if type(value) is int:
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return value
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else float(value)
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, Number) and (number := _exact_label(value)) is not None:
        return number
    return str(value)


def _exact_label(number: Any) -> Label | None:
    """A Decimal or a Fraction as a decimal. A Fraction that no float equals stays `p/q`."""
    from decimal import Decimal

    if getattr(number, "denominator", None) == 1:
        return int(number)
    if hasattr(number, "denominator") and abs(number) < 2**53 and number == float(number):
        number = Decimal(float(number))
    return decimal_in(str(number))


def code_type(label_count: int) -> np.dtype[Any]:
    return np.min_scalar_type(-max(label_count, 1))


def in_order(values: Iterable[Label | None]) -> list[Label]:
    """The different labels: numbers in order, then text."""
    distinct = set(values)
    numbers: list[Any] = [y for y in distinct if isinstance(y, int | float)]
    return [*sorted(numbers), *sorted(y for y in distinct if isinstance(y, str))]


def encode_indexed(table: NDArray[Any], values: Sequence[Label | None]) -> Encoded:
    """Encodes a table whose cell i stands for `values[i]`. Values may repeat or go unused.

    A column's labels are `in_order`, and no two of them are one number, as `1/2` and 0.5 are.
    """
    codes, labels = _encoded(table, values)
    spelt = {y for y in values if isinstance(y, str) and exact_value(y) is not None}
    if spelt and any(respellings(column) for column in set(labels) if not spelt.isdisjoint(column)):
        usual: dict[Any, Label] = respellings(in_order(values))
        return _encoded(table, [usual.get(y, y) for y in values])
    return codes, labels


def _encoded_by_column(table: NDArray[Any], ranks: Ints, labels: Sequence[Label]) -> Encoded:
    """For a table with so many labels that a flag for each column and label would outweigh it."""
    codes, used = np.empty(table.shape[::-1], code_type(len(table) + 1)), []
    for x, column in enumerate(table.T):
        check_time()
        found, positions = np.unique(ranks[column], return_inverse=True)
        codes[x] = positions + UNDEFINED * (found[0] == 0)
        used.append(tuple(labels[rank - 1] for rank in found.tolist() if rank))
    return codes.T, used


def _encoded(table: NDArray[Any], values: Sequence[Label | None]) -> Encoded:
    height, width = table.shape
    refuse_width(width)
    labels = in_order(values)
    rank_of: dict[Label | None, int] = {label: rank for rank, label in enumerate(labels, 1)} | {None: 0}
    ranks, span = np.array([rank_of[value] for value in values], np.intp), len(labels) + 1
    if width * span > max(4 * table.size, 2**16):
        return _encoded_by_column(table, ranks, labels)
    offsets, present = np.arange(width) * span, np.zeros((width, span), np.bool_)
    for block in row_blocks(height, width):
        present.reshape(-1)[ranks.take(table[block]) + offsets] = True
    present[:, 0] = False
    code_of = np.cumsum(present, axis=1, dtype=code_type(span + 1)) - 1
    codes = np.empty(table.shape, code_type(int(code_of.max(initial=0)) + 1))
    for block in row_blocks(height, width):
        codes[block] = code_of.take(ranks.take(table[block]) + offsets)
    patterns = [column.tobytes() for column in present[:, 1:]]
    labels_of = {pattern: tuple(compress(labels, pattern)) for pattern in set(patterns)}
    return codes, [labels_of[pattern] for pattern in patterns]


def index_array(table: NDArray[Any]) -> tuple[Ints, list[Label | None]]:
    """A 2-D array of numbers or strings, in the form that `encode_indexed` takes."""
    if table.dtype.kind in "biu":
        low, high = min(int(table.min()), 0), max(int(table.max()), 0)
        if high - low < min(table.size + 256, 2**20):
            # No sorting is needed: a cell is its own index, from the list's end if it is negative.
            return table.astype(code_type(high - low + 1), copy=False), [*range(high + 1), *range(low, 0)]
    distinct = np.unique(np.concatenate([np.unique(table[block]) for block in row_blocks(*table.shape)]))
    positions = np.empty(table.shape, code_type(len(distinct)))
    for block in row_blocks(*table.shape):
        positions[block] = np.searchsorted(distinct, table[block])
    return positions, [as_label(y) for block in row_blocks(len(distinct)) for y in distinct[block].tolist()]


class LabelNumbers:
    """A number for each label, shared by all columns, so that cells can move between columns and tables."""

    def __init__(self) -> None:
        self._numbers: dict[Label | None, int] = {}

    def of(self, codes: Ints, labels: Sequence[tuple[Label, ...]]) -> Ints:
        """The number of each cell's label."""
        numbers = self._numbers
        lookup = np.array([numbers.setdefault(y, len(numbers)) for column in labels for y in (None, *column)])
        zeros = np.cumsum([1] + [len(column) + 1 for column in labels[:-1]])
        table = np.empty(codes.shape, code_type(len(numbers)))
        for block in row_blocks(*codes.shape):
            table[block] = lookup[codes[block] + zeros]
        return table

    def encoded(self, table: Ints) -> tuple[DenseCells, list[tuple[Label, ...]]]:
        """The cells and labels of a table of these numbers."""
        codes, labels = encode_indexed(table, list(self._numbers))
        return DenseCells(codes), labels
