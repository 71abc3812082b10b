"""A search's refutation, in the form that the rules in checker/cases read."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dimcheck.checker.cases import VERSION
from dimcheck.model.dimension import Dimension
from dimcheck.model.fields import Document
from dimcheck.solvers.accelerators.subtable import Subtable
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import UNRECORDED, Claim, pack


def packed(numbers: ArrayLike) -> str:
    return pack(np.asarray(numbers, "<i4").tobytes())


def logs_of(evidence: Document) -> Document:
    """The part of the evidence for `blocks` that another rule hands on, with a table of its own making."""
    return {key: value for key, value in evidence.items() if key not in ("method", "version", "kept")}


def refutation(
    kind: Dimension,
    size: int,
    settings: Settings,
    method: str,
    table: Subtable,
    later_rounds: Iterable[Document] = (),
    **evidence: Any,
) -> Claim:
    """The evidence is about `table`, after any later rounds of reduction."""
    if not settings.prove:
        return Claim.refuted(kind, size, UNRECORDED)
    rounds = [
        {"columns": pack(columns.tobytes()), "rows": pack(rows.tobytes())} for columns, rows in table.rounds
    ]
    if kept := [*rounds, *later_rounds]:
        evidence["kept"] = kept
    return Claim.refuted(kind, size, "cases", method=method, version=VERSION, **evidence)
