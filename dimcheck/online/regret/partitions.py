"""A class with any labels, as the ways in which its instances part the concepts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.table import ConceptClass
from dimcheck.online.regret.scores import TooLarge, smallest_int_type, unique_rows
from dimcheck.solvers.accelerators.subtable import minority_counts
from dimcheck.tables.cells import DenseCells, Ints, concatenated_ranges, row_blocks

_MOST_CELLS = 1 << 24


class Partitions:
    """A *move* is an instance, one for each partition. Its *outcomes* are the labels that concepts give it.

    A large class gives only its most evenly split instances, and `is_whole` is then False.
    """

    def __init__(self, H: ConceptClass) -> None:
        counts = np.array(list(map(len, H.labels)))
        room, order = _MOST_CELLS // len(H), np.arange(len(counts))
        if counts.sum() > room:
            order = np.argsort(-minority_counts(H.cells), kind="stable")
        self.is_whole = bool(counts.max() <= room)
        first: dict[bytes, int] = {}
        for column, partition in _partitions(H, order[(counts[order] > 1) & (counts[order] <= room)]):
            if partition not in first:
                if (room := room - int(counts[column])) < 0:
                    self.is_whole = False
                    break
                first[partition] = column
        if not first:
            raise TooLarge
        self.columns: Ints = np.array(sorted(first.values()))
        self.sizes: Ints = counts[self.columns]
        self.starts: Ints = np.cumsum(self.sizes) - self.sizes
        """Where each move's outcomes begin."""
        self.moves: Ints = np.arange(len(self.columns)).repeat(self.sizes)
        self.codes: Ints = concatenated_ranges(np.zeros_like(self.sizes), self.sizes)
        table = np.ascontiguousarray(H.cells.columns(self.columns).T)
        self.losses: Ints = (table[self.moves] != self.codes[:, np.newaxis]).view(np.int8)
        """A row for each outcome, and a column for each concept."""

    @cached_property
    def hits(self) -> NDArray[np.float32]:
        """A row for each concept, with a 1 at the outcomes that it predicts."""
        return (1 - self.losses.T).astype(np.float32)

    def one_against_rest(self) -> ConceptClass:
        """The binary class whose instance "i" asks whether a concept predicts the outcome i."""
        return ConceptClass.from_cells(DenseCells(1 - self.losses.T), instances=range(len(self.losses)))


def _partitions(H: ConceptClass, columns: Ints) -> Iterator[tuple[int, bytes]]:
    """Columns in order, less some repeats, with each label renamed to the first concept that gives it."""
    concepts = np.arange(len(H), dtype=smallest_int_type(len(H)))
    for block in row_blocks(len(columns), len(H)):
        codes = np.ascontiguousarray(H.cells.columns(columns[block]).T)
        slots = codes + H.label_count * np.arange(len(codes))[:, np.newaxis]
        firsts = np.full(H.label_count * len(codes), len(H), concepts.dtype)
        np.minimum.at(firsts, slots.ravel(), np.tile(concepts, len(codes)))
        renamed = firsts[slots]
        kept = np.unique(unique_rows(renamed)[1], return_index=True)[1] if len(codes) > len(H) else None
        for at in range(len(codes)) if kept is None else sorted(kept.tolist()):
            yield int(columns[block.start + at]), renamed[at].tobytes()
