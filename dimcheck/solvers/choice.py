"""Which solver answers a question. That follows from the proof rules that the dimension admits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any

from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, InternalFault
from dimcheck.model.dimension import Dimension
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.tables.cells import DenseCells

TREE_KINDS = ("littlestone", "lcl", "lcll", "indifferent-littlestone", "indifferent-lcll")
"""Those that are asked for when none is named."""

# For each proof rule, the back end and the module that look for such proofs, and for witnesses.
_SOLVERS = {
    "cases/blocks": ("search", "accelerators.trees"),
    "cases/sequences": ("search", "accelerators.trees"),
    "cases/splits": ("search", "accelerators.shattered_sets"),
    "cases/peeling": ("search", "accelerators.shattered_sets"),
    "cases/steps": ("search", "accelerators.steps"),
    "cases/dual": ("search", "accelerators.dual"),
    "cases/cube-trees": ("search", "accelerators.cube_trees"),
    "values": ("search", "games"),
    "core": ("search", "lessons"),
    "lrat": ("sat", "sat"),
    "z3": ("smt", "smt"),
}
# A proof by one of these gives way to one by SAT, which other tools can check, wherever that is easy.
_SECOND_TO_SAT = ("cases/steps", "cases/dual", "cases/cube-trees", "core")
_PARTS = ("row", "rows", "columns")
_LEAST_STRUCTURED_CELLS = 2**14
_MOST_SPARSE_CELLS = 2**21


def _solver(kind: Dimension, backend: str) -> str:
    """The back end's module for the first of the kind's rules that it serves. `auto` serves all."""
    offered = [_SOLVERS[rule] for rule in kind.rules if rule in _SOLVERS]
    if not offered:
        raise InputError(f"{kind.name} is not a depth; use classify")
    for name, module in offered:
        if backend in (name, "auto"):
            return f"dimcheck.solvers.{module}"
    names = dict.fromkeys(name for name, _ in offered)
    raise InputError(f"{kind.name} has no back end {backend!r}; use auto, {', '.join(names)}")


def kinds_for(names: Iterable[str | Dimension], backend: str) -> list[Dimension]:
    """The named kinds, each once, provided that the back end serves them all."""
    kinds = {kind.name: kind for kind in map(kind_named, names)}
    for kind in kinds.values():
        _solver(kind, backend)
    return list(kinds.values())


def is_proof_of(backend: str, claim: Claim) -> bool:
    return any(name == backend and rule.split("/")[0] == claim.basis for rule, (name, _) in _SOLVERS.items())


def solver_for(kind: Dimension, backend: str) -> Any:
    """A module with `decide`, and perhaps with `decide_quickly` and `decide_fully`, which are its halves.

    One for kinds without witnesses has `search_for` instead, whose `bounds` gives claims of either side.
    """
    return import_module(_solver(kind, backend))


def may_use_structure(H: Any, kind: Dimension) -> bool:
    """A small table is searched sooner, and a large graph is too large to write out."""
    if not isinstance(H, ConceptClass) or "cases/blocks" not in kind.rules:
        return False
    cells = len(H) * len(H.instances)
    return cells >= _LEAST_STRUCTURED_CELLS and (
        isinstance(H.cells, DenseCells) or cells <= _MOST_SPARSE_CELLS
    )


def decide(H: Any, kind: Dimension, size: int, settings: Settings) -> Claim:
    """Whether there is a witness of a size that counting leaves open.

    The answer is `Claim.found`, not yet checked, or `Claim.refuted`. Anything else is an exception:
    Undecided (time, or a size limit) or EngineDied.
    """
    claim: Claim = solver_for(kind, settings.backend).decide(H, kind, size, settings)
    if settings.prove and claim.basis == UNRECORDED:
        proof = decide(H, kind, size, replace(settings, backend="auto"))
        if proof.side != claim.side:
            raise InternalFault(f"the back ends disagree on whether {claim}")
        return proof
    return claim


def by_sat_if_it_fits(H: Any, kind: Dimension, claim: Claim, settings: Settings) -> Claim:
    """The same claim. A search's evidence may name the part of the class at which the solver should look."""
    if not (settings.prove and settings.backend == "auto"):
        return claim
    if "/".join(filter(None, [claim.basis, claim.evidence.get("method")])) not in _SECOND_TO_SAT:
        return claim
    from dimcheck.solvers.sat import refute_if_easy

    part = {key: claim.evidence[key] for key in _PARTS if key in claim.evidence}
    return refute_if_easy(H, kind, int(claim.value) + (1 if claim.side == "at_most" else -1), part) or claim
