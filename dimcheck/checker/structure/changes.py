"""The rule "structure/changes": along an order of the columns, no row changes side more than k times.

A row starts low, and stays as it is at an undefined cell. No k + 1 columns are shattered, as some row would
be high, low, high and so on at them. Nor is there a deeper tree than in the class of all rows with k changes
or fewer, whose version spaces are few enough to go through.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import Document, field
from ...model.table import Ints, Table
from ..envelope import Statement
from . import as_order, shape_refuted, sides

Stretch = tuple[int, int]
"""How many gaps lie between two columns with known labels, and the parity of the changes in them."""
Space = tuple[int, tuple[Stretch, ...]]
"""A version space. Besides one change in each odd stretch, a row may have so many pairs of changes."""


def space(pairs: int, *stretches: Stretch) -> Space:
    """The order of the stretches does not matter, nor do those in which all rows agree."""
    return pairs, tuple(sorted([each for each in stretches if each[0] > 1 and (pairs or each[1])]))


class Changes:
    """All rows with so many changes or fewer. A gap after the last column makes the parity that of `most`."""

    def __init__(self, columns: int, most: int) -> None:
        self.whole = space(most // 2, (columns + 1, most % 2))
        self.size, self.has_tree = lru_cache(2**20)(self._size), lru_cache(2**20)(self._has_tree)

    def _size(self, pairs: int, stretches: tuple[Stretch, ...]) -> int:
        if not stretches:
            return 1
        (gaps, odd), rest = stretches[0], stretches[1:]
        return sum(comb(gaps, 2 * own + odd) * self.size(pairs - own, rest) for own in range(pairs + 1))

    def _has_tree(self, rows: Space, depth: int) -> bool:
        check_time()
        if not rows[0]:  # A product of thresholds, whose dimensions add.
            return sum(gaps.bit_length() - 1 for gaps, _ in rows[1]) >= depth
        return not depth or (self.size(*rows) >= 2**depth and any(self.roots(rows, depth)))

    def roots(self, rows: Space, depth: int) -> Iterator[tuple[Stretch, int]]:
        """Where a tree can start, up to reflection: a stretch, and its gaps before the column."""
        pairs, stretches = rows
        for gaps, odd in dict.fromkeys(reversed(stretches)):
            (rest := list(stretches)).remove((gaps, odd))
            for cut in range(gaps // 2, 0, -1):
                changed = space(pairs - 1 + odd, *rest, (cut, 1), (gaps - cut, 1 - odd))
                if not self.has_tree(changed, depth - 1):
                    continue
                if self.has_tree(space(pairs, *rest, (cut, 0), (gaps - cut, odd)), depth - 1):
                    yield (gaps, odd), cut


def count_changes(H: Table, evidence: Document) -> tuple[Ints, int]:
    """The columns at which some row changes, in order, and the most changes of a row."""
    order, most = as_order(H, field(evidence, "order", list)), 0
    is_used = np.zeros(len(order), bool)
    for low, high in sides(H, evidence):
        is_high = high.take(order, axis=1)
        if H.undefined_cells:
            last_defined = np.maximum.accumulate((low | high)[:, order] * np.arange(len(order)), axis=1)
            is_high = np.take_along_axis(is_high, last_defined, axis=1)
        changes = np.diff(is_high, axis=1, prepend=False)
        is_used |= changes.any(axis=0)
        most = max(most, int(changes.sum(axis=1, dtype=np.int32).max()))
    return order[is_used], most


def check(H: Any, claim: Statement, earlier: object) -> None:
    shape = shape_refuted(H, claim)
    columns, most = count_changes(H, claim.evidence)
    game = Changes(len(columns), most)  # It shatters `most` columns, and is slow to count if they are many.
    if sum(shape) <= most or (max(shape) <= most and game.has_tree(game.whole, sum(shape))):
        raise Rejected(f"a row changes side {most} times, which allows a larger value")
