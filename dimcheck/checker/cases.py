"""Checks a recorded case analysis: a proof that no witness of some depth exists.

The proof lists every sequence of columns that counting does not rule out, as a forest in preorder. The
checker follows the list, and confirms by counting that nothing was left out of it.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from dimcheck.checker.block_cases import check_plain_cases
from dimcheck.checker.case_forest import read_forest
from dimcheck.checker.order_cases import check_order_cases
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import Rejected
from dimcheck.model.dimension import Dimension
from dimcheck.model.fields import field, malformed, unpack
from dimcheck.solvers.accelerators.reduction import lacks_close_pairs, least_minority, reduced

VERSION = 2


def _numbers(evidence: Mapping[str, Any], key: str) -> memoryview[int]:
    data = unpack(evidence, key)
    if len(data) % 4:
        raise malformed(f"{key!r} is not a list of 32-bit numbers")
    return np.frombuffer(data, "<i4").astype(np.int32, copy=False).data


def check(H, claim, earlier):
    check_refutation(H, claim.kind, claim.size(), claim.evidence)


def check_refutation(H: ConceptClass, kind: Dimension, depth: int, evidence: Mapping[str, Any]) -> None:
    if not hasattr(kind, "shape"):
        from dimcheck.checker import set_cases

        set_cases.check_refutation(H, kind, depth, evidence)
        return
    if (version := field(evidence, "version", int)) != VERSION:
        raise malformed(f"the case analysis has version {version}, and this dimcheck reads {VERSION}")
    shape = kind.shape(depth)
    if evidence["method"] == "pairs":
        if not (kind.indifferent and lacks_close_pairs(H.codes, shape)):
            raise Rejected("enough concepts have a near twin")
        return
    cells = reduced(H.cells, least_minority(shape)).cells if field(evidence, "reduced", bool) else H.cells
    cases, lemmas = _numbers(evidence, "cases"), _numbers(evidence, "lemmas")
    if cells.shape[0] < 2 ** sum(shape):
        return
    if kind.indifferent or kind.has_order:
        check_order_cases(cells, kind, depth, read_forest(cases, cells.shape[1]))
    else:
        check_plain_cases(cells, shape, cases, lemmas)
