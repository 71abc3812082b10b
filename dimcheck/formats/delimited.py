"""Tables in CSV, TSV and their relatives."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import AS_LABELS_CORNER, MISSING_WORDS, OWN_NAME, cell_label, cell_name
from dimcheck.formats.grid import Grid, GridBuilder, Origin, refuse_cells, undefined_marks
from dimcheck.formats.headers import (
    SAMPLE_ROWS,
    Layout,
    find_layout,
    trimmed,
)
from dimcheck.formats.options import Options
from dimcheck.formats.records import Record, find_delimiter, is_filled, split_records
from dimcheck.formats.source import numbered_lines, shown
from dimcheck.limits import MAX_CELLS
from dimcheck.model.exact import Label, is_word

_SAMPLE_CELLS = 2**20
_BITS = re.compile(r"\s*[0-9*?]+\s*")


def _empty_margin(records: Iterator[Record]) -> int:
    """How many columns on the left are empty throughout, as when a sheet's table starts at B2."""
    margin, rows = MAX_CELLS, 0
    for _, cells in filter(is_filled, records):
        rows += 1
        margin = min(margin, next(column for column, cell in enumerate(cells) if cell.strip()))
        if not margin:
            break
    return margin * (rows > 1)


def _first_rows(records: Iterator[Record]) -> list[Record]:
    rows, cells = [], 0
    for record in filter(is_filled, records):
        rows.append(record)
        cells += len(record[1])
        if len(rows) == SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(rows) > 3):
            break
    if not rows:
        raise InputError("there is no table in it")
    return rows


def _comment_above(text: str, line: int, delimiter: str, skip: int) -> Record | None:
    if line - 1 <= skip:
        return None
    number, above = next(numbered_lines(text, line - 2))
    if not above.startswith("# ") or above.count('"') % 2:
        return None
    return next(((number, cells) for _, cells in split_records(above[2:], delimiter)), None)


def _bit_string_layout(rows: Sequence[Record], options: Options) -> Layout | None:
    """If each row is one string of bits, alone or after a name."""
    top = trimmed(rows[0][1])
    # pandas heads a series of strings with `0`.
    is_heading = not top[0].strip() or top == ["0"] or not _BITS.fullmatch(top[-1])
    has_header = is_heading if options.header is None else options.header
    body = [trimmed(cells) for _, cells in rows[has_header:]]
    strings = [cells[-1].strip() for cells in body]
    is_own_table = OWN_NAME.fullmatch(top[-1]) or top[0] == AS_LABELS_CORNER
    if is_own_table or not all(map(_BITS.fullmatch, strings)) or max(map(len, strings), default=0) < 2:
        return None
    # Other digits are likelier to spell a number, unless a string starts with 0.
    if any(bits.strip("01*?") for bits in strings) and not any(re.match("0..", bits) for bits in strings):
        return None
    widths = set(map(len, body))
    # Beside a name, 10 and 11 may well be numbers. 01 and 0110 are hardly so.
    are_strings = any(re.match("0.|....", bits) for bits in strings)
    side = [cells[0] for cells in body]
    has_names = len(set(side)) == len(side) and any(name.strip(" 01*?") for name in side[2:] or side)
    if widths != {1} and not (widths == {2} and are_strings and has_names):
        return None
    return Layout(None, rows[has_header][0], range(len(body[0]) - 1), Origin.ARRAY, False, False)


def _split_into_bits(records: Iterator[Record], layout: Layout) -> Iterator[Record]:
    for line, cells in filter(is_filled, records):
        if line >= layout.body_line:
            *name, bits = trimmed(cells)
            if not _BITS.fullmatch(bits):
                raise InputError(f"line {line}: {shown(bits)} is no string of bits, as the rows above are")
            yield line, [*name, *bits.strip()]


def _named_like_a_comment(
    rows: Sequence[Record], delimiter: str, options: Options
) -> Callable[[int, str], bool]:
    """The test of whether a line such as `# 1,0,1` is a concept. It could be one that was commented out."""
    side = {cells[0].strip() for _, cells in rows[1:]}
    labels = {cell.strip() for _, cells in rows[1:] for cell in cells[1:]}
    is_declared = cell_name(rows[0][1][0]).lower() in ("", "concept", AS_LABELS_CORNER)
    is_named = options.names or is_declared or any(is_word(cell_label(y)) for y in side - labels)

    def is_row(number: int, line: str) -> bool:
        if options.comments or not is_named or line.count('"') % 2 or (is_declared and number < rows[0][0]):
            return False
        name, *cells = next(split_records(line, delimiter, is_row=lambda *_: True))[1]
        are_labels = cells and all(y.strip() in labels or not is_word(cell_label(y)) for y in cells)
        if not (are_labels and len(cells) + 1 == len(rows[-1][1]) and (name := cell_name(name))[:2] == "# "):
            return False
        if options.comments is False or (name[2:].isdigit() and not any(map(str.isdigit, side))):
            return True
        raise InputError(
            f"line {number}: {shown(name)} could start a comment or name a concept: "
            "give --comments or --no-comments"
        )

    return is_row


