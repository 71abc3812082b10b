"""From what a user names to a class."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from dimcheck.classes.catalogue import parse_entry
from dimcheck.classes.cells import SparseCells
from dimcheck.classes.table import ConceptClass


def load(source: str | os.PathLike[str], *, open: bool = False, **options: Any) -> ConceptClass:
    name = os.fspath(source)
    if not os.path.exists(name):
        return parse_entry(name).build()
    data = Path(name).read_bytes()
    text = (import_module("gzip").decompress(data) if name.endswith(".gz") else data).decode("utf-8-sig")
    if ".toml" in name:
        symbolic: ConceptClass = import_module("dimcheck.classes.symbolic").symbolic_from_toml(text, name)
        return symbolic
    if ".edges" in name:
        import numpy as np

        names, ends = np.unique(np.array(text.split(), np.int64), return_inverse=True)
        loops = np.arange(0 if open else len(names))
        u, v = ends[::2], ends[1::2]
        cells = SparseCells.from_pairs(np.r_[u, v, loops], np.r_[v, u, loops], (len(names), len(names)))
        return ConceptClass.from_cells(cells, None, names.tolist(), names.tolist())
    head, *rows = import_module("csv").reader(text.splitlines())
    labels = [[None if y in "*?" else int(y) if y.isdigit() else y for y in row[1:]] for row in rows]
    return ConceptClass(labels, head[1:], [row[0] for row in rows])
