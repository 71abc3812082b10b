"""Case analyses list what counting leaves open. Sets of rows, and of columns, are the bits of integers."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import Document, field, malformed, unpack
from ...model.table import Table, as_bits
from ..envelope import Statement

VERSION = 2
Pairs: TypeAlias = "memoryview[int]"  # Numbers that are read two at a time.


def size_refuted(H: Any, claim: Statement) -> int:
    if not isinstance(H, Table) or field(claim.evidence, "version", int) != VERSION:
        raise Rejected(f"a case analysis must be about a table, and have version {VERSION}")
    return claim.size()


def pairs(evidence: Document, key: str) -> Pairs:
    if len(data := unpack(evidence, key)) % 8:
        raise malformed(f"{key!r} is not a list of pairs of 32-bit numbers")
    return np.frombuffer(data, "<u4").astype(np.uint32, copy=False).data


def label_sets(cells: Any) -> Iterator[list[int]]:
    """For each column, by code, the rows with that label."""
    for codes in cells.T:
        check_time()
        yield [as_bits(codes == code) for code in range(max(int(codes.max()), 1) + 1)]
