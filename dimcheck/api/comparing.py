"""Several classes against several dimensions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dimcheck.api.selection import Kinds, Selection, applicable
from dimcheck.api.sources import Source, as_class, ledger_for
from dimcheck.api.table_file import TableFile
from dimcheck.errors import EngineDied, InputError, InternalFault
from dimcheck.render import html
from dimcheck.render.left_out import left_out_lines, refusal_lines
from dimcheck.render.tables import DepthTable, cells_of
from dimcheck.render.text import meanings
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_left, time_limit, time_share
from dimcheck.runtime.faults import unless_faulty
from dimcheck.runtime.files import PathLike
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.answers import Answer, Record
from dimcheck.structures.by_kind import ByKind

CORNER = "class"
_FIRST_LOOK_SECONDS = 2.0


@dataclass(frozen=True)
class ComparedClass(Record):
    advice = ".name or .results"
    name: str
    summary: Mapping[str, Any]
    """The class's sizes."""
    results: ByKind
    not_applicable: Mapping[str, str]
    """The kinds that are not defined for this class, each with the reason."""


@dataclass(frozen=True)
class Comparison(Answer):
    """A row for each class. `comparison[name][kind]` is one result."""

    advice = ".rows or .decided"
    kinds: tuple[str, ...]
    rows: tuple[ComparedClass, ...]
    left_out: Mapping[str, str]
    """The kinds that "all" gives no column, each with the reason."""
    fault: InternalFault | None = field(default=None, repr=False, compare=False)
    """The fault that cut some of the work short, if one did."""

    @property
    def decided(self) -> bool:
        return all(result.decided for row in self.rows for result in row.results.values())

    def __getitem__(self, name: object) -> ByKind:
        return {row.name: row.results for row in self.rows}[str(name)]

    def __iter__(self) -> Any:
        return (row.name for row in self.rows)

    def table(self) -> DepthTable:
        rows = [(r.name, cells_of(self.kinds, r.summary, r.results, r.not_applicable)) for r in self.rows]
        return DepthTable(CORNER, self.kinds, rows)

    def notes(self) -> list[str]:
        """Why some cells and columns are missing, and what the abbreviations stand for."""
        return [
            *refusal_lines((row.name, row.not_applicable) for row in self.rows),
            *left_out_lines(self.left_out),
            *meanings(self.kinds, *(row.summary for row in self.rows)),
        ]

    def save(self, path: PathLike) -> None:
        """Writes a .csv, .md or .tex file, as `compare -o` does."""
        TableFile(path, CORNER).write(self.table(), self.decided)

    def to_json(self) -> dict[str, Any]:
        rows = [
            {
                "name": row.name,
                "class": dict(row.summary),
                "results": [result.to_json(with_witness=False) for result in row.results.values()],
                **({"not_applicable": dict(row.not_applicable)} if row.not_applicable else {}),
            }
            for row in self.rows
        ]
        return {"kinds": list(self.kinds), "rows": rows, "left_out": dict(self.left_out)}

    def __str__(self) -> str:
        return self.table().text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return html.section(self.table().html(), html.paragraphs(*self.notes()))


def compare(
    classes: Mapping[Any, Source] | Iterable[Source],
    kinds: Kinds = TREE_KINDS,
    *,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Comparison:
    """The depths of a list of classes, or of a mapping from names to classes. They share the time.

    >>> print(compare(["thresholds:n=7", "hexagon"], ["ldim", "vc"]))
    class           concepts  instances  littlestone   vc
    thresholds:n=7         8          7            3    1
    hexagon                6          2            2  n/a
    n/a is not defined for the class
    """
    selection = Selection.of(kinds, backend)
    with time_limit(timeout):
        loaded = {name: as_class(H, selection.needs_numbers) for name, H in _named(classes).items()}
        result = compared(loaded, selection, Settings(backend, False, jobs, scheduler))
    return unless_faulty(result, result.fault)


def _named(classes: Any) -> dict[str, Source]:
    """A file or an entry goes by its own name, and any other class by its place in the list."""
    if isinstance(classes, Mapping):
        if len(named := {str(name): H for name, H in classes.items()}) < len(classes):
            raise InputError("two of the classes have names that print alike")
        return named
    is_one = isinstance(classes, str) or not isinstance(classes, Iterable) or hasattr(classes, "labels_at")
    return {
        os.fspath(H) if isinstance(H, str | os.PathLike) else f"class {place}": H
        for place, H in enumerate([classes] if is_one or getattr(classes, "ndim", 0) == 2 else classes, 1)
    }


def compared(classes: Mapping[str, Any], selection: Selection, settings: Settings) -> Comparison:
    if not classes or not selection.kinds:
        raise InputError("give at least one class and one kind")
    defined, refusals = zip(
        *(applicable(H, selection.kinds, settings.backend, selection.named) for H in classes.values())
    )
    ledgers = [ledger_for(H, kinds, settings) for H, kinds in zip(classes.values(), defined)]
    if not any(defined):
        raise InputError(next(iter(refusals[0].values())))
    work = [(ledger, [Goal(kind) for kind in kinds]) for ledger, kinds in zip(ledgers, defined)]
    for ledger, goals in work:
        for goal in goals:
            ledger.result(goal.kind)  # So that every cell has its first bounds, whatever happens next.
    fault: InternalFault | None = None
    try:
        _share_time(work)
    except InternalFault as error:
        fault = error
    idle = {
        kind.name: refusals[0][kind.name]
        for kind in selection.kinds
        if kind not in selection.named and all(kind.name in refused for refused in refusals)
    }
    rows = []
    for name, ledger, kinds, refused in zip(classes, ledgers, defined, refusals):
        summary = ledger.H.summary()
        results = ByKind({kind.name: replace(ledger.result(kind), about=summary) for kind in kinds}, refused)
        shown = {kind: reason for kind, reason in refused.items() if kind not in idle}
        rows.append(ComparedClass(name, summary, results, shown))
        death: EngineDied | None = None if all(r.decided for r in results.values()) else ledger.death
        fault = fault or death
    columns = tuple(kind.name for kind in selection.kinds if kind.name not in idle)
    return Comparison(columns, tuple(rows), idle | selection.left_out, fault)


def _share_time(waiting: Sequence[tuple[Ledger, list[Goal]]]) -> None:
    """Gives every class a first look. Those that needed more then share what is left, evenly."""
    is_first_look = len(waiting) > 1
    while waiting and time_left():
        unfinished = []
        for index, (ledger, goals) in enumerate(waiting):
            first_look = time_share(1 / (4 * len(waiting)), _FIRST_LOOK_SECONDS)
            with first_look if is_first_look else time_share(1 / (len(waiting) - index)):
                ledger.pursue(goals)
                unfinished += [] if time_left() else [(ledger, goals)]
        waiting, is_first_look = unfinished, False
