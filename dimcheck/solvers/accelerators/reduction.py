"""Removing the rows and columns that no tree needs. Trusted code: case analyses refer to what is left."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dimcheck.classes.cells import UNDEFINED, Cells, DenseCells, Ints, SparseCells
from dimcheck.clock import check_time
from dimcheck.dimensions.shape import Shape, fork_positions

_CHUNK_CELLS = 2**23


@dataclass(frozen=True, eq=False)
class Subtable:
    """Some rows and columns of a class, in their order, with their codes unchanged."""

    cells: Cells
    rows: Ints
    columns: Ints

    @classmethod
    def whole(cls, cells: Cells) -> Subtable:
        return cls(cells, np.arange(cells.shape[0]), np.arange(cells.shape[1]))

    def keeping_rows(self, kept: Ints) -> Subtable:
        return (
            self
            if len(kept) == len(self.rows)
            else Subtable(self.cells.take_rows(kept), self.rows[kept], self.columns)
        )

    def keeping_columns(self, kept: Ints) -> Subtable:
        if len(kept) == len(self.columns):
            return self
        cells: Cells
        if isinstance(self.cells, SparseCells):
            cells = self.cells.transposed.take_rows(kept).transposed
        else:
            cells = DenseCells(np.ascontiguousarray(self.cells.columns(kept)))
        return Subtable(cells, self.rows, self.columns[kept])

    def without_twin_rows(self) -> Subtable:
        return self.keeping_rows(_first_of_each(self.cells.row_keys()))


def _first_of_each(keys: list[bytes]) -> Ints:
    check_time()
    first = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
    return np.sort(np.fromiter(first.values(), np.int64, len(first)))


def minority_counts(cells: Cells) -> Ints:
    """For each column, how many rows have a label other than its most common one."""
    if isinstance(cells, SparseCells):
        ones = np.bincount(cells.members, minlength=cells.width)
        return np.minimum(ones, cells.shape[0] - ones)
    labels = int(cells.codes.max(initial=0)) + 1
    step, counts = max(1, _CHUNK_CELLS // max(cells.shape[0], labels)), [np.zeros(0, np.int64)]
    for start in range(0, cells.shape[1], step):
        check_time()
        columns = cells.codes[:, start : start + step]
        # A bin for each column and code, that for UNDEFINED first.
        bins = columns + np.arange(columns.shape[1]) * (labels + 1) + 1
        by_label = np.bincount(bins.ravel(), minlength=columns.shape[1] * (labels + 1)).reshape(
            -1, labels + 1
        )
        counts.append(by_label[:, 1:].sum(axis=1) - by_label[:, 1:].max(axis=1))
    return np.concatenate(counts)


def reduced(cells: Cells, least: int) -> Subtable:
    """Drops repeated rows, repeated columns, and columns with fewer than `least` minority rows.

    A column can stand for its twin in any witness, and leaves differ on the tree's own columns.
    """
    table = Subtable.whole(cells)
    for _ in range(3):
        check_time()
        size = table.cells.shape
        table = table.keeping_columns(np.flatnonzero(minority_counts(table.cells) >= least))
        if isinstance(table.cells, SparseCells):
            keys = table.cells.transposed.row_keys()
        else:
            keys = [column.tobytes() for column in table.cells.codes.T]
        table = table.keeping_columns(_first_of_each(keys)).without_twin_rows()
        if table.cells.shape == size:
            break
    return table


def least_minority(shape: Shape) -> int:
    """A number of minority rows that every column of a tree has.

    Each column of a node sorts the leaves below the node into pairs that differ there, and every pair
    has a minority row. A node of the last depth has the fewest leaves.
    """
    return 1 << (shape[-1] - 1)


def lacks_close_pairs(codes: Ints, shape: Shape) -> bool:
    """Whether too few rows have near twins for an indifferent tree.

    The leaves below a fork agree on one instance for each position before
    the fork's. So a leaf below a fork of height k needs 2^k - 1 other rows that agree with it that well.
    Leaves hold different rows, so at each height the rows' agreements must cover the leaves' needs.
    """
    levels, positions = sum(shape), fork_positions(shape)
    if len(codes) < 1 << levels:
        return True
    others = [(1 << height) - 1 for height in range(1, levels + 1)]
    agreements = []
    for row in codes:
        check_time()
        same = np.count_nonzero((codes == row) & (row != UNDEFINED), axis=1)
        agreements.append(np.sort(same)[::-1][others])  # The row itself comes first.
    best_first = np.sort(agreements, axis=0)[::-1][: 1 << levels]
    for height in range(1, levels + 1):
        forks = positions[1 << (levels - height) : 2 << (levels - height)]
        if (best_first[:, height - 1] < np.repeat(sorted(forks, reverse=True), 1 << height)).any():
            return True
    return False
