"""Tables in CSV, TSV and their relatives."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from functools import partial
from itertools import chain

from dimcheck.classes.readers.cell_text import cell_label, cell_name
from dimcheck.classes.readers.grid import GridBuilder, checked_names, class_of_grid, refuse_cells
from dimcheck.classes.readers.layout import SAMPLE_ROWS, Layout, find_layout, ragged, trimmed
from dimcheck.classes.readers.options import Options
from dimcheck.classes.readers.records import Record, find_delimiter, split_records
from dimcheck.classes.readers.source import numbered_lines
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.limits import MAX_CELLS

_SAMPLE_CELLS = 2**20


def _empty_margin(records: Iterator[Record]) -> int:
    """How many columns on the left are empty throughout, as when a sheet's table starts at B2."""
    margin = MAX_CELLS
    for _, cells in records:
        margin = min(margin, next(column for column, cell in enumerate(cells) if cell.strip()))
        if not margin:
            break
    return margin


def _first_rows(records: Iterator[Record]) -> list[Record]:
    rows, cells = [], 0
    for record in records:
        rows.append(record)
        cells += len(record[1])
        if len(rows) == SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(rows) > 3):
            break
    return rows


def _comment_above(text: str, line: int, delimiter: str, skip: int) -> Record | None:
    if line - 1 <= skip:
        return None
    number, above = next(numbered_lines(text, line - 2))
    if not above.startswith("# ") or above.count('"') % 2:
        return None
    return next(((number, cells) for _, cells in split_records(above[2:], delimiter)), None)


def _body(records: Iterator[Record], layout: Layout, builder: GridBuilder) -> tuple[array[int], list[str]]:
    """Gives the labels to the builder, and returns each row's line and name."""
    header, body_line, width, start, name_at, _ = layout
    lines, names = array("q"), []
    repeated_header = header[1] if header and name_at is not None else None
    for line, cells in records:
        if line < body_line:
            continue
        if len(cells) != width:
            if len(cells) < width or "".join(cells[width:]).strip():
                raise ragged(line, len(cells), header[0] if header else body_line, width)
            del cells[width:]
        if cells == repeated_header and isinstance(cell_label(cells[-1]), str):
            raise InputError(f"line {line}: the header appears again; remove it")
        lines.append(line)
        if name_at is not None:
            names.append(cell_name(cells[name_at]))
            if name_at >= start:
                del cells[name_at]
        del cells[:start]
        builder.add(cells)
    return lines, names


def read(text: str, options: Options) -> ConceptClass:
    delimiter = options.delimiter or find_delimiter(
        text, options.skip, "\t" if options.format == "tsv" else ","
    )
    if len(text) > MAX_CELLS and delimiter != " ":
        refuse_cells(text.count(delimiter))
    records = split_records(text, delimiter, options.skip)
    if margin := _empty_margin(split_records(text, delimiter, options.skip)):
        records = ((line, cells[margin:]) for line, cells in records)
    rows = _first_rows(records)
    if not rows:
        raise InputError("there is no table in it")
    layout = find_layout(rows, _comment_above(text, rows[0][0], delimiter, options.skip or 0), options)
    extent = max(len(trimmed(cells)) for _, cells in rows)
    decimal_comma = delimiter == ";" or options.threshold is not None
    builder = GridBuilder(partial(cell_label, decimal_comma=decimal_comma), options)
    lines, names = _body(chain(rows, records), layout, builder)
    table, values = builder.finish(len(lines))
    headings = None
    if layout.header:
        line, cells = layout.header
        kept = [column for column in range(layout.start, layout.width) if column != layout.name_at]
        headings = checked_names(
            [cell_name(cells[column]) for column in kept], lambda i: f"line {line}, column {kept[i] + 1}"
        )
    else:
        # A separator at the end of every line makes no column.
        while table.shape[1] > max(extent - layout.start, 1):
            if any(values[index] is not None for index in set(table[:, -1].tolist())):
                break
            table = table[:, :-1]

    def place(row: int) -> str:
        return f"line {lines[row]}"

    reading = {"header": bool(layout.header), "names": layout.name_at is not None}
    reading |= {"title": True} if layout.has_title else {}
    return class_of_grid(
        table, values, checked_names(names, place) or None, headings, place, options, reading
    )
