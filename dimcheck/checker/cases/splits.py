"""The rule "cases/splits": no set of d instances is shattered, because a derived binary table has none.

The dimension lists the *splits* of each column. The two sides of an instance lie within two parts of a
split, and give a derived column: 0 on one part, 1 on the other. So the derived columns of a shattered set
have a plain tree of one block. The evidence lists pairs of parts, and may leave out only those that no such
set has: each side has 2^(d - 1) rows, and shares half as many with each of the other 2(d - 1) sides.
"""

from itertools import combinations
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected, Undecided
from ...model.fields import malformed
from ..envelope import Statement
from . import pairs, size_refuted
from .blocks import check_no_tree


def _sides(H: Any, kind: Any, need: int) -> tuple[Any, list[range]]:
    """The rows of each part that has enough, in the splits with two such parts, and each split's range."""
    sides: list[Any] = []
    splits = []
    for labels, codes in zip(H.labels, (getattr(H, "ones", None) or H.codes).T):
        common = np.flatnonzero(np.bincount(codes[codes >= 0]) >= need)
        for split in kind.splits(labels, common):
            check_time()
            parts = np.append(split, -1)[codes]
            if len(large := np.flatnonzero(np.bincount(parts[parts >= 0]) >= need)) > 1:
                _limit((len(sides) + len(large)) * len(H))
                splits.append(range(len(sides), len(sides) + len(large)))
                sides += list(parts == large[:, None])
    return np.array(sides, bool).reshape(-1, len(H)), splits


def _limit(cells: int) -> None:
    if cells > 2**28:
        raise Undecided("the derived table is too large")


def check(H: Any, claim: Statement, earlier: object) -> None:
    size, listed = size_refuted(H, claim), np.array(pairs(claim.evidence, "columns")).reshape(-1, 2)
    sides, splits = _sides(H, claim.kind, 2 ** (size - 1))
    _limit(len(listed) * len(H))
    if (listed >= len(sides)).any():
        raise malformed("a derived column names a side that does not exist")
    known = set(map(tuple, np.sort(listed).tolist()))
    if short := [split for split in splits if not known.issuperset(combinations(split, 2))]:
        _limit(len(sides) ** 2)
        has = sides.astype(np.float32)  # Sums of ones are exact up to 2^24.
        meets = (has @ has.T >= 2.0 ** (size - 2)).astype(np.float32)
        for split in short:
            check_time()
            own = meets[split]
            needed = np.argwhere(np.triu(own @ own.T >= 2 * (size - 1), 1)) + split.start
            if not known.issuperset(map(tuple, needed.tolist())):
                raise Rejected("a derived column is missing")
    derived = np.where(sides[listed[:, 1]], np.int8(1), sides[listed[:, 0]] - np.int8(1))
    check_no_tree(derived.T, (size,), claim.evidence)
