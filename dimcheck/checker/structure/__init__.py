"""Bounds from a table's structure. Like "cases/blocks", each rules out a plain tree in every witness."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import Document, items, malformed
from ...model.table import Ints, Table
from ..envelope import Statement


def shape_refuted(H: Any, claim: Statement, needs_binary: bool = True) -> tuple[int, ...]:
    if not isinstance(H, Table) or (needs_binary and not H.is_binary):
        raise Rejected(f"the rule {claim.rule} is for tables{' with two labels' * needs_binary}")
    if not (shape := claim.kind.plain_shape(H, claim.size())):
        raise Rejected(f"plain trees do not bound {claim.kind.name} on this class")
    return tuple(shape)


def as_order(H: Table, columns: list[Any]) -> Ints:
    if not all(type(x) is int for x in columns) or sorted(columns) != list(range(len(H.instances))):
        raise malformed("an order must list each column once")
    return np.array(columns)


def sides(H: Table, evidence: Document) -> Iterator[tuple[Any, Any]]:
    """For a few rows at a time, their low and high cells. `low` gives the low code of each column."""
    if len(low := items(evidence, "low", int)) != len(H.instances) or not set(low) <= {0, 1}:
        raise malformed("'low' must hold 0 or 1 for each column")
    codes, step = np.array(low, np.int8), 1 + 2**18 // len(low)
    for start in range(0, len(H), step):
        check_time()
        cells = H.codes[start : start + step]
        yield cells == codes, cells == 1 - codes
