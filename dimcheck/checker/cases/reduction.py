"""Drops what no tree needs, in rounds. Each flags the columns that it keeps, and then the rows.

A twin can stand in for a row or a column anywhere. A column is too lopsided if fewer than 2^(b - 1) rows
lack its commonest label, where b is the last block: a node has 2^b leaves or more below it, and each of its
columns parts them into pairs with different labels.
"""

from itertools import compress
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import Document, items, malformed, unpack


def _minorities(columns: Any) -> Any:
    if not isinstance(columns, np.ndarray):
        return np.minimum(ones := np.diff(columns.starts), columns.width - ones)
    return [(n := np.bincount(codes[codes >= 0], minlength=1)).sum() - n.max() for codes in columns]


def reduced(cells: Any, last_block: int, evidence: Document) -> Any:
    for flags in items(evidence, "kept", dict):
        for name in ("columns", "rows"):
            check_time()
            lines, kept = cells.T, np.frombuffer(unpack(flags, name), np.uint8) > 0
            if len(kept) != len(lines):
                raise malformed(f"{name!r} must hold a flag for each of {len(lines)}")
            keys = [line.tobytes() for line in lines] if isinstance(lines, np.ndarray) else lines.row_keys()
            twins = set(compress(keys, kept))
            gone = lines.compress(np.array([key not in twins for key in keys], bool), axis=0)
            if len(gone) and (name == "rows" or np.max(_minorities(gone)) >= 2 ** (last_block - 1)):
                raise Rejected(f"it drops {name} that may be needed")
            cells = lines.compress(kept, axis=0)
    return cells
