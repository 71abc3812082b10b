"""A class as a table of integers, and what the searches over it share.

Everything here computes a *gain*: E max_h sum_t eps_t scores[x_t, h], for fair signs eps. Shifting a
column or negating it changes no gain. For a binary class the scores are 0 and 1, and the gain is the
regret that fair coins force.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.errors import Undecided
from dimcheck.tables.cells import Ints

Values = NDArray[Any]
_SHORT_ROW = 48
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class TooLarge(Undecided):
    """A search would outgrow its memory."""

    def __init__(self, message: str = "the search needs more memory than it may take") -> None:
        super().__init__(message)


class Scores:
    """`table[x, h] * unit` is concept h's value at instance x, up to a shift of each instance's values.

    No two concepts may be equal. `columns` names the table's instances, if they are only some of a class's.
    """

    def __init__(self, table: Ints, unit: Fraction, columns: Sequence[int] | None = None) -> None:
        self.table, self.unit = table, unit
        self._move_of: dict[bytes, tuple[int, bool]] = {}
        kept: list[int] = []
        for index, row in enumerate(table):
            check_time()
            if row.any() and row.tobytes() not in self._move_of:
                self._move_of[(row.max() - row).tobytes()] = len(kept), True
                self._move_of[row.tobytes()] = len(kept), False
                kept.append(index)
        kept = kept or [0]
        self.columns = kept if columns is None else [columns[index] for index in kept]
        """The instances that matter: one for each way of telling concepts apart."""
        self._move_of.setdefault(table[kept[0]].tobytes(), (0, False))
        self.moves = table[kept]
        self.spreads = self.moves.max(axis=1)
        self.spread = int(self.spreads.max())

    @cached_property
    def floats(self) -> NDArray[np.float64]:
        """A row for each concept, and a column for each move."""
        return self.moves.T.astype(float)

    @cached_property
    def squares(self) -> NDArray[np.float64]:
        return self.floats if self.spread == 1 else self.floats**2

    def find(self, vector: Ints) -> tuple[int, bool] | None:
        """The move with these scores, and whether it has them only when it is negated."""
        return self._move_of.get(vector.tobytes())

    @cached_property
    def symmetries(self) -> Ints:
        from dimcheck.online.regret.symmetry import symmetries

        return symmetries(self.moves)


def gain_ceiling(concepts: int, spread: int, rounds: int) -> Fraction:
    """No tree gains more. Along any tree a 0/1 concept's loss is binomial, and the chance that the best
    loss is at most k is at most the sum of the concepts' chances. Gain is convex in each column, so
    scores between 0 and `spread` gain no more than the extreme ones.
    """
    paths, within, least_loss = 1 << rounds, 0, 0
    for ways in binomials(rounds):
        within += ways * concepts
        least_loss += max(0, paths - within)
    return spread * (Fraction(rounds, 2) - Fraction(least_loss, paths))


def binomials(count: int) -> list[int]:
    row = [1]
    for taken in range(count):
        row.append(row[-1] * (count - taken) // (taken + 1))
    return row


def smallest_int_type(magnitude: int) -> np.dtype[np.signedinteger]:
    """The smallest signed type for values up to this size."""
    return np.min_scalar_type(-magnitude - 1)


def holding(values: Values, magnitude: int) -> Values:
    """The values as machine integers if results up to this size fit them, and else as Python's."""
    return values.astype(np.int64 if magnitude < 1 << 62 else object, copy=False)


def least_in_rows(rows: Ints) -> Ints:
    """numpy is slow to reduce along short rows."""
    least: Ints = np.ascontiguousarray(rows.T).min(axis=0) if rows.shape[1] < _SHORT_ROW else rows.min(axis=1)
    return least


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
