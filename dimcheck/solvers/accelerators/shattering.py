"""Whether a pattern occurs on given instances and, if it does not, what is missing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.cubes import Cubes
from dimcheck.dimensions.ds import Ds
from dimcheck.dimensions.lcl import Vc
from dimcheck.dimensions.natarajan import Graph, Natarajan
from dimcheck.dimensions.shape import position_count
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import InputError
from dimcheck.model.dimension import Dimension
from dimcheck.model.pattern import Pattern
from dimcheck.solvers.accelerators import shattered_sets
from dimcheck.solvers.accelerators.given_instances import tree_on
from dimcheck.solvers.choice import decide
from dimcheck.solvers.settings import Settings
from dimcheck.structures.witness import Witness, witness_from_json
from dimcheck.tables.cells import DenseCells

# The kinds for which a failure can be explained in a few words.
_LACKING: dict[type, str] = {
    Natarajan: "no two rows that differ everywhere have all their mixtures",
    Graph: "no row has every pattern of agreeing and disagreeing with it",
    Ds: "removing the rows that lack a neighbour at some instance leaves none",
}


def size_with(kind: Dimension, count: int) -> int:
    """The size at which the kind's witness has this many instances."""
    if not isinstance(kind, Pattern) or getattr(kind, "has_order", False):
        raise InputError(f"{kind.name} does not say when given instances are shattered; use lcl")
    if type(kind) in _LACKING:
        return count
    counts: list[int] = []
    while len(counts) < min(kind.largest, count + 4) and (len(counts) < 5 or counts[-1] < count):
        size = len(counts) + 1
        counts.append(
            position_count(kind.shape(size)) if isinstance(kind, Trees) else kind.model(size).instance_count
        )
        if counts[-1] == count:
            return size
    examples = ", ".join(map(str, counts[:4])) + ", ..." * (len(counts) > 4)
    holder = (
        f"the nodes of a {kind.name} tree" if isinstance(kind, Trees) else f"the witnesses of {kind.name}"
    )
    raise InputError(f"{holder} hold {examples} instances, and {count} are named")


def witness_on(H: Any, kind: Any, size: int, names: Sequence[str]) -> Witness | str:
    """The witness, not yet checked, or what is missing."""
    is_set = not isinstance(kind, Trees)
    if (is_set or isinstance(kind, Vc)) and len(set(names)) < len(names):
        raise InputError(f"{kind.name} is about sets, and {max(names, key=names.count)} is named twice")
    if not isinstance(H, ConceptClass) and not H.formula.has_finite_range and "z3" in kind.rules:
        from dimcheck.solvers.smt import witness_through

        kind.check_class(H)
        claim = witness_through(H, kind, size, names, in_any_order=is_set)
        return (
            claim and claim.witness
        ) or f"z3 finds that no concepts fill such a {'pattern' if is_set else 'tree'}"
    table = H if isinstance(H, ConceptClass) else H.restrict(names, timeout=None)
    kind.check_class(table if is_set else H)
    columns = [table.column_of[name] for name in names]
    if not is_set:
        return tree_on(table, columns, kind.shape(size), kind.indifferent)
    if type(kind) in _LACKING:
        return _set_on(table, columns, kind)
    part = table.restrict(names)
    claim = decide(part, kind, size, Settings()) if size <= kind.counting_bound(part) else None
    if claim and claim.witness and claim.value == size:
        return claim.witness
    return f"the class has {len(part)} different rows on them, and no choice of rows meets the definition"


def _set_on(H: ConceptClass, columns: Sequence[int], kind: Pattern) -> Witness | str:
    """Subsets of a shattered set are shattered, so the shortest start that is not explains a failure."""
    names = [H.instances[column] for column in columns]
    for size in range(1, len(columns) + 1):
        start = columns[:size]
        labels = [H.labels[column] for column in start]
        part = ConceptClass.from_cells(DenseCells(H.cells.columns(start)), labels, names[:size], H.concepts)
        if part.is_binary:
            tree = tree_on(part, range(size), (size,), indifferent=False)
            if isinstance(tree, str):
                return tree
            concepts = shattered_sets.cube_witness(part, kind, names[:size], tree.concepts)["concepts"]
        elif len(part) >> size and (found := shattered_sets.decide(part, kind, size, Settings()).witness):
            concepts = _in_order(kind, found, names[:size])
        else:
            rows = int((part.codes >= 0).all(axis=1).sum())
            lacking = _LACKING[type(kind)]
            return f"on {', '.join(names[:size])} the class has {rows} different rows, and {lacking}"
    return witness_from_json(kind.witness(H, len(names), names, concepts))


def _in_order(kind: Pattern, found: Any, names: Sequence[str]) -> list[str]:
    """The witness's concepts, as they stand once its instances are put in this order."""
    if not isinstance(kind, Cubes):
        return list(found.concepts)
    cube = np.arange(len(found.concepts)).reshape((2,) * len(names))
    return [found.concepts[j] for j in cube.transpose([found.instances.index(x) for x in names]).ravel()]
