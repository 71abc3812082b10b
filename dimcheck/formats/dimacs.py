"""Graphs and set systems whose first line gives their size: the DIMACS and PACE challenges', and hMETIS'.

`p edge N M` (or `col`, `ds`, `tw`, ...) starts a graph on the vertices 1 to N, with M edges, each
`u v` or `e u v`. `p hs N M` starts M sets of those vertices, and so does hMETIS' `M N`. Lines that start
with `c` or `%` are comments. Weights mean nothing to a class.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.graphs import class_of_graph
from dimcheck.formats.number_pairs import numbered_graph
from dimcheck.formats.options import Options
from dimcheck.formats.sets import refuse_members
from dimcheck.formats.source import numbered_lines, shown
from dimcheck.tables.cells import Ints, SparseCells, refuse_width
from dimcheck.tables.coded_table import Parts

Lines = Iterator[tuple[int, list[str]]]
_GRAPHS = ("edge", "edges", "col", "clq", "ds", "tw", "td", "tdp", "tww", "cep", "vc", "sp")
# hMETIS' third number says whether each set starts with a weight, and whether the vertices' weights follow.
_WEIGHTS = {"0": (0, False), "1": (1, False), "10": (0, True), "11": (1, True)}


def _numbers(number: int, words: list[str], least: int, most: int) -> list[int]:
    for word in words:
        if not (word.isascii() and word.isdigit() and len(word) < 19 and least <= int(word) <= most):
            raise InputError(f"line {number}: {shown(word)} is not a number from {least} to {most:,}")
    return list(map(int, words))


def _ends(text: str, skip: int, lines: Lines, count: int) -> Ints:
    """The two ends of each edge in turn, counted from 0."""
    plain = numbered_graph(text.replace("\ne ", "\n"), skip)
    if plain and len(vertices := np.array(plain[1])) and 1 <= vertices[0] <= vertices[-1] <= count:
        ends: Ints = (vertices.astype(np.int32) - 1)[plain[0]]
        return ends
    found = array("i")
    for number, words in lines:
        if words[0] != "n":  # a vertex's weight
            pair = words[1:3] if words[0] in ("e", "a") else words
            if len(pair) != 2:
                raise InputError(f"line {number}: an edge is `u v` or `e u v`, not {shown(' '.join(words))}")
            found.extend(_numbers(number, pair, 1, count))
    return np.array(found, np.int32) - np.int32(1)


def _graph(ends: Ints, count: int, edges: int, is_directed: bool, options: Options) -> Parts:
    # Public files list an edge once or in both directions, and count it once or twice.
    if 2 * edges != len(ends):
        distinct = len(np.unique(np.sort(ends.reshape(-1, 2)), axis=0))
        if edges not in (distinct, 2 * distinct):
            raise InputError(f"its first line promises {edges:,} edges, and it has {len(ends) // 2:,}")
    return class_of_graph(ends, range(1, count + 1), options, is_directed)


def _set_system(lines: Lines, count: int, sets: int, leading: int, has_weights: bool) -> Parts:
    found, sizes, listed = array("i"), array("q"), 0
    for listed, (number, words) in enumerate(lines, 1):
        if listed <= sets:
            found.extend(_numbers(number, words[leading:], 1, count))
            sizes.append(len(words) - leading)
            refuse_members(len(found))
    if listed != sets + count * has_weights:
        weights = f" and {count:,} weights" * has_weights
        raise InputError(f"its first line promises {sets:,} sets{weights}, and {listed:,} lines follow")
    cells = SparseCells.from_pairs(np.repeat(np.arange(sets), sizes), np.asarray(found) - 1, (sets, count))
    return Parts(cells, None, range(1, count + 1))


def read(text: str, options: Options) -> Parts:
    split = ((number, line.lower().split()) for number, line in numbered_lines(text))
    lines = ((number, words) for number, words in split if words and words[0][0] not in "c%#")
    number, first = next(lines, (1, [""]))
    problem = first[1] if first[0] == "p" and len(first) >= 4 else None
    weights = _WEIGHTS.get(" ".join(first[2:]) or "0")
    is_hmetis = options.format == "hgr" and len(first) > 1 and first[0].isdigit() and weights is not None
    if not is_hmetis and problem not in (*_GRAPHS, "hs", "htd"):
        expected = "`p hs N M`, or hMETIS' `M N`" if options.format == "hgr" else "`p edge N M`"
        raise InputError(
            f"line {number}: expected {expected}, which gives the size, not {shown(' '.join(first))}"
        )
    count, size = _numbers(number, first[1::-1] if is_hmetis else first[2:4], 0, 2**40)
    refuse_width(count)
    if problem in _GRAPHS:
        return _graph(_ends(text, number, lines, count), count, size, problem == "sp", options)
    if options.open:
        raise InputError("--open does not apply to a set system")
    # In PACE's `htd` files each set starts with its own number.
    return _set_system(lines, count, size, *(weights or (problem == "htd", False)))
