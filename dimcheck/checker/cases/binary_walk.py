"""The blocks of a binary table. Their order does not matter, so each column of a block must pass the count
in every part that any of the others cut. The columns that pass are put in a row, and a block falls under
the last of its columns, with earlier ones as its pool. The forest gives that row, where it lists any case.
"""

from typing import Any

import numpy as np

from ...clock import check_time
from ...model.table import as_bits
from .walk import Numbers, Walk, zeros


class _Sets(dict[int, int]):
    """`Walk.sets`, made as they are needed. Those of a large graph would not all fit in memory."""

    def __init__(self, cells: Any) -> None:
        self.columns, self.height = cells.T, len(cells)

    def __missing__(self, at: int) -> int:
        check_time()
        if len(self) * self.height > 2**32:
            self.clear()
        if at == 2 * len(self.columns):
            return (1 << self.height) - 1
        codes = self.columns[at // 2]
        self[at & -2], self[at | 1] = as_bits(codes == 0), as_bits(codes == 1)
        return self[at]


class BinaryWalk(Walk):
    live_ends: Numbers  # By level: the end of its third list, of the columns that part its block's rows.

    def __init__(self, cells: Any, shape: tuple[int, ...], cases: bytes, slots: int) -> None:
        super().__init__(cells, _Sets(cells), [2] * cells.shape[1], shape, cases, slots)
        self.is_total = int(not isinstance(cells, np.ndarray) or cells.min(initial=0) == 0)
        self.live_ends = zeros(self.levels)

    def walk(self, level: int, slot: int, cases: range) -> None:
        above = level - 1  # The first level of the block before.
        while above > 0 and self.block_end[above - 1] == level:
            above -= 1
        end = start = (3 * level + 1) * self.width
        live, size, need = start + self.width, self.sizes[slot], self.need(level)
        for at in range((3 * above + 2) * self.width, self.live_ends[above]) if level else range(self.width):
            check_time()
            self.columns[live] = self.columns[end] = x = self.columns[at] if level else at
            ones = (self.parts[slot] & self.sets[2 * x + 1]).bit_count()
            live += 0 < ones < size
            end += need <= ones <= size - need
        self.live_ends[level], self.order[slot], pool = live, slot, range(start, end)
        pool = pool if self.is_total else self.narrow(level, slot, pool)
        self.extend(level, range(slot, slot + 1), pool, cases)

    def narrow(self, level: int, slot: int, pool: range) -> range:
        """The columns of the pool that pass the count in this slot's rows, as the level's second list."""
        rows, sets, columns, need = self.parts[slot], self.sets, self.columns, self.need(level)
        end = start = (3 * level + 1) * self.width
        most = self.sizes[slot] - need
        for at in pool:
            columns[end] = x = columns[at]
            end += need <= (rows & sets[2 * x + 1]).bit_count() <= most
        if not self.is_total:
            pool, end = range(start, end), start
            for at in pool:
                columns[end] = x = columns[at]
                end += need <= (rows & sets[2 * x]).bit_count()
        return range(start, end)

    def extend(self, level: int, parts: range, pool: range, cases: range) -> None:
        """The pool has the columns that pass in all the parts."""
        left = self.block_end[level] - level
        if cases and len(pool) >= left:
            listed = self.list_cases(level, cases)
            for at in pool:
                self.below(level, self.columns[at], cases)
            pool = listed
        for at in range(pool.start + left - 1, pool.stop):
            check_time()
            self.chosen[level] = x = self.columns[at]
            below = self.below(level, x, cases) if cases else cases
            if cases and not self.takes(below.start - 2, self.proof[below.start - 2] == 1):
                continue
            if left == 1:
                if not self.skips(level, x):
                    self.go_on(level, parts.stop)
                continue
            rest, top = range(pool.start, at), parts.stop
            for part in parts:
                halves = self.cut(self.order[part], x, self.need(level), top)
                for half in halves:
                    rest = self.narrow(level + 1, self.order[half], rest) if len(rest) >= left - 1 else rest
                top = halves.stop
                if len(rest) < left - 1:
                    break
            else:
                self.sort(range(parts.stop, top))
                self.extend(level + 1, range(parts.stop, top), rest, below)
