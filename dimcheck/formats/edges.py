"""Undirected graphs as lists of edges, or of each vertex's neighbours."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.graphs import class_of_graph
from dimcheck.formats.members import Members, content_lines, member, split_words
from dimcheck.formats.number_pairs import Graph, numbered_graph
from dimcheck.formats.options import Options
from dimcheck.formats.source import numbered_lines, shown
from dimcheck.formats.vetting import END_HEADING
from dimcheck.model.exact import Label
from dimcheck.tables.coded_table import Parts

_BIPARTITE = re.compile(r"\s*% *bip\b")  # How the KONECT collection starts such a graph.
_ATTRIBUTES = re.compile(r"[\s,;]\{.*\}(?=\)?$)")  # networkx writes them after an edge.
_BRACKETED = re.compile(r"[(\[{].*[)\]}],?")
_PART_OF_A_LIST = re.compile(r"\{.*|\([^)]*|\[[^\]]*")
_EMPTY_CELL = re.compile(r'(?:"")?[,;\t]')
_SAMPLE_LINES = 1000


def _words_on(line: str, delimiter: str | None) -> list[str]:
    """The line's names and numbers, without any brackets round them all, as in `(0, 1)`."""
    if line.endswith(("}", "})")):
        line = _ATTRIBUTES.sub("", line)
    words = split_words(line, delimiter)
    if _BRACKETED.fullmatch(line) and (len(words) == 1 or "(" not in line):
        return split_words(line.rstrip(",")[1:-1], delimiter)
    if len(words) > 2 and not delimiter and not any(word[0].isdigit() for word in words):
        # Names with spaces, if a comma or a tab shows where each ends.
        return next((names for mark in ",\t;" if len(names := split_words(line, mark)) == 2), words)
    return words


def _advice(text: str, skip: int, number: int, options: Options) -> str:
    """For a line that is not two words. Dropping the rest is right only if it is weights."""
    lines = list(islice(content_lines(text, skip), _SAMPLE_LINES))
    rows = [list(map(member, _words_on(line, options.delimiter))) for _, line in lines]
    widths, starts = set(map(len, rows[1:])), [row[:1] for row in rows]
    if widths == {2} and number == lines[0][0] and (len(rows[0]) < 2 or isinstance(rows[0][0], str)):
        return f"give --skip {number} if it is a title or a count; a lone vertex is written `v v`"
    if max(map(len, rows)) <= 2:
        return "write a lone vertex as a loop, `v v`"
    # The last line of an adjacency list is a lone vertex.
    if 1 not in widths and any(isinstance(word, str) for row in rows[1:] or rows for word in row[2:]):
        return "put quotes round a name with spaces, or part the two by a tab or a comma (see --delimiter)"
    if 1 in widths or len(widths) > 2:
        return "if each line is a vertex and its neighbours, give --format adjlist"
    if widths == {len(rows)} and len(rows) > 4:
        return "give --format csv if it is an adjacency matrix, whose rows are the open neighbourhoods"
    is_numbered = any(starts == [[i + first] for i in range(len(rows))] for first in (0, 1))
    if is_numbered and not options.names and all(isinstance(row[-1], int) for row in rows):
        return "give --names if the first column numbers the lines, or --ignore-weights if it does not"
    return "give --ignore-weights if the rest are weights"


def _any_graph(text: str, skip: int, columns: Sequence[int], width: int, options: Options) -> Graph:
    """Each line has `width` words, and the edge's ends at `columns`."""
    members, ends = Members(), itemgetter(*columns)
    for number, line in content_lines(text, skip):
        words = _words_on(line, options.delimiter)
        if len(words) != width and not (len(words) > width and options.ignore_weights and line[-1] != "}"):
            cause = f"an edge is two vertices, but {shown(line)} has {len(words)} words"
            raise InputError(f"line {number}: {cause}; {_advice(text, skip, number, options)}")
        members.add(ends(words))
    if part := next(filter(_PART_OF_A_LIST.fullmatch, members), None):
        raise InputError(f"{shown(part)} is no vertex's name; write one edge on each line, as `u v`")
    return members.finish()


