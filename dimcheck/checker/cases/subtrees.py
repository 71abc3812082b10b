"""The rule "cases/subtrees": no sequence of instances has a tree of some depth. The checker tries them all.

After a start of the sequence, a *way* to a tree is a set of rows that agree so far, or a fork already made:
by label, the ways to a tree with one level less. The rows below a vertex of height k hold a plain tree of
depth k, so a set that holds none is no way. A column at which no way forks can be left out of the sequence.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ...clock import check_time
from ...errors import Rejected, Undecided
from ..envelope import Statement
from . import label_sets, size_refuted


class Sequences:
    def __init__(self, H: Any, kind: Any, depth: int) -> None:
        if len(H) * sum(map(len, H.labels)) > 2**31:
            raise Undecided("the class has too many concepts times labels for a case analysis")
        self.columns = list(label_sets(H.codes))
        self.has_tree = lru_cache(2**28 // (300 + len(H) // 8))(self._has_tree)
        self.depth, self.turns = depth, min(kind.largest, len(H.instances))
        self.starts = self._starts([2 ** len(H) - 1], [])
        """Each start of a sequence that is worth trying, and whether it finishes a tree."""

    def _has_tree(self, rows: int, depth: int) -> bool:
        if not depth or rows.bit_count() < 2**depth:
            return not depth
        check_time()
        need = 1 << (depth - 1)
        for sets in self.columns:
            parts = [part for each in sets if (part := rows & each).bit_count() >= need]
            wanted = 2
            while len(parts) >= wanted:
                if not (wanted := wanted - self.has_tree(parts.pop(), depth - 1)):
                    return True
        return False

    def _after(self, ways: list[Any], depth: int, sets: list[int], left: int) -> tuple[list[Any], bool, bool]:
        """The ways after a column, with so many turns `left`. Whether one just forked, and one is done."""
        after: list[Any] = []
        has_forked = is_done = False
        for way in ways:
            fork = []
            if isinstance(way, int):
                parts = [part for each in sets if 2 * (part := way & each).bit_count() >= 1 << depth]
                after += [part for part in parts if depth <= left and self.has_tree(part, depth)]
                if depth and len(parts) > 1:
                    fork = [([part], True, depth == 1) for part in parts if self.has_tree(part, depth - 1)]
            else:
                for label in way:
                    if fork or label is not way[-1]:
                        fork += [each] if (each := self._after(label, depth - 1, sets, left))[0] else []
            if len(fork) > 1:
                below, forked, done = zip(*fork)
                after.append(below)
                has_forked, is_done = has_forked or any(forked), is_done or sum(done) > 1
        return after, has_forked, is_done or not depth

    def _starts(self, ways: list[Any], start: list[int]) -> Iterator[tuple[list[int], bool]]:
        for x, sets in enumerate(self.columns if len(start) < self.turns else ()):
            check_time()
            if x not in start:
                after, has_forked, is_done = self._after(ways, self.depth, sets, self.turns - len(start) - 1)
                if has_forked:
                    yield [*start, x], is_done
                    yield from self._starts(after, [*start, x])


def check(H: Any, claim: Statement, earlier: object) -> None:
    for columns, is_done in Sequences(H, claim.kind, size_refuted(H, claim)).starts:
        if is_done:
            raise Rejected(f"the columns {columns} are a witness")
