"""Where a table's header, names and labels are, judged from its first rows.

A header taken for a concept, or names taken for an instance, changes the answer without a trace.
So whatever could be read either way is an error that names the option which settles it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from dimcheck.classes.labels import Label
from dimcheck.classes.readers.cell_text import cell_label, cell_name
from dimcheck.classes.readers.options import Options
from dimcheck.classes.readers.records import Record
from dimcheck.classes.readers.source import shown
from dimcheck.classes.readers.vetting import MISSING_WORDS, refuse_scores
from dimcheck.errors import InputError

SAMPLE_ROWS = 40
_SAMPLE_COLUMNS = 40
_NO_NAME = ("", "unnamed: 0")  # the second is what pandas calls an index that it read as a column
_NAME_HEADINGS = frozenset(
    ("concept", "concepts", "instance", "name", "names", "id", "index", "model", "hypothesis", "unnamed: 0")
)
Line = Sequence[Label | None]


class Layout(NamedTuple):
    """Rows from `body_line` on have `width` cells: labels from `start` on, but for a name at `name_at`."""

    header: Record | None
    body_line: int
    width: int
    start: int
    name_at: int | None
    has_title: bool


def _sampled(cells: list[str], decimal_comma: bool = True) -> list[Label | None]:
    labels = [cell_label(cell, decimal_comma) for cell in cells[:_SAMPLE_COLUMNS]]
    return [None if label in MISSING_WORDS else label for label in labels]


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _heading(cell: str) -> str:
    return cell_name(cell).lower()


def _could_be_names(cells: Sequence[str]) -> bool:
    names = {cell_name(cell) for cell in cells}
    return len(names) == len(cells) and not names & {"", "*", "?"}


def _words(line: Line) -> bool:
    return bool(line) and all(isinstance(value, str) for value in line)


def _counts_up(line: Line, shortest: int = 3) -> bool:
    """Such as 0,1,2 or 10,20,30 or a,b,c."""
    numbers = [ord(y) if isinstance(y, str) and len(y) == 1 else y for y in line]
    whole = [number for number in numbers if isinstance(number, int)]
    steps = {after - before for before, after in pairwise(whole)}
    if len(whole) < max(len(line), shortest) or len(steps) > 1:
        return False
    return steps <= {1} or (min(steps) > 0 and len(whole) > 3)


def _stands_out(lines: Sequence[Line], is_row: bool) -> bool:
    """Whether the first of these rows or columns looks more like names than the others do."""
    holders = Counter(value for line in lines for value in set(line))
    has_fractions = any(isinstance(value, float) for line in lines[1:] for value in line)

    def is_own(value: Label) -> bool:
        return holders[value] == 1 and value not in (0, 1) and not (has_fractions and type(value) is float)

    def is_odd(line: Line) -> bool:
        values = [value for value in line if value is not None]
        own = [value for value in values if is_own(value)]
        if is_row and 2 * sum(isinstance(value, str) for value in own) > len(values):
            return True
        return bool(own) and 5 * len(set(values)) >= 4 * len(values) and (len(line) > 2 or own == values)

    if _counts_up(lines[0]):
        return True
    if not is_odd(lines[0]):
        return False
    if _words([value for value in lines[0] if value is not None]) and all(
        value is None or is_own(value) for value in lines[0][is_row:]
    ):
        return True
    return 2 * sum(map(is_odd, lines[1:])) <= len(lines) - 1


def _numbers_two(edge: Sequence[str], table: Sequence[list[str]], from_one: bool = False) -> bool:
    """Whether this row or column could number two lines. Among plain bits, 0,1 is just a pair of labels."""
    if [cell.strip() for cell in edge] not in (["0", "1"], ["1", "2"])[: 1 + from_one]:
        return False
    return any(
        label is not None and cell.strip() not in ("0", "1")
        for cells in table
        for cell, label in zip(cells, _sampled(cells))
    )


def _words_over_numbers(rows: Sequence[Record]) -> bool:
    """Whether the first row has different words above columns of numbers."""
    top, *rest = (_sampled(trimmed(cells)) for _, cells in rows)
    below = [value for row in rest for value in row[len(top) > 1 :] if value is not None]
    names = top[1:] if top[0] is None else top
    return (
        _words(names)
        and all(len(row) <= len(top) for row in rest)
        and len(set(top)) == len(top)
        and not any(row[:1] == top[:1] != [None] for row in rest)
        and bool(below)
        and not any(isinstance(value, str) for value in below)
    )


def _title_rows(rows: Sequence[Record], corners: Sequence[str]) -> int:
    """How many rows stand above something that is plainly a header."""
    widest = max(len(trimmed(cells)) for _, cells in rows)
    for count, (line, cells) in enumerate(rows):
        above = rows[:count]
        if _heading(cells[0]) in corners:
            return count if all(_filled(title) < max(_filled(cells), 2) for _, title in above) else 0
        names = trimmed(cells)[1:]
        if len(names) + 1 == widest and names and _could_be_names(names):
            set_apart = count and line > above[-1][0] + 1
            titles = all(
                _words(_sampled(title)[:1]) and _filled(title) <= (2 if set_apart and widest > 2 else 1)
                for _, title in above
            )
            if count and titles and (not cells[0].strip() or _words(_sampled(names))):
                return count
    return 0


def _lacks_corner(rows: Sequence[Record]) -> bool:
    """R's write.table leaves out the header's first cell."""
    top, body = rows[0][1], [cells for _, cells in rows[1:]]
    if not body or any(len(cells) != len(top) + 1 for cells in body):
        return False
    first = [cells[0] for cells in body]
    return (
        _could_be_names(top)
        and _could_be_names(first)
        and (_words(_sampled(top)) or _counts_up(_sampled(top)))
        and (_words(_sampled(first)) or _counts_up(_sampled(first), 1))
        and any(cells[-1].strip() for cells in body)
    )


def _blank_corner_means_names(rows: Sequence[Record]) -> bool | None:
    """None if the first row and column could as well be labels round an undefined cell."""
    top, side = trimmed(rows[0][1])[1:], [cells[0] for _, cells in rows[1:]]
    if not top or not _could_be_names(top) or not _could_be_names(side):
        return False
    edges = _sampled(top), _sampled(side)
    inner = {value for _, cells in rows[1:] for value in _sampled(cells[1:])}
    like_labels = inner.issuperset(edges[0] + edges[1])
    return None if like_labels and not all(_counts_up(edge, 1) for edge in edges) else True


def _names_column(rows: Sequence[Record]) -> int | None:
    """A later column that holds the names, as when pandas or R put a row number in front of them."""
    headings = [_heading(cell) for cell in rows[0][1]]
    numbered = headings[0] in _NO_NAME
    for column, heading in enumerate(headings[1:], 1):
        if heading == "concept" or (numbered and column == 1 and heading in _NAME_HEADINGS):
            names = [cells[column] if column < len(cells) else "" for _, cells in rows[1:]]
            row_numbers = all(isinstance(cell_label(cells[0]), int) for _, cells in rows[1:])
            if (row_numbers or not numbered) and (heading == "concept" or _could_be_names(names)):
                return column
    return None


def _refuse_names_after_numbers(rows: Sequence[Record]) -> None:
    """pandas and R number the rows also when the first column has their names, under any heading."""
    (line, top), body = rows[0], [_sampled(cells) for _, cells in rows[1:]]
    columns = list(zip(*body))
    if len(columns) < 3 or not _counts_up(columns[0], 2) or not _words(_sampled(top[1:2])):
        return
    different = [_words(column) and len(set(column)) == len(body) for column in columns[1:]]
    if different[0] and not all(different) and set(columns[1]).isdisjoint(chain(*columns[2:])):
        raise InputError(
            f"line {line}: the column {shown(cell_name(top[1]))} after the row numbers could be names or "
            "labels: head it `concept` if it has names, or give --as-labels"
        )


def _top_is_doubtful(rows: Sequence[Record], names: bool | None) -> bool:
    table = [cells[bool(names) :] for _, cells in rows]
    return (
        _heading(rows[0][1][0]) in _NAME_HEADINGS
        or _numbers_two(trimmed(table[0]), table)
        or _stands_out(list(map(_sampled, table)), is_row=True)
    )


def _side_is_doubtful(rows: Sequence[Record], header: bool | None) -> bool:
    body = [cells for _, cells in rows[header is not False :]] or [rows[0][1]]
    columns = list(zip(*map(_sampled, body)))
    different_words = _words(columns[0]) and len(set(columns[0])) == len(body) > 1
    headed = header is not False and _heading(rows[0][1][0]) in _NAME_HEADINGS
    numbered = header is False and _numbers_two([cells[0] for cells in body], body, from_one=True)
    return headed or different_words or numbered or _stands_out(columns, is_row=False)


def _undecided(rows: Sequence[Record], top: bool, side: bool, options: Options) -> InputError:
    line, cells = rows[0]
    if all(len(cells) == 1 and re.fullmatch(r"[01*?]{2,}", cells[0].strip()) for _, cells in rows):
        return InputError(
            f"line {line}: {shown(cells[0])} is one cell; put commas between the labels, "
            "or give --no-header --no-names"
        )
    row = ", ".join(shown(cell_name(cell)) for cell in cells[:3])
    column = ", ".join(shown(cell_name(cells[0])) for _, cells in rows[:3])
    doubts = [f"the first row ({row}, ...) could be a header or labels: give --header or --no-header"] * top
    doubts += [
        f"the first column ({column}, ...) could be names or labels: give --names or --no-names"
    ] * side
    if top and _filled(cells) == 1 < len(cells):
        doubts.append(f"if it is a title, give --skip {line}")
    if _heading(cells[0]) == "instance" and options.concepts == "rows":
        doubts.append("if each row is an instance, give --concepts columns")
    return InputError(f"line {line}: {'; '.join(doubts)}")


def _header_and_names(rows: Sequence[Record], header: bool | None, options: Options) -> tuple[bool, bool]:
    names, blank = options.names, _heading(rows[0][1][0]) in _NO_NAME
    if blank and header is not False:
        plain = _blank_corner_means_names(rows)
        if plain is None and header is None and names is not False:
            raise _undecided(rows, True, names is None, options)
        header = True if plain and names is not False else header
    inferred = header is None and _words_over_numbers(rows)
    if header is None:
        header = True if inferred else None if _top_is_doubtful(rows, names) else False
    if names is None and header and blank:
        names = True
    if names is None and options.threshold is not None and header is not None:
        names = _words(_sampled([cells[0] for _, cells in rows[header:]])) or None
    side = names is None and _side_is_doubtful(rows, header)
    if header is None or side:
        raise _undecided(rows, header is None or inferred, side, options)
    return header, bool(names)


def _refuse_ragged(rows: Sequence[Record]) -> None:
    """A ragged sample would make any guess about its header misleading."""
    first_line, first = rows[0]
    for line, cells in rows[1:]:
        shorter = min(len(cells), len(first))
        if max(len(trimmed(cells)), len(trimmed(first))) > shorter:
            error = ragged(line, len(cells), first_line, len(first))
            if len(first) < len(cells) and _words(_sampled(first[:1])):
                raise InputError(f"{error}; if the table starts on line {line}, give --skip {line - 1}")
            raise error


def ragged(line: int, count: int, first_line: int, width: int) -> InputError:
    return InputError(f"line {line}: {count} cell{'s' * (count != 1)}, but line {first_line} has {width}")


def find_layout(rows: Sequence[Record], comment: Record | None, options: Options) -> Layout:
    """`rows` are the table's first; `comment` is the comment just above them, where numpy puts a header."""
    corners = ("concept", "instance") if options.concepts == "columns" else ("concept",)
    header, names = options.header, options.names
    titles = 0 if header is False else _title_rows(rows, corners)
    title_line, rows = rows[0][0], rows[titles:]
    line, top = rows[0]
    if header is not False and _heading(top[0]) not in corners:
        if names is not False and _lacks_corner(rows):
            rows, header = [(line, ["", *top]), *rows[1:]], True
        elif (
            comment
            and len(comment[1]) == len(top)
            and _could_be_names(comment[1])
            and top[0].strip()
            and not (titles or _words_over_numbers(rows))
        ):
            if _top_is_doubtful(rows, names):
                raise InputError(
                    f"line {line}: this row could be a header or labels, under a comment that could be "
                    f"the header: give --skip {comment[0]} --header, or --no-header"
                )
            rows, header = [comment, *rows], True
    _refuse_ragged(rows)
    if options.threshold is None and not options.as_labels:
        inner = [value for _, cells in rows[1:] for value in _sampled(cells[1:])]
        refuse_scores(inner, len(inner))
    line, top = rows[0]
    start, name_at = 0, None
    if _heading(top[0]) in corners and header is not False:
        header, names = True, names is not False
    elif header is not False and names is not False and (name_at := _names_column(rows)):
        header, start = True, int(_heading(top[0]) in _NO_NAME)
    else:
        header, names = _header_and_names(rows, header, options)
        if header and names and not options.as_labels:
            _refuse_names_after_numbers(rows)
    if names and name_at is None:
        start, name_at = 1, 0
    if titles and not header:
        raise InputError(f"line {title_line}: this could be a title or labels; give --skip or --no-header")
    if header:
        return Layout((line, trimmed(top)), line + 1, len(trimmed(top)), start, name_at, bool(titles))
    return Layout(None, line, len(top), start, name_at, False)
