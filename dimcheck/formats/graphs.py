"""From a graph to its class: each vertex is an instance, and names the concept that is its neighbourhood."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.formats.options import Options
from dimcheck.model.exact import Label
from dimcheck.tables.cells import Ints, SparseCells
from dimcheck.tables.coded_table import Parts


def class_of_graph(
    ends: Ints, vertices: Sequence[Label], options: Options, is_directed: bool = False, **reading: Any
) -> Parts:
    """`ends` has the two ends of each edge in turn, as positions in `vertices`."""
    check_time()
    pairs, size = ends.reshape(-1, 2), (len(vertices), len(vertices))
    is_edge = pairs[:, 0] != pairs[:, 1]
    here, there = pairs[:, 0][is_edge], pairs[:, 1][is_edge]
    own = np.arange(0 if options.open else len(vertices), dtype=ends.dtype)
    cells = SparseCells.from_pairs(
        np.concatenate([here, there, own]), np.concatenate([there, here, own]), size
    )
    if is_directed and not options.undirected:
        arcs = SparseCells.from_pairs(here, there, size)
        if len(arcs.members) + len(own) < len(cells.members):
            raise InputError("the graph is directed: give --undirected to read each arc as an edge")
    reading = {"neighbourhoods": "open" if options.open else "closed", **reading}
    return Parts(cells, None, vertices, vertices, reading)
