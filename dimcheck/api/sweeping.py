"""A family's depths over a range of one parameter."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, NoReturn

from dimcheck.api.depths import depths
from dimcheck.classes.catalogue import Entry, Value, parse_entry
from dimcheck.engines.engine import Settings
from dimcheck.errors import InputError, OutOfTime
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, POLL_SECONDS, time_left, time_limit, time_share
from dimcheck.runtime.pool import run_tasks
from dimcheck.structures.kinds import TREE_KINDS, Kind, kind_named
from dimcheck.structures.result import Result

MAX_SWEEP_ROWS = 10_000
_RANGE = re.compile(r"\s*(\d{1,18})\s*\.{2,3}\s*(\d{1,18})\s*(?::\s*([1-9]\d{0,17})\s*)?")


@dataclass(frozen=True)
class SweepRow:
    value: Value
    summary: Mapping[str, Any]
    """The class's sizes."""
    results: Mapping[str, Result]


@dataclass(frozen=True)
class Sweep:
    """The depths of `entry` for values of `parameter`. It says nothing of other values, or of a rate."""

    entry: str
    parameter: str
    kinds: tuple[str, ...]
    rows: tuple[SweepRow, ...] = ()
    skipped: tuple[tuple[Value, str], ...] = ()
    """The values for which the family has no class, each with the reason."""
    unreached: tuple[Value, ...] = ()
    """The values that have no row yet, or for which time ran out."""

    @property
    def decided(self) -> bool:
        return not self.unreached and all(r.decided for row in self.rows for r in row.results.values())

    def __bool__(self) -> NoReturn:
        raise TypeError("a sweep is neither true nor false; look at its .rows or .decided")

    def to_json(self) -> dict[str, Any]:
        return {
            "entry": self.entry,
            "parameter": self.parameter,
            "rows": [
                {
                    self.parameter: row.value,
                    "class": dict(row.summary),
                    "results": [result.to_json(with_witness=False) for result in row.results.values()],
                }
                for row in self.rows
            ],
            "skipped": [{self.parameter: value, "reason": reason} for value, reason in self.skipped],
            "unreached": list(self.unreached),
        }


_Outcome = SweepRow | str | None
"""A row, or why the family has no such class, or None if time ran out first."""


class _Question(NamedTuple):
    kinds: tuple[Kind, ...]
    backend: str
    ends_at: float
    """The deadline by the wall clock, as a cluster's workers do not inherit it."""
    rows: dict[Value, SweepRow]
    """The pool drops what tasks return after the deadline. Local ones leave their bounds here too."""


class _Task(NamedTuple):
    entry: Entry
    value: Value
    share: float


def sweep(
    entry: str,
    over: str | Mapping[str, Iterable[Any]],
    kinds: Iterable[str | Kind] = TREE_KINDS,
    *,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
    on_row: Callable[[Sweep, SweepRow], None] | None = None,
) -> Sweep:
    """The depths of a catalogue family, for each value in `over`: "n=1..32", or {"n": range(1, 33)}.

    `on_row` is called with each row, in order, as soon as it is known, and with the sweep's headings.

    >>> [row.results["littlestone"].value for row in sweep("thresholds", "n=1..4", "littlestone").rows]
    [1, 1, 2, 2]
    """
    wanted = tuple(dict.fromkeys(map(kind_named, [kinds] if isinstance(kinds, str) else kinds)))
    for kind in wanted:
        kind.check_backend(backend)
    settings, family = Settings(backend, jobs=jobs, scheduler=scheduler), parse_entry(entry)
    parameter, entries = _entries(family, over)
    # A row may take about three even shares of what is left, so that a hard one leaves time for the rest.
    tasks = [
        _Task(each, each.values[parameter], min(0.98, 3 * jobs / (len(entries) - index + 2)))
        for index, each in enumerate(entries)
    ]
    headings = Sweep(str(family), parameter, tuple(kind.name for kind in wanted))
    outcomes: list[_Outcome] = []
    with time_limit(timeout), closing(_in_order(wanted, tasks, settings)) as finished:
        for outcome in finished:
            outcomes.append(outcome)
            if on_row and isinstance(outcome, SweepRow):
                on_row(headings, outcome)
    by_value = [(task.value, outcome) for task, outcome in zip(tasks, outcomes)]
    skipped = tuple((value, outcome) for value, outcome in by_value if isinstance(outcome, str))
    if len(skipped) == len(entries):
        raise InputError(skipped[0][1])
    return replace(
        headings,
        rows=tuple(outcome for outcome in outcomes if isinstance(outcome, SweepRow)),
        skipped=skipped,
        unreached=tuple(value for value, outcome in by_value if outcome is None),
    )


def _in_order(
    kinds: tuple[Kind, ...], tasks: list[_Task], settings: Settings
) -> Generator[_Outcome, None, None]:
    question = _Question(kinds, settings.backend, time.time() + time_left(), {})
    early: dict[int, _Outcome] = {}
    turn = 0
    finished = run_tasks(_row, question, tasks, settings.jobs, settings.scheduler)
    with suppress(OutOfTime), closing(finished):
        for index, outcome in finished:
            early[index] = outcome
            while turn in early:
                yield early.pop(turn)
                turn += 1
    for index in range(turn, len(tasks)):
        yield early.get(index) or question.rows.get(tasks[index].value)


def _row(question: _Question, task: _Task) -> _Outcome:
    seconds = max(question.ends_at - time.time(), POLL_SECONDS)
    with suppress(OutOfTime), time_limit(seconds), time_share(task.share):
        try:
            H = task.entry.build()
        except InputError as error:
            return str(error)
        results = depths(H, question.kinds, backend=question.backend, timeout=None)
        question.rows[task.value] = row = SweepRow(task.value, H.summary(), results)
        return row
    return None


def _entries(family: Entry, over: str | Mapping[str, Iterable[Any]]) -> tuple[str, list[Entry]]:
    if isinstance(over, str):
        name, equals, listed = over.partition("=")
        over = {name: _values(listed)} if equals else {}
    if len(over) != 1:
        raise InputError("sweep over one parameter, as in n=1..32, n=4..64:4 or n=2,4,8")
    ((name, values),) = over.items()
    entries = [family.with_value(name, value) for value in islice(values, MAX_SWEEP_ROWS + 1)]
    if not 0 < len(entries) <= MAX_SWEEP_ROWS:
        raise InputError(f"a sweep has from 1 to {MAX_SWEEP_ROWS:,} values")
    for entry in entries:
        entry.arguments()
    return family.family.parameter(name).name, entries


def _values(listed: str) -> Iterator[int | str]:
    for item in filter(str.strip, listed.split(",")):
        if not (match := _RANGE.fullmatch(item)):
            yield item
            continue
        first, last, step = int(match[1]), int(match[2]), int(match[3] or 1)
        if first > last:
            raise InputError(f"the range {item.strip()} is empty; write the smaller end first")
        yield from range(first, last + 1, step)
