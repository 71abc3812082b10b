"""Values that a table seldom means as labels. Each is an error, which --as-labels lifts."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.formats.cell_text import MARK, OWN_NAME
from dimcheck.formats.grid import Grid, Origin, scores_error
from dimcheck.formats.options import PYTHON, Options
from dimcheck.formats.source import shown
from dimcheck.model.exact import Label, decimal_in, exact_value, is_fractional, is_word
from dimcheck.tables.labels import Encoded

END_HEADING = re.compile(
    r"source|target|src|dst|dest|from|to|(?:node|vertex|v|id)[ _]?[12]|(?:from|to)[ _]?node(?:id)?",
    re.IGNORECASE,
)
"""What an edge list calls its two columns."""
_NEVER_A_LABEL = re.compile(r"[*?]?|NA|N/A|n/a|NULL|null|nan|NaN|<NA>|\\N|#[A-Z/0]+[!?]|#N/A|###+")
_PUNCTUATION = re.compile(r"[-._\N{EN DASH}\N{EM DASH}?]+")
_FRACTION_AS_TEXT = re.compile(r"[+-]?\d+(?:\.\d+%?|,\d\d+%?|%)")
_PIECE_OF_A_LIST = re.compile(r"[\[(]++(?:[-+\d.]++|True|False)")
_WHOLE_ROW = re.compile(r"\[.*\]|[-+01*?]{3,}")
_MANY_FRACTIONS, _SEVERAL_FRACTIONS = 8, 4
_COMMON = 0.05


def refuse_scores(values: Iterable[Label | None], cells: int, options: Options) -> None:
    """Refuses many different fractions, or several that fill most of a small table."""
    scores = {
        y for y in values if is_fractional(y) or (isinstance(y, str) and _FRACTION_AS_TEXT.fullmatch(y))
    }
    if len(scores) >= _MANY_FRACTIONS or len(scores) >= max(_SEVERAL_FRACTIONS, cells * 0.75):
        raise scores_error(", ".join(sorted(map(shown, scores))[:2]), options)


def refuse_other_tables(grid: Grid, options: Options) -> None:
    """Refuses a table whose rows are printed lists, the edges of a graph, or the cells of a class."""
    (height, width), names = grid.table.shape, grid.column_names or ()
    is_bare_file = not names and options.format != PYTHON
    if not (grid.origin is Origin.ANY_TABLE or is_bare_file or (width == 1 and options.format != PYTHON)):
        return
    columns = [{grid.values[i] for i in set(column.tolist())} for column in grid.table.T[:3]]
    packed = _WHOLE_ROW if width == 1 else _PIECE_OF_A_LIST
    is_headed = width < 10 and sum(bool(END_HEADING.fullmatch(name)) for name in names) == 2
    sizes = sorted(map(len, columns[:2]))
    has_many = sizes[0] > 3 and options.threshold is None
    repeats = len(set().union(*columns[:2])) < 2 * height
    is_crossed = width == 3 and height == len(columns[0]) * len(columns[1]) > 2 * len(columns[2])
    if all(isinstance(y, str) and packed.fullmatch(y) for y in columns[0]):
        fix = "each row looks like a list as text: save the table with a cell for each label, and no brackets"
    elif is_headed or (has_many and repeats and (width == 2 or list(names[2:]) == ["weight"])):
        graph = "give --format edges" if options.format in ("csv", "tsv") else "save it as an .edges file"
        fix = f"each row could be an edge of a graph or a concept: {graph} if it is an edge"
    elif (
        is_crossed
        and names
        and sizes[0] > (1 if columns[0].isdisjoint(columns[1]) else len(columns[2]))
        and len(np.unique(grid.table[:, :2], axis=0)) == height
    ):
        fix = "each row looks like one cell of a class: pivot the table, so that each concept has one row"
    else:
        return
    raise InputError(f"{fix}, or give {options.advice('as_labels')} to read it as it stands")


def _folded(label: Label) -> object:
    """What is left of a label when letter case, character width and a number's spelling are ignored."""
    text = unicodedata.normalize("NFKC", str(label)).casefold().strip()
    text = "".join(filter(str.isprintable, text)).rstrip(".") or text
    ratio = re.fullmatch(r"(-?\d{1,30})/([1-9]\d{0,29})", text)
    number = int(ratio[1]) / int(ratio[2]) if ratio and is_word(text) else decimal_in(text)
    return text if number is None and is_word(text) else exact_value(text if number is None else number)


