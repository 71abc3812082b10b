"""Drops what no tree needs, in rounds. Each flags the columns that it keeps, and then the rows.

A twin can stand in for a row or a column anywhere. A column is too lopsided if fewer than 2^(b - 1) rows
lack its commonest label, where b is the last block: a node has 2^b leaves or more below it, and each of its
columns parts them into pairs with different labels.
"""

from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import Document, items, malformed, unpack


def _minority(columns: Any, x: int) -> Any:
    if isinstance(columns, np.ndarray):
        counts = np.bincount(columns[x] + np.int64(1))[1:]
        return counts.sum() - counts.max(initial=0)
    return min(ones := columns.starts[x + 1] - columns.starts[x], columns.width - ones)


def reduced(cells: Any, last_block: int, evidence: Document) -> Any:
    for flags in items(evidence, "kept", dict):
        for name in ("columns", "rows"):
            lines, kept = cells.T, np.frombuffer(unpack(flags, name), np.uint8) > 0
            if len(kept) != len(lines):
                raise malformed(f"{name!r} must hold a flag for each of {len(lines)}")
            keys = [line.tobytes() for line in lines] if isinstance(lines, np.ndarray) else lines.row_keys()
            twins = {key for key, is_kept in zip(keys, kept) if is_kept}
            for x, key in enumerate(keys):
                check_time()
                if key not in twins and (name == "rows" or _minority(lines, x) >> (last_block - 1)):
                    raise Rejected(f"it drops number {x} of the {name}, which may be needed")
            cells = lines.compress(kept, axis=0)
    return cells
