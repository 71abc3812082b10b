"""The search for `natarajan`, `graph` and `ds`. checker/set_cases.py describes its proofs."""

from __future__ import annotations

from array import array
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from dimcheck.checker.set_cases import VERSION
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.errors import Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers import sat
from dimcheck.solvers.accelerators import trees
from dimcheck.solvers.accelerators.peeling import END_OF_CASES, Prospect
from dimcheck.solvers.accelerators.reductions import Reduction, reduce_to_vc
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import UNRECORDED, Claim, pack
from dimcheck.structures.witness import ShatteredSet

_CASES_BEFORE_RELATIONS = 500
_LCL_SECONDS = 5.0
_MANY_CELLS = 1 << 19


def decide(H: ConceptClass, kind: Dimension, depth: int, settings: Settings) -> Claim:
    if kind.name.startswith("fat"):
        return sat.decide(H, kind, depth, settings)
    if H.is_binary:
        claim = _decide_lcl(H, depth, settings)
        if claim.witness is None:
            return _refuted_by(claim, kind, depth, "lcl")
        return Claim.found(kind, depth, cube_witness(H, claim.witness.instances, claim.witness.concepts))
    if len(H) * len(H.instances) > _MANY_CELLS:
        # Depths well below the answer need only a few columns. A Natarajan cube is a pseudo-cube.
        few = reduce_to_vc(H, kind_named("natarajan") if kind.name == "ds" else kind, depth, 16 * depth)
        if witness := _look_for_cube(H, few, depth):
            return Claim.found(kind, depth, witness)
    if kind.name == "ds":
        return _decide_ds(H, kind, depth, settings)
    return _decide_derived(H, kind, depth, settings)


def build_set(H, instances, concepts):
    return ShatteredSet(
        tuple(instances),
        tuple(concepts),
        tuple(tuple(H.labels_at([h] * len(instances), instances)) for h in concepts),
    )


def cube_witness(H: ConceptClass, instances: Sequence[str], concepts: Sequence[str]) -> ShatteredSet:
    """The witness with the first concept as f, and the others sorted by where they differ from it."""
    rows, columns = [H.row_of[h] for h in concepts], [H.column_of[x] for x in instances]
    codes = H.cells.at(np.array(rows)[:, None], columns)
    order = np.lexsort((codes != codes[0]).T[::-1])
    return build_set(H, instances, [concepts[i] for i in order.tolist()])


def _decide_lcl(H: ConceptClass | None, depth: int, settings: Settings) -> Claim:
    if H is None or depth > kind_named("lcl").counting_bound(H):
        return Claim.refuted(kind_named("lcl"), depth, "counting")
    return trees.decide(H, kind_named("lcl"), depth, replace(settings, backend="search"))


def _refuted_by(lcl: Claim, kind: Dimension, depth: int, method: str) -> Claim:
    if lcl.basis == UNRECORDED:
        return Claim.refuted(kind, depth, UNRECORDED)
    cases = {} if lcl.basis == "counting" else {"lcl": dict(lcl.evidence)}
    rule = "peeling" if kind.name == "ds" else "splits"
    return Claim.refuted(kind, depth, "cases", version=VERSION, method=rule, way=method, **cases)


def _decide_derived(H: ConceptClass, kind: Dimension, depth: int, settings: Settings) -> Claim:
    reduction = reduce_to_vc(H, kind, depth)
    claim = _decide_lcl(reduction.derived, depth, settings)
    if witness := _cube_from(H, reduction, claim):
        return Claim.found(kind, depth, witness)
    if reduction.complete:
        return _refuted_by(claim, kind, depth, "derived")
    if kind.name == "natarajan" and (claim := _decide_ds(H, kind, depth, settings)).witness is None:
        return claim
    return sat.decide(H, kind, depth, settings)


