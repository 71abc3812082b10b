"""The blocks of a binary table. Their order does not matter, so each column of a block must pass the count
in every part that any of the others cut. Either too few columns pass to finish the block, or the forest
lists all that do; then a block falls under the last listed of its columns, with earlier ones as its pool.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from . import Pairs, label_sets, topmost


class BinaryWalk:
    def __init__(self, cells: Any) -> None:
        self.sets = label_sets(cells)
        self.is_total = not isinstance(cells, np.ndarray) or cells.min(initial=0) == 0

    def blocks(
        self, size: int, levels: int, rows: int, pool: list[int], cases: Pairs, leaders: Any
    ) -> Iterator[list[int]]:
        if leaders and size == 1:
            pool = [x for x in pool if leaders.columns >> x & 1]
        return self._extend(size, 1 << (levels - 1), [rows], pool, topmost(cases) if size > 1 else {})

    def sets_from(
        self, start: list[int], size: int, rows: int, pool: list[int], cases: Pairs
    ) -> Iterator[Any]:
        """What completes the start to a set of this size that these rows shatter."""
        parts, left = [rows], size - len(start)
        for x in start:
            parts = sorted([rows & side for side in self.sets(x) for rows in parts], key=int.bit_count)
        return self._extend(left, 1 << (left - 1), parts, pool, topmost(cases) if left > 1 else {})

    def _extend(self, left: int, need: int, parts: list[int], pool: list[int], cases: Any) -> Iterator[Any]:
        check_time()
        sets, listed, harmless = self.sets, list(cases), 0 if cases else left - 1
        passing = [x for x in pool if x not in cases] if cases else pool
        for rows in parts:
            most = rows.bit_count() - need
            passing = [x for x in passing if need <= (rows & sets(x)[1]).bit_count() <= most]
            if not self.is_total:
                passing = [x for x in passing if need <= (rows & sets(x)[0]).bit_count()]
            if len(passing) <= harmless:
                break
        else:
            if left > 1:
                raise Rejected(f"a case for column {passing[0]} is missing")
            yield from ([x] for x in passing)
        for index, x in enumerate(listed[left - 1 :], left - 1):
            finer = sorted([rows & side for side in sets(x) for rows in parts], key=int.bit_count)
            below = topmost(cases[x]) if left > 2 and cases[x] else {}
            for rest in self._extend(left - 1, need // 2, finer, listed[:index], below):
                yield [x, *rest]
