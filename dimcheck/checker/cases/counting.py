"""Counts a set of rows by label. Columns go by `SPAN` at a time, as the bits of a machine's integer."""

from typing import Any

from ...errors import Undecided
from . import label_sets
from .walk import Walk

SPAN = 62


class CountingWalk(Walk):
    def __init__(self, cells: Any, shape: tuple[int, ...], cases: bytes, slots: int) -> None:
        if len(cells) * (cells.max(axis=0).sum() + cells.shape[1]) > 2**31:
            raise Undecided("the class has too many concepts times labels for a case analysis")
        columns = list(label_sets(cells))
        sets = [*(rows for own in columns for rows in own), (1 << len(cells)) - 1]
        super().__init__(cells, sets, map(len, columns), shape, cases, slots)

    def columns_from(self, start: int) -> int:
        return (1 << (SPAN if start + SPAN < self.width else self.width - start)) - 1

    def having(self, labels: int, need: int, slot: int, start: int, wanted: int) -> int:
        """Of the wanted columns from `start` on, those in which so many labels have `need` rows each."""
        rows, sets, first, size, found = self.parts[slot], self.sets, self.first, self.sizes[slot], 0
        while wanted:
            bit, wanted, lacking, rest = wanted & -wanted, wanted & wanted - 1, labels, size
            x = start + (bit - 1).bit_count()
            for label in range(first[x], first[x + 1]):
                count = (rows & sets[label]).bit_count()
                lacking, rest = lacking - (count >= need), rest - count
                if not lacking or lacking * need > rest:
                    break
            found |= 0 if lacking else bit
        return found
