"""The rule "cases/cores": no set of d instances holds a pseudo-cube. The checker tries the sets itself.

Project a pseudo-cube onto k of its columns. The *points* that it gives form a pseudo-cube, and each has
2^(d - k) rows or more. So it lies in those columns' *core*: what is left of the points with so many rows,
once each that lacks a neighbour in some direction is peeled off. A set whose core is empty is not extended.
"""

from array import array
from collections.abc import Callable
from threading import get_ident
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected, Undecided
from ...model.fields import items, malformed
from ..envelope import Statement
from . import size_refuted
from .walk import Numbers, Walk, runner, zeros


class HasCube(Rejected):
    def __init__(self, columns: list[int]) -> None:
        super().__init__(f"the columns {columns} are a witness")
        self.columns = columns


class Cores(Walk):
    """The *cells* of a level are the points in the core of the columns that are chosen before it."""

    codes: Numbers  # By column and row. The code `span - 1` is of no use.
    rows: Numbers  # By level, a list of the rows in its cells,
    slots: Numbers  # and for each, its cell times `span`. A point is that plus a code.
    lines: Numbers  # By level, direction and cell: like a slot, and shared by neighbours.
    tally: Numbers  # By point.
    point_cells: Numbers  # The latest core is a list of cells,
    point_codes: Numbers  # and one of codes.
    keys: Numbers  # By place in these lists.
    report: Callable[[int, int], int]
    shared = (*Walk.shared, "codes")

    def __init__(self, cells: Any, size: int, order: list[int]) -> None:
        super().__init__(cells, [0], [0] * len(order), (size,), b"", 0)
        new_codes, found = [], dict[tuple[int, int], int]()
        for codes in (cells[:, x] for x in order):
            check_time()
            is_common = np.append(np.bincount(codes[codes >= 0]) >= self.need(0), False)
            new_codes.append(np.where(is_common, np.cumsum(is_common) - 1, -1))
        self.span = int(max(map(np.max, new_codes))) + 2
        if max(self.height, self.width) * max(self.span, self.width, size * size) > 2**26:
            raise Undecided("the class is too large for this case analysis")

        def report(turn: int, x: int) -> int:
            found[get_ident(), turn] = order[x]  # Each copy of the walk has its thread.
            if turn == size - 1:
                raise HasCube(sorted(found[get_ident(), each] for each in range(size)))
            return 0

        self.codes = array("I")
        for x, new in zip(order, new_codes):
            self.codes.frombytes((new % self.span).astype(np.uint32)[cells[:, x]].tobytes())
        self.report, self.taken = report, zeros(self.width**2)
        self.rows, self.slots = array("I", range(self.height)) * size, zeros(size * self.height)
        self.lines, self.tally = zeros(size * size * self.height), zeros(self.height * self.span)
        self.point_cells, self.point_codes, self.keys = (zeros(self.height + 1) for _ in range(3))

    def check(self) -> None:
        for x in range(self.width):
            self.columns[x] = x
        self.extend(0, range(self.height), 1, range(self.width))

    def extend(self, level: int, rows: range, cells: int, pool: range) -> None:
        """A set falls under the last of its columns in the pool."""
        left = self.levels - level
        end = start = (level + 1) * self.width
        for at in pool:
            if end - start + pool.stop - at >= left:
                self.columns[end] = x = self.columns[at]
                end += self.core(level, rows, cells, x) > 0
        for at in range(start + left - 1, end):
            self.chosen[level] = x = self.columns[at]
            for turn in range(self.levels if left == 1 else 0):
                self.report(turn, self.chosen[turn])
            if level != 1 or self.takes(2 * (self.chosen[0] * self.width + x), True):
                points = self.core(level, rows, cells, x)
                self.extend(level + 1, self.descend(level, rows, cells, points), points, range(start, at))

    def core(self, level: int, rows: range, cells: int, x: int) -> int:
        """Lists the core of the chosen columns and x, and returns its size."""
        check_time()
        tally, span, need, column = self.tally, self.span, self.need(level), x * self.height
        for point in range(cells * span):
            tally[point] = 0
        for at in rows:
            point = self.slots[at] + self.codes[column + self.rows[at]]
            tally[point] = tally[point] + 1
        points = 0
        for cell in range(cells):
            before = points
            for code in range(span - 1):
                self.point_cells[points], self.point_codes[points] = cell, code
                points += tally[cell * span + code] >= need
            points -= points == before + 1  # This peels in the direction of x.
        direction, calm = level, 1
        while calm <= level and points >= 2 << level:
            direction = direction - 1 if direction else level
            before, points = points, self.peel(level, direction, points)
            calm = calm + 1 if points == before else 1
        return points if points >= 2 << level else 0  # A pseudo-cube has so many.

    def note_lines(self, level: int, direction: int, points: int) -> None:
        """Neighbours in this direction get the same key, and its tally is 0."""
        lines = (level * self.levels + direction) * self.height
        for at in range(points):
            cell = self.point_cells[at]
            key = cell if direction == level else self.lines[lines + cell] + self.point_codes[at]
            self.keys[at], self.tally[key] = key, 0

    def peel(self, level: int, direction: int, points: int) -> int:
        self.note_lines(level, direction, points)
        tally, keys, kept = self.tally, self.keys, 0
        for at in range(points):
            tally[keys[at]] = tally[keys[at]] + 1
        for at in range(points):
            self.point_cells[kept], self.point_codes[kept] = self.point_cells[at], self.point_codes[at]
            kept += tally[keys[at]] > 1
        return kept

    def descend(self, level: int, rows: range, cells: int, points: int) -> range:
        """Makes the latest core's points the next level's cells, and returns the list of their rows."""
        tally, span, column = self.tally, self.span, self.chosen[level] * self.height
        for direction in range(level + 1):
            self.note_lines(level, direction, points)
            for at in range(points):
                tally[self.keys[at]] = at * span
            for at in range(points):
                self.lines[((level + 1) * self.levels + direction) * self.height + at] = tally[self.keys[at]]
        for point in range(cells * span):
            tally[point] = 0
        for at in range(points):
            tally[self.point_cells[at] * span + self.point_codes[at]] = (at + 1) * span
        end = start = (level + 1) * self.height
        for at in rows:
            after = tally[self.slots[at] + self.codes[column + self.rows[at]]]
            self.rows[end], self.slots[end] = self.rows[at], after - span * (after > 0)
            end += after > 0
        return range(start, end)


def check(H: Any, claim: Statement, earlier: object) -> None:
    size, order = size_refuted(H, claim), items(claim.evidence, "order", int)
    if sorted(order) != list(range(len(H.instances))):
        raise malformed("an order must list each column once")
    runner.get()(Cores(H.codes, size, order))
