"""Lines of two whole numbers each, as most edge lists have, read without a Python object per edge."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from dimcheck.clock import check_time
from dimcheck.formats.source import chunks
from dimcheck.model.exact import Label
from dimcheck.tables.cells import Ints

_COMMENT_LINE = re.compile(rb"^[#%].*", re.MULTILINE)
_AS_SPACES = bytes.maketrans(b",;\t", b"   ")
_LONGEST_NUMBER = 18
Graph = tuple[Ints, Sequence[Label]]
"""The two ends of each edge in turn, as positions in the list of vertices."""


def _plain_pairs(chunk: str) -> Ints | None:
    """The numbers in these lines if each has two plain whole numbers or nothing, and otherwise None."""
    data = chunk.encode()
    if b"#" in data or b"%" in data:
        data = _COMMENT_LINE.sub(b"", data)
    data = b"\n%b\n" % data.translate(_AS_SPACES)
    if data.translate(None, b"0123456789 \n"):
        return None
    characters = np.frombuffer(data, np.uint8)
    is_digit = characters >= ord("0")
    borders = np.flatnonzero(is_digit[1:] != is_digit[:-1]) + 1
    starts, lengths = borders[::2], borders[1::2] - borders[::2]
    if not len(starts):
        return np.zeros(0, np.int64)
    if lengths.max() > _LONGEST_NUMBER or (lengths[characters[starts] == ord("0")] > 1).any():
        return None
    ends_line = np.logical_or.reduceat(characters == ord("\n"), starts)
    if ends_line[::2].any() or not ends_line[1::2].all():
        return None
    return np.fromstring(data, np.int64, sep=" ")


def numbered_graph(text: str, skip: int) -> Graph | None:
    """The graph after the first `skip` lines. None if some line is no such pair."""
    start = 0
    for _ in range(skip):
        start = text.find("\n", start) + 1 or len(text)
    parts: list[Ints] = [np.zeros(0, np.int64)]
    for chunk in chunks(text, start):
        part = _plain_pairs(chunk)
        if part is None:
            return None
        parts.append(part)
    highest = max(int(part.max(initial=0)) for part in parts)
    if highest < 4 * sum(map(len, parts)):
        is_used = np.zeros(highest + 1, np.bool_)
        for part in parts:
            is_used[part] = True
        position = np.cumsum(is_used, dtype=np.int32) - 1
        return np.concatenate([position[part] for part in parts]), np.flatnonzero(is_used).tolist()
    numbers = np.concatenate(parts)
    numbers.sort()
    vertices = numbers[np.diff(numbers, prepend=-1) != 0]
    for index, part in enumerate(parts):
        check_time()
        order = np.argsort(part)
        parts[index] = np.empty(len(part), np.int32)
        parts[index][order] = np.searchsorted(vertices, part[order])
    return np.concatenate(parts), vertices.tolist()
