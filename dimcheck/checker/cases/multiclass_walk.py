"""The blocks of a table with more than two labels. Order matters, and the forest lists every start of one.

A start cuts the rows into *branches*: a set of rows, or else a fork of the branches that could still be
used. A column passes in a set if two labels have enough rows, and in a fork if it passes in two branches.
"""

from typing import Any

from ...clock import check_time
from .counting import SPAN, CountingWalk
from .walk import Numbers, zeros


class MulticlassWalk(CountingWalk):
    fork_from: Numbers  # A fork has a slot of size 0. By slot, where its branches start in `order`,
    fork_to: Numbers  # and where they end.
    passes: Numbers  # By slot, what `passing` last gave.

    def __init__(self, cells: Any, shape: tuple[int, ...], cases: bytes, slots: int) -> None:
        super().__init__(cells, shape, cases, slots)
        self.fork_from, self.fork_to = zeros(len(self.parts)), zeros(len(self.parts))
        self.passes = zeros(len(self.parts), "Q")

    def walk(self, level: int, slot: int, cases: range) -> None:
        self.extend(level, slot, slot + 1, cases)

    def extend(self, level: int, branch: int, top: int, cases: range) -> None:
        need, is_last = self.need(level), self.block_end[level] == level + 1
        self.list_cases(level, cases)
        for start in range(0, self.width, SPAN):
            passing = self.passing(branch, need, start, -1)
            while passing:
                check_time()
                self.chosen[level] = x = start + ((passing & -passing) - 1).bit_count()
                passing &= passing - 1
                if self.skips(level, x):
                    continue
                below = self.below(level, x, cases) if cases or not is_last else cases
                if cases and not self.takes(below.start - 2, self.proof[below.start - 2] == 1):
                    continue
                if is_last:
                    self.go_on(level, top)
                else:
                    self.extend(level + 1, top, self.cut_branch(branch, x, need, top, top + 1), below)

    def passing(self, branch: int, need: int, start: int, wanted: int) -> int:
        """A bit for each of the columns from `start` on, if it is wanted and passes."""
        once = twice = 0
        if self.sizes[branch]:
            twice = self.having(2, need, branch, start, wanted)
        else:
            for at in range(self.fork_from[branch], self.fork_to[branch]):
                if asked := wanted if at + 1 < self.fork_to[branch] else once:
                    passing = self.passing(self.order[at], need, start, asked)
                    once, twice = once | passing, twice | once & passing
        self.passes[branch] = twice
        return twice

    def cut_branch(self, branch: int, x: int, need: int, new: int, top: int) -> int:
        """Makes the slot `new` the branch cut by a column that passes in it. Returns the first free slot."""
        if self.sizes[branch]:
            kept = free = self.cut(branch, x, need, top).stop
        else:
            kept, free = top, top + self.fork_to[branch] - self.fork_from[branch]
            for at in range(self.fork_from[branch], self.fork_to[branch]):
                if self.passes[self.order[at]] >> x % SPAN & 1:
                    free = self.cut_branch(self.order[at], x, need, kept, free)
                    self.order[kept], kept = kept, kept + 1
        self.sizes[new], self.fork_from[new], self.fork_to[new] = 0, top, kept
        return free
