"""Counts a set of rows by label, in all columns at once."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...errors import Undecided
from ...model.table import as_bits
from . import label_sets
from .walk import Walk


class LabelCounter:
    def __init__(self, cells: Any) -> None:
        if len(cells) * (cells.max(axis=0).sum() + cells.shape[1]) > 2**31:
            raise Undecided("the class has too many concepts times labels for a case analysis")
        self.cells, self.columns, self.size = cells, list(label_sets(cells)), 8 * -(-len(cells) // 64)
        words = b"".join(rows.to_bytes(self.size, "little") for sets in self.columns for rows in sets)
        self.words = np.frombuffer(words, np.uint64).reshape(-1, self.size // 8).T.copy()
        self.starts = np.cumsum([0, *map(len, self.columns)])[:-1]
        self.columns_with = lru_cache(2**28 // (300 + self.size))(self._columns_with)

    def having(self, labels: int, need: int, rows: int, start: int) -> int:
        """Of the 64 columns from `start` on, those in which 1 or 2 labels have `need` of the rows each."""
        return self.columns_with(labels, need, rows) >> start & 2**64 - 1

    def _columns_with(self, labels: int, need: int, rows: int) -> int:
        words = np.frombuffer(rows.to_bytes(self.size, "little"), np.uint64)[:, None]
        counts = np.add.reduce(np.bitwise_count(self.words & words), dtype=np.int32)
        return as_bits(np.add.reduceat(counts >= need, self.starts, dtype=np.int32) >= labels)


class CountingWalk(Walk):
    def __init__(self, cells: Any, shape: tuple[int, ...], cases: bytes, slots: int) -> None:
        self.counter = LabelCounter(cells)
        sets = [*(rows for own in self.counter.columns for rows in own), (1 << len(cells)) - 1]
        super().__init__(cells, sets, map(len, self.counter.columns), shape, cases, slots)
