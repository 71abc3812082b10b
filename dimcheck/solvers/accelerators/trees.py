"""The search for trees: bitset kernels with counting bounds, memo tables and reductions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions.shape import fork_positions, position_count
from dimcheck.dimensions.trees import Trees
from dimcheck.errors import InternalFault, OutOfTime, Rejected, Undecided
from dimcheck.model.constraints import TooLarge
from dimcheck.model.fields import Document
from dimcheck.runtime.deadline import time_share, whole_time
from dimcheck.solvers.accelerators.evidence import packed, refutation
from dimcheck.solvers.accelerators.kernels import basics, schedules
from dimcheck.solvers.accelerators.memory import TreeLayout, schedule_problem
from dimcheck.solvers.accelerators.subtable import Subtable, least_minority, minority_counts, reduced
from dimcheck.solvers.accelerators.tasks import Outcome, Problem, Task, dive, first_look
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim, check
from dimcheck.tables.cells import Ints

_SEARCH_SHARE = 0.8
_DIVE_FUEL = 30_000_000
_LONG_FUEL = 300_000_000
_MOST_SCHEDULE_CELLS = 2**25
_MOST_SCHEDULE_LEVELS = 12
_MOST_PAIR_CELLS = 2**28

_layouts: WeakKeyDictionary[ConceptClass, TreeLayout] = WeakKeyDictionary()
_most_even: WeakKeyDictionary[ConceptClass, Ints] = WeakKeyDictionary()


def decide(H: ConceptClass, kind: Trees, depth: int, settings: Settings) -> Claim:
    return decide_quickly(H, kind, depth, settings) or decide_fully(H, kind, depth, settings)


def _is_sequence(kind: Trees) -> bool:
    """Whether the tree's instances form one sequence, which couples its subtrees."""
    return "cases/sequences" in kind.rules


def decide_quickly(H: ConceptClass, kind: Trees, depth: int, settings: Settings) -> Claim | None:
    """What a fixed, small amount of work settles. The same input gives the same witness."""
    try:
        return _first_look(H, kind, depth, settings)
    except OutOfTime:
        raise
    except Undecided:
        if settings.backend != "auto":
            raise
        return None


def decide_fully(H: ConceptClass, kind: Trees, depth: int, settings: Settings) -> Claim:
    """The search is nearly always the faster. Where subtrees are coupled, `auto` gives SAT the last word."""
    if "cases/alike" in kind.rules and kind.largest < len(H.instances):
        from dimcheck.solvers.accelerators.few_instances import decide_on_first_columns

        if claim := decide_on_first_columns(H, kind, depth, settings, decide):
            return claim
    if settings.backend != "auto" or not _is_sequence(kind):
        return _exhaust(H, kind, depth, settings)
    try:
        with time_share(_SEARCH_SHARE):
            return _exhaust(H, kind, depth, settings)
    except Undecided as error:
        check_time()
        from dimcheck.solvers import sat

        try:
            return sat.decide(H, kind, depth, settings)
        except TooLarge:
            raise error from None


def _first_look(H: ConceptClass, kind: Trees, depth: int, settings: Settings) -> Claim | None:
    shape = kind.shape(depth)
    if _is_sequence(kind):
        table = _schedule_table(H, kind, depth)
        problem = schedule_problem(table.cells.codes, kind, depth)
        dives, fuel = _restarts(problem, 0), _DIVE_FUEL + _descent_fuel(problem)
        if kind.has_order and fuel > 2 * _DIVE_FUEL:
            from dimcheck.solvers.accelerators.bisection import greedy_witness

            if claim := greedy_witness(H, kind, depth):
                return claim
    else:
        if H not in _layouts:
            with whole_time():
                _layouts[H] = TreeLayout(H.cells)
        table, problem = Subtable.whole(H.cells), _layouts[H].problem(shape)
        # On a large table, enough to go down once.
        descent = 20 * len(problem.table) + 8 * sum(shape) * len(problem.memory)
        dives = _widenings(len(H.instances))
        fuel = _DIVE_FUEL + descent + 4 * 2 ** sum(shape) * min(len(H.instances), 1000)
    outcome = first_look(problem, settings.prove)
    if outcome.answer is None:
        outcome = dive(problem, dives, fuel)
    if outcome.answer or (outcome.answer is False and table.cells is H.cells):
        return _claim(H, kind, depth, table, outcome, settings)
    if "cases/pairs" in kind.rules and len(H) ** 2 * len(H.instances) <= _MOST_PAIR_CELLS:
        # This rule is a count that needs no evidence, so the checker itself says whether it applies.
        whole = Subtable.whole(H.cells)
        with suppress(Rejected):
            check(H, [refutation(kind, depth, replace(settings, prove=True), "pairs", whole)])
            return refutation(kind, depth, settings, "pairs", whole)
    return None


