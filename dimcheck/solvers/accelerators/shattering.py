"""Whether a pattern occurs on given instances and, if it does not, what is missing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.ds import Ds
from dimcheck.dimensions.lcl import Vc
from dimcheck.dimensions.natarajan import Graph, Natarajan
from dimcheck.dimensions.shape import position_count
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import InputError
from dimcheck.model.dimension import Dimension
from dimcheck.model.pattern import Pattern
from dimcheck.solvers.accelerators import shattered_sets
from dimcheck.solvers.accelerators.given_instances import leaves_on
from dimcheck.solvers.choice import decide
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim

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


def witness_on(H: Any, kind: Any, size: int, names: Sequence[str]) -> Claim | str:
    """The witness, not yet checked, or what is missing."""
    is_set = not isinstance(kind, Trees)
    if (is_set or isinstance(kind, Vc)) and len(set(names)) < len(names):
        raise InputError(f"{kind.name} is about sets, and {max(names, key=names.count)} is named twice")
    if not isinstance(H, ConceptClass) and not H.formula.has_finite_range and "z3" in kind.rules:
        from dimcheck.solvers.smt import witness_through

        kind.check_class(H)
        claim = witness_through(H, kind, size, names, in_any_order=is_set)
        return claim or f"z3 finds that no concepts fill such a {'pattern' if is_set else 'tree'}"
    table = H if isinstance(H, ConceptClass) else H.restrict(names, timeout=None)
    kind.check_class(table if is_set else H)
    if not is_set:
        leaves = leaves_on(table, [table.column_of[x] for x in names], kind.shape(size), kind.indifferent)
        if isinstance(leaves, str):
            return leaves
        return Claim.found(kind, size, kind.witness(table, size, names, leaves))
    if type(kind) in _LACKING:
        return _set_on(table, kind, names)
    part = table.restrict(names)
    claim = decide(part, kind, size, Settings()) if size <= kind.counting_bound(part) else None
    if claim and claim.witness and claim.value == size:
        return claim
    return f"the class has {len(part)} different rows on them, and no choice of rows meets the definition"


def _set_on(H: ConceptClass, kind: Pattern, names: Sequence[str]) -> Claim | str:
    """Subsets of a shattered set are shattered, so the shortest start that is not explains a failure."""
    for size in range(1, len(names) + 1):
        part = H.restrict(names[:size])
        if part.is_binary:
            if isinstance(leaves := leaves_on(part, range(size), (size,), indifferent=False), str):
                return leaves
            claim = Claim.found(kind, size, shattered_sets.cube_witness(part, kind, part.instances, leaves))
        elif len(part) < 2**size or not (claim := decide(part, kind, size, Settings())).witness:
            rows = int((part.codes >= 0).all(axis=1).sum())
            lacking = _LACKING[type(kind)]
            return f"on {', '.join(names[:size])} the class has {rows} different rows, and {lacking}"
    return claim