def _cube_from(H: ConceptClass, reduction: Reduction, lcl: Claim | None) -> ShatteredSet | None:
    """The set that a witness for the derived class stands for, if the claim has one."""
    derived, tree = reduction.derived, lcl.witness if lcl else None
    if derived is None or tree is None:
        return None
    columns = [derived.column_of[x] for x in tree.instances]
    ones = derived.cells.at(np.array([derived.row_of[h] for h in tree.concepts])[:, None], columns)
    f_first = [tree.concepts[i] for i in np.argsort(ones.any(axis=1), kind="stable").tolist()]
    return cube_witness(H, [reduction.instances[x] for x in columns], f_first)


def _look_for_cube(H: ConceptClass, reduction: Reduction, depth: int) -> ShatteredSet | None:
    """What a small, fixed amount of search finds."""
    if reduction.derived is None or depth > kind_named("lcl").counting_bound(reduction.derived):
        return None
    return _cube_from(
        H, reduction, trees.decide_quickly(reduction.derived, kind_named("lcl"), depth, Settings())
    )


def _settle_by_relation(H: ConceptClass, kind: Dimension, depth: int, settings: Settings) -> Claim | None:
    """natarajan <= ds <= lcl, and the compiled search for those two is far faster than peeling."""
    if witness := _look_for_cube(H, reduce_to_vc(H, kind_named("natarajan"), depth), depth):
        return Claim.found(kind, depth, witness)
    with suppress(Undecided), time_share(1 / 8, _LCL_SECONDS):
        if (claim := _decide_lcl(H, depth, settings)).witness is None:
            return _refuted_by(claim, kind, depth, "lcl")
    return None


def _decide_ds(H: ConceptClass, kind: Dimension, depth: int, settings: Settings) -> Claim:
    """Two complete searches take turns: one is good at finding a set, the other at refuting."""
    start = Prospect.at_start(H, depth)
    finder, refuter = _Peeling(start, best_first=True), _Peeling(start, best_first=False)
    turns = cycle([finder] * 32 + [refuter] * 96)
    done = next((search for search in islice(turns, _CASES_BEFORE_RELATIONS) if not search.step()), None)
    if done is None:
        if claim := _settle_by_relation(H, kind, depth, settings):
            return claim
        done = next(search for search in turns if not search.step())
    if done.found is not None:
        return Claim.found(kind, depth, _pseudo_cube(H, done.found))
    if not settings.prove:
        return Claim.refuted(kind, depth, UNRECORDED)
    columns = pack(np.array(done.record, "<i4").tobytes())
    return Claim.refuted(
        kind, depth, "cases", version=VERSION, method="peeling", way="peeling", columns=columns
    )


class _Peeling:
    """A depth-first search over sets that can be run a case at a time."""

    def __init__(self, start: Prospect, best_first: bool) -> None:
        self.found: Prospect | None = None
        self.record = array("i")
        self._best_first = best_first
        self._cases = self._explore(start)

    def step(self) -> bool:
        """Opens the next case. False once the search is over."""
        check_time()
        return next(self._cases, False) and self.found is None

    def _explore(self, prospect: Prospect) -> Generator[bool, None, None]:
        left = np.ones(len(prospect.candidates), bool)
        if prospect.wanted == 1 and left.any():
            self.found = prospect
        yield True
        promise = _promise(prospect) if len(left) >= prospect.wanted else np.zeros(0)
        order = np.argsort(-promise if self._best_first else promise, kind="stable")
        for index in order[: len(left) + 1 - prospect.wanted].tolist():
            left[index] = False
            self.record.append(prospect.candidates[index])
            yield from self._explore(prospect.choosing(index, left))
        self.record.append(END_OF_CASES)


def _promise(prospect: Prospect) -> NDArray[np.float64]:
    """For each candidate, its usable rows outside its commonest label: high when it splits them evenly."""
    return np.array(
        [(counts := np.bincount(cells)[1:]).sum() - counts.max() for cells in prospect.cells], float
    )


def _pseudo_cube(H: ConceptClass, prospect: Prospect) -> ShatteredSet:
    columns = [*prospect.chosen, int(prospect.candidates[0])]
    rows = prospect.rows[prospect.cells[0] > 0]
    rows = rows[np.unique(H.cells.at(rows[:, None], columns), axis=0, return_index=True)[1]]
    return build_set(H, [H.instances[x] for x in columns], [H.concepts[h] for h in rows.tolist()])