def _exhaust(H: ConceptClass, kind: Trees, depth: int, settings: Settings) -> Claim:
    from dimcheck.solvers.accelerators.by_symmetry import search_plain_trees, search_sequences

    shape = kind.shape(depth)
    table, evidence = reduced(H.cells, least_minority(shape)), Document()
    if len(table.rows) < 2 ** sum(shape):
        outcome = Outcome(False)
    elif not _is_sequence(kind):
        outcome, evidence = search_plain_trees(H, table, shape, settings)
    elif len(table.rows) * len(table.columns) <= _MOST_SCHEDULE_CELLS:
        problem = schedule_problem(table.cells.codes, kind, depth)
        # The complete search is poor at finding, so one that takes long waits for more dives.
        outcome = first_look(problem, settings.prove, _LONG_FUEL)
        if outcome.answer is None:
            outcome = dive(problem, _restarts(problem, 1000), _LONG_FUEL)
        if outcome.answer is None:
            from dimcheck.solvers.accelerators.subtrees import decide_by_subtrees

            if claim := decide_by_subtrees(H, kind, depth, settings):
                return claim
            outcome, evidence = search_sequences(H, table, problem, settings)
    else:
        raise Undecided(f"the class is too large for a complete search for {kind.name}")
    return _claim(H, kind, depth, table, outcome, settings, **evidence)


def _widenings(columns: int) -> Iterator[Task]:
    """Up to a dive that tries every column, which any wider one would repeat."""
    width = 1
    while width < columns:
        yield Task(width=width)
        width += 1 + width // 3
    yield Task(width=width)


def _descent_fuel(problem: Problem) -> int:
    """Enough to go down once: each turn rates every column a few times."""
    return 16 * len(problem.table) * int(problem.memory[schedules.TURNS])


def _restarts(problem: Problem, first_seed: int) -> Iterator[Task]:
    """An early mistake is not mended by backtracking from the end of a long sequence, so start anew."""
    if not first_seed:
        yield Task(width=1)
    for seed in count(first_seed):
        fuel = _DIVE_FUEL // 16 + _descent_fuel(problem)
        yield Task(fuel, width=2 + seed % 2, patch=((schedules.SEED, seed),))


def _schedule_table(H: ConceptClass, kind: Trees, depth: int) -> Subtable:
    """The class or, if it is large, its most even columns, which can hold a witness but refute nothing."""
    shape, table = kind.shape(depth), Subtable.whole(H.cells)
    if kind.indifferent and sum(shape) > _MOST_SCHEDULE_LEVELS:
        raise Undecided(f"the search takes indifferent trees of at most {_MOST_SCHEDULE_LEVELS} levels")
    width = min(max(2**20 // len(H), 8 * position_count(shape)), _MOST_SCHEDULE_CELLS // len(H))
    if width >= len(H.instances):
        return table
    if H not in _most_even:
        _most_even[H] = np.argsort(-minority_counts(H.cells), kind="stable")
    return table.without_twins(np.sort(_most_even[H][: max(width, 1)]))


def _claim(
    H: ConceptClass,
    kind: Trees,
    depth: int,
    table: Subtable,
    outcome: Outcome,
    settings: Settings,
    **logs: Any,
) -> Claim:
    if outcome.answer is None:
        raise InternalFault("the complete search stopped without an answer")
    if not outcome.answer:
        logs["cases"] = packed(outcome.cases)
        if _is_sequence(kind):
            return refutation(kind, depth, settings, "sequences", table, **logs)
        if len(kind.shape(depth)) > 1:
            logs["lemmas"] = packed(outcome.lemmas)
        return refutation(kind, depth, settings, "blocks", table, **logs)
    m, shape = outcome.memory, kind.shape(depth)
    leaves = 2 ** sum(shape)
    written = m[m[basics.WITNESS] :][: 2 * leaves]
    asked = written[1 + np.unique(fork_positions(shape)[1:], return_index=True)[1]]
    sequence = m[m[schedules.SEQUENCE] :] if _is_sequence(kind) else np.arange(len(table.columns))

    def names(places: Ints) -> list[str]:
        return [H.instances[column] for column in table.columns[sequence[places]].tolist()]

    concepts = [H.concepts[row] for row in table.rows[written[leaves:]].tolist()]
    order = names(np.unique(asked)) if kind.has_order else None
    return Claim.found(kind, depth, kind.witness(H, depth, names(asked), concepts, order))
