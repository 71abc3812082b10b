"""Splitting delimited text into rows of cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice

from dimcheck.errors import InputError
from dimcheck.formats.source import decoded, errors_about, numbered_lines, read_bytes
from dimcheck.runtime.files import PathLike

Record = tuple[int, list[str]]
"""A row's line number, and its cells as typed."""

# A comment, Excel's line that names the separator, and the fences and rules of Markdown.
_NOT_A_ROW = re.compile(r"#(?: |$)|\"?sep=.\"?$|```|\|[ :]*--[-|: ]*$")
_AFTER_CORNER = re.compile(r'[\s,;|]*"?concept(?: \(as labels\))?"? *([,;\t|])', re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"\s*[+-]?\d+,\d+(?:[eE][+-]?\d+)?\s*")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 40, 2000


def find_delimiter(text: str, skip: int | None = None, usual: str = ",") -> str:
    """The separator that most of the first lines have outside quotes. A space stands for any blanks."""
    lines = (line for _, line in numbered_lines(text, skip) if line.strip() and not _NOT_A_ROW.match(line))
    sample = [line[:_SAMPLE_CHARACTERS] for line in islice(lines, _SAMPLE_LINES)]
    for line in sample:
        if corner := _AFTER_CORNER.match(line):
            return corner[1]
    sample = [re.sub(r'"[^"]*"?', "q", line) for line in sample]
    if usual != "\t":
        # Tabs beside another separator only line the columns up.
        sample = [re.sub(r"\t+(?=[,;])|(?<=[,;])\t+", "", line[:_SAMPLE_CHARACTERS]) for line in sample]
    counts = {mark: sum(mark in line for line in sample) for mark in ",;\t|"}
    most = max(counts.values())
    if 2 * most < len(sample) and not any(mark in sample[-1] for mark in counts):
        return " " if 2 * sum(" " in line.strip() for line in sample) > len(sample) else usual
    tied = [mark for mark, count in counts.items() if count == most]
    if len(tied) == 1 or not most or (usual == "\t" and usual in tied):
        return usual if usual in tied else tied[0]
    cells = [cell for line in sample for cell in line.split(tied[1])[:100]]
    if tied[0] == "," and all(_DECIMAL_COMMA.fullmatch(cell) for cell in cells if "," in cell):
        return tied[1]
    raise InputError(f"the cells could be separated by {tied[0]!r} or by {tied[1]!r}; give --delimiter")


def is_filled(record: Record) -> bool:
    return any(map(str.strip, record[1]))


def split_records(
    text: str, delimiter: str, skip: int | None = None, is_row: Callable[[int, str], bool] = lambda *_: False
) -> Iterator[Record]:
    """The rows, with quoting as in RFC 4180. `is_row` may claim a numbered line that looks like a comment."""
    first_line = 0  # of the row being read; 0 between rows

    def lines() -> Iterator[str]:
        nonlocal first_line
        for number, line in numbered_lines(text, skip):
            if not first_line:
                if _NOT_A_ROW.match(line) and not is_row(number, line):
                    continue
                first_line = number
            yield (line.replace("\t", " ").strip() if delimiter == " " else line) + "\n"
        if first_line:
            raise InputError(f"line {first_line}: a quotation mark is never closed")

    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            yield first_line, cells
            first_line = 0
    except csv.Error:
        raise InputError(
            f"line {first_line}: a cell is longer than {csv.field_size_limit():,} characters; "
            "look for a stray quotation mark, or give --delimiter"
        ) from None


def read_records(source: PathLike) -> list[Record]:
    """The rows of a small delimited file. `cell_name` and `cell_label` give each cell's meaning."""
    with errors_about(source):
        text = decoded(read_bytes(source))
        return list(filter(is_filled, split_records(text, find_delimiter(text))))
