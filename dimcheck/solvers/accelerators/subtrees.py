"""Sequences, pruned by the plain trees of their version spaces.

Where the rows are far more than their trees need, this leaves a small part of the cases that counting does.
But it is interpreted, so it gives up as soon as its progress does not promise an early end.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from dimcheck.checker.cases.subtrees import Sequences
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.trees import Trees
from dimcheck.solvers.accelerators.bisection import witness_in
from dimcheck.solvers.accelerators.evidence import refutation
from dimcheck.solvers.accelerators.subtable import Subtable
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim

_MOST_CELLS = 2**16
_FIRST_WORK = 250_000  # In cuts of a version space by a column, of which a second has about two million.
_MOST_WORK = 5_000_000


class _TooSlow(Exception):
    pass


class _Watched(Sequences):
    work, allowance = 0, float(_FIRST_WORK)

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > self.allowance:
            raise _TooSlow

    def _has_tree(self, rows: int, depth: int) -> bool:
        self._spend(len(self.columns) // 2 if depth and rows.bit_count() >> depth else 1)
        return super()._has_tree(rows, depth)

    def _after(self, ways: list[Any], depth: int, sets: list[int], left: int) -> tuple[list[Any], bool, bool]:
        self._spend(2 * len(ways))
        return super()._after(ways, depth, sets, left)


def decide_by_subtrees(H: ConceptClass, kind: Trees, depth: int, settings: Settings) -> Claim | None:
    if "cases/subtrees" not in kind.rules or len(H) * len(H.instances) > _MOST_CELLS:
        return None
    search, width = _Watched(H, kind, depth), len(H.instances)
    with suppress(_TooSlow):
        for columns, is_done in search.starts:
            if is_done:
                return witness_in(H, kind, columns, depth)
            share_done = sum(x / width**turn for turn, x in enumerate(columns, 1))
            search.allowance = _FIRST_WORK + share_done * _MOST_WORK
        return refutation(kind, depth, settings, "subtrees", Subtable.whole(H.cells))
    return None
