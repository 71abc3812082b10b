"""Turning users' values into codes. Labels are opaque: only equality within a column matters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.cells import UNDEFINED, Ints, refuse_width, row_blocks
from dimcheck.errors import InputError
from dimcheck.runtime.deadline import check_time

Label = int | float | str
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
    if isinstance(value, Number) and not isinstance(value, complex):
        number: Any = value
        if abs(number) != float("inf"):
            if number == int(number):
                return int(number)
            if number == float(number):
                return float(number)
    return str(value)


def code_type(label_count: int) -> np.dtype[Any]:
    return np.min_scalar_type(-max(label_count, 1))


def in_order(values: Iterable[Label | None]) -> list[Label]:
    """The different labels: numbers in order, then text."""
    distinct = set(values)
    words = sorted(y for y in distinct if isinstance(y, str))
    return [*sorted(y for y in distinct if isinstance(y, int | float)), *words]


def encode_column(values: Any) -> tuple[Ints, tuple[Label, ...]]:
    """A column's codes and its labels, which are sorted with numbers before text."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biufU":
        distinct, positions = np.unique(values, return_inverse=True)
        found = [as_label(value) for value in distinct]
    else:
        seen: dict[Any, int] = {}
        try:
            positions = np.array([seen.setdefault(value, len(seen)) for value in values], np.int64)
        except TypeError:
            raise InputError("a label must be a single value, such as a number or a string") from None
        found = [as_label(value) for value in seen]
    labels = in_order(found)
    if len(labels) + found.count(None) != len(found):
        raise InputError("two different labels of one column have the same text; use numbers or strings")
    code_of: dict[Label | None, int] = {None: UNDEFINED} | {label: i for i, label in enumerate(labels)}
    return np.array([code_of[label] for label in found], code_type(len(labels)))[positions], tuple(labels)


def encode_columns(columns: Sequence[Any], height: int) -> Encoded:
    encoded = []
    for column in columns:
        check_time()
        encoded.append(encode_column(column))
    if not encoded:
        return np.zeros((height, 0), np.int8), []
    return np.stack([codes for codes, _ in encoded]).T, [labels for _, labels in encoded]


def encode_indexed(table: NDArray[Any], values: Sequence[Label | None]) -> Encoded:
    """Encodes a table whose cell i stands for `values[i]`. Values may repeat or go unused."""
    height, width = table.shape
    refuse_width(width)
    labels = in_order(values)
    rank_of: dict[Label | None, int] = {label: rank for rank, label in enumerate(labels, 1)} | {None: 0}
    ranks, span = np.array([rank_of[value] for value in values], np.intp), len(labels) + 1
    if width * span > max(4 * table.size, 2**16):
        codes, used = encode_columns([ranks[column] for column in table.T], height)
        codes = codes - np.array([column[0] == 0 for column in used], np.int8)
        return codes, [tuple(labels[int(rank) - 1] for rank in column if rank) for column in used]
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


def encode_array(table: NDArray[Any]) -> Encoded:
    if table.dtype.kind in "biufU" and table.size:
        return encode_indexed(*index_array(table))
    return encode_columns(list(table.T), len(table))
