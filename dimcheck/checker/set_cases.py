"""Checks a recorded case analysis that no set of some size is shattered, for natarajan, graph and ds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import Rejected
from dimcheck.model.dimension import Dimension
from dimcheck.model.fields import field, malformed, unpack
from dimcheck.solvers.accelerators.peeling import END_OF_CASES, Prospect
from dimcheck.solvers.accelerators.reductions import reduce_to_vc

VERSION = 2
"""A change to the derived classes, or to what peeling leaves, needs a new version."""


def check_refutation(H: ConceptClass, kind: Dimension, depth: int, evidence: Mapping[str, Any]) -> None:
    """Raises Rejected unless the evidence shows that no `depth` instances are shattered.

    Its method is one of these, each sound for the kinds named.

    lcl       The class has no LCL tree that deep: natarajan and ds, and graph if the class is binary.
    derived   The derived binary class has none: natarajan and graph.
    peeling   No set holds a pseudo-cube: ds, and so natarajan.
    """
    if (version := field(evidence, "version", int)) != VERSION:
        raise malformed(f"the case analysis has version {version}, and this dimcheck reads {VERSION}")
    method = field(evidence, "way", str)
    if kind.name.startswith("fat"):
        raise Rejected("no cases")
    if method == "lcl" and (H.is_binary or kind.name != "graph"):
        _check_no_block(H, depth, evidence)
    elif method == "derived" and kind.name != "ds":
        reduction = reduce_to_vc(H, kind, depth)
        if not reduction.complete:
            raise Rejected("the derived class is too large to build in full")
        if reduction.derived is not None:
            _check_no_block(reduction.derived, depth, evidence)
    elif method == "peeling" and kind.name != "graph":
        data = unpack(evidence, "columns")
        if len(data) % 4:
            raise malformed("'columns' is not a list of 32-bit numbers")
        steps = map(int, np.frombuffer(data, "<i4"))
        _replay(H, Prospect.at_start(H, depth), steps)
        if next(steps, None) is not None:
            raise Rejected("the case analysis goes on after its last case")
    elif method in ("lcl", "derived", "peeling"):
        raise Rejected(f"the method {method!r} does not bound {kind.name} on this class")
    else:
        raise malformed(f"{method!r} is no method for {kind.name}")


def _check_no_block(H: ConceptClass, depth: int, evidence: Mapping[str, Any]) -> None:
    if depth > kind_named("lcl").counting_bound(H):
        return
    if "lcl" not in evidence:
        raise Rejected("counting does not settle this depth, and there are no cases")
    cases = import_module("dimcheck.checker.cases")  # That module imports this one.
    cases.check_refutation(H, kind_named("lcl"), depth, field(evidence, "lcl", dict))


def _replay(H: ConceptClass, prospect: Prospect, steps: Iterator[int]) -> None:
    """Each case takes one candidate into the set, and later cases go without it, until too few are left."""
    left = np.ones(len(prospect.candidates), bool)
    if prospect.wanted == 1 and left.any():
        raise Rejected(f"{_names(H, (*prospect.chosen, prospect.candidates[0]))} holds a pseudo-cube")
    while (column := next(steps, None)) != END_OF_CASES:
        if column is None:
            raise Rejected("the case analysis is cut short")
        (found,) = np.nonzero(left & (prospect.candidates == column))
        if not len(found):
            raise Rejected(
                f"a case adds column {column} to {_names(H, prospect.chosen)}, where it is not open"
            )
        left[found[0]] = False
        _replay(H, prospect.choosing(found[0], left), steps)
    if left.sum() >= prospect.wanted:
        raise Rejected(f"no case covers the sets that hold {_names(H, prospect.chosen)} and more")


def _names(H: ConceptClass, columns: tuple[int, ...]) -> str:
    return "{" + ", ".join(H.instances[column] for column in columns) + "}"
