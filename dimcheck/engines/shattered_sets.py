"""The search for `natarajan`, `graph` and `ds`. checker/set_cases.py describes its proofs."""

from __future__ import annotations

from array import array
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from dimcheck.classes.table import ConceptClass
from dimcheck.encodings.peeling import END_OF_CASES, Prospect
from dimcheck.encodings.reductions import reduce_to_vc
from dimcheck.engines import engine
from dimcheck.engines.engine import Settings
from dimcheck.errors import Undecided
from dimcheck.runtime.deadline import check_time, time_share
from dimcheck.structures.bounds import counting_bound
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.structures.fields import pack
from dimcheck.structures.kinds import KINDS, Kind
from dimcheck.structures.witness import ShatteredSet, build_set

_CASES_BEFORE_LCL = 2000
_LCL_SECONDS = 5.0


def decide(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    if H.is_binary:
        claim = _decide_lcl(H, depth, settings)
        if claim.witness is None:
            return _refuted_by(claim, kind, depth, "lcl")
        return Claim.found(kind.name, cube_witness(H, claim.witness.instances, claim.witness.concepts))
    if kind.name == "ds":
        return _decide_ds(H, kind, depth, settings)
    return _decide_derived(H, kind, depth, settings)


def cube_witness(H: ConceptClass, instances: Sequence[str], concepts: Sequence[str]) -> ShatteredSet:
    """The witness with the first concept as f, and the others sorted by where they differ from it."""
    rows, columns = [H.row_of[h] for h in concepts], [H.column_of[x] for x in instances]
    codes = H.cells.at(np.array(rows)[:, None], columns)
    order = np.lexsort((codes != codes[0]).T[::-1])
    return build_set(H, instances, [concepts[i] for i in order.tolist()])


def _decide_lcl(H: ConceptClass | None, depth: int, settings: Settings) -> Claim:
    if H is None or depth > counting_bound(H, KINDS["lcl"]):
        return Claim.refuted("lcl", depth, "counting")
    return engine.decide(H, KINDS["lcl"], depth, replace(settings, backend="search"))


def _refuted_by(lcl: Claim, kind: Kind, depth: int, method: str) -> Claim:
    if lcl.basis == UNRECORDED:
        return Claim.refuted(kind.name, depth, UNRECORDED)
    cases = {} if lcl.basis == "counting" else {"lcl": dict(lcl.evidence)}
    return Claim.refuted(kind.name, depth, "cases", method=method, **cases)


def _decide_derived(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    reduction = reduce_to_vc(H, kind, depth)
    derived = reduction.derived
    claim = _decide_lcl(derived, depth, settings)
    if derived is not None and (tree := claim.witness) is not None:
        columns = [derived.column_of[x] for x in tree.instances]
        ones = derived.cells.at(np.array([derived.row_of[h] for h in tree.concepts])[:, None], columns)
        f_first = [tree.concepts[i] for i in np.argsort(ones.any(axis=1), kind="stable").tolist()]
        return Claim.found(kind.name, cube_witness(H, [reduction.instances[x] for x in columns], f_first))
    if reduction.complete:
        return _refuted_by(claim, kind, depth, "derived")
    if kind.name == "natarajan" and (claim := _decide_ds(H, kind, depth, settings)).witness is None:
        return claim
    return engine.decide(H, kind, depth, replace(settings, backend="sat"))


def _decide_ds(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    """Two complete searches take turns: one is good at finding a set, the other at refuting."""
    start = Prospect.at_start(H, depth)
    finder, refuter = _Peeling(start, best_first=True), _Peeling(start, best_first=False)
    turns = cycle([finder] * 32 + [refuter] * 96)
    done = next((search for search in islice(turns, _CASES_BEFORE_LCL) if not search.step()), None)
    if done is None:
        with suppress(Undecided), time_share(1 / 8, _LCL_SECONDS):
            if (claim := _decide_lcl(H, depth, settings)).witness is None:
                return _refuted_by(claim, kind, depth, "lcl")
        done = next(search for search in turns if not search.step())
    if done.found is not None:
        return Claim.found(kind.name, _pseudo_cube(H, done.found))
    if not settings.prove:
        return Claim.refuted(kind.name, depth, UNRECORDED)
    columns = pack(np.array(done.record, "<i4").tobytes())
    return Claim.refuted(kind.name, depth, "cases", method="peeling", columns=columns)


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
