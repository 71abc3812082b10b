"""A family's depths over a range of one parameter."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import replace

from dimcheck.api.selection import Kinds, Selection
from dimcheck.api.sweep_certificates import certificate_paths
from dimcheck.api.sweep_file import SweepFile
from dimcheck.api.sweep_members import Family, Over, members_of
from dimcheck.api.sweep_rows import Outcome, Question, Task, work_on
from dimcheck.api.table_file import TableFile
from dimcheck.classes.family import Value
from dimcheck.errors import EngineDied, InputError, InternalFault, OutOfTime, Undecided
from dimcheck.formats.constants import Constants
from dimcheck.render.sweeps import depth_table
from dimcheck.runtime.checkpoints import Checkpoints
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_left, time_limit
from dimcheck.runtime.faults import unless_faulty
from dimcheck.runtime.files import PathLike
from dimcheck.runtime.pool import run_tasks
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.solvers.settings import Settings
from dimcheck.structures.by_kind import ByKind
from dimcheck.structures.result import Result
from dimcheck.workbench.sweep_table import Sweep, SweepRow, tightest


def sweep(
    entry: Family,
    over: Over,
    kinds: Kinds = TREE_KINDS,
    *,
    constants: Constants = None,
    dual: bool = False,
    output: PathLike | None = None,
    certificates: PathLike | None = None,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
    on_row: Callable[[Sweep, SweepRow], None] | None = None,
) -> Sweep:
    """The depths of a family, for each value in `over`: "n=1..32", or {"n": range(1, 33)}.

    The family is a catalogue entry, a .toml file with that constant, or a function that takes the value and
    returns a class. `constants` sets the file's other constants. `output` is a file for the table, as with
    the command's `-o`, and `certificates` a folder that gets a certificate for each row.
    `on_row` is called with each row, in order, as soon as it is known, and with the sweep's headings.

    >>> [row.results["littlestone"].value for row in sweep("thresholds", "n=1..4", "littlestone").rows]
    [1, 1, 2, 2]
    """
    with time_limit(timeout):
        settings = Settings(backend, jobs=jobs, scheduler=scheduler)
        sweeper = Sweeper(entry, over, kinds, settings, output, dual, constants, certificates)
        result = sweeper.run(on_row)
    with suppress(Undecided):  # The file then holds more than this run, and is kept.
        sweeper.save()
    return unless_faulty(result, result.fault)


class Sweeper:
    """One sweep. It goes on from its certificates or its .csv or .json `output`, and saves as it goes."""

    def __init__(
        self,
        entry: Family,
        over: Over,
        kinds: Kinds,
        settings: Settings,
        output: PathLike | None = None,
        dual: bool = False,
        constants: Constants = None,
        certificates: PathLike | None = None,
    ) -> None:
        self.selection = Selection.of(kinds, settings.backend)
        self._kinds, self._settings = self.selection.kinds, settings
        members = members_of(entry, over, self.selection.needs_numbers, constants)
        parameter, self._entries = members.parameter, members.makers
        names = tuple(kind.name for kind in self._kinds)
        self._headings = Sweep(
            members.family,
            parameter,
            names,
            dual=dual,
            left_out=self.selection.left_out,
            constants=members.constants or {},
            definition=members.definition,
        )
        self._file: SweepFile | None = None
        self._table: TableFile | None = None
        if output and members.maker_at and os.fspath(output).lower().endswith((".csv", ".json")):
            self._file = SweepFile(output, self._headings, members, settings.backend)
        elif output:
            self._table = TableFile(output, parameter)
        self._paths = certificate_paths(certificates, parameter, self._entries) if certificates else {}
        # The record of a table has no proofs, so it cannot stand in for a certificate.
        self._saved = {} if self._file is None or certificates else self._file.reusable()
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
        if self._table is not None and self._rows:
            self._table.write(depth_table(result := self._so_far()), result.decided)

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
            self._rows[row.value] = replace(row, results=ByKind(asked, row.not_applicable))
        else:
            self._refusals[row.value] = next(iter(row.not_applicable.values()))

    def _on_progress(self, row: SweepRow) -> None:
        self._take(row)
        if self._file is not None:
            self._checkpoints.soon()

    def _tasks(self) -> list[Task]:
        open_kinds = {}
        for value in self._entries:
            decided = [kind for kind, result in self._saved_results(value).items() if result.decided]
            if kinds := tuple(kind for kind in self._kinds if kind.name not in decided):
                open_kinds[value] = kinds
        # A row may take about three even shares of what is left, so that a hard one leaves time for the rest.
        return [
            Task(
                self._entries[value],
                value,
                kinds,
                min(0.98, 3 * self._settings.jobs / (len(open_kinds) - index + 2)),
                self._paths.get(value),
            )
            for index, (value, kinds) in enumerate(open_kinds.items())
        ]

    def _in_order(self) -> Generator[Value, None, None]:
        """Does the work, and yields each value once it and those before it are done with."""
        tasks, settings, waiting = self._tasks(), self._settings, deque(self._entries)
        busy = {task.value for task in tasks}
        on_progress = None if settings.scheduler else self._on_progress
        question = Question(settings.backend, self._headings.dual, time.time() + time_left(), on_progress)
        try:
            with closing(run_tasks(work_on, question, tasks, settings.jobs, settings.scheduler)) as finished:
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

    def _record(self, value: Value, outcome: Outcome) -> None:
        self._note(outcome.fault)
        if outcome.refusal is not None:
            self._refusals[value] = outcome.refusal
        if outcome.row is not None:
            self._take(outcome.row)
            self._checkpoints.now()
