"""The search for shattered sets: by a derived binary class for a `Cubes` kind, and by peeling for `ds`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions.cubes import Cubes
from dimcheck.dimensions.fat import Pseudo
from dimcheck.dimensions.lcl import Lcl
from dimcheck.dimensions.natarajan import Natarajan
from dimcheck.errors import Undecided
from dimcheck.model.pattern import Pattern
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers.accelerators import trees
from dimcheck.solvers.accelerators.derived_table import DerivedTable, derive, two_sides
from dimcheck.solvers.accelerators.evidence import logs_of, packed, refutation
from dimcheck.solvers.accelerators.peeling import PartialSet, PeelingSearch, renamed_cells
from dimcheck.solvers.accelerators.subtable import least_minority, reduced
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim
from dimcheck.structures.witness import Tree
from dimcheck.tables.cells import Ints

_CASES_BEFORE_RELATIONS = 500
_CASES_BEFORE_CORES = 1000
_FIRST_CORES_SECONDS = 1.0
_LCL_SECONDS = 5.0
_MANY_CELLS = 1 << 19
_FEW_LEVELS = (1, 8)
_BLOCK = Lcl("lcl")
_TWO_LABELS = Natarajan("natarajan")  # Its cubes are pseudo-cubes.


def decide(H: ConceptClass, kind: Pattern, size: int, settings: Settings) -> Claim:
    """Unless the class is binary, a witness lists its instances in the table's order."""
    if H.is_binary and all(_sides(kind, labels) is not None for labels in set(H.labels) if len(labels) > 1):
        claim = _decide_block(H, kind, size, settings)
        if not isinstance(tree := claim.witness, Tree):
            return claim
        return Claim.found(kind, size, cube_witness(H, kind, tree.instances, tree.concepts))
    # Scores have a split at each level, and those near the median hold most witnesses.
    for levels in _FEW_LEVELS if isinstance(kind, Pseudo) else ():
        if H.label_count > 4 * levels and (
            found := _look_for_cube(H, kind, size, 64 * size * levels, levels)
        ):
            return found
    # Sizes well below the answer need only a few columns.
    if len(H) * len(H.instances) > _MANY_CELLS and (found := _look_for_cube(H, kind, size, 16 * size)):
        return found
    if isinstance(kind, Cubes):
        return _decide_derived(H, kind, size, settings)
    return _decide_by_peeling(H, kind, size, settings)


def _sides(kind: Pattern, labels: tuple[Any, ...]) -> Ints | None:
    return two_sides(kind if isinstance(kind, Cubes) else _TWO_LABELS, labels)


def cube_witness(H: ConceptClass, kind: Pattern, instances: Sequence[str], concepts: Sequence[str]) -> Any:
    """For concepts that give instances with two labels all their labellings."""
    rows, columns = np.array([H.row_of[h] for h in concepts]), [H.column_of[x] for x in instances]
    sides = [np.asarray(_sides(kind, H.labels[x]))[H.cells.at(rows, x)] for x in columns]
    return _witness(H, kind, columns, rows[np.lexsort(sides[::-1])])


def _witness(H: ConceptClass, kind: Pattern, columns: Sequence[int], rows: Ints) -> Any:
    concepts = [H.concepts[h] for h in rows.tolist()]
    return kind.witness(H, len(columns), [H.instances[x] for x in columns], concepts)


def _decide_block(H: ConceptClass, kind: Pattern, size: int, settings: Settings) -> Claim:
    """A tree of one block, or else the refutation of a kind whose witnesses contain one."""
    claim = trees.decide(H, _BLOCK, size, replace(settings, backend="search"))
    return claim if claim.witness else Claim.refuted(kind, size, claim.basis, **claim.evidence)


def _as_class(derived: DerivedTable, size: int) -> ConceptClass | None:
    """None if it is too small for a set of this size. The names are numbers of rows and derived columns."""
    table = derived.table
    if len(table.columns) < size or len(table.rows) < 2**size:
        return None
    return ConceptClass.from_cells(table.cells, None, table.columns.tolist(), table.rows.tolist())


def _cube_from(H: ConceptClass, kind: Pattern, derived: DerivedTable, tree: Any) -> Claim:
    rows, columns, bits = np.array(tree.concepts, np.int64), [], []
    for pair in derived.pairs[sorted(map(int, tree.instances))].tolist():
        high = derived.sides[max(pair)]
        columns.append(high.column)
        bits.append(high.split[H.cells.at(rows, high.column)] == high.part)
    return Claim.found(kind, len(columns), _witness(H, kind, columns, rows[np.lexsort(bits[::-1])]))


