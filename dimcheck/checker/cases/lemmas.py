"""A lemma says that some rows have no tree from some level down. It is its level, its number of cases, a
column and a code for each level above, which name the rows, and its cases. It is checked on first use, and
rests on deeper lemmas only.
"""

from hashlib import sha256
from itertools import accumulate
from typing import Any

from ...clock import check_time
from ...errors import Rejected
from . import Pairs


class Lemmas:
    def __init__(
        self, walk: Any, shape: tuple[int, ...], all_rows: int, numbers: Pairs, leaders: Any
    ) -> None:
        self.walk, self.numbers, self.levels, self.leaders = walk, numbers, sum(shape), leaders
        self.block_at = dict(zip(accumulate(shape, initial=0), shape))
        self.starts: dict[bytes, int | None] = {}  # None once it is checked.
        at = 0
        while at < len(numbers):
            check_time()
            rows, level, end = all_rows, numbers[at], at + 2 + 2 * numbers[at]
            for column, code in zip(numbers[at + 2 : end : 2], numbers[at + 3 : end : 2]):
                if level >= self.levels or code >= len(sets := walk.sets(column)):
                    raise Rejected("a lemma names a level or a label that does not exist")
                rows &= sets[code]
            self.starts[_key(level, rows)], at = at, end + 2 * numbers[at + 1]

    def check(self, level: int, rows: int, pool: list[int], cases: Pairs, leaders: Any) -> None:
        """The pool holds every column that parts the rows. Only the binary walk looks at it."""
        size, sets = self.block_at[level], self.walk.sets
        if level and level + size < self.levels and hasattr(self.walk, "is_total"):
            pool = [x for x in pool if 0 != rows & sets(x)[1] != rows]
        for block in self.walk.blocks(size, self.levels - level, rows, pool, cases, leaders):
            if not self._fails(level, rows, pool, block):
                raise Rejected(f"the case of the columns {block} at level {level} is left open")

    def _fails(self, level: int, rows: int, pool: list[int], block: list[int]) -> bool:
        """Whether no tree goes on from these rows with the rest of a block."""
        if not block:
            if (at := self.starts.get(key := _key(level, rows))) is not None and level < self.levels:
                leaders, cases = self.leaders, self.numbers[at + 2 + 2 * level :][: 2 * self.numbers[at + 1]]
                for column in self.numbers[at + 2 : at + 2 + 2 * level : 2] if leaders else ():
                    leaders = leaders and leaders.after(column)  # These fix the path that names the rows.
                self.check(level, rows, pool, cases, leaders)
                self.starts[key] = None
            return self.starts.get(key, 0) is None
        if len(block) > 1:
            check_time()
        need = 1 << (self.levels - level - 1)
        parts = [part for side in self.walk.sets(block[0]) if (part := rows & side).bit_count() >= need]
        standing = len(parts)
        for part in sorted(parts, key=int.bit_count) if standing > 1 else ():
            standing -= standing > 1 and self._fails(level + 1, part, pool, block[1:])
        return standing < 2


def _key(level: int, rows: int) -> bytes:
    packed = (rows << 32 | level).to_bytes(rows.bit_length() // 8 + 5)
    return packed if len(packed) < 32 else sha256(packed).digest()
