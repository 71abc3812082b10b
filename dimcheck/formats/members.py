"""What graphs and set systems share: lines of names, and the order of those names."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from dimcheck.formats.cell_text import tidy
from dimcheck.formats.source import numbered_lines
from dimcheck.model.exact import Label, decimal_in, is_fractional
from dimcheck.tables.cells import Ints, row_blocks
from dimcheck.tables.labels import in_order

_WORD = re.compile(r'"([^"]*)"|\'([^\']*)\'(?![^\s,;])|(\((?:[^()]|\([^()]*\))*+\)(?![^\s,;])|[^\s,;]+)')
_BEFORE_COMMENT = re.compile(r'(?:"[^"]*"|[^#%]|(?<=\S)[#%])*+')
_PUNCTUATION = re.compile("[\"',;(]")


def content_lines(text: str, skip: int | None) -> Iterator[tuple[int, str]]:
    """The lines that hold anything. A comment starts with # or %, at the start or after a space."""
    for number, line in numbered_lines(text, skip):
        if "#" in line or "%" in line:
            kept = _BEFORE_COMMENT.match(line)
            line = kept[0] if kept else line
        line = line.strip()
        if line and not line.startswith("```"):
            yield number, line


def split_words(line: str, delimiter: str | None) -> list[str]:
    """Names between blanks, commas or semicolons, or `delimiter`s only. Quotes and round brackets group."""
    if delimiter and delimiter != " ":
        pattern = rf'\s*"([^"]*)"|([^{re.escape(delimiter)}]+)'
        return [word for found in re.findall(pattern, line) if (word := "".join(found).strip())]
    if not _PUNCTUATION.search(line):
        return line.split()
    return [word for found in _WORD.findall(line) if (word := "".join(found).strip())]


def member(word: str) -> Label:
    """`1.0` is 1, and `01` is text, as in a table."""
    word = tidy(word)
    number = decimal_in(word)
    return word if number is None else number


class Members(dict[str, int]):
    """Collects names compactly. As a dict, it numbers each spelling in order of first use."""

    def __init__(self) -> None:
        self.used = array("i")

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return len(self) - 1

    def add(self, words: Iterable[str]) -> None:
        self.used.extend(map(self.__getitem__, words))

    def finish(self, merges_spellings: bool = True) -> tuple[Ints, list[Label]]:
        """The column of each name that was added, and the columns' names: numbers in order, then words.

        Where some names have decimals, they are not quantities: `1.1` and `1.10` are two sections.
        """
        words = list(self)
        meant = [member(word) for block in row_blocks(len(words), 8) for word in words[block]]
        if not merges_spellings or any(map(is_fractional, meant)):
            spellings = Counter(meant)
            meant = [tidy(word) if spellings[name] > 1 else name for word, name in zip(words, meant)]
        ordered = in_order(meant)
        column_of = dict(zip(ordered, range(len(ordered))))
        columns = np.fromiter(map(column_of.__getitem__, meant), np.int32, len(meant))
        return columns[np.asarray(self.used)], ordered
