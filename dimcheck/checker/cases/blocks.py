"""The rule "cases/blocks": there is no plain tree of a shape that every witness would contain.

Leaves hold different rows, so at a fork with k levels below it two labels need 2^k rows each. A walk yields
every block of columns that passes this count. Lemmas must show that no tree goes on from any of them.
"""

from typing import Any

import numpy as np

from ...errors import Rejected
from ...model.fields import Document
from ..envelope import Statement
from . import pairs, size_refuted


def check(H: Any, claim: Statement, earlier: object) -> None:
    size = size_refuted(H, claim)
    if (shape := claim.kind.plain_shape(H, size)) is None:
        raise Rejected(f"plain trees do not bound {claim.kind.name} on this class")
    check_no_tree(getattr(H, "ones", None) or H.codes, shape, claim.evidence)


def check_no_tree(cells: Any, shape: tuple[int, ...], evidence: Document) -> None:
    if "kept" in evidence:
        from .reduction import reduced

        cells = reduced(cells, shape[-1], evidence)
    if "openings" in evidence and len(shape) == 1:
        from .openings import check_no_set

        return check_no_set(np.asarray(cells), shape[0], evidence)
    leaders = None
    if "fixers" in evidence:
        from .symmetries import first_leaders

        leaders = first_leaders(np.asarray(cells), evidence, fix_labels=True)
    if isinstance(cells, np.ndarray) and cells.max(initial=0) > 1:
        from .multiclass_walk import MulticlassWalk as Walk
    else:
        from .binary_walk import BinaryWalk as Walk  # type: ignore[assignment]
    root = (1 << len(cells)) - 1, list(range(cells.shape[1])), pairs(evidence, "cases")
    if len(shape) > 1:
        from .lemmas import Lemmas

        Lemmas(Walk(cells), shape, root[0], pairs(evidence, "lemmas"), leaders).check(0, *root, leaders)
    elif block := next(Walk(cells).blocks(shape[0], shape[0], *root, leaders), None):
        raise Rejected(f"the columns {block} are a witness")
