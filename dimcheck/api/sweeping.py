"""A family's depths over a range of one parameter."""

from __future__ import annotations

import re
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from dimcheck.api.depths import depths_and_fault
from dimcheck.api.sweep_file import SweepFile
from dimcheck.classes.catalogue import Entry, Value, parse_entry
from dimcheck.errors import EngineDied, InputError, InternalFault, OutOfTime
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.checkpoints import Checkpoints
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, POLL_SECONDS, time_left, time_limit, time_share
from dimcheck.runtime.faults import crash_as_death, unless_faulty
from dimcheck.runtime.files import PathLike
from dimcheck.runtime.pool import run_tasks
from dimcheck.solvers.choice import TREE_KINDS, kinds_for
from dimcheck.solvers.settings import Settings
from dimcheck.structures.result import Result
from dimcheck.workbench.sweep_table import Sweep, SweepRow, tightest

MAX_SWEEP_ROWS = 10_000
_RANGE = re.compile(r"\s*(\d{1,18})\s*\.{2,3}\s*(\d{1,18})\s*(?::\s*([1-9]\d{0,17})\s*)?")


class _Question(NamedTuple):
    backend: str
    ends_at: float
    """The deadline by the wall clock, as a cluster's workers do not inherit it."""
    on_progress: Callable[[SweepRow], None] | None
    """For local tasks. The pool drops what they return after the deadline, so they leave it here too."""


class _Task(NamedTuple):
    entry: Entry
    value: Value
    kinds: tuple[Dimension, ...]
    share: float


class _Outcome(NamedTuple):
    row: SweepRow | None = None
    refusal: str | None = None
    """Why the family has no such class."""
    fault: InternalFault | None = None


