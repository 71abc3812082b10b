"""The orders in which a learner may be asked: hunting for a bad one, and listing them all.

An order is a sequence of different columns, on all of which some concept is defined. A learner is told
the whole order in advance, so its run on one order says nothing of another, not even of its start.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from itertools import chain, count, permutations

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.online.plans import SEARCH_SECONDS, strongest_plan
from dimcheck.online.worst_case import Run, Trials
from dimcheck.tables.cells import UNDEFINED, Ints

OBVIOUS_ORDERS = 5
"""How many a hunt tries before it turns to chance."""
_LONGEST_LISTED = 10
_MOST_LISTED = 10**7
_GREEDY_CELLS = 1 << 22
_GREEDY_ROUNDS = 200_000
_FEWEST_GREEDY_COLUMNS = 32
_MOST_GREEDY_COLUMNS = 512
_SHUFFLING_STEPS = 4
_CLIMBING_STEPS = 256
_NO_RUN = Run((), 0, [], [])


def domains(H: ConceptClass) -> list[list[int]]:
    """The different non-empty sets of columns on which concepts are defined, the largest first."""
    if not H.undefined_cells:
        return [list(range(len(H.instances)))]
    distinct = {row.tobytes(): row for row in H.codes != UNDEFINED if row.any()}.values()
    return sorted((np.flatnonzero(row).tolist() for row in distinct), key=len, reverse=True)


def instance_sets(domains: list[list[int]], fewest: int) -> list[frozenset[int]] | None:
    """The sets of at least `fewest` columns that lie within a domain; None if they have too many orders."""
    if len(domains[0]) > max(_LONGEST_LISTED, fewest - 1):
        return None
    found: dict[frozenset[int], None] = {}
    waiting, orders = list(map(frozenset, domains)), 0
    while waiting:
        check_time()
        if len(columns := waiting.pop()) >= fewest and columns not in found:
            found[columns] = None
            waiting += [columns - {column} for column in columns]
            if (orders := orders + math.factorial(len(columns))) > _MOST_LISTED:
                return None
    return sorted(found, key=len)


def orders_of(sets: list[frozenset[int]]) -> Iterator[Sequence[int]]:
    for columns in sets:
        yield from permutations(sorted(columns))


class BadOrderSearch:
    """Tries the orders that are likeliest to make a learner err. It proves nothing of the others."""

    def __init__(self, trials: Trials, domains: list[list[int]], seed: int) -> None:
        self._trials, self._H, self._domains = trials, trials.H, domains
        self._rng, self._worst = random.Random(f"hunt {seed}"), _NO_RUN

    def greedy_runs(self) -> Iterator[Run]:
        """Ever longer runs, each asking next where a mistake leaves the most concepts."""
        H, trials = self._H, self._trials
        width = min(
            len(H.instances), _MOST_GREEDY_COLUMNS, max(_GREEDY_CELLS // len(H), _FEWEST_GREEDY_COLUMNS)
        )
        columns = sorted(self._rng.sample(range(len(H.instances)), width))
        table, rows = H.cells.columns(columns), np.arange(len(H))
        asked: list[int] = []
        most_rounds = trials.rounds + _GREEDY_ROUNDS
        while trials.rounds < most_rounds:
            options = []
            for place, keeping in _splits(table[rows]):
                run = trials.run([*asked, columns[place]], int(rows[keeping[0]]))
                options.append((run.losses[-1], place, keeping, run))
                if run.losses[-1] >= 1 / 2:
                    break
            if not options:
                return
            _, place, keeping, run = max(options, key=lambda option: option[0])
            asked, rows = [*asked, columns[place]], rows[keeping]
            yield self._noted(run)

    def runs_by_order(self) -> Iterator[Iterator[Run]]:
        """The runs on one order after another, without end. Read each order's before asking for the next.

        After the obvious orders, it makes small changes to the worst so far, and now and then starts afresh.
        """
        for columns in chain(self._obvious(), map(self._next_order, count(1))):
            yield map(self._noted, self._trials.every_labelling(columns))

    def _obvious(self) -> Iterator[list[int]]:
        greedy, widest = self._columns(self._worst.sequence), self._domains[0]
        yield from (widest, widest[::-1], self._completed(greedy))
        hardest = self._columns(strongest_plan(self._H, None, SEARCH_SECONDS).sequence)
        yield from (self._completed(hardest), hardest)

    def _completed(self, start: list[int]) -> list[int]:
        return list(dict.fromkeys([*start, *next(d for d in self._domains if set(start) <= set(d))]))

    def _next_order(self, step: int) -> list[int]:
        rng = self._rng
        if step % _CLIMBING_STEPS == 0:
            self._worst = _NO_RUN
        if step % _SHUFFLING_STEPS == 0 or not self._worst.sequence:
            domain = rng.choice(self._domains)
            return rng.sample(domain, rng.choice([len(domain), rng.randint(1, len(domain))]))
        # A round in which the learner was right only told it something.
        wasted = [at for at, loss in enumerate(self._worst.losses) if loss < 1 / 2]
        columns = self._completed(self._columns(self._worst.sequence))
        moved = columns.pop(rng.choice(wasted or range(len(columns))))
        columns.insert(rng.choice([len(columns), rng.randint(0, len(columns))]), moved)
        return columns

    def _columns(self, sequence: Sequence[str]) -> list[int]:
        return [self._H.column_of[instance] for instance in sequence]

    def _noted(self, run: Run) -> Run:
        if run.mistakes >= self._worst.mistakes:
            self._worst = run
        return run


def _splits(table: Ints) -> Iterator[tuple[int, Ints]]:
    """Columns, each with the rows that give it one label, the most rows first.

    A label that all rows give is left out: it was asked already, or can as well be asked at the end.
    """
    sizes = []
    for place, codes in enumerate(table.T):
        check_time()
        counts = np.bincount(codes.astype(np.int64) + 1)[1:].tolist()
        sizes += [(-size, place, code) for code, size in enumerate(counts) if 0 < size < len(table)]
    for _, place, code in sorted(sizes):
        yield place, np.flatnonzero(table[:, place] == code)
