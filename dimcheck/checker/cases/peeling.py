"""The rule "cases/peeling": no set of d instances holds a pseudo-cube, and so none holds a Natarajan cube.

A case fixes some columns, wants r more from among its candidates, and knows the cells that may be used.
Project a pseudo-cube onto the fixed columns and one candidate. The *points* that it gives form a pseudo-cube,
and the rows at one point form one on the other r - 1 columns, so there are 2^(r - 1) of them. Hence a cell is
of no use if its point has fewer rows, or is peeled off for lack of a neighbour; nor is a candidate with no
cell left. The forest takes candidates in turn, each without those before it, until fewer than r remain.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from ...clock import check_time
from ...errors import Rejected
from ...model.table import Ints
from ..envelope import Statement
from . import Pairs, pairs, size_refuted


def _topmost(forest: Pairs) -> dict[int, Pairs]:
    """A forest is a depth and a column for each case, in preorder. By root, the forest below it."""
    roots = [at for at in range(0, len(forest), 2) if forest[at] == forest[0]]
    return {forest[at + 1]: forest[at + 2 : end] for at, end in pairwise([*roots, len(forest)])}


def _numbered(keys: Ints) -> Ints:
    """Numbers from 0 up that are equal where the keys are."""
    if keys.max(initial=0) > 8 * len(keys) + 4096:
        return np.unique(keys, return_inverse=True)[1]
    numbers: Ints = np.cumsum(np.bincount(keys) > 0)[keys] - 1
    return numbers


def _paired(first: Ints, second: Ints) -> Ints:
    return _numbered(first * (int(second.max(initial=0)) + 1) + second)


def _peeled(cells: Ints, pattern: Ints, lines: list[Ints], wanted: int) -> Ints:
    """`cells` has a label from 1 up, or else 0, for each candidate and row. Those of no use become 0.

    By row, `pattern` numbers the labels at the fixed columns, and each of `lines` those at all but one.
    """
    check_time()
    span, patterns = int(cells.max(initial=0)) + 1, int(pattern.max(initial=0)) + 1
    point = _numbered(((np.arange(len(cells))[:, None] * span + cells) * patterns + pattern).ravel())
    rows_at = np.bincount(point)
    cell_at = np.zeros(len(rows_at), np.int64)
    cell_at[point] = np.arange(len(point))
    live = np.flatnonzero((rows_at >= 2 ** (wanted - 1)) & (cells.ravel()[cell_at] > 0))
    candidate, row = np.divmod(cell_at[live], len(pattern))
    label = candidate * span + cells[candidate, row]
    # In each direction, the points that share a number are neighbours.
    directions = [_numbered(candidate * patterns + pattern[row])]
    directions += [_numbered(label * patterns + line[row]) for line in lines]
    while not (stays := np.all([np.bincount(line)[line] > 1 for line in directions], axis=0)).all():
        check_time()
        live, directions = live[stays], [line[stays] for line in directions]
    is_live = np.zeros(len(rows_at), bool)
    is_live[live] = True
    usable: Ints = cells * is_live[point].reshape(cells.shape)
    return usable


def _check_case(
    candidates: Ints, cells: Ints, pattern: Ints, lines: list[Ints], wanted: int, forest: Pairs
) -> None:
    if len(candidates) < wanted or len(pattern) < 2 ** (len(lines) + wanted):
        return
    step = max(1, 2**21 // len(pattern))  # This bounds the memory.
    cells = np.concatenate(
        [_peeled(cells[at : at + step], pattern, lines, wanted) for at in range(0, len(cells), step)]
    )
    left = np.count_nonzero(cells, axis=1) > 0
    for column, below in _topmost(forest).items() if wanted > 1 else ():
        for index in np.flatnonzero(left & (candidates == column)):
            left[index] = False
            rest, labels = cells[left], cells[index]
            rows = np.flatnonzero((labels > 0) & (np.count_nonzero(rest, axis=0) >= wanted - 1))
            finer = _paired(pattern[rows], labels[rows])
            # Of the rows that are now alike in all that may still be asked, one is enough.
            alike = np.ascontiguousarray(np.vstack([finer, rest[:, rows]], dtype=np.int32).T)
            first = np.unique(alike.view(f"V{4 * len(rest) + 4}"), return_index=True)[1]
            rows, finer = rows[first], finer[first]
            others = [*(_paired(line[rows], labels[rows]) for line in lines), _numbered(pattern[rows])]
            _check_case(candidates[left], rest[:, rows], finer, others, wanted - 1, below)
    if np.count_nonzero(left) >= wanted:
        raise Rejected(f"no case covers the sets that go on with column {candidates[left][0]}")


def _renamed(codes: Ints) -> Ints:
    """A column with its labels numbered as they first occur. Their names do not matter to a pseudo-cube."""
    check_time()
    _, first, label = np.unique(codes[codes >= 0], return_index=True, return_inverse=True)
    renamed = codes.copy()
    renamed[codes >= 0] = np.argsort(np.argsort(first))[label]
    return renamed


def check(H: Any, claim: Statement, earlier: object) -> None:
    size = size_refuted(H, claim)
    codes = np.array([_renamed(column) for column in H.codes.T]).T
    if "kept" in claim.evidence:
        from .reduction import reduced

        codes = reduced(codes, size, claim.evidence)  # A pseudo-cube contains a tree of one block.
    cells, pattern = codes.T + np.int32(1), np.zeros(len(codes), np.int64)
    _check_case(np.arange(len(cells)), cells, pattern, [], size, pairs(claim.evidence, "cases"))
