"""The rule "cases/blocks": there is no plain tree of a shape that every witness would contain.

Leaves hold different rows, so at a fork with k levels below it two labels need 2^k rows each. A walk meets
every block of columns that passes this count. Lemmas must show that no tree goes on from any of them.
"""

from typing import Any

import numpy as np

from ...errors import Rejected, Undecided
from ...model.fields import Document
from ..envelope import Statement
from . import pairs, size_refuted
from .walk import joined, runner


def check(H: Any, claim: Statement, earlier: object) -> None:
    size = size_refuted(H, claim)
    if (shape := claim.kind.plain_shape(H, size)) is None:
        raise Rejected(f"plain trees do not bound {claim.kind.name} on this class")
    check_no_tree(getattr(H, "ones", None) or H.codes, shape, claim.evidence)


def check_no_tree(cells: Any, shape: tuple[int, ...], evidence: Document) -> None:
    if "kept" in evidence:
        from .reduction import reduced

        cells = reduced(cells, shape[-1], evidence)
    try:
        runner.get()(_walk_for(cells, shape, evidence))
    except IndexError:
        raise Undecided("the case analysis needs more memory than its limit") from None


def _walk_for(cells: Any, shape: tuple[int, ...], evidence: Document) -> Any:
    slots = 6 * len(cells)  # The sets of one level are disjoint, and each has the rows that it needs.
    if "openings" in evidence and len(shape) == 1:
        from .openings import Opened

        return Opened(np.asarray(cells), shape, evidence, slots)
    if has_order := isinstance(cells, np.ndarray) and cells.max(initial=0) > 1:
        from .multiclass_walk import MulticlassWalk as Walk
    else:
        from .binary_walk import BinaryWalk as Walk  # type: ignore[assignment]
    parts: list[type] = [Walk]
    if len(shape) > 1:
        from .lemmas import Lemmas

        parts.insert(0, Lemmas)
    if "fixers" in evidence:
        from .guided import Guided

        parts.insert(0, Guided)
    walk = joined(*parts)(cells, shape, pairs(evidence, "cases").tobytes(), slots)
    if len(shape) > 1:
        walk.read_lemmas(pairs(evidence, "lemmas").tobytes())
    if "fixers" in evidence:
        walk.follow(np.asarray(cells), evidence, has_order, fix_labels=True)
    return walk
