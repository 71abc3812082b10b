"""Comparisons in which the labels' values count: by order, with a constant, or across instances."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from ..errors import InputError
from .constraints import Condition, Side
from .table import Label


def _value(label: Label, H: Any) -> Any:
    """A float is the decimal that it prints as. Text may spell a number, such as 1/3, or be a word."""
    if not isinstance(label, str):
        return label if isinstance(label, int) else Fraction(repr(label))
    from .exact import exact_value

    return H.value_of(label) if hasattr(H, "value_of") else exact_value(label) or label


def numbers(labels: Iterable[Any], H: Any = None) -> list[Any]:
    values = [_value(label, H) for label in labels]
    if words := [value for value in values if isinstance(value, str)]:
        raise InputError(f"this dimension needs labels that are numbers, and {words[0]!r} is not one")
    return values


def values_of(H: Any, side: Side, labels: Iterable[Label], by_order: bool) -> list[Any]:
    """What a side is worth at each of these labels."""
    concepts, _, constant = side
    if not concepts:
        return numbers([constant]) if by_order and isinstance(constant, str) else [constant]
    is_numeric = by_order or constant
    return [y + constant for y in numbers(labels, H)] if is_numeric else [_value(y, H) for y in labels]


def values_compare(H: Any, condition: Condition, *labels: set[Label]) -> bool:
    relation = condition.relation
    left, right = (values_of(H, side, own, relation[0] == "<") for side, own in zip(condition.parts, labels))
    if relation[0] == "<":
        return bool(max(left) < min(right) if relation == "<" else max(left) <= min(right))
    are_equal = isinstance(left[0], str) == isinstance(right[0], str) and left[0] == right[0]
    return len(left) == len(right) == 1 and are_equal == (relation == "==")
