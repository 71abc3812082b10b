"""Tables whose cells are values and not text: rows, arrays and data frames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.formats.cell_text import AS_LABELS_CORNER
from dimcheck.formats.grid import HIGH_SCORE, LOW_SCORE, Grid, GridBuilder, Origin, undefined_marks
from dimcheck.formats.headers import index_columns
from dimcheck.formats.options import Options
from dimcheck.formats.vetting import refuse_scores
from dimcheck.model.exact import Label, exact_value
from dimcheck.tables.cells import row_blocks
from dimcheck.tables.labels import as_label, code_type, index_array


@np.errstate(over="ignore")
def grid_of_array(array: NDArray[Any], options: Options) -> Grid:
    """A 2-D array of numbers or strings, without a Python object for each cell."""
    if array.dtype.kind == "f" and options.threshold is not None:
        # Both are rounded to the array's precision, in which its author compared them.
        threshold = float(max(min(exact_value(options.threshold) or 0, 2**1023), -(2**1023)))
        marks = np.array([y for y in undefined_marks(options) if isinstance(y, int | float)], array.dtype)
        table = np.empty(array.shape, np.int8)
        for block in row_blocks(*array.shape):
            scores = array[block]
            table[block] = np.where(np.isnan(scores) | np.isin(scores, marks), 2, scores >= threshold)
        return Grid(table, [LOW_SCORE, HIGH_SCORE, None])
    if (
        array.dtype.kind == "f"
        and not (options.as_labels or options.as_numbers)
        and len(np.unique(array[:40, :40])) > 1000
    ):
        refuse_scores(map(as_label, array[:40, :40].flat), array.size, options)
    return Grid(*index_array(array))


def _grid_of_lists(rows: Iterable[Any], options: Options) -> Grid:
    value_of: dict[Label | None, Any] = {}

    def parse(value: Any) -> Label | None:
        label = as_label(value)
        if (
            isinstance(label, str)
            and not isinstance(value, Number)
            and value_of.setdefault(label, value) != value
        ):
            raise InputError("two different labels have the same text; use numbers or strings")
        return label

    builder, height, width = GridBuilder(parse, options), 0, 0
    for height, row in enumerate(rows, 1):
        if isinstance(row, set | frozenset | dict):
            raise InputError(
                f"a row lists a label for each instance in order, so it cannot be a {type(row).__name__}"
            )
        try:
            cells = tuple(row)
        except TypeError:
            raise InputError("a class is a list of rows, each a list of labels") from None
        width = len(cells) if height == 1 else width
        if len(cells) != width:
            raise InputError(f"row {height} has {len(cells)} labels, and row 1 has {width}")
        try:
            builder.add(cells)
        except TypeError:
            raise InputError("a label must be a single value, such as a number or a string") from None
    return builder.finish(height)


def _grid_of_values(rows: Any, options: Options) -> Grid:
    is_plain = (
        isinstance(rows, np.ndarray)
        and rows.dtype.kind in "biufU"
        and rows.size
        and not np.ma.is_masked(rows)
    )
    if is_plain:
        return grid_of_array(np.asarray(rows), options)
    return _grid_of_lists(rows.tolist() if isinstance(rows, np.ma.MaskedArray) else rows, options)


def without_index(grid: Grid) -> Grid:
    """A data frame's grid, with the columns that hold row numbers or names taken out."""
    headings = grid.column_names or ()
    if list(headings) == list(map(str, range(len(headings)))):
        return grid
    indexes, origin = index_columns(headings)
    if indexes:
        names = [str(grid.values[i]) for i in grid.table[:, indexes[-1]].tolist()]
        grid = grid._replace(
            table=np.delete(grid.table, indexes, axis=1),
            row_names=names if len(set(names)) == len(names) else None,
            column_names=[heading for x, heading in enumerate(headings) if x not in indexes],
            as_labels=grid.as_labels or headings[indexes[-1]].lower() == AS_LABELS_CORNER,
        )
    return grid._replace(origin=origin)


def grid_of_columns(
    headings: Sequence[Any],
    columns: Sequence[NDArray[Any]],
    index: Sequence[Any] | None,
    index_name: object,
    options: Options,
) -> Grid:
    """A data frame. Each column has a type of its own, and `index` names the rows unless a column does."""
    height = len(columns[0]) if columns else len(index or ())
    place_of: dict[Label | None, int] = {}
    parts = []
    for heading, column in zip(headings, columns):
        check_time()
        is_cut = (
            options.threshold is not None
            and column.dtype.kind == "f"
            and not index_columns([str(heading), ""])[0]
        )
        own = _grid_of_values(
            column.reshape(-1, 1), options if is_cut else options._replace(threshold=None, as_labels=True)
        )
        places = [place_of.setdefault(y, len(place_of)) for y in own.values]
        parts.append(np.array(places, code_type(len(place_of)))[own.table[:, 0]])
    table = np.stack(parts, axis=1) if parts else np.zeros((height, 0), np.int8)
    names = list(map(str, index or ()))
    grid = Grid(
        table,
        list(place_of),
        row_names=names if len(set(names)) == height else None,
        column_names=list(map(str, headings)),
    )
    grid = without_index(grid._replace(as_labels=str(index_name).lower() == AS_LABELS_CORNER))
    is_named = grid.origin is Origin.ANY_TABLE and str(index_name).lower() == "concept"
    grid = grid._replace(origin=Origin.CONCEPT_TABLE) if is_named else grid
    return _with_blanks(
        grid._replace(has_blanks=None in place_of and grid.origin is not Origin.ARRAY), options
    )


def _with_blanks(grid: Grid, options: Options) -> Grid:
    blank = options.blank_label
    return grid if blank is None else grid._replace(values=[blank if y is None else y for y in grid.values])


def grid_of_rows(rows: Any, options: Options) -> Grid:
    """What `ConceptClass` takes."""
    if hasattr(rows, "iloc") and hasattr(rows, "columns"):
        columns = [column.to_numpy() for _, column in rows.items()]
        return grid_of_columns(list(rows.columns), columns, list(rows.index), rows.index.name, options)
    if hasattr(rows, "columns"):
        raise InputError("a data frame must be one of pandas; convert it, as with to_pandas()")
    if isinstance(rows, str):
        raise InputError("ConceptClass takes rows; use dimcheck.load for a file or a catalogue entry")
    if isinstance(rows, np.ndarray) and rows.ndim != 2:
        raise InputError(f"a class is a 2-D array, and this one has {rows.ndim} dimensions")
    if not isinstance(rows, Iterable):
        raise InputError("a class is a list of rows, each a list of labels")
    if isinstance(rows, Mapping):
        grid = _grid_of_values(rows.values(), options)._replace(row_names=list(map(str, rows)))
    else:
        grid = _grid_of_values(rows, options)
    return _with_blanks(grid, options)
