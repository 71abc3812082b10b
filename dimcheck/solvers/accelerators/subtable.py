"""Removing the rows and columns that no tree needs. The checker is told of each step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.dimensions.shape import Shape
from dimcheck.tables.cells import Cells, DenseCells, Ints, SparseCells, distinct_rows

_CHUNK_CELLS = 2**23
C = TypeVar("C", bound=Cells)


@dataclass(frozen=True, eq=False)
class Subtable:
    """Some rows and columns of a class, in their order, with their codes unchanged."""

    cells: Cells
    rows: Ints
    columns: Ints
    rounds: tuple[tuple[NDArray[np.bool_], NDArray[np.bool_]], ...] = ()
    """How it came about: in each round, flags for the columns and the rows that were kept."""

    @classmethod
    def whole(cls, cells: Cells) -> Subtable:
        return cls(cells, np.arange(cells.shape[0]), np.arange(cells.shape[1]))

    def without_twins(self, among: Ints | None = None) -> Subtable:
        """One round: keeps the first of each set of equal columns among these, then likewise the rows."""
        height, width = self.cells.shape
        columns = np.arange(width) if among is None else among
        cells: Cells
        if isinstance(self.cells, SparseCells):
            by_column, is_new = _distinct(self.cells.T.take_rows(columns))
            cells = self.cells if len(by_column) == width else by_column.T
        else:
            lines, is_new = _distinct(DenseCells(self.cells.codes.T[columns]))
            cells = DenseCells(np.ascontiguousarray(lines.codes.T))
        columns = columns[is_new]
        cells, kept_rows = _distinct(cells)
        if cells.shape == (height, width):
            return self
        flags = np.bincount(columns, minlength=width) > 0, kept_rows
        return Subtable(cells, self.rows[kept_rows], self.columns[columns], (*self.rounds, flags))


def _distinct(cells: C) -> tuple[C, NDArray[np.bool_]]:
    """The cells without repeated rows, and flags for the rows that are left."""
    distinct, first = distinct_rows(cells)
    return distinct, first == np.arange(len(first))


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
        smaller = table.without_twins(np.flatnonzero(minority_counts(table.cells) >= least))
        if smaller is table:
            break
        table = smaller
    return table


def least_minority(shape: Shape) -> int:
    """A number of minority rows that every column of a tree has.

    Each column of a node sorts the leaves below the node into pairs that differ there, and every pair
    has a minority row. A node of the last depth has the fewest leaves.
    """
    return 1 << (shape[-1] - 1)
