"""From a grid to a class: the steps that every table goes through, whatever its source."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.grid import Grid, reaches, undefined_marks
from dimcheck.formats.odd_lines import refuse_odd_lines
from dimcheck.formats.options import PYTHON, Options
from dimcheck.formats.source import shown
from dimcheck.formats.vetting import refuse_other_tables, vet_labels
from dimcheck.model.exact import Label, decimal_in
from dimcheck.tables.cells import DenseCells
from dimcheck.tables.coded_table import Parts
from dimcheck.tables.labels import encode_indexed


def check_names(names: Sequence[str], place: Callable[[int], str]) -> None:
    """Refuses a name that is empty or repeated."""
    distinct = set(names)
    if len(distinct) < len(names) or "" in distinct:
        first_at: dict[str, int] = {}
        for index, name in enumerate(names):
            if not name:
                raise InputError(f"{place(index)}: a name is missing")
            if first_at.setdefault(name, index) != index:
                raise InputError(f"{place(index)}: the name {shown(name)} repeats {place(first_at[name])}")


def _keeping(grid: Grid, axis: str, kept: Sequence[int], names: Sequence[str]) -> Grid:
    names = [names[line] for line in kept]
    if axis == "column":
        return grid._replace(table=grid.table[:, kept], column_names=names)
    return grid._replace(
        table=grid.table[kept], row_names=names, row_place=lambda row: grid.row_place(kept[row])
    )


def _dropped(grid: Grid, options: Options) -> Grid:
    """Without the rows and columns that --drop names. Those without names go by x0, h0 and so on."""
    prefixes = "xh" if options.concepts == "columns" else "hx"
    names = {
        axis: given or [f"{prefix}{line}" for line in range(count)]
        for axis, given, prefix, count in zip(
            ("row", "column"), (grid.row_names, grid.column_names), prefixes, grid.table.shape
        )
    }
    gone: dict[str, set[str]] = {"row": set(), "column": set()}
    for asked in options.drop:
        axis, _, bare = asked.partition(":")
        matches = (
            [(axis, bare)]
            if bare in names.get(axis, ())
            else [(a, asked) for a in names if asked in names[a]]
        )
        if not matches:
            raise InputError(f"there is no row or column {shown(asked)} to drop")
        if len(matches) > 1 and decimal_in(asked) is not None:
            either = (options.advice("drop", f"{axis}:{asked}") for axis in names)
            raise InputError(f"a row and a column are named {asked}: give {' or '.join(either)}")
        for axis, name in matches:
            gone[axis].add(name)
    for axis, own in names.items():
        if gone[axis]:
            grid = _keeping(grid, axis, [i for i, name in enumerate(own) if name not in gone[axis]], own)
    return grid._replace(reading={**grid.reading, "dropped": " and ".join(options.drop)})


def _with_checked_names(grid: Grid) -> Grid:
    """When a table is appended to another, its row numbers start again, and some rows may come twice."""
    names = grid.row_names
    if names and len(set(names)) < len(names):
        first: dict[tuple[str, bytes], int] = {}
        for row, name in enumerate(names):
            first.setdefault((name, grid.table[row].tobytes()), row)
        grid = _keeping(grid, "row", list(first.values()), names)
        if len(first) > len(set(names)) and all(map(str.isdigit, names)):
            grid = grid._replace(row_names=None)
    check_names(grid.row_names or (), grid.row_place)
    check_names(grid.column_names or (), lambda column: f"column {column + 1}")
    return grid


def _cut(label: Label | None, threshold: Label) -> Label | None:
    is_high = None if label is None else reaches(label, threshold)
    return label if is_high is None else int(is_high)


def settled(grid: Grid, options: Options) -> Parts:
    """Applies the options, and stops at whatever could be read as another class."""
    transposed, threshold = options.concepts == "columns", options.threshold
    options = options._replace(as_labels=options.as_labels or grid.as_labels)
    if options.undefined:
        marks = undefined_marks(options)
        grid = grid._replace(values=[None if y in marks else y for y in grid.values])
    grid = _dropped(grid, options) if options.drop else grid
    if not grid.table.size:
        raise InputError(
            f"the class has no {'instance' if len(grid.table) else 'concept'}: there are no labels"
        )
    if not options.as_labels:
        refuse_other_tables(grid, options)
    refuse_odd_lines(grid, options)
    grid = grid if options.format == PYTHON else _with_checked_names(grid)
    if threshold is not None:
        grid = grid._replace(values=[_cut(y, threshold) for y in grid.values])
    codes, labels = encode_indexed(np.transpose(grid.table) if transposed else grid.table, grid.values)
    vet_labels(grid, (codes, labels), options)
    blank = None if options.blank is None else str(options.blank)
    notes = {"transposed": transposed or None, "threshold": threshold, "blank": blank}
    reading = {**grid.reading, **{key: note for key, note in notes.items() if note is not None}}
    names = (grid.row_names, grid.column_names) if transposed else (grid.column_names, grid.row_names)
    return Parts(DenseCells(codes), labels, *names, reading)