def _look_for_cube(
    H: ConceptClass, kind: Pattern, size: int, columns: int | None = None, levels: int | None = None
) -> Claim | None:
    """What a small, fixed amount of search finds."""
    derived = derive(H, kind if isinstance(kind, Cubes) else _TWO_LABELS, size, columns, levels)
    binary = _as_class(derived, size)
    claim = binary and trees.decide_quickly(binary, _BLOCK, size, Settings())
    return _cube_from(H, kind, derived, claim.witness) if claim and claim.witness else None


def _decide_derived(H: ConceptClass, kind: Cubes, size: int, settings: Settings) -> Claim:
    derived = derive(H, kind, size)
    evidence: Any = {"cases": packed([])}
    if binary := _as_class(derived, size):
        claim = _decide_block(binary, kind, size, settings)
        if claim.witness:
            return _cube_from(H, kind, derived, claim.witness)
        evidence = claim.evidence
    if derived.complete:
        more = {"columns": packed(derived.pairs), **logs_of(evidence)}
        return refutation(kind, size, settings, "splits", derived.table, evidence.get("kept", ()), **more)
    if "cases/peeling" in kind.rules and not (claim := _decide_by_peeling(H, kind, size, settings)).witness:
        return claim
    from dimcheck.solvers import sat

    return sat.decide(H, kind, size, settings)


def _settle_by_relation(H: ConceptClass, kind: Pattern, size: int, settings: Settings) -> Claim | None:
    """natarajan <= ds <= lcl, and the compiled search for those two is far faster than peeling."""
    if found := _look_for_cube(H, kind, size):
        return found
    with suppress(Undecided), time_share(1 / 8, _LCL_SECONDS):
        if (claim := _decide_block(H, kind, size, settings)).witness is None:
            return claim
    return None


def _decide_by_peeling(H: ConceptClass, kind: Pattern, size: int, settings: Settings) -> Claim:
    """Two complete searches take turns: one is good at finding a pseudo-cube, the other at refuting."""
    table = reduced(renamed_cells(H), least_minority((size,)))
    start = PartialSet.empty(table.cells.codes, size)
    finder, refuter = PeelingSearch(start, best_first=True), PeelingSearch(start, best_first=False)
    turns = cycle([finder] * 32 + [refuter] * 96)
    done = next((search for search in islice(turns, _CASES_BEFORE_RELATIONS) if not search.step()), None)
    if done is None:
        if claim := _settle_by_relation(H, kind, size, settings):
            return claim
        # The walk is far the faster at refuting, but the finder may meet a rare pseudo-cube sooner.
        if claim := _decide_by_cores(H, kind, size, settings, _FIRST_CORES_SECONDS):
            return claim
        if not all(finder.step() for _ in range(_CASES_BEFORE_CORES)):
            done = finder
        elif claim := _decide_by_cores(H, kind, size, settings, math.inf):
            return claim
        else:
            done = next(search for search in turns if not search.step())
    if done.found is None:
        return refutation(kind, size, settings, "peeling", table, cases=packed(done.cases))
    columns = table.columns[sorted([*done.found.chosen, done.found.candidates[0]])].tolist()
    return _pseudo_cube(H, kind, columns, table.rows[done.found.rows[done.found.cells[0] > 0]])


def _decide_by_cores(
    H: ConceptClass, kind: Pattern, size: int, settings: Settings, seconds: float
) -> Claim | None:
    from dimcheck.solvers.accelerators.cores import refutation_or_columns, suits_cores

    if not suits_cores(H, kind):
        return None
    try:
        with time_share(1, seconds):
            answer = refutation_or_columns(H, kind, size, settings.jobs)
    except Undecided:
        check_time()
        return None
    if isinstance(answer, Claim):
        return answer
    search = PeelingSearch(PartialSet.empty(H.codes[:, answer], size), best_first=True)
    while search.step():
        pass
    cube = search.found
    return None if cube is None else _pseudo_cube(H, kind, answer, cube.rows[cube.cells[0] > 0])


def _pseudo_cube(H: ConceptClass, kind: Pattern, columns: list[int], rows: Ints) -> Claim:
    rows = rows[np.unique(H.cells.at(rows[:, None], columns), axis=0, return_index=True)[1]]
    return Claim.found(kind, len(columns), _witness(H, kind, columns, rows))