def _words_are_meant(grid: Grid) -> bool:
    """Whether words among numbers are labels: typed as such, or common in a table that dimcheck wrote."""
    if grid.origin is Origin.ARRAY:
        return True
    names = chain(grid.row_names or ["?"], grid.column_names or ["?"])
    is_plain = np.array([isinstance(y, str) and y.isalpha() and y.lower() != "inf" for y in grid.values])
    return all(map(OWN_NAME.fullmatch, names)) and float(is_plain[grid.table].mean()) >= _COMMON


def _doubtful_word(
    labels: Sequence[Label], vouched: set[Label | None], words_are_meant: bool
) -> Label | None:
    """A word that may stand for `undefined`: a word among numbers, or a mark among words."""
    words = [y for y in labels if isinstance(y, str) and isinstance(_folded(y), str)]
    if all(isinstance(y, str) for y in labels) and any(map(str.isdigit, words)):
        words = list(map(str, labels))  # Beside `01`, the text `10` is no number.
    among_numbers, among_letters = len(words) < len(labels), any(map(str.isalnum, words))
    # Numbers in quotes show that a word turned a whole column into text.
    words_are_meant &= not any(is_word(y) and decimal_in(str(y)) is not None for y in labels)
    for word in words:
        if word not in vouched and (
            _NEVER_A_LABEL.fullmatch(word)
            or (among_letters and _PUNCTUATION.fullmatch(word))
            or (among_numbers and (not words_are_meant or MARK.fullmatch(word)))
        ):
            return word
    return None


def vet_labels(grid: Grid, encoded: Encoded, options: Options) -> None:
    """Refuses scores, ticks, and a column's doubtful words and near twins. With a threshold, all words."""
    codes, labels = encoded
    columns, keep = dict(zip(labels, range(len(labels)))), options.advice("as_labels")

    def place(column: int, label: Label) -> tuple[int, str]:
        row = int(np.argmax(codes[:, column] == labels[column].index(label)))
        row, column = (column, row) if options.concepts == "columns" else (row, column)
        name = shown(grid.column_names[column]) if grid.column_names else column + 1
        return row, f"{grid.row_place(row)}, column {name}"

    if options.threshold is not None:
        for own, column in columns.items():
            if own and isinstance(word := own[-1], str):
                fix = f"if it means undefined, give {options.advice('undefined', word)}"
                raise InputError(
                    f"{place(column, word)[1]}: {shown(word)} is not a number, so no score; {fix}"
                )
    if options.as_labels:
        return
    if not options.as_numbers:
        refuse_scores(chain(*columns), codes.size, options)
    is_ticked = grid.has_blanks and options.blank is None and len(codes) > 1 and max(map(len, columns)) == 1
    if is_ticked and len(set(map(_folded, chain(*columns)))) == 1:
        raise InputError(
            "the table has only one label, so its blank cells may be the other: give "
            f"{options.advice('blank', 0)} if they mean 0, or {keep} if they are undefined"
        )
    # Whoever asked for numbers refuses words, and knows each number under all its spellings.
    with_text = [own for own in columns if not options.as_numbers and any(isinstance(y, str) for y in own)]
    words_are_meant = bool(with_text) and _words_are_meant(grid)
    vouched = {*grid.marked_as_text, *("+-" if "+" in grid.values else ())}
    blank = options.blank_label
    for own in with_text:
        check_time()
        column = columns[own]
        typed = [y for y in own if y != blank]
        if (doubt := _doubtful_word(typed, vouched, words_are_meant)) is not None:
            raise InputError(
                f"{place(column, doubt)[1]}: {shown(doubt)} could mean undefined or be a label: "
                f"give {options.advice('undefined', doubt)} or {keep}"
            )
        first_of: dict[object, Label] = {}
        for label in own:
            if (
                label not in grid.marked_as_text
                and (twin := first_of.setdefault(_folded(label), label)) != label
            ):
                (_, early, first), (_, late, second) = sorted(
                    (*place(column, y), shown(y)) for y in (twin, label)
                )
                raise InputError(
                    f"{late}: {second} and {first} ({early}) differ only in letter case or form; "
                    f"make them one, or give {keep} to keep them apart"
                )
