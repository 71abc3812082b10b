"""A table as the CNF encodings see it, and the clauses that make a leaf one of its rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.cells import Ints
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time

Truth = NDArray[np.bool_]
_FEWEST_ROWS_TO_SHARE = 24
_MOST_PAIRS = 1 << 24

_numbered: WeakKeyDictionary[ConceptClass, tuple[Ints, Ints, Ints, Ints]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Values:
    """The useful columns of a class. A *value* is a column with one of its labels, or with "undefined".

    A column with fewer than two labels is left out, since no fork can ask it. So is one that repeats
    an earlier column up to the names of its labels: the earlier one can stand in for it anywhere.
    Values are numbered column by column, rarest label first and "undefined" last.
    """

    H: ConceptClass
    kept: Ints
    """The class's number for each column."""
    table: Ints
    """The value in each cell."""
    column: Ints
    """The column of each value."""
    code: Ints
    """The class's code for each value."""

    @classmethod
    def of(cls, H: ConceptClass) -> Values:
        if H not in _numbered:
            _numbered[H] = _number_values(H)
        return cls(H, *_numbered[H])

    @property
    def height(self) -> int:
        return len(self.table)

    @property
    def width(self) -> int:
        return len(self.kept)

    @property
    def count(self) -> int:
        return len(self.column)

    @cached_property
    def labels(self) -> Ints:
        """The values that are labels."""
        return np.flatnonzero(self.code >= 0)

    @cached_property
    def holes(self) -> Ints:
        return np.flatnonzero(self.code < 0)

    @cached_property
    def frequency(self) -> Ints:
        counts = np.zeros(self.count, np.int64)
        for rows in np.array_split(self.table, 1 + self.table.size // _MOST_PAIRS):
            counts += np.bincount(rows.ravel("K"), minlength=self.count)
        return counts

    def overlaps(self, labels: Ints) -> Ints | None:
        """For two of these labels, the number of concepts that have both. None if that is too many."""
        if max(len(labels), self.height) * len(labels) > _MOST_PAIRS:
            return None
        has = self._incidence(labels)
        return (has.T @ has).astype(np.int32)

    def agreements(self) -> Ints | None:
        """For two concepts, the number of columns where they have the same label; -1 for one and itself.

        None if there are too many.
        """
        if max(len(self.labels), self.height) * self.height > _MOST_PAIRS:
            return None
        has = self._incidence(self.labels)
        agreements = (has @ has.T).astype(np.int32)
        np.fill_diagonal(agreements, -1)
        return agreements

    def _incidence(self, labels: Ints) -> NDArray[np.float32]:
        # Sums of at most 2^24 ones are exact in float32, in any order.
        has: Truth = self.table[:, self.column[labels]] == labels
        return has.astype(np.float32)

    def instances(self, columns: Ints) -> list[str]:
        return [self.H.instances[x] for x in self.kept[columns].tolist()]

    def concepts(self, rows: Ints) -> list[str]:
        return [self.H.concepts[h] for h in rows.tolist()]


def _number_values(H: ConceptClass) -> tuple[Ints, Ints, Ints, Ints]:
    kept, ranked, codes = [], [], []
    seen = set()
    for x, cells in enumerate(H.codes.T):
        check_time()
        found, first, inverse, counts = np.unique(
            cells, return_index=True, return_inverse=True, return_counts=True
        )
        order = np.lexsort((first, counts, found < 0))
        ranks = np.argsort(order).astype(np.min_scalar_type(len(order)))[inverse]
        labels = np.count_nonzero(found >= 0)
        if labels >= 2 and (key := (labels, ranks.tobytes())) not in seen:
            seen.add(key)
            kept.append(x)
            ranked.append(ranks)
            codes.append(found[order])
    sizes = np.array([len(found) for found in codes], np.int32)
    table = np.array(ranked, np.int32).reshape(len(kept), len(H)).T
    table += np.cumsum(sizes, dtype=np.int32) - sizes
    column = np.repeat(np.arange(len(kept)), sizes)
    return (np.array(kept, np.int64), table, column, np.concatenate([np.zeros(0, int), *codes]))
