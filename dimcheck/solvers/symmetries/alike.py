"""Tables in which all choices of so many columns look the same, as the points of a line do for intervals."""

from __future__ import annotations

import numpy as np

from dimcheck.checker.cases.symmetries import label_count, row_set
from dimcheck.clock import check_time
from dimcheck.runtime.child import run_in_child
from dimcheck.solvers.symmetries import bliss
from dimcheck.solvers.symmetries.finding import is_within_reach, search_time, table_graph
from dimcheck.tables.cells import DenseCells, Ints, distinct_rows

_MOST_EDGES = 2**24


class AlikeColumns:
    """The maps that `checker.cases.alike` asks for. Each width's are looked for once."""

    def __init__(self, codes: Ints) -> None:
        self._codes, self._labels = codes, label_count(codes)
        self._maps: list[Ints] = []  # For each width, from one less than the table's down.
        self._has_hope = is_within_reach((len(codes), codes.shape[1] * self._labels // 2))

    def maps_down_to(self, least: int) -> list[Ints] | None:
        """None, unless all choices of `least` columns are found to be alike."""
        height, whole = self._codes.shape
        widths = range(whole - 1 - len(self._maps), least - 1, -1)
        if self._has_hope and widths and height * sum(width**2 for width in widths) <= _MOST_EDGES:
            self._has_hope = False
            with search_time():
                self._has_hope = self._extend(widths)
        return self._maps[: whole - least] if 0 < whole - least <= len(self._maps) else None

    def _extend(self, widths: range) -> bool:
        """Returns False if it is no use asking igraph again."""
        families: list[list[Ints]] = []
        for width in widths:
            if (tables := self._without_each(width)) is None:
                return True
            families.append(tables)
        graphs = [[table_graph(table, self._labels) for table in tables] for tables in families]
        for tables, found in zip(families, run_in_child(bliss.maps_onto_last, graphs)):
            maps, rows = (
                np.reshape(found, (len(found), tables[0].shape[1], self._labels)),
                row_set(tables[-1], self._labels),
            )
            if len(maps) < len(tables) - 1 or any(
                row_set(table, self._labels, image) != rows for table, image in zip(tables, maps)
            ):
                return False
            self._maps.append(maps)
        return True

    def _without_each(self, width: int) -> list[Ints] | None:
        """The first columns, one too many, without each in turn. None if counts tell these tables apart."""
        tables: list[Ints] = []
        for x in range(width + 1):
            check_time()
            rest = np.ascontiguousarray(np.delete(self._codes[:, : width + 1], x, axis=1))
            tables.append(distinct_rows(DenseCells(rest))[0].codes)
            if self._counts(tables[-1]) != self._counts(tables[0]):
                return None
        return tables

    def _counts(self, table: Ints) -> list[int]:
        values = table + np.arange(table.shape[1]) * self._labels
        return sorted(np.bincount(values[table >= 0], minlength=table.shape[1] * self._labels).tolist())
