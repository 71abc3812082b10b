"""A class as a table of integers, and what the searches over it share.

Everything here computes a *gain*: E max_h sum_t eps_t scores[x_t, h], for fair signs eps. Shifting a
column or negating it changes no gain. For a binary class the scores are 0 and 1, and the gain is the
regret that fair coins force.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from dimcheck.classes.cells import Ints
from dimcheck.classes.labels import Label
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError, Undecided
from dimcheck.runtime.deadline import check_time

_WIDEST_SPREAD = 1 << 40
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class TooLarge(Undecided):
    """A search would outgrow its memory."""

    def __init__(self, message: str = "the search needs more memory than it may take") -> None:
        super().__init__(message)


class Scores:
    """`table[x, h] * unit` is concept h's value at instance x, up to a shift of each instance's values."""

    def __init__(self, table: Ints, unit: Fraction) -> None:
        self.table, self.unit = table, unit
        self._move_of: dict[bytes, tuple[int, bool]] = {}
        self.columns: list[int] = []
        """The instances that matter: one for each way of telling concepts apart."""
        for column, row in enumerate(table):
            check_time()
            if row.any() and row.tobytes() not in self._move_of:
                self._move_of[(row.max() - row).tobytes()] = len(self.columns), True
                self._move_of[row.tobytes()] = len(self.columns), False
                self.columns.append(column)
        self.columns = self.columns or [0]
        self._move_of.setdefault(table[self.columns[0]].tobytes(), (0, False))
        self.moves = table[self.columns]
        self.spreads = self.moves.max(axis=1)
        self.spread = int(self.spreads.max())

    @classmethod
    def of_signs(cls, H: ConceptClass) -> Scores:
        """Each column's first label is -1 and its second +1."""
        _require_total(H)
        if not H.is_binary:
            raise InputError(
                f"regret is for binary classes, and this one has {H.label_count} labels in a column; "
                "--values reads labels as numbers"
            )
        table = np.ascontiguousarray(H.codes.T)
        return cls(table - table.min(axis=1, keepdims=True), Fraction(2))

    @classmethod
    def of_values(cls, H: ConceptClass) -> Scores:
        """Labels are rational numbers, exactly as they are written."""
        _require_total(H)
        numbers = [[_rational(label) for label in labels] for labels in H.labels]
        shifted = [[number - least for number in column] for column in numbers for least in [min(column)]]
        flat = [number for column in shifted for number in column]
        unit = Fraction(math.gcd(*(n.numerator for n in flat)) or 1, math.lcm(*(n.denominator for n in flat)))
        if max(flat) / unit > _WIDEST_SPREAD:
            raise InputError("the values have too many digits for exact arithmetic; round them")
        table = np.stack(
            [np.array([int(n / unit) for n in column])[codes] for column, codes in zip(shifted, H.codes.T)]
        )
        table -= table.min(axis=1, keepdims=True)
        return cls(table.astype(holding(int(table.max()))), unit)

    def find(self, vector: Ints) -> tuple[int, bool] | None:
        """The move with these scores, and whether it has them only when it is negated."""
        return self._move_of.get(vector.tobytes())

    @cached_property
    def symmetries(self) -> Ints:
        from dimcheck.online.regret.symmetry import symmetries

        return symmetries(self)

    def gain_ceiling(self, rounds: int) -> Fraction:
        """No tree gains more. Along any tree a 0/1 concept's loss is binomial, and the chance that the best
        loss is at most k is at most the sum of the concepts' chances. Gain is convex in each column, so
        scores between 0 and `spread` gain no more than the extreme ones.
        """
        paths, within, least_loss = 1 << rounds, 0, 0
        for ways in binomials(rounds):
            within += ways * self.table.shape[1]
            least_loss += max(0, paths - within)
        return self.spread * (Fraction(rounds, 2) - Fraction(least_loss, paths))


def _require_total(H: ConceptClass) -> None:
    if H.undefined_cells:
        raise InputError(f"regret is for total classes, and this one has {H.undefined_cells} undefined cells")


def _rational(label: Label) -> Fraction:
    try:
        if isinstance(label, str) and "e" in label.lower():
            raise ValueError  # An exponent in text could ask for any number of digits.
        return Fraction(str(label))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"the label {label!r} is not a rational number") from None


def binomials(count: int) -> list[int]:
    row = [1]
    for taken in range(count):
        row.append(row[-1] * (count - taken) // (taken + 1))
    return row


def holding(magnitude: int) -> np.dtype[np.signedinteger]:
    """The smallest signed type for values up to this size."""
    return np.min_scalar_type(-magnitude - 1)


def unique_rows(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, and where among them each row is. Hashes sort them, and equality confirms it."""
    size = rows.shape[1] * rows.itemsize
    padded = np.zeros((len(rows), -(-size // 8) * 8), np.uint8)
    padded[:, :size] = np.ascontiguousarray(rows).view(np.uint8)
    words = padded.view(np.uint64)
    keys = words[:, 0].copy()
    for word in words.T[1:]:
        keys *= _MIXER
        keys ^= keys >> np.uint64(29)
        keys *= _MIXER
        keys += word
    check_time()
    order = np.argsort(keys)
    check_time()
    words = np.take(words, order, axis=0)
    fresh = np.zeros(len(rows), bool)
    fresh[0] = True
    for word in words.T:
        fresh[1:] |= word[1:] != word[:-1]
    check_time()
    places = np.empty(len(rows), np.int32)
    places[order] = np.cumsum(fresh, dtype=np.int32) - 1
    return np.take(rows, order[fresh], axis=0), places