def _with_missing_words_undefined(grid: Grid, options: Options) -> Grid:
    """NA and its like are undefined, unless some instance has one of them beside other words."""
    missing = {y for y in grid.values if y in MISSING_WORDS}
    marks = MISSING_WORDS | undefined_marks(options)
    if missing and any(is_other := [is_word(y) and y not in marks for y in grid.values]):
        instances = grid.table if options.concepts == "columns" else grid.table.T
        for instance in instances[np.array(is_other)[instances].any(axis=1)]:
            missing -= {grid.values[i] for i in np.unique(instance).tolist()}
    return grid._replace(values=[None if y in missing else y for y in grid.values])


def _grid(records: Iterator[Record], layout: Layout, decimal_comma: bool, options: Options) -> Grid:
    blank = options.blank_label

    def parse(cell: str) -> Label | None:
        return cell_label(cell, decimal_comma) if cell.strip() else blank

    header, indexes = layout.header, layout.index_columns
    corner = header[indexes[-1]] if header and indexes else ""
    as_labels = cell_name(corner).lower() == AS_LABELS_CORNER
    builder = GridBuilder(parse, options._replace(as_labels=options.as_labels or as_labels))
    lines, names, width = array("q"), [], len(header or ())
    for line, cells in records:
        # A row of separators alone is a concept only where blank cells are labels, and there are no names.
        if line < layout.body_line or not (
            is_filled((line, cells)) or (blank is not None and not indexes and len(cells) > 1)
        ):
            continue
        width = width or len(cells)
        if len(cells) != width:
            if len(cells) < width or "".join(cells[width:]).strip():
                count = f"{len(cells)} cell{'s' * (len(cells) != 1)}"
                raise InputError(
                    f"line {line}: {count}, but line {layout.body_line - bool(header)} has {width}"
                )
            del cells[width:]
        if layout.skips_repeats and cells == header:
            continue
        lines.append(line)
        if indexes:
            names.append(cell_name(cells[indexes[-1]]))
            for column in reversed(indexes):
                del cells[column]
        builder.add(cells)
    grid = builder.finish(len(lines))
    table = grid.table
    # A separator at the end of every line makes no column.
    while not header and table.shape[1] > 1 and blank is None and (table[:, -1] == builder.get("", -1)).all():
        table = table[:, :-1]
    return grid._replace(
        table=table,
        origin=layout.origin,
        row_names=names or None,
        column_names=[cell_name(cell) for x, cell in enumerate(header) if x not in indexes]
        if header
        else None,
        row_place=lambda row: f"line {lines[row]}",
        reading={
            "header": bool(header),
            "names": bool(indexes),
            **({"title": True} if layout.has_title else {}),
        },
        doubts=layout.doubts,
        has_blanks="" in builder and bool((table == builder[""]).any()),
        marked_as_text=frozenset(
            parse(cell) for cell in builder if cell.startswith("'") and parse(cell) != cell
        ),
        as_labels=as_labels,
    )


def read(text: str, options: Options) -> Grid:
    delimiter = options.delimiter or find_delimiter(
        text, options.skip, "\t" if options.format == "tsv" else ","
    )
    if len(text) > MAX_CELLS and delimiter != " ":
        refuse_cells(text.count(delimiter))
    margin = _empty_margin(split_records(text, delimiter, options.skip))

    def records(is_row: Callable[[int, str], bool] = lambda *_: False) -> Iterator[Record]:
        found = split_records(text, delimiter, options.skip, is_row)
        return ((line, cells[margin:]) for line, cells in found) if margin else found

    rows = _first_rows(records())
    if layout := _bit_string_layout(rows, options):
        return _grid(_split_into_bits(records(), layout), layout, False, options)._replace(
            reading={"bit strings": True}
        )
    is_row = _named_like_a_comment(rows, delimiter, options)
    rows = _first_rows(records(is_row))
    layout = find_layout(rows, _comment_above(text, rows[0][0], delimiter, options.skip or 0), options)
    grid = _grid(records(is_row), layout, delimiter == ";" or options.threshold is not None, options)
    return grid if grid.as_labels else _with_missing_words_undefined(grid, options)
