"""The complete search for a tree, on a table that has symmetries."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import takewhile
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from dimcheck.checker.cases.symmetries import label_count, orbits
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions.shape import Shape
from dimcheck.dimensions.trees import Trees
from dimcheck.model.fields import Document
from dimcheck.model.table import Table
from dimcheck.solvers.accelerators.evidence import packed
from dimcheck.solvers.accelerators.guides import guide_for
from dimcheck.solvers.accelerators.kernels import basics, frames
from dimcheck.solvers.accelerators.memory import TreeLayout
from dimcheck.solvers.accelerators.openings import Opening, Planner
from dimcheck.solvers.accelerators.subtable import Subtable
from dimcheck.solvers.accelerators.tasks import (
    Outcome,
    Problem,
    exhaust,
    exhaust_each,
    first_look,
    joined,
    kernel_named,
)
from dimcheck.solvers.settings import Settings
from dimcheck.solvers.symmetries.finding import is_within_reach, may_have_few_orbits, symmetries
from dimcheck.solvers.symmetries.groups import Group, Permutation, derivation
from dimcheck.tables.cells import Ints

_FIRST_STIRS = 16
_SHORT_FUEL = 100_000_000  # About what it takes to find the symmetries.
_MOST_IMAGES = 2**25  # In all the permutations of a guide. The checker keeps twice as many.
_SHARE_OF_ORBITS = 0.75
_SMALL_SHARE = 1 / 3  # Small groups save little where a memo table or learnt clauses share the work.

_found: WeakKeyDictionary[Table, dict[tuple[bytes, bytes], Ints]] = WeakKeyDictionary()


def _group_of(
    H: Table, table: Subtable, share: float, moves_values: bool, is_settled: Callable[[], bool] = bool
) -> _Symmetries | None:
    """None unless the orbits are at most this share of the columns. Cheaper ways out are tried first."""
    if not is_within_reach(table.cells.shape):
        return None
    known, most = _found.setdefault(H, {}), share * table.cells.shape[1]
    if (key := (table.rows.tobytes(), table.columns.tobytes())) not in known:
        if not may_have_few_orbits(table.cells, most) or is_settled():
            return None
        known[key] = symmetries(table.cells.codes)
    if _FIRST_STIRS * known[key].size > _MOST_IMAGES:
        return None
    found = _Symmetries(table.cells.codes, known[key], moves_values)
    return found if found.orbit_count <= most else None


def search_sequences(
    H: Table, table: Subtable, problem: Problem, settings: Settings
) -> tuple[Outcome, Document]:
    """The outcome, and what a refutation's evidence needs besides the kernel's logs."""
    found = _group_of(H, table, _SHARE_OF_ORBITS, moves_values=False)
    return found.in_order(problem, 1, settings) if found else (exhaust(problem, settings), {})


def search_plain_trees(
    H: Table, table: Subtable, shape: Shape, settings: Settings
) -> tuple[Outcome, Document]:
    problem, outcome = TreeLayout(table.cells).problem(shape), Outcome(None)
    is_binary = bool(problem.memory[frames.BINARY])
    is_set = is_binary and len(shape) == 1
    # In a binary block of several columns, their order does not matter.
    levels = sum(takewhile(lambda size: size == 1 or not is_binary, shape))

    def is_settled() -> bool:
        nonlocal outcome
        is_compiled = kernel_named(problem.kernel).is_compiled
        outcome = first_look(problem, settings.prove, _SHORT_FUEL if is_compiled else _SHORT_FUEL // 1000)
        return outcome.answer is not None

    share = _SMALL_SHARE if len(shape) > 1 else _SHARE_OF_ORBITS
    if (is_set or levels) and (found := _group_of(H, table, share, not is_set, is_settled)):
        return (
            found.for_sets(problem, shape, settings) if is_set else found.in_order(problem, levels, settings)
        )
    return exhaust(problem, settings) if outcome.answer is None else outcome, {}


def fixers_for_clauses(H: Any, kind: object) -> Document:
    """The options for `checker.leader_clauses`, if they are of use."""
    if not (isinstance(kind, Trees) and isinstance(H, ConceptClass)):
        return {}
    found = _group_of(H, Subtable.whole(H.cells), _SMALL_SHARE, moves_values=False)
    return found.guide()[1] if found else {}


class _Symmetries:
    """A table's group, as it moves the columns, or else their values."""

    def __init__(self, codes: Ints, symmetries: Ints, moves_values: bool) -> None:
        self._codes, self._symmetries, labels = codes, symmetries, label_count(codes)
        images = symmetries if moves_values else symmetries[:, ::labels] // labels
        self._given = [Permutation(image) for image in (np.arange(images.shape[1], dtype=np.int32), *images)]
        self._group = Group(self._given[0], self._given[1:], _FIRST_STIRS)
        self.orbit_count = len(np.unique(orbits(symmetries[:, ::labels] // labels)))

    def _evidence(self, wanted: Iterable[Permutation]) -> tuple[dict[Permutation, int], Document]:
        numbers = derivation(self._given, wanted)
        quotients = [numbers[parent] for each in numbers for parent in each.parents]
        return numbers, {"symmetries": packed(self._symmetries), "quotients": packed(quotients)}

    def guide(self) -> tuple[Ints, Document]:
        most = _MOST_IMAGES // self._symmetries.shape[1]
        states, fixers = guide_for(self._group, self._codes.shape[1], most)
        numbers, evidence = self._evidence(fixers)
        padding = [0] * (len(fixers) % 2)  # They are read in pairs.
        return states, evidence | {"fixers": packed([numbers[each] for each in fixers] + padding)}

    def in_order(self, problem: Problem, levels: int, settings: Settings) -> tuple[Outcome, Document]:
        """For a tree in whose first so many levels the order of the columns matters."""
        states, evidence = self.guide()
        return exhaust(_guided(problem, states, levels), settings), evidence

    def for_sets(self, problem: Problem, shape: Shape, settings: Settings) -> tuple[Outcome, Document]:
        """For one block of a binary table."""
        root = Planner(self._codes, shape[0]).plan(self._group)
        searched = [opening for opening in root.all() if opening.needs_search]
        guided = _guided(problem, np.zeros((1, self._codes.shape[1]), np.int64), 1)
        pool = int(guided.memory[basics.GUIDE])
        patches = []
        for opening in searched:
            entries = np.where(opening.out, np.int8(basics.SKIPPED), np.int8(0))
            entries[list(opening.start)] = 0
            patches.append(((pool, entries), (frames.OPENING, (len(opening.start), *opening.start))))
        outcomes = exhaust_each(guided, patches, settings)
        if outcomes and outcomes[0].answer is not False:
            return outcomes[0], {}
        # The kernel logs the opening's own columns first.
        forests = {
            opening: outcome.cases.reshape(-1, 2)[len(opening.start) :] - (len(opening.start), 0)
            for opening, outcome in zip(searched, outcomes)
        }
        numbers, evidence = self._evidence(each for opening in root.all() for each, _ in opening.images)

        def written(opening: Opening) -> list[int]:
            record = [len(opening.images), len(opening.children)]
            record += [number for each, length in opening.images for number in (numbers[each], length)]
            for child in opening.children:
                record += [child.start[-1], 0, *written(child)]
            return [*record, len(forests.get(opening, ())), 0]

        outcome = joined(
            [Outcome(False, cases=forest.ravel().astype(np.int32)) for forest in forests.values()]
        )
        return outcome, evidence | {"openings": packed(written(root))}


def _guided(problem: Problem, states: Ints, levels: int) -> Problem:
    """In memory, a state's number is its offset."""
    start = len(problem.memory)
    memory = np.append(problem.memory, np.where(states > 0, start + (states - 1) * states.shape[1], states))
    memory[basics.GUIDE], memory[basics.GUIDED_LEVELS] = start, levels
    return replace(problem, memory=memory)
