"""The rule "structure/factors": split the columns into parts. Then `lcl` is at most the sum of its values on
the parts, and so is `littlestone`. Each part has its own claims.

In a block, always take the first edge at the columns of the other parts. That leaves a block in this one.
If the forks of a tree of depth a + b + 1 have two colours, it holds one of depth a + 1 in the first, or one
of depth b + 1 in the second.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.fields import Document, field, items
from ...model.table import Ints, Table
from ..envelope import Statement
from . import as_order, shape_refuted


def projection(H: Table, columns: list[int]) -> tuple[Table, Ints]:
    """The different rows on these columns, as they first occur, and the place among them of each row of H."""
    check_time()
    codes = np.ascontiguousarray(H.codes[:, columns])
    keys = codes.view(f"V{codes[0].nbytes}").ravel()
    _, first, key = np.unique(keys, return_index=True, return_inverse=True)
    rows, places = np.unique(first[key], return_inverse=True)
    labels, instances = [H.labels[x] for x in columns], [H.instances[x] for x in columns]
    return Table(codes[rows], labels, instances, [H.concepts[h] for h in rows.tolist()]), places


def check(H: Any, claim: Statement, check_claims: Callable[[Table, list[Document]], list[Statement]]) -> None:
    shape, name = shape_refuted(H, claim, needs_binary=False), field(claim.evidence, "adding", str)
    room = {"lcl": max(shape), "littlestone": sum(shape)}.get(name, 0)
    parts = items(claim.evidence, "parts", dict)
    as_order(H, [x for part in parts for x in field(part, "columns", list)])
    for part in parts:
        if not 0 < len(part["columns"]) < len(H.instances):
            raise Rejected("a part must have some of the columns, and not all")
        proved = check_claims(projection(H, part["columns"])[0], items(part, "claims", dict))
        bounds = [each.size() - 1 for each in proved if (each.kind.name, each.side) == (name, "at_most")]
        if (room := room - min(bounds, default=room)) <= 0:
            raise Rejected("the bounds on its parts allow a larger value")
