"""Where a table's header and names plainly are, judged from its first rows.

Whatever is not plain is left among the labels, where `odd_lines` looks at it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import AS_LABELS_CORNER, MISSING_WORDS, NAME_HEADING, cell_label, cell_name
from dimcheck.formats.grid import Origin
from dimcheck.formats.options import Options
from dimcheck.formats.records import Record
from dimcheck.model.exact import Label, is_word

SAMPLE_ROWS = 40
_SAMPLE_COLUMNS = 40
# No heading, or what pandas calls an index that it saved and then read as a column.
_INDEX_HEADING = re.compile(r"(unnamed: 0(\.\d+)?|__index_level_\d+__)?")
Rows = Sequence[list[str]]


class Layout(NamedTuple):
    """The labels start at `body_line`. The last of `index_columns` holds the names, and none has labels."""

    header: list[str] | None
    body_line: int
    index_columns: Sequence[int]
    origin: Origin
    has_title: bool
    skips_repeats: bool
    """Whether a row that repeats the header is a header too, as when one table is appended to another."""
    doubts: tuple[str, ...] = ()


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def index_columns(headings: Sequence[str], is_numbered: bool = True) -> tuple[list[int], Origin]:
    """The columns that their headings show to hold row numbers or names, the names last.

    `is_numbered` says whether the first column has whole numbers.
    """
    headings = [heading.lower() for heading in headings]
    leading = next((x for x, name in enumerate(headings) if not _INDEX_HEADING.fullmatch(name)), 1)
    for column, heading in enumerate(headings):
        if heading in ("concept", AS_LABELS_CORNER) and (is_numbered or not leading):
            return [*range(leading), column], Origin.CONCEPT_TABLE
    is_named = 0 < leading < len(headings) - 1 and is_numbered and NAME_HEADING.fullmatch(headings[leading])
    return list(range(leading + bool(is_named))), Origin.ANY_TABLE


def _labels(cells: Sequence[str]) -> list[Label | None]:
    labels = [cell_label(cell, decimal_comma=True) for cell in cells[:_SAMPLE_COLUMNS]]
    return [None if label in MISSING_WORDS else label for label in labels]


def _are_words(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(is_word, _labels(cells)))


def _could_be_names(cells: Sequence[str]) -> bool:
    names = {cell_name(cell) for cell in cells}
    return 0 < len(names) == len(cells) and not names & {"", "*", "?"}


def _numbers_lines(cells: Sequence[str]) -> bool:
    """Whether it is 0, 1, 2, ... or 1, 2, 3, ..., as pandas and R spell them."""
    return any(
        [cell.strip() for cell in cells] == [str(first + i) for i in range(len(cells))] for first in (0, 1)
    )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_own_words(top: list[str], body: Rows) -> bool:
    """Whether it has words, most of them different, that no row below has."""
    words = trimmed(top)[not top[0].strip() :]
    is_own = set(_labels(words)).isdisjoint(y for cells in body for y in _labels(cells))
    return _are_words(words) and is_own and 2 * len(set(words)) > len(words)


def _title_rows(rows: Sequence[Record], corners: Sequence[str]) -> int:
    """How many short rows stand above a full one that has the look of a header."""
    widest = max(len(trimmed(cells)) for _, cells in rows)
    for count, (line, cells) in enumerate(rows):
        above, names = [title for _, title in rows[:count]], trimmed(cells)[1:]
        if cell_name(cells[0]).lower() in corners:
            return count if all(_filled(title) < max(_filled(cells), 2) for title in above) else 0
        is_header = _could_be_names(names) and (not cells[0].strip() or _are_words(names))
        if count and is_header and len(names) + 1 == widest:
            longest = 2 if line > rows[count - 1][0] + 1 and widest > 2 else 1
            if all(_are_words(title[:1]) and _filled(title) <= longest for title in above):
                return count
    return 0


def _lacks_corner(top: list[str], body: Rows) -> bool:
    """R's write.table leaves out the header's first cell."""
    edges = top, [cells[0] for cells in body]
    are_names = all(_could_be_names(edge) and (_are_words(edge) or _numbers_lines(edge)) for edge in edges)
    return (
        are_names and all(len(cells) == len(top) + 1 for cells in body) and any(c[-1].strip() for c in body)
    )


def _has_header(line: int, top: list[str], body: Rows, options: Options) -> bool:
    """Words above numbers are a header, and so are names along both edges of an empty corner."""
    is_short = body and (_filled(top) == 1 < min(map(_filled, body[-3:])) or len(top) < len(trimmed(body[0])))
    if is_short and _are_words(top[:1]) and all(top[0] not in cells for cells in body):
        raise InputError(f"line {line}: this could be a title: give --skip {line}, or --no-header")
    columns = [set(column) - {None} for column in zip(*map(_labels, body))]
    is_numeric = 2 * sum(bool(own) and not any(map(is_word, own)) for own in columns) >= len(columns) > 0
    has_corner = bool(_INDEX_HEADING.fullmatch(cell_name(top[0]).lower()))
    if _has_own_words(top, body) and (is_numeric or (has_corner and _filled(top) > 2)):
        return True
    edges = trimmed(top)[1:], [cells[0] for cells in body]
    if not (has_corner and all(map(_could_be_names, edges))):
        return False
    are_labels = set().union(*columns[1:]).issuperset(_labels(edges[0]) + _labels(edges[1]))
    if options.names is not False and (all(map(_numbers_lines, edges)) or not are_labels):
        return True
    raise InputError(f"line {line}: the first row could be a header or labels: give --header or --no-header")


def find_layout(rows: Sequence[Record], comment: Record | None, options: Options) -> Layout:
    """`rows` are the table's first; `comment` is the comment just above them, where numpy puts a header."""
    corners = ("concept", AS_LABELS_CORNER, *(["instance"] if options.concepts == "columns" else []))
    header, names = options.header, options.names
    titles = 0 if header is False else _title_rows(rows, corners)
    (line, top), body = rows[titles], [cells for _, cells in rows[titles + 1 :]]
    headings, others = [cell_name(cell).lower() for cell in top], [cells for cells in body if cells != top]
    is_declared = headings[0] in corners or "concept" in headings
    is_no_concept = (
        is_declared or _has_own_words(top, others) or (not headings[0] and _could_be_names(top[1:]))
    )
    body = others if is_no_concept else body
    if header is not False:
        if not is_declared and names is not False and _lacks_corner(top, body):
            top, header = ["", *top], True
        elif comment and not is_no_concept and len(comment[1]) == len(top) and _could_be_names(comment[1]):
            (line, top), body, header = comment, [top, *body], True
        header = header or is_declared or _has_header(line, top, body, options)
    if titles and not header:
        raise InputError(
            f"line {rows[0][0]}: this could be a title or labels; give --skip {line - 1} or --no-header"
        )
    side = [cells[0] for cells in (body if header else [top, *body])]
    columns: list[int] = []
    origin = Origin.ANY_TABLE
    if header and names is not False:
        columns, origin = index_columns(
            list(map(cell_name, trimmed(top))), all(y.strip().isdigit() for y in side)
        )
    is_named = (header and headings[0] in corners) or (options.threshold is not None and _are_words(side))
    if names or (names is None and is_named):
        columns = [0] if headings[0] in corners else columns or [0]
    # Short numberings are also bits. If pandas' header `0,1` comes again as a row, the class is the same.
    doubts = {
        "header": trimmed(top) in (["0"], ["0", "1"]) and body and _labels(top) not in map(_labels, body),
        "names": not header and len(side) == 2 < len(top) and _numbers_lines(side),
    }
    return Layout(
        trimmed(top) if header else None,
        line + bool(header),
        columns,
        origin,
        bool(titles),
        bool(header) and is_no_concept,
        tuple(filter(doubts.get, doubts)),
    )
