"""A sequence with fewer instances than the class has, where it does not matter which they are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.littlestone import Littlestone
from dimcheck.dimensions.trees import Trees
from dimcheck.solvers.accelerators.evidence import logs_of, packed, refutation
from dimcheck.solvers.accelerators.subtable import Subtable
from dimcheck.solvers.settings import Settings
from dimcheck.solvers.symmetries.alike import AlikeColumns
from dimcheck.solvers.symmetries.finding import is_within_reach
from dimcheck.structures.claim import Claim
from dimcheck.structures.witness import Tree
from dimcheck.tables.cells import DenseCells

_PLAIN = Littlestone("littlestone")
_alike: WeakKeyDictionary[ConceptClass, AlikeColumns] = WeakKeyDictionary()


def decide_on_first_columns(
    H: ConceptClass,
    kind: Trees,
    depth: int,
    settings: Settings,
    decide: Callable[[ConceptClass, Trees, int, Settings], Claim],
) -> Claim | None:
    """None unless all choices of as many columns as a witness may ask are alike."""
    if not is_within_reach(H.cells.shape):
        return None
    if H not in _alike:
        _alike[H] = AlikeColumns(H.codes)
    if (maps := _alike[H].maps_down_to(most := int(kind.largest))) is None:
        return None
    table = Subtable.whole(DenseCells(np.ascontiguousarray(H.codes[:, :most]))).without_twins()
    names = [H.instances[x] for x in table.columns.tolist()], [H.concepts[h] for h in table.rows.tolist()]
    first = ConceptClass.from_cells(table.cells, [H.labels[x] for x in table.columns.tolist()], *names)
    search = replace(settings, backend="search")
    evidence: Any = {"cases": packed([]), "lemmas": packed([])}
    if depth <= _PLAIN.counting_bound(first):
        # A plain tree is far easier to refute.
        claim = decide(first, _PLAIN, depth, search)
        claim = decide(first, kind, depth, search) if claim.witness else claim
        if isinstance(tree := claim.witness, Tree):
            size = int(claim.value)
            return Claim.found(
                kind, size, kind.witness(H, size, tree.instances, tree.concepts, tree.sequence)
            )
        evidence = claim.evidence
    more = {"then": evidence.get("method", "blocks"), "maps": packed(np.concatenate(maps, axis=None))}
    return refutation(
        kind, depth, settings, "alike", table, evidence.get("kept", ()), **more, **logs_of(evidence)
    )
