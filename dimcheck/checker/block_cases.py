"""Checks a case analysis for a plain tree.

A *lemma* says that a version space has no tree from some level down. It names the version space by a
path of columns and labels, and lists the blocks that counting does not rule out there. Each such block
must fail through lemmas of the next depth. The root is the lemma of the empty path.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from dimcheck.checker.case_forest import Census, Forest, cached_label_sets, members, read_forest
from dimcheck.classes.cells import UNDEFINED, Cells, SparseCells
from dimcheck.clock import check_time
from dimcheck.dimensions.shape import Shape
from dimcheck.errors import Rejected
from dimcheck.model.fields import malformed
from dimcheck.solvers.accelerators.reduction import minority_counts

_MOST_LEMMAS = 2**23

Span = tuple[int, int]
Branches = int | list[Any]
"""A version space, or the branches of a fork that could still be used."""


def check_plain_cases(cells: Cells, shape: Shape, cases: memoryview[int], lemmas: memoryview[int]) -> None:
    analysis = _Analysis(cells, shape, lemmas)
    analysis.read_lemmas()
    analysis.check_lemma(analysis.all_rows, 0, cases, analysis.columns)


class _Analysis:
    def __init__(self, cells: Cells, shape: Shape, lemmas: memoryview[int]) -> None:
        self.height, self.width = cells.shape
        self.all_rows = (1 << self.height) - 1
        self.levels = sum(shape)
        self.block_at = dict(zip(accumulate(shape, initial=0), shape))
        self.columns: list[int] = np.flatnonzero(minority_counts(cells)).tolist()
        self.sets = cached_label_sets(cells)
        sparse = isinstance(cells, SparseCells)
        self.census = None if sparse or cells.codes.max(initial=0) < 2 else Census(cells)
        self.is_total = sparse or UNDEFINED not in cells.codes
        self.lemmas = lemmas
        self.unchecked: dict[bytes, int] = {}
        """Where each lemma starts."""
        self.checked: set[bytes] = set()

    def key(self, rows: int, level: int) -> bytes:
        packed = (rows << 8 | level).to_bytes((rows.bit_length() + 15) // 8, "little")
        return packed if len(packed) < 32 else hashlib.sha256(packed).digest()

    def read_lemmas(self) -> None:
        numbers, at = self.lemmas, 0
        while at < len(numbers):
            check_time()
            level, count = numbers[at], numbers[at + 1] if at + 1 < len(numbers) else -1
            cases = at + 2 + 2 * level
            if level not in self.block_at or count < 0 or cases + 2 * count > len(numbers):
                raise malformed("a lemma is cut short, or has an impossible level")
            rows = self.all_rows
            for column, code in zip(numbers[at + 2 : cases : 2], numbers[at + 3 : cases : 2]):
                if not (0 <= column < self.width and 0 <= code < len(sets := self.sets(column))):
                    raise malformed("a lemma names a column or label that does not exist")
                rows &= sets[code]
            self.unchecked[self.key(rows, level)] = at
            if len(self.unchecked) > _MOST_LEMMAS:
                raise malformed(f"it has more than {_MOST_LEMMAS:,} lemmas")
            at = cases + 2 * count

    def check_lemma(self, rows: int, level: int, cases: memoryview[int], columns: list[int]) -> None:
        """`columns` holds every column that splits the rows."""
        check_time()
        block = self.block_at[level]
        if level and level + block < self.levels and self.census is None:
            columns = [x for x in columns if rows & self.sets(x)[0] != rows != rows & self.sets(x)[1]]
        if block == 1:
            for column in self.cutting(rows, columns, 1 << (self.levels - level - 1)):
                self.close(rows, level, [column], columns)
            return
        forest = read_forest(cases, self.width)
        walk = _Walk(self, rows, level, forest, columns)
        if self.census is None:
            walk.sets([rows], [], columns, forest.everything)
        else:
            walk.sequences(self.census, rows, [], forest.everything)

    def cutting(self, rows: int, columns: Sequence[int], need: int) -> list[int]:
        """The columns, or at least those among `columns`, that have two labels with `need` of the rows."""
        sets = self.sets
        if self.census is not None:
            return list(members(self.census.columns_with(rows, need, 2)))
        most = rows.bit_count() - need
        columns = [x for x in columns if need <= (rows & sets(x)[1]).bit_count() <= most]
        return columns if self.is_total else [x for x in columns if (rows & sets(x)[0]).bit_count() >= need]

    def close(self, rows: int, level: int, block: list[int], columns: list[int]) -> None:
        if not self.fails(rows, level, block, columns):
            raise Rejected(f"a case at level {level} is left open: columns {block}")

    def fails(self, rows: int, level: int, block: list[int], columns: list[int]) -> bool:
        """Whether the lemmas show that no tree goes on from these rows with the rest of a block."""
        if not block:
            key = self.key(rows, level)
            if key in self.unchecked:
                at = self.unchecked.pop(key)
                cases = self.lemmas[at + 2 + 2 * level :][: 2 * self.lemmas[at + 1]]
                self.check_lemma(rows, level, cases, columns)
                self.checked.add(key)
            return key in self.checked
        need = 1 << (self.levels - level - 1)
        parts = sorted(
            (part for s in self.sets(block[0]) if (part := rows & s).bit_count() >= need), key=int.bit_count
        )
        standing = len(parts)
        for part in parts:
            if standing > 1 and self.fails(part, level + 1, block[1:], columns):
                standing -= 1
        return standing < 2


class _Walk:
    """The blocks of one lemma."""

    def __init__(
        self, analysis: _Analysis, rows: int, level: int, forest: Forest, columns: list[int]
    ) -> None:
        self.analysis, self.rows, self.level, self.forest, self.columns = (
            analysis,
            rows,
            level,
            forest,
            columns,
        )
        self.block = analysis.block_at[level]

    def need(self, chosen: list[int]) -> int:
        return 1 << (self.analysis.levels - self.level - len(chosen) - 1)

    def sets(self, cells: list[int], chosen: list[int], pool: list[int], span: Span) -> None:
        """Binary blocks that add columns of the pool to those chosen, which cut the rows into `cells`.

        Order does not matter, and every column to come must cut each cell well enough already. So
        either too few do, or all are listed, and a block is then covered by its last listed column.
        """
        check_time()
        left, need = self.block - len(chosen), self.need(chosen)
        cases = list(self.forest.cases(span).items())
        listed = [column for column, _ in cases]
        unlisted = list(set(pool).difference(listed)) if cases else pool
        harmless = 0 if cases else left - 1
        for cell in cells:
            if len(unlisted) <= harmless:
                break
            unlisted = self.analysis.cutting(cell, unlisted, need)
        if len(unlisted) > harmless:
            raise Rejected(f"a case at level {self.level} is missing: columns {[*chosen, unlisted[0]]}")
        for index in range(left - 1, len(cases)):
            column, below = cases[index]
            if left == 1:
                self.analysis.close(self.rows, self.level, [*chosen, column], self.columns)
            else:
                parts = [cell & s for cell in cells for s in self.analysis.sets(column)]
                self.sets(sorted(parts, key=int.bit_count), [*chosen, column], listed[:index], below)

    def sequences(self, census: Census, branches: Branches, chosen: list[int], span: Span) -> None:
        """Multiclass blocks that start with the chosen columns. Every possible next column is listed."""
        check_time()
        need, cases = self.need(chosen), self.forest.cases(span)
        for column in members(_possible(census, branches, need)):
            if column not in cases:
                raise Rejected(f"a case at level {self.level} is missing: columns {[*chosen, column]}")
            if len(chosen) + 1 == self.block:
                self.analysis.close(self.rows, self.level, [*chosen, column], self.columns)
            else:
                self.sequences(census, self.cut(branches, column, need), [*chosen, column], cases[column])

    def cut(self, branches: Branches, column: int, need: int) -> list[Branches]:
        """The branches after one more column; empty if fewer than two are left."""
        kept: list[Branches]
        if isinstance(branches, int):
            parts = [part for s in self.analysis.sets(column) if (part := branches & s).bit_count() >= need]
            kept = [*sorted(parts, key=int.bit_count)]
        else:
            kept = [fork for branch in branches if (fork := self.cut(branch, column, need))]
        return kept if len(kept) > 1 else []


def _possible(census: Census, branches: Branches, need: int) -> int:
    """The columns that cut the one version space, or two branches of the fork, well enough."""
    if isinstance(branches, int):
        return census.columns_with(branches, need, 2)
    once = twice = 0
    for branch in branches:
        if once or branch is not branches[-1]:
            good = _possible(census, branch, need)
            once, twice = once | good, twice | once & good
    return twice
