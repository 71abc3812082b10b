"""The two ways in which a table's cells are stored.

A cell holds a code: the position of its label in its column's list of labels, or UNDEFINED.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimcheck.errors import InputError
from dimcheck.limits import MAX_CELLS

Ints = NDArray[np.signedinteger[Any]]
UNDEFINED = -1


def concatenated_ranges(starts: Ints, lengths: Ints) -> Ints:
    ends = np.cumsum(lengths)
    ranges: Ints = np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)
    return ranges


@dataclass(frozen=True, eq=False)
class DenseCells:
    """A code for every concept and instance."""

    codes: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.codes.shape[1]

    def at(self, rows: ArrayLike, columns: ArrayLike) -> Ints:
        """The codes at index arrays, which broadcast against each other."""
        found: Ints = self.codes[np.asarray(rows, np.int64), np.asarray(columns, np.int64)]
        return found

    def columns(self, columns: ArrayLike) -> Ints:
        """All rows of these columns."""
        return self.codes[:, np.asarray(columns, np.int64)]

    def row_keys(self) -> list[bytes]:
        return [row.tobytes() for row in self.codes]

    def take_rows(self, rows: Ints) -> DenseCells:
        return DenseCells(self.codes[rows])

    def canonical_bytes(self) -> list[bytes]:
        return [b"dense", self.codes.astype(self.codes.dtype.newbyteorder("<")).tobytes()]


@dataclass(frozen=True, eq=False)
class SparseCells:
    """A 0/1 table by its ones: row r has them at members[starts[r]:starts[r + 1]], in increasing order."""

    starts: Ints
    members: Ints
    width: int

    @classmethod
    def from_pairs(cls, rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> SparseCells:
        """The table with a one at each (row, column); repeats mean nothing."""
        keys = np.sort(np.asarray(rows, np.int64) * shape[1] + np.asarray(columns, np.int64))
        keys = keys[np.diff(keys, prepend=-1) != 0]
        starts = np.searchsorted(keys, np.arange(shape[0] + 1) * shape[1])
        return cls(starts, (keys % max(shape[1], 1)).astype(np.int32), shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.width

    @property
    def owners(self) -> Ints:
        """The row of each entry of `members`."""
        return np.repeat(np.arange(self.shape[0]), np.diff(self.starts))

    @cached_property
    def transposed(self) -> SparseCells:
        return SparseCells.from_pairs(self.members, self.owners, (self.width, self.shape[0]))

    @cached_property
    def codes(self) -> Ints:
        return self.columns(np.arange(self.width))

    @cached_property
    def _keys(self) -> Ints:
        return np.append(self.owners * self.width + self.members, np.iinfo(np.int64).max)

    def at(self, rows: ArrayLike, columns: ArrayLike) -> Ints:
        wanted = np.asarray(rows, np.int64) * self.width + np.asarray(columns, np.int64)
        found: Ints = (self._keys[np.searchsorted(self._keys, wanted)] == wanted).astype(np.int8)
        return found

    def columns(self, columns: ArrayLike) -> Ints:
        chosen = self.transposed.take_rows(np.asarray(columns, np.int64))
        count, height = chosen.shape
        if count * height > MAX_CELLS:
            raise InputError(
                f"this needs the class as a full table of {height:,} x {count:,} cells; "
                f"the limit is {MAX_CELLS:,}"
            )
        codes = np.zeros((height, count), np.int8)
        codes[chosen.members, chosen.owners] = 1
        return codes

    def row_keys(self) -> list[bytes]:
        packed, ends = self.members.tobytes(), (self.starts * self.members.itemsize).tolist()
        return [packed[ends[row] : ends[row + 1]] for row in range(self.shape[0])]

    def take_rows(self, rows: Ints) -> SparseCells:
        lengths = self.starts[rows + 1] - self.starts[rows]
        members = self.members[concatenated_ranges(self.starts[rows], lengths)]
        return SparseCells(np.concatenate([[0], np.cumsum(lengths)]), members, self.width)

    def canonical_bytes(self) -> list[bytes]:
        return [b"sparse", self.starts.astype("<i8").tobytes(), self.members.astype("<i4").tobytes()]


Cells = DenseCells | SparseCells
