"""The blocks of a table with more than two labels. Order matters, and the forest lists every start of one.

A start cuts the rows into *branches*: a set of rows, or else a fork, as the list of the branches that could
still be used. A column passes in a set if two labels have enough rows, and in a fork if it passes in two.
"""

from collections.abc import Iterator
from typing import Any

from ...clock import check_time
from ...errors import Rejected
from . import Pairs, topmost
from .counting import LabelCounter, members


class MulticlassWalk(LabelCounter):
    def blocks(
        self, size: int, levels: int, branches: Any, pool: Any, cases: Pairs, leaders: Any
    ) -> Iterator[list[int]]:
        check_time()
        need, listed = 1 << (levels - 1), topmost(cases) if size > 1 else {}
        for x in members(self._passing(branches, need) & (leaders.columns if leaders else -1)):
            if size == 1:
                yield [x]
            elif x not in listed:
                raise Rejected(f"a case for column {x} is missing")
            else:
                below = self._cut(branches, x, need), pool, listed[x], leaders and leaders.after(x)
                for rest in self.blocks(size - 1, levels - 1, *below):
                    yield [x, *rest]

    def _passing(self, branches: Any, need: int) -> int:
        if isinstance(branches, int):
            return self.columns_with(2, need, branches)
        once = twice = 0
        for branch in branches:
            if once or branch is not branches[-1]:
                passing = self._passing(branch, need)
                once, twice = once | passing, twice | once & passing
        return twice

    def _cut(self, branches: Any, x: int, need: int) -> list[Any]:
        if isinstance(branches, int):
            kept: list[Any] = [part for rows in self.sets(x) if (part := branches & rows).bit_count() >= need]
            kept.sort(key=int.bit_count)
        else:
            kept = [fork for branch in branches if (fork := self._cut(branch, x, need))]
        return kept if len(kept) > 1 else []
