"""Set systems, one set per line. The instances are the elements that occur."""

from __future__ import annotations

import re
from array import array

import numpy as np

from dimcheck.classes.cells import Ints, SparseCells
from dimcheck.classes.labels import Label
from dimcheck.classes.readers.cell_text import tidy
from dimcheck.classes.readers.grid import checked_names
from dimcheck.classes.readers.members import Members, content_lines, member, split_words
from dimcheck.classes.readers.options import Options
from dimcheck.classes.readers.source import shown
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.limits import MAX_SET_MEMBERS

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


def _refuse_title(text: str, first: list[Label], later: Ints, elements: list[Label]) -> None:
    """Refuses a bare first line of words above sets of numbers. `elements` has its numbers first."""
    words = bool(first) and all(isinstance(element, str) for element in first)
    if words and len(later) and not isinstance(elements[later.max()], str):
        number, line = next(content_lines(text, 0))
        if not _BRACKET.match(line):
            raise InputError(
                f"line {number}: {shown(line)} could be a title or a set; give --skip {number}, "
                "or put braces round it"
            )


def read(text: str, options: Options) -> ConceptClass:
    members, sizes, lines = Members(), array("q"), array("q")
    names: list[str] = []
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
        if len(members.used) > MAX_SET_MEMBERS:
            raise InputError(f"the sets have more than the limit of {MAX_SET_MEMBERS:,} members in all")
    if not members:
        raise InputError(
            "every set in it is empty, so the class has no instance" if sizes else "there is no set in it"
        )
    columns, elements = members.finish()
    if not names and options.skip is None:
        _refuse_title(
            text, [elements[column] for column in columns[: sizes[0]]], columns[sizes[0] :], elements
        )
    rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    cells = SparseCells.from_pairs(rows, columns, (len(sizes), len(elements)))
    return ConceptClass.from_cells(
        cells, None, elements, checked_names(names, lambda i: f"line {lines[i]}") or None
    )
