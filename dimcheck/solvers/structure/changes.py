"""An order of the columns along which rows seldom change side, and the trees that it gives."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from dimcheck.checker.structure.changes import Changes, Space, Stretch, count_changes, space
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.model.fields import Document
from dimcheck.model.table import Table
from dimcheck.solvers.structure.bits import columns_with, ones_in, some_rows
from dimcheck.tables.cells import UNDEFINED, Ints

_FIRST_ROWS = 256
_ROWS_A_COLUMN = 64  # In a sample, so that each gap has some rows that change in it.


def _path(codes: Ints, most: int) -> tuple[Ints, Ints] | None:
    """An order and low codes. It grows at the end with the nearer next column, which may be turned over.

    None as soon as the rows change more than `most` times on average.
    """
    sides = columns_with(codes, 0), columns_with(codes, 1)
    zeros, ones = map(ones_in, sides)
    left, low = (zeros > 0) & (ones > 0), (ones > zeros).astype(np.int64)
    path, allowance = np.flatnonzero(left)[:1].tolist(), most * len(codes)
    left[path], defined = False, sides[0] | sides[1]

    def distances(x: int) -> Ints:
        """By low code and column."""
        both = defined & defined[x]
        apart = ones_in((sides[1] ^ sides[1 - low[x]][x]) & both)
        return np.stack([apart, ones_in(both) - apart])

    ends = [distances(x) for x in path] * 2
    while left.any():
        check_time()
        offers = np.where(left, ends, len(codes) + 1)
        end, code, x = map(int, np.unravel_index(offers.argmin(), offers.shape))
        if (allowance := allowance - offers[end, code, x]) < 0:
            return None
        path.insert(end * len(path), x)
        left[x], low[x] = False, code
        ends[end] = distances(x)
    return np.array(path, np.int64), low


def find_order(H: ConceptClass, most: int) -> tuple[Document, Ints, int] | None:
    """Evidence that no row changes more than `most` times, and what `count_changes` makes of it."""
    if not _path(some_rows(H.codes, _FIRST_ROWS), most):
        return None
    sample = some_rows(H.codes, _ROWS_A_COLUMN * max(len(H.instances), _FIRST_ROWS))
    found = _path(sample, most)
    if found and len(found[0]) < len(H.instances) and len(sample) < len(H):
        found = _path(H.codes, most)  # The columns that seem constant may not be.
    if not found:
        return None
    path, low = found
    constant, turned = np.setdiff1d(np.arange(len(low)), path).tolist(), low.copy()
    turned[path] ^= 1
    offers = [
        {"order": constant + order.tolist(), "low": codes.tolist()}
        for order in (path, path[::-1])
        for codes in (low, turned)
    ]
    few = Table(some_rows(sample, 4 * _FIRST_ROWS), H.labels, H.instances, [])
    evidence = min(offers, key=lambda offer: count_changes(few, offer)[1])
    columns, changes = count_changes(H, evidence)
    return (evidence, columns, changes) if changes <= most else None


def _forks(game: Changes, depth: int) -> Iterator[list[int]]:
    """Level by level, the place in the order that each fork of a tree asks. The low child comes first."""

    @cache
    def root(rows: Space, levels: int) -> tuple[Stretch, int]:
        return next(game.roots(rows, levels))

    # A vertex has its spare pairs, and for each stretch its first gap and the side just before that.
    vertices: list[tuple[int, tuple[Stretch, ...], tuple[tuple[int, int], ...]]] = [(*game.whole, ((0, 0),))]
    for levels in range(depth, 0, -1):
        places, children = [], []
        for pairs, stretches, starts in vertices:
            check_time()
            (gaps, odd), cut = root(space(pairs, *stretches), levels)
            at = stretches.index((gaps, odd))
            (start, side), rest = starts[at], stretches[:at] + stretches[at + 1 :]
            places.append(start + cut - 1)
            for high in (0, 1) if levels > 1 else ():
                changed = high ^ side
                halves = (*rest, (cut, changed), (gaps - cut, odd ^ changed))
                children.append(
                    (
                        pairs - (changed > odd),
                        halves,
                        (*starts[:at], *starts[at + 1 :], (start, side), (start + cut, high)),
                    )
                )
        yield places
        vertices = children


def tree_along(
    H: ConceptClass, evidence: Document, columns: Ints, game: Changes, depth: int
) -> tuple[list[str], list[str]] | None:
    """The forks' instances and the leaves' concepts in the game's tree, unless the class lacks a leaf."""
    rows, leaf, low = np.arange(len(H)), np.zeros(len(H), np.int64), np.array(evidence["low"], np.int8)
    asked = [columns[places] for places in _forks(game, depth)]
    for level in asked:
        check_time()
        codes = H.codes[rows, x := level[leaf]]
        leaf = 2 * leaf + (codes ^ low[x])
        if H.undefined_cells:
            rows, leaf = rows[codes != UNDEFINED], leaf[codes != UNDEFINED]
    leaves = np.full(2**depth, len(H))
    np.minimum.at(leaves, leaf, rows)
    if leaves.max() == len(H):
        return None
    return [H.instances[x] for x in np.concatenate(asked).tolist()], [H.concepts[h] for h in leaves.tolist()]
