"""Turning users' values into codes. Labels are opaque: only equality within a column matters."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np

from dimcheck.classes.cells import UNDEFINED, Ints
from dimcheck.errors import InputError
from dimcheck.runtime.deadline import check_time

Label = int | float | str


def as_label(value: Any) -> Label | None:
    """A value as a label that JSON can hold, or None if it is None, NaN or pandas' NA or NaT."""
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
    labels = sorted({label for label in found if label is not None}, key=lambda y: (isinstance(y, str), y))
    if len(labels) + found.count(None) != len(found):
        raise InputError("two different labels of one column have the same text; use numbers or strings")
    code_of: dict[Label | None, int] = {None: UNDEFINED} | {label: i for i, label in enumerate(labels)}
    return np.array([code_of[label] for label in found], code_type(len(labels)))[positions], tuple(labels)


def encode_columns(columns: Sequence[Any], height: int) -> tuple[Ints, list[tuple[Label, ...]]]:
    encoded = []
    for column in columns:
        check_time()
        encoded.append(encode_column(column))
    if not encoded:
        return np.zeros((height, 0), np.int8), []
    return np.stack([codes for codes, _ in encoded]).T, [labels for _, labels in encoded]
