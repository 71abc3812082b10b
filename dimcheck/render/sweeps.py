"""A sweep as lines of a table, or as a plot."""

from __future__ import annotations

import math
import shlex
from collections.abc import Iterator

from dimcheck.classes.catalogue import parse_entry
from dimcheck.render.left_out import left_out_lines, refusal_lines, some
from dimcheck.render.plots import Series, save_plot
from dimcheck.render.tables import SIZES, DepthTable, bounds_text, cells_of
from dimcheck.render.text import meanings, printable
from dimcheck.runtime.deadline import why_stopped
from dimcheck.runtime.files import PathLike
from dimcheck.structures.result import Result
from dimcheck.workbench.sweep_table import Sweep, SweepRow

_LEAST_WIDTH = 4


def _headings(sweep: Sweep) -> list[str]:
    return [sweep.parameter, *SIZES, *sweep.kinds]


def _cell(result: Result | None, blank: str) -> str:
    return blank if result is None else bounds_text(result)


def depth_table(sweep: Sweep) -> DepthTable:
    """The rows, and then the values that were not reached."""
    rows = [(str(r.value), cells_of(sweep.kinds, r.summary, r.results, r.not_applicable)) for r in sweep.rows]
    rows += [(str(value), cells_of(sweep.kinds, {}, {}, ())) for value in sweep.unreached]
    return DepthTable(sweep.parameter, sweep.kinds, rows)


def sweep_line(sweep: Sweep, row: SweepRow | None, as_csv: bool) -> str:
    """A row or, for None, the headings. The widths depend on the headings alone, so rows can come singly."""
    cells = headings = _headings(sweep)
    if row is not None:
        sizes = row.value, *(row.summary.get(size, "-") for size in SIZES)
        cells = [
            *map(str, sizes),
            *(_cell(row.results.get(kind), "" if as_csv else "-") for kind in sweep.kinds),
        ]
    if as_csv:
        return ",".join(f'"{cell}"' if "," in cell else cell for cell in cells)
    return "  ".join(cell.rjust(max(len(name), _LEAST_WIDTH)) for cell, name in zip(cells, headings))


def sweep_csv(sweep: Sweep) -> str:
    return "".join(sweep_line(sweep, row, as_csv=True) + "\n" for row in (None, *sweep.rows))


def sweep_notes(sweep: Sweep) -> Iterator[str]:
    if sweep.skipped:
        values = some([value for value, _ in sweep.skipped])
        yield f"skipped {sweep.parameter} = {values} ({sweep.skipped[0][1]})"
    yield from refusal_lines(((row.value, row.not_applicable) for row in sweep.rows), f"{sweep.parameter} = ")
    yield from left_out_lines(sweep.left_out)
    if sweep.unreached:
        cause = "no result" if sweep.fault else why_stopped()
        yield f"{cause} for {len(sweep.unreached):,} more, from {sweep.parameter} = {sweep.unreached[0]}"


def verifying_command(sweep: Sweep) -> str | None:
    """How to check the last certificate of a catalogue family or a class file."""
    if (row := next((row for row in reversed(sweep.rows) if row.certificate), None)) is None:
        return None
    if sweep.definition is None:
        source, constants = str(parse_entry(sweep.entry).with_value(sweep.parameter, row.value)), {}
    else:
        source, constants = sweep.entry, {**sweep.constants, sweep.parameter: row.value}
    options = [word for name, value in constants.items() for word in ("--set", f"{name}={value}")]
    words = ["dimcheck", "verify", source, str(row.certificate), *options, *["--dual"] * sweep.dual]
    return printable(shlex.join(words))


def sweep_meanings(sweep: Sweep) -> Iterator[str]:
    return meanings(sweep.kinds, *(row.summary for row in sweep.rows))


def plot_sweep(sweep: Sweep, path: PathLike) -> None:
    """A line for each kind's lower bound, shaded up to its upper bound or, with none, above all others.

    An unbounded depth leaves a gap in the line, and the legend says where.
    """
    rows = sorted((row for row in sweep.rows if row.value is not None), key=lambda row: row.value or 0)
    top = 1 + max(
        (result.upper or result.lower for row in rows for result in row.results.values()), default=0
    )
    series = []
    for kind in sweep.kinds:
        own = {row.value or 0: row.results[kind] for row in rows if kind in row.results}
        lower = [math.nan if result.infinite else float(result.lower) for result in own.values()]
        upper = [float(top if result.upper is None else result.upper) for result in own.values()]
        band = None if all(result.decided for result in own.values()) else (lower, upper)
        unbounded = some([value for value, result in own.items() if result.infinite])
        name = kind + f" (unbounded at {sweep.parameter} = {unbounded})" * bool(unbounded)
        series.append(Series(name, list(map(float, own)), lower, band))
    save_plot(
        path, series, x_label=sweep.parameter, y_label="depth", title=sweep.title, finished=sweep.decided
    )