def sweep(
    entry: str,
    over: str | Mapping[str, Iterable[Any]],
    kinds: Iterable[str | Dimension] = TREE_KINDS,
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
    with time_limit(timeout):
        result = Sweeper(entry, over, kinds, Settings(backend, jobs=jobs, scheduler=scheduler)).run(on_row)
    return unless_faulty(result, result.fault)


class Sweeper:
    """One sweep. With `output`, it goes on from that file and saves to it as it goes."""

    def __init__(
        self,
        entry: str,
        over: str | Mapping[str, Iterable[Any]],
        kinds: Iterable[str | Dimension],
        settings: Settings,
        output: PathLike | None = None,
    ) -> None:
        wanted = kinds_for([kinds] if isinstance(kinds, str) else kinds, settings.backend)
        self._kinds, self._settings, family = wanted, settings, parse_entry(entry)
        parameter, entries = _entries(family, over)
        self._entries = {each.values[parameter]: each for each in entries}
        self._headings = Sweep(str(family), parameter, tuple(kind.name for kind in wanted))
        self._file = (
            None
            if output is None
            else SweepFile(output, self._headings, list(self._entries), settings.backend)
        )
        self._saved = {} if self._file is None else self._file.reusable()
        self._rows: dict[Value, SweepRow] = {}
        self._refusals: dict[Value, str] = {}
        self._fault: InternalFault | None = None
        self._checkpoints = Checkpoints(self.save)
        for value, row in self._saved.items():
            if value in self._entries and row.results.keys() >= set(self._headings.kinds):
                self._take(replace(row, results={}))

    def run(self, on_row: Callable[[Sweep, SweepRow], None] | None = None) -> Sweep:
        """Call `save` afterwards, for the last bounds and to hear of a file that cannot be written."""
        with closing(self._in_order()) as finished:
            for value in finished:
                if on_row and value in self._rows:
                    on_row(self._headings, self._rows[value])
        if len(self._refusals) == len(self._entries):
            raise InputError(self._refusals[next(iter(self._entries))])
        return self._so_far()

    def save(self) -> None:
        if self._file is not None and self._rows:
            self._file.add(self._so_far())

    def _so_far(self) -> Sweep:
        rows, refusals = dict(self._rows), dict(self._refusals)  # Other threads add to them.
        return replace(
            self._headings,
            rows=tuple(rows[value] for value in self._entries if value in rows),
            skipped=tuple((value, refusals[value]) for value in self._entries if value in refusals),
            unreached=tuple(value for value in self._entries if value not in rows and value not in refusals),
            fault=self._fault,
        )

    def _saved_results(self, value: Value) -> Mapping[str, Result]:
        return self._saved[value].results if value in self._saved else {}

    def _take(self, row: SweepRow) -> None:
        """Joins a row's new bounds to those that were saved."""
        saved = self._saved_results(row.value)
        results = {
            **saved,
            **{kind: tightest(saved.get(kind, new), new) for kind, new in row.results.items()},
        }
        if asked := {kind: results[kind] for kind in self._headings.kinds if kind in results}:
            self._rows[row.value] = replace(row, results=asked)
        else:
            self._refusals[row.value] = next(iter(row.not_applicable.values()))

    def _on_progress(self, row: SweepRow) -> None:
        self._take(row)
        if self._file is not None:
            self._checkpoints.soon()

    def _tasks(self) -> list[_Task]:
        open_kinds = {}
        for value in self._entries:
            decided = [kind for kind, result in self._saved_results(value).items() if result.decided]
            if kinds := tuple(kind for kind in self._kinds if kind.name not in decided):
                open_kinds[value] = kinds
        # A row may take about three even shares of what is left, so that a hard one leaves time for the rest.
        return [
            _Task(
                self._entries[value],
                value,
                kinds,
                min(0.98, 3 * self._settings.jobs / (len(open_kinds) - index + 2)),
            )
            for index, (value, kinds) in enumerate(open_kinds.items())
        ]

    def _in_order(self) -> Generator[Value, None, None]:
        """Does the work, and yields each value once it and those before it are done with."""
        tasks, settings, waiting = self._tasks(), self._settings, deque(self._entries)
        busy = {task.value for task in tasks}
        on_progress = None if settings.scheduler else self._on_progress
        question = _Question(settings.backend, time.time() + time_left(), on_progress)
        try:
            with closing(run_tasks(_work_on, question, tasks, settings.jobs, settings.scheduler)) as finished:
                while busy:
                    while waiting[0] not in busy:
                        yield waiting.popleft()
                    index, outcome = next(finished)
                    busy.remove(tasks[index].value)
                    self._record(tasks[index].value, outcome)
        except OutOfTime:
            pass
        except InternalFault as fault:
            self._note(fault)
        finally:
            self._checkpoints.stop()
        yield from waiting

    def _note(self, fault: InternalFault | None) -> None:
        """A crash must not hide evidence that failed its check."""
        if self._fault is None or isinstance(self._fault, EngineDied):
            self._fault = fault or self._fault

    def _record(self, value: Value, outcome: _Outcome) -> None:
        self._note(outcome.fault)
        if outcome.refusal is not None:
            self._refusals[value] = outcome.refusal
        if outcome.row is not None:
            self._take(outcome.row)
            self._checkpoints.now()


def _work_on(question: _Question, task: _Task) -> _Outcome:
    def row_of(results: Mapping[str, Result]) -> SweepRow:
        row = SweepRow(task.value, H.summary(), results, not_applicable)
        if question.on_progress:
            question.on_progress(row)
        return row

    not_applicable: dict[str, str] = {}
    seconds = max(question.ends_at - time.time(), POLL_SECONDS)
    try:
        with suppress(OutOfTime), time_limit(seconds), time_share(task.share), crash_as_death():
            try:
                H = task.entry.build()
            except InputError as error:
                return _Outcome(refusal=str(error))
            for kind in task.kinds:
                try:
                    kind.check_class(H)
                except InputError as error:
                    not_applicable[kind.name] = str(error)
            kinds = [kind for kind in task.kinds if kind.name not in not_applicable]
            results, fault = depths_and_fault(H, kinds, Settings(question.backend), row_of)
            return _Outcome(row_of(results), fault=fault)
    except EngineDied as death:
        return _Outcome(fault=death)
    return _Outcome()


def _entries(family: Entry, over: str | Mapping[str, Iterable[Any]]) -> tuple[str, list[Entry]]:
    if isinstance(over, str):
        name, equals, listed = over.partition("=")
        over = {name: _values(listed)} if equals and "=" not in listed else {}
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
