"""The dual VC dimension, by the search for shattered sets on the transposed table."""

from __future__ import annotations

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.dual_vc import DualVc
from dimcheck.dimensions.lcl import Lcl
from dimcheck.dimensions.signs import bits_of
from dimcheck.solvers.accelerators import trees
from dimcheck.solvers.accelerators.evidence import logs_of, packed, refutation
from dimcheck.solvers.accelerators.subtable import Subtable
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim
from dimcheck.structures.witness import Tree
from dimcheck.tables.cells import DenseCells, SparseCells

_BLOCK = Lcl("lcl")
_duals: WeakKeyDictionary[ConceptClass, tuple[Subtable, ConceptClass]] = WeakKeyDictionary()


def _dual(H: ConceptClass) -> tuple[Subtable, ConceptClass]:
    """The transposed table without twins, and the same as a class whose names count its rows and columns."""
    if H not in _duals:
        cells = H.cells.transposed if isinstance(H.cells, SparseCells) else DenseCells(bits_of(H).T)
        table = Subtable.whole(cells).without_twins()
        height, width = table.cells.shape
        _duals[H] = table, ConceptClass.from_cells(table.cells, None, range(width), range(height))
    return _duals[H]


def decide(H: ConceptClass, kind: DualVc, size: int, settings: Settings) -> Claim:
    table, dual = _dual(H)
    evidence: Any = {"cases": packed([])}
    if size <= _BLOCK.counting_bound(dual):
        claim = trees.decide(dual, _BLOCK, size, replace(settings, backend="search"))
        if isinstance(tree := claim.witness, Tree):
            block, leaves = np.array(tree.instances, np.int64), np.array(tree.concepts, np.int64)
            leaves = leaves[np.lexsort(table.cells.at(leaves, block[::-1, None]))]
            instances = [H.instances[x] for x in table.rows[leaves].tolist()]
            concepts = [H.concepts[h] for h in table.columns[block].tolist()]
            return Claim.found(kind, size, kind.witness(H, size, instances, concepts))
        evidence = claim.evidence
    return refutation(kind, size, settings, "dual", table, evidence.get("kept", ()), **logs_of(evidence))
