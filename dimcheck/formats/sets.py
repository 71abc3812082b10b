"""Set systems, one set per line. The instances are the elements that occur."""

from __future__ import annotations

import re
from array import array

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import tidy
from dimcheck.formats.members import Members, content_lines, member, split_words
from dimcheck.formats.options import Options
from dimcheck.formats.settling import check_names
from dimcheck.formats.source import shown
from dimcheck.limits import MAX_SET_MEMBERS
from dimcheck.model.exact import Label
from dimcheck.tables.cells import SparseCells
from dimcheck.tables.coded_table import Parts

_NAME = re.compile(r"([^:={}\"']++)(?::(?=\s|\{|$)|=(?=\s*[{∅]))")
_BRACKET = re.compile(r"[{}\[\]()]")
_QUOTED = re.compile(r'"[^"]*"|\'[^\']*\'')
_SPACE_IN_NAME = re.compile(r"[^\s,;] +[^\s,;]")


def _elements(number: int, line: str, delimiter: str | None) -> list[str]:
    line = line.rstrip(",; \t")
    if line in ("∅", "set()"):
        return []
    if line[:1] + line[-1:] in ("{}", "[]", "()"):
        line = line[1:-1].strip()
    words = split_words(line, delimiter)
    bare = _QUOTED.sub("q", line)
    if _BRACKET.search(bare):
        raise InputError(f"line {number}: write one set per line, and put quotes round a name with brackets")
    if (
        not delimiter
        and any(mark in bare for mark in ",;\t")
        and _SPACE_IN_NAME.search(bare)
        and any(isinstance(member(word), str) for word in words)
    ):
        raise InputError(
            f"line {number}: in {shown(line)} a space could part two elements or belong to a name; "
            "give --delimiter, or put quotes round the name"
        )
    if "..." in words or "…" in words:
        raise InputError(f"line {number}: list every element; dots are not filled in")
    return words


def refuse_members(count: int) -> None:
    if count > MAX_SET_MEMBERS:
        raise InputError(f"the sets have more than the limit of {MAX_SET_MEMBERS:,} members in all")


def _refuse_first_line(number: int, line: str, first: list[Label], highest: Label, others: int) -> None:
    """Above sets of numbers, refuses a line of words, or the counts of the sets and of the elements."""
    if not first or isinstance(highest, str):
        return
    if all(isinstance(element, str) for element in first):
        raise InputError(
            f"line {number}: {shown(line)} could be a title or a set; give --skip {number} or --no-header"
        )
    sets, elements, *weights = [*first, "", ""][: max(len(first), 2)]
    if isinstance(sets, int) and isinstance(elements, int) and sets > 1:
        lines = sets + elements * (weights in ([10], [11]))
        if lines == others and (
            weights in ([1], [10], [11]) or (weights in ([], [0]) and highest <= elements)
        ):
            raise InputError(
                f"line {number}: {shown(line)} could be a set, or the counts that start an hMETIS file; "
                "give --format hgr or --no-header"
            )


def read(text: str, options: Options) -> Parts:
    members, sizes, lines = Members(), array("q"), array("q")
    names: list[str] = []
    if options.header:
        options = options._replace(skip=next(content_lines(text, options.skip), (0,))[0])
    for number, line in content_lines(text, options.skip):
        named = _NAME.match(line)
        if sizes and bool(named) != bool(names):
            raise InputError(f"line {number}: either every set has a name, as in `A: 1 2`, or none has")
        if named:
            names.append(tidy(named[1]))
            line = line[named.end() :].strip()
        words = _elements(number, line, options.delimiter)
        members.add(words)
        sizes.append(len(words))
        lines.append(number)
        refuse_members(len(members.used))
    if not members:
        raise InputError(
            "every set in it is empty, so the class has no instance" if sizes else "there is no set in it"
        )
    columns, elements = members.finish()
    number, line = next(content_lines(text, options.skip))
    is_bare = not names and not _BRACKET.match(line)
    if is_bare and options.skip is None and options.header is None and len(later := columns[sizes[0] :]):
        first = [elements[column] for column in columns[: sizes[0]]]
        _refuse_first_line(number, line, first, elements[later.max()], len(sizes) - 1)
    rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    cells = SparseCells.from_pairs(rows, columns, (len(sizes), len(elements)))
    repeating = np.count_nonzero(np.diff(cells.starts) < np.asarray(sizes))
    if is_bare and not options.as_labels and len(set(sizes[1:])) == 1 and 2 * repeating > len(sizes):
        raise InputError(
            "the lines have one length and repeat their elements, as a table's rows do: "
            "give --format csv if it is a table, or --as-labels if they are sets"
        )
    check_names(names, lambda i: f"line {lines[i]}")
    return Parts(cells, None, elements, names or None)
