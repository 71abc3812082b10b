"""Trees that a path of signs descends, listed breadth first with the child of sign -1 first."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np

from dimcheck.clock import check_time
from dimcheck.errors import InputError
from dimcheck.online.regret.scores import smallest_int_type
from dimcheck.tables.cells import Ints

T = TypeVar("T")
_CHUNK_CELLS = 1 << 22


def depth_of(nodes: Sequence[object]) -> int:
    if not nodes or len(nodes) & (len(nodes) + 1):
        raise InputError(f"a complete tree has 1, 3, 7, 15, ... nodes, and this one has {len(nodes)}")
    return len(nodes).bit_length()


def tree_gain(table: Ints, nodes: Sequence[int]) -> Fraction:
    """The mean over all sign paths of max_h sum_t eps_t table[node_t, h], straight from the definition."""
    depth, rows = depth_of(nodes), np.asarray(nodes)
    kind = smallest_int_type(depth * int(np.abs(table).max()))
    best = np.full(1 << depth, np.iinfo(kind).min, kind)
    step = max(1, _CHUNK_CELLS >> depth)
    for start in range(0, table.shape[1], step):
        concepts = table[:, start : start + step].astype(kind)
        sums = np.zeros((1, concepts.shape[1]), kind)
        for level in range(depth):
            check_time()
            values = concepts[rows[(1 << level) - 1 : (2 << level) - 1]]
            sums = np.stack([sums - values, sums + values], axis=1).reshape(-1, concepts.shape[1])
        np.maximum(best, sums.max(axis=1), out=best)
    return Fraction(sum(best.tolist()), 1 << depth)


def loss_gain(table: Ints, nodes: Sequence[int], labels: Sequence[int]) -> Fraction:
    """The same for the 0-1 losses of a 0/1 table, on a tree of instances with labels -1 and +1."""
    losses = np.concatenate([table, 1 - table])
    return tree_gain(losses, (np.asarray(nodes) + len(table) * (np.asarray(labels) > 0)).tolist())


def relabelled(nodes: Sequence[T], labels: Sequence[int]) -> list[T]:
    """The tree that the signs s_t = -eps_t y_t descend: below each label +1 the children change places.

    The class's complexity on it is twice the loss class's on the labelled tree.

    >>> relabelled("abc", [+1, -1, -1])
    ['a', 'c', 'b']
    """
    sources = [0]
    for index in range(len(nodes) // 2):
        children = [2 * sources[index] + 1, 2 * sources[index] + 2]
        sources += children[::-1] if labels[sources[index]] > 0 else children
    return [nodes[source] for source in sources]