def _graph(text: str, skip: int, options: Options, columns: Sequence[int] = (0, 1), width: int = 2) -> Graph:
    is_plain = width == 2 and not options.delimiter
    return (numbered_graph(text, skip) if is_plain else None) or _any_graph(
        text, skip, columns, width, options
    )


def _form(name: Label) -> str:
    """What the names of one series share: `v` for v1 and v2, a letter's case, or nothing for numbers."""
    stem = re.sub(r"\d+", "", name) if isinstance(name, str) else ""
    return str(stem.isupper()) if stem == name and len(stem) == 1 else stem


def _could_be_header(line: str, graph: Graph) -> bool:
    """Whether the first edge is unlike the others: two strange names, the graph's size, or pandas' `0,1`."""
    ends, vertices = graph
    first, later = [vertices[end] for end in ends[:2]], ends[2:]
    if not len(later):
        return False
    is_new = ~np.isin(ends[:2], later)
    if first[1] == len(later) // 2 > 3 and isinstance(highest := vertices[int(later.max())], int):
        return first[0] in (highest, highest + 1)
    if line in ("0,1", "0;1"):
        return bool(is_new[0])
    forms = {_form(vertices[end]) for end in later[:_SAMPLE_LINES].tolist()}
    return bool(is_new.all()) and first[0] != first[1] and not forms.issuperset(map(_form, first))


def _sides_apart(graph: Graph) -> Graph:
    ends, vertices = graph
    left, left_ends = np.unique(ends[::2], return_inverse=True)
    right, right_ends = np.unique(ends[1::2], return_inverse=True)
    names = [
        f"{side} {vertices[v]}" for side, own in (("left", left), ("right", right)) for v in own.tolist()
    ]
    return np.stack([left_ends, right_ends + len(left)], axis=1).ravel(), names


def _edge_list(text: str, options: Options) -> tuple[Graph, bool]:
    """The graph, and whether the first line is a header."""
    skip = options.skip or 0
    number, line = next(content_lines(text, skip), (0, "-"))
    headings = _words_on(line, options.delimiter)
    below = _words_on(next(content_lines(text, number), (0, line))[1], options.delimiter)
    # A header that starts with an empty cell stands above row numbers.
    is_indexed = len(below) > len(headings) and bool(
        _EMPTY_CELL.match(next(numbered_lines(text, number - 1))[1])
    )
    headings = [""] * is_indexed + headings
    named = [column for column, heading in enumerate(headings) if END_HEADING.fullmatch(heading)]
    if len(named) == 2 and options.header is not False:
        graph = _graph(text, number, options, named, len(headings))
        # In a graph of words, `source` or `v1` may well be a vertex.
        if options.header or (graph[1] and not any(headings[column] in graph[1] for column in named)):
            return graph, True
    has_header, first = (
        is_indexed if options.header is None else options.header,
        int(is_indexed or bool(options.names)),
    )
    graph = _graph(text, number if has_header else skip, options, (first, first + 1), first + 2)
    if options.header is None and not has_header and _could_be_header(line, graph):
        raise InputError(
            f"line {number}: {shown(line)} could be a header or an edge; give --header or --no-header, "
            "and add --bipartite if the two columns number different things"
        )
    return graph, has_header


def _adjacency_list(text: str, options: Options) -> Graph:
    members = Members()
    for number, line in content_lines(text, options.skip):
        vertex, *neighbours = split_words(line, options.delimiter) or [line]
        if line[-1] == "}":
            raise InputError(
                f"line {number}: a list of neighbours has no attributes; save the graph as an edge list"
            )
        members.add([end for neighbour in (vertex, *neighbours) for end in (vertex, neighbour)])
    return members.finish()


def read(text: str, options: Options) -> Parts:
    graph, has_header = (
        (_adjacency_list(text, options), False) if options.format == "adjlist" else _edge_list(text, options)
    )
    if not len(graph[0]):
        raise InputError("there is no edge in it")
    is_bipartite = options.bipartite or bool(_BIPARTITE.match(text))
    reading: dict[str, Any] = {
        key: True for key, holds in (("header", has_header), ("bipartite", is_bipartite)) if holds
    }
    return class_of_graph(*(_sides_apart(graph) if is_bipartite else graph), options, **reading)
