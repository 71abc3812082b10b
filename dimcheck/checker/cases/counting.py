"""Counts a set of rows by label, and remembers it: columns in another order cut the same sets."""

from typing import Any

from ...errors import Undecided
from . import label_sets
from .walk import Walk, zeros

SPAN = 62  # So many columns at a time, as the bits of a machine's integer.


class CountingWalk(Walk):
    def __init__(self, cells: Any, shape: tuple[int, ...], cases: bytes, slots: int) -> None:
        if len(cells) * (cells.max(axis=0).sum() + cells.shape[1]) > 2**31:
            raise Undecided("the class has too many concepts times labels for a case analysis")
        columns = list(label_sets(cells))
        sets = [*(rows for own in columns for rows in own), (1 << len(cells)) - 1]
        super().__init__(cells, sets, map(len, columns), shape, cases, slots)
        self.counted = [0] * (min(len(cases), 2**27 // (len(cells) + 512)) | 1)  # Sets, by their hash.
        self.notes = zeros(3 * len(self.counted), "Q")  # For each: a question, the columns asked, the answer.

    def having(self, labels: int, need: int, slot: int, start: int, wanted: int) -> int:
        """Of the wanted columns from `start` on, those in which 1 or 2 labels have `need` rows each."""
        question = 2 * (need * self.width + start) + labels
        place = (hash(self.parts[slot]) + question) % len(self.counted)
        notes, at = self.notes, 3 * place
        wanted &= (1 << (SPAN if start + SPAN < self.width else self.width - start)) - 1
        if notes[at] != question or (self.counted[place] ^ self.parts[slot]).bit_count():
            self.counted[place], notes[at], notes[at + 1], notes[at + 2] = self.parts[slot], question, 0, 0
        if new := wanted & ~notes[at + 1]:
            found = self.count(labels, need, slot, start, new)
            notes[at + 1], notes[at + 2] = notes[at + 1] | new, notes[at + 2] | found
        return notes[at + 2] & wanted

    def count(self, labels: int, need: int, slot: int, start: int, wanted: int) -> int:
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
