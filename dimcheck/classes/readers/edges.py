"""Undirected graphs as edge lists. The concepts are the vertices' neighbourhoods."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from dimcheck.classes.cells import Ints, SparseCells
from dimcheck.classes.labels import Label
from dimcheck.classes.readers.members import Members, content_lines, member, split_words
from dimcheck.classes.readers.options import Options
from dimcheck.classes.readers.source import chunks, shown
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.runtime.deadline import check_time

_HEADING = re.compile(
    r"source|target|src|dst|dest|from|to|(?:node|vertex|v|id)[ _]?[12]|(?:from|to)[ _]?node(?:id)?",
    re.IGNORECASE,
)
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


def _numbered_graph(text: str, skip: int) -> Graph | None:
    """The common case, without a Python object per edge. None if `_any_graph` has to read the text."""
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


def _edge_on(number: int, line: str, options: Options) -> list[str]:
    words = split_words(line, options.delimiter)
    if len(words) == 2:
        return words
    # networkx writes an edge's attributes after it, in braces.
    if len(words) > 2 and (options.ignore_weights or (words[2].startswith("{") and line.endswith("}"))):
        return words[:2]
    names = split_words(line, ",")
    if not options.delimiter and len(names) == 2 and not any(part[0].isdigit() for part in words):
        return names
    if len(words) < 2:
        advice = "write a vertex without edges as a loop, `v v`; to pass over a title, give --skip"
    else:
        advice = "give --ignore-weights to drop the rest, or --delimiter if names have spaces"
    raise InputError(f"line {number}: an edge is two vertices, but {shown(line)} has {len(words)}; {advice}")


def _any_graph(text: str, skip: int, options: Options) -> Graph:
    members = Members()
    for number, line in content_lines(text, skip):
        members.add(_edge_on(number, line, options))
    return members.finish()


def _graph(text: str, skip: int, options: Options) -> Graph:
    return (None if options.delimiter else _numbered_graph(text, skip)) or _any_graph(text, skip, options)


def _refuse_doubtful_start(number: int, first: list[str], graph: Graph) -> None:
    """Refuses a first line that could be a header: two words above numbers, or the graph's size."""
    ends, vertices = graph
    count, size = (member(word) for word in first)
    edges = len(ends) // 2 - 1
    if isinstance(count, str) and isinstance(size, str) and count != size:
        numbers_below = len(vertices) > 2 and not isinstance(vertices[-3], str)
        doubtful = numbers_below and not np.isin(ends[2:], ends[:2]).any()
    elif size == edges > 3 and isinstance(count, int):
        highest = vertices[int(ends[2:].max())]
        doubtful = isinstance(highest, int) and count in (highest, highest + 1)
    else:
        doubtful = False
    if doubtful:
        raise InputError(
            f"line {number}: {shown(' '.join(first))} could be a header or an edge; "
            "give --header or --no-header"
        )


def read(text: str, options: Options) -> ConceptClass:
    skip, header = options.skip or 0, options.header
    number, line = next(content_lines(text, skip), (0, ""))
    first = split_words(line, options.delimiter)[:2]
    headings = header is None and len(first) == 2 and all(map(_HEADING.fullmatch, first))
    graph = _graph(text, number if header or headings else skip, options)
    if headings:
        # In a graph of words, `source` or `v1` may well be a vertex.
        header = bool(graph[1]) and not any(word in graph[1] for word in first)
        graph = graph if header else _graph(text, skip, options)
    ends, vertices = graph
    if not len(ends):
        raise InputError("there is no edge in it")
    if options.header is None and not header:
        _refuse_doubtful_start(number, _edge_on(number, line, options), graph)
    check_time()
    pairs = ends.reshape(-1, 2)
    is_edge = pairs[:, 0] != pairs[:, 1]
    here, there = pairs[:, 0][is_edge], pairs[:, 1][is_edge]
    own = np.arange(0 if options.open else len(vertices), dtype=ends.dtype)
    cells = SparseCells.from_pairs(
        np.concatenate([here, there, own]), np.concatenate([there, here, own]), (len(vertices), len(vertices))
    )
    reading = {"neighbourhoods": "open" if options.open else "closed", **({"header": True} if header else {})}
    return ConceptClass.from_cells(cells, None, vertices, vertices, reading)
