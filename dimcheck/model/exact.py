"""Numbers as labels, held exactly and in forms that JSON can carry.

A number is an int if it is whole, and a float if the float's shortest spelling is exact: 0.1 is 1/10.
Any other is text: a decimal with more digits than a float keeps, or a fraction in lowest terms, as `1/3`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .table import Label as Label

if TYPE_CHECKING:
    from fractions import Fraction

_DECIMAL = re.compile(r"[+-]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?0*[0-9]{1,3})?")
_RATIO = re.compile(r"-?[1-9][0-9]*/(?!1$)[1-9][0-9]*")
_TYPESET_MINUS = ("\N{MINUS SIGN}", "\N{EN DASH}")
_LONGEST_NUMBER = 1000
_DIGITS_A_FLOAT_KEEPS = 15


def decimal_in(text: str) -> Label | None:
    """The number that this decimal spells, if it is one. A leading zero, as in `01`, makes it a word.

    >>> [decimal_in(text) for text in ("1.0", "5e-1", "1.000000000000000010", "01")]
    [1, 0.5, '1.00000000000000001', None]
    """
    if len(text) > _LONGEST_NUMBER or not _DECIMAL.fullmatch(text):
        return None
    rounded = float(text)
    is_short = len(text) <= _DIGITS_A_FLOAT_KEEPS and "e" not in text.lower()
    # numpy.savetxt spells a float with 19 digits, most of which its user never wrote.
    if is_short or (abs(rounded) < 2**53 and (text == repr(rounded) or text == f"{rounded:.18e}")):
        return int(rounded) if rounded.is_integer() else rounded
    from decimal import Context, Decimal

    exact = Decimal(text)
    if exact == exact.to_integral_value():
        return int(exact)
    return rounded if Decimal(repr(rounded)) == exact else str(exact.normalize(Context(_LONGEST_NUMBER)))


def is_long_decimal(label: object) -> bool:
    return isinstance(label, str) and decimal_in(label) == label


def exact_value(label: Label | None) -> Fraction | None:
    """The number that a label is, or None for a word. `2/4` and `0/1` are words, as genotypes are.

    >>> [str(exact_value(label)) for label in (0.1, "1/3", "2/4", "red")]
    ['1/10', '1/3', 'None', 'None']
    """
    if isinstance(label, str) and label.startswith(_TYPESET_MINUS):
        label = decimal_in(negative := f"-{label[1:]}") or negative
    is_ratio = isinstance(label, str) and len(label) <= _LONGEST_NUMBER and _RATIO.fullmatch(label)
    if label is None or (isinstance(label, str) and not is_ratio and not is_long_decimal(label)):
        return None
    from fractions import Fraction

    value = Fraction(label if isinstance(label, int) else str(label))
    return None if is_ratio and str(value) != label else value


def is_word(label: Label | None) -> bool:
    return isinstance(label, str) and exact_value(label) is None


def is_fractional(label: Label | None) -> bool:
    """Whether it is a decimal that is not whole, as a score is."""
    return isinstance(label, float) or is_long_decimal(label)


def respellings(labels: Iterable[Label]) -> dict[Label, Label]:
    """For each label that is the same number as an earlier one, that one."""
    first: dict[Fraction, Label] = {}
    numbers = ((label, value) for label in labels if (value := exact_value(label)) is not None)
    return {label: first[value] for label, value in numbers if first.setdefault(value, label) != label}
