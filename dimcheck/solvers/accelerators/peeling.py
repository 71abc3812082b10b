"""What can still be part of a pseudo-cube once some of its instances are chosen.

Two facts do all the work.
A pseudo-cube's projection onto some of its instances is a pseudo-cube. And its rows with one
pattern on those form a pseudo-cube on the r other instances, so there are at least 2^r of them.
"""

from __future__ import annotations

from array import array
from collections.abc import Generator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.tables.cells import UNDEFINED, DenseCells, Ints

_CELLS_AT_ONCE = 1 << 21

_renamed: WeakKeyDictionary[ConceptClass, DenseCells] = WeakKeyDictionary()


def renamed_cells(H: ConceptClass) -> DenseCells:
    """Labels are numbered as they first occur, so that columns that part the rows alike are twins."""
    if H not in _renamed:
        columns = np.array(H.codes.T, order="C")
        for codes, labels in zip(columns, H.labels):
            check_time()
            first = np.full(len(labels) + 1, len(H))
            np.minimum.at(first, codes, np.arange(len(H)))
            codes[:] = np.append(first[:-1].argsort().argsort(), UNDEFINED)[codes]
        _renamed[H] = DenseCells(np.ascontiguousarray(columns.T))
    return _renamed[H]


def least_rows(columns: int) -> int:
    """What a pseudo-cube on so many columns has."""
    return 1 << columns


@dataclass(frozen=True, eq=False)
class PartialSet:
    """The pseudo-cubes on the `chosen` columns and `wanted` more from among the `candidates`.

    Any such pseudo-cube can be made of `rows`, and each of them is non-zero in `cells` at its columns.
    """

    wanted: int
    chosen: tuple[int, ...]
    candidates: Ints
    rows: Ints
    cells: Ints
    """By candidate and row: a label counted from 1, or 0 if the two cannot be used together."""
    pattern: Ints
    """The number of each row's pattern on the chosen columns."""
    lines: Ints
    """By chosen column and pattern: a number shared by the patterns that differ at that column alone.
    It is below the number of patterns."""

    @classmethod
    def empty(cls, codes: Ints, size: int) -> PartialSet:
        rows, columns = map(np.arange, codes.shape)
        cells = np.ascontiguousarray(codes.T, np.min_scalar_type(-int(codes.max(initial=0)) - 2)) + 1
        return cls(size, (), columns, rows, cells, np.zeros_like(rows), np.zeros((0, 1), np.int64))._peeled()

    def choosing(self, index: int, others: NDArray[np.bool_]) -> PartialSet:
        """The case that the candidate at this index is in the set, with the rest among `others`."""
        cells = self.cells[others]
        usable = (self.cells[index] > 0) & (np.count_nonzero(cells, axis=0) >= self.wanted - 1)
        rows = np.flatnonzero(usable)
        span = int(self.cells[index].max()) + 1
        patterns, pattern = _numbered(self.pattern[rows] * span + self.cells[index, rows])
        distinct = _first_of_each(pattern, cells[:, rows])
        rows, pattern = rows[distinct], pattern[distinct]
        before, label = np.divmod(patterns, span)
        keys = (*(line[before] * span + label for line in self.lines), before)
        lines = np.array([_numbered(key)[1] for key in keys])
        chosen = (*self.chosen, int(self.candidates[index]))
        narrowed = self.candidates[others], self.rows[rows], cells[:, rows]
        return PartialSet(self.wanted - 1, chosen, *narrowed, pattern, lines)._peeled()

    def _peeled(self) -> PartialSet:
        cells = np.zeros_like(self.cells)
        if len(self.rows) >= least_rows(len(self.chosen) + self.wanted):
            step = max(1, _CELLS_AT_ONCE // len(self.rows))
            for start in range(0, len(cells), step):
                cells[start : start + step] = self._cores(self.cells[start : start + step])
        alive = cells.any(axis=1)
        narrowed = self.candidates[alive], self.rows, cells[alive]
        return PartialSet(self.wanted, self.chosen, *narrowed, self.pattern, self.lines)

    def _cores(self, cells: Ints) -> Ints:
        """Keeps, for each candidate, the largest pseudo-cube on it and the chosen columns in which every
        pattern has enough rows."""
        span, patterns = int(cells.max()) + 1, self.lines.shape[1]
        keys = (np.arange(len(cells))[:, None] * patterns + self.pattern) * span + cells
        points, point_of_cell = _numbered(keys.ravel())
        enough = np.bincount(point_of_cell) >= least_rows(self.wanted - 1)
        live = np.flatnonzero(enough & (points % span > 0))
        fibre, label = np.divmod(points[live], span)
        candidate, pattern = np.divmod(fibre, patterns)
        across = (candidate * span + label) * patterns + self.lines[:, pattern]
        lines = [_numbered(line)[1] for line in (fibre, *across)]
        while len(live):
            check_time()
            has_neighbours = np.logical_and.reduce([np.bincount(line)[line] > 1 for line in lines])
            if has_neighbours.all():
                break
            live, lines = live[has_neighbours], [line[has_neighbours] for line in lines]
        survives = np.zeros(len(points), bool)
        survives[live] = True
        kept: Ints = cells * survives[point_of_cell].reshape(cells.shape)
        return kept


class PeelingSearch:
    """A depth-first search over sets that can be run a case at a time."""

    def __init__(self, start: PartialSet, best_first: bool) -> None:
        self.found: PartialSet | None = None
        self.cases = array("i")
        """A depth and a column for each case so far."""
        self._best_first = best_first
        self._steps = self._explore(start)

    def step(self) -> bool:
        """Opens the next case. False once the search is over."""
        check_time()
        return next(self._steps, False) and self.found is None

    def _explore(self, case: PartialSet) -> Generator[bool, None, None]:
        left = np.ones(len(case.candidates), bool)
        if case.wanted == 1 and left.any():
            self.found = case
        yield True
        if len(left) < case.wanted:
            return
        # A candidate's usable rows outside its commonest label: many, if it splits them evenly.
        promise = np.array([(counts := np.bincount(cells)[1:]).sum() - counts.max() for cells in case.cells])
        order = np.argsort(-promise if self._best_first else promise, kind="stable")
        for index in order[: len(left) + 1 - case.wanted].tolist():
            left[index] = False
            self.cases.extend((len(case.chosen), case.candidates[index]))
            yield from self._explore(case.choosing(index, left))


def _numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them."""
    span = int(keys.max(initial=0)) + 1
    if span > 8 * len(keys) + 4096:
        return np.unique(keys, return_inverse=True)
    present = np.zeros(span, bool)
    present[keys] = True
    distinct = np.flatnonzero(present)
    place = np.empty(span, np.int64)
    place[distinct] = np.arange(len(distinct))
    return distinct, place[keys]


def _first_of_each(pattern: Ints, cells: Ints) -> Ints:
    """The rows that differ from all earlier ones in their pattern or in a cell."""
    bits = max(1, int(cells.max(initial=0)).bit_length())
    step = (62 - len(pattern).bit_length()) // bits
    keys = pattern
    for start in range(0, len(cells), step):
        check_time()
        part = cells[start : start + step]
        keys = _numbered(keys)[1] << (bits * len(part)) | (1 << bits * np.arange(len(part))) @ part
    return np.sort(np.unique(keys, return_index=True)[1])
