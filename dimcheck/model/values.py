"""Comparisons in which the labels' values count: by order, with a constant, or across instances."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from ..errors import InputError
from .constraints import Condition, Side
from .table import Label, Table


def _value(H: Any, label: Label) -> Any:
    """A float is the decimal that it prints as. Text may spell a number, such as 1/3, or be a word."""
    if not isinstance(label, str):
        return label if isinstance(label, int) else Fraction(repr(label))
    from .exact import exact_value

    return (exact_value(label) or label) if isinstance(H, Table) else H.value_of(label)


def values_of(H: Any, side: Side, labels: Iterable[Label], by_order: bool) -> list[Any]:
    """What a side is worth at each of these labels."""
    concepts, _, constant = side
    values = [_value(H, label) for label in labels] if concepts else [constant]
    shift = constant if concepts else 0
    if (by_order or shift) and (words := [value for value in values if isinstance(value, str)]):
        raise InputError(f"this dimension needs labels that are numbers, and {words[0]!r} is not one")
    return [value + shift for value in values] if shift else values


def values_compare(H: Any, condition: Condition, *labels: set[Label]) -> bool:
    relation = condition.relation
    left, right = (values_of(H, side, own, relation[0] == "<") for side, own in zip(condition.parts, labels))
    if relation[0] == "<":
        return bool(max(left) < min(right) if relation == "<" else max(left) <= min(right))
    are_equal = isinstance(left[0], str) == isinstance(right[0], str) and left[0] == right[0]
    return len(left) == len(right) == 1 and are_equal == (relation == "==")
