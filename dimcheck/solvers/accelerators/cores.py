"""Peeling as machine code. The checker's own walk is the search, so what it refutes needs no second check."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np

from dimcheck.checker.cases import VERSION
from dimcheck.checker.cases.cores import HasCube
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import Rejected
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.native import kernel_mode
from dimcheck.solvers.accelerators.subtable import minority_counts
from dimcheck.structures.claim import Claim, check

_MOST_LABELS = 32


def suits_cores(H: ConceptClass, kind: Dimension) -> bool:
    """Interpreted, the walk is slower than peeling with numpy. Its work grows with the labels."""
    is_compiled = kernel_mode() != "interpreted" and all(map(find_spec, ("numba", "llvmlite")))
    return is_compiled and "cases/cores" in kind.rules and max(map(len, H.labels)) <= _MOST_LABELS


def refutation_or_columns(H: ConceptClass, kind: Dimension, size: int, jobs: int) -> Claim | list[int]:
    """A checked refutation, or columns that hold a pseudo-cube. The most even columns are tried first."""
    order = np.argsort(-minority_counts(H.cells), kind="stable").tolist()
    claim = Claim.refuted(kind, size, "cases", method="cores", version=VERSION, order=order)
    try:
        check(H, [claim], jobs)
    except Rejected as error:
        if isinstance(error.__context__, HasCube):
            return error.__context__.columns
        raise
    return claim
