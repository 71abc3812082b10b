"""The trie of a known sequence: the label histories of the concepts that are defined on all of it.

Runs of single children are left out, so a node is a fork or a leaf. Leaves are numbered from 0 in the
order of their histories. Forks follow, each after every fork below it. Positions count from 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.tables.cells import UNDEFINED, Ints

_CHUNK_CELLS = 1 << 22


class Trie:
    """The trie of a table of codes, whose position t asks the column `slots[t]`.

    Columns are first asked in their own order; by default each is asked once.

    >>> trie = Trie(np.array([[0, 0], [0, 1], [1, 0], [1, 1], [1, -1]]))
    >>> trie.leaf_count, trie.rank, trie.children[trie.root]
    (4, 2, (4, 5))
    """

    rows: Ints
    """For each leaf, the first row of the table that has its history."""
    positions: list[int]
    """The position at which each node forks; the sequence's length for a leaf."""
    children: list[tuple[int, ...]]
    """In the order of their labels' codes."""

    def __init__(self, codes: Ints, slots: Sequence[int] | None = None) -> None:
        self.codes = codes
        self.slots = range(codes.shape[1]) if slots is None else slots
        self.rows, partings = _sorted_histories(codes)
        self.leaf_count = len(self.rows)
        self.positions = [len(self.slots)] * self.leaf_count
        self.children = [()] * self.leaf_count
        self._first_leaves = list(range(self.leaf_count))
        self._first_forks = [0] * self.leaf_count
        first_asked = np.unique(np.asarray(self.slots, np.int64), return_index=True)[1]
        self._link(first_asked[partings].tolist())

    @classmethod
    def of(cls, H: ConceptClass, columns: Sequence[int]) -> Trie:
        """The trie of a sequence of the class's columns. A repeated column is stored once."""
        slot_of: dict[int, int] = {}
        slots = [slot_of.setdefault(column, len(slot_of)) for column in columns]
        whole = list(slot_of) == list(range(len(H.instances)))
        return cls(H.codes if whole else H.cells.columns(list(slot_of)), slots)

    def _link(self, partings: list[int]) -> None:
        """Makes the forks, from the position at which each leaf parts from the next."""
        unfinished: list[tuple[int, list[int]]] = []
        for leaf, parting in zip(range(self.leaf_count), [*partings, -1]):
            if not leaf % 4096:
                check_time()
            node = leaf
            while unfinished and unfinished[-1][0] > parting:
                position, children = unfinished.pop()
                children.append(node)
                node = len(self.children)
                self.positions.append(position)
                self.children.append(tuple(children))
                self._first_leaves.append(self._first_leaves[children[0]])
                self._first_forks.append(
                    next(filter(None, map(self._first_forks.__getitem__, children)), node)
                )
            if unfinished and unfinished[-1][0] == parting:
                unfinished[-1][1].append(node)
            else:
                unfinished.append((parting, [node]))

    @property
    def root(self) -> int:
        """The topmost node. A trie with no leaf has none."""
        return len(self.children) - 1

    def forks_below(self, node: int) -> range:
        """The forks of a node's subtree, itself included, each after those below it."""
        return range(self._first_forks[node], node + 1) if self.children[node] else range(0)

    def leaves_below(self, node: int) -> range:
        last = node
        while self.children[last]:
            last = self.children[last][-1]
        return range(self._first_leaves[node], last + 1)

    def code(self, node: int, position: int) -> int:
        """The label that the histories below a node share at a position before its own."""
        return int(self.codes[self.rows[self._first_leaves[node]], self.slots[position]])

    def options(self, node: int, position: int) -> dict[int, int]:
        """The node that each possible label leads to, for a history that is above `node` at `position`."""
        following = self.children[node] if self.positions[node] == position else (node,)
        return {self.code(child, position): child for child in following}

    @cached_property
    def ranks(self) -> list[int]:
        """A leaf has rank 0, and a fork max(r1, r2 + 1) for its children's two highest ranks r1 >= r2."""
        ranks = [0] * self.leaf_count
        for children in self.children[self.leaf_count :]:
            *_, second, first = sorted([ranks[child] for child in children])
            ranks.append(max(first, second + 1))
        return ranks

    @property
    def rank(self) -> int:
        """The worst-case number of mistakes of the best deterministic learner on this sequence."""
        return self.ranks[-1] if self.leaf_count else 0

    def forcing_tree(self) -> tuple[list[int], list[int]]:
        """A complete binary tree of depth `rank` inside the trie: its forks breadth first, and its leaves."""
        forks: list[int] = []
        level = [self.root]
        for needed in reversed(range(self.rank)):
            below: list[int] = []
            for node in level:
                while (
                    len(able := [child for child in self.children[node] if self.ranks[child] >= needed]) < 2
                ):
                    node = able[0]
                forks.append(node)
                below += able[:2]
            level = below
        return forks, [self._first_leaves[node] for node in level]


def _sorted_histories(codes: Ints) -> tuple[Ints, Ints]:
    """A row for each complete history, in order, and the first column at which each differs from the next."""
    height, width = codes.shape
    if not width or not height:
        return np.arange(min(height, 1)), np.arange(0)
    # Big-endian rows sort as byte strings in the order of their codes.
    table = np.ascontiguousarray(codes, codes.dtype.newbyteorder(">"))
    order = np.argsort(table.view(f"V{width * table.itemsize}").ravel(), kind="stable")
    order = order[table.min(axis=1)[order] != UNDEFINED]
    partings = [np.arange(0)]
    step = max(1, _CHUNK_CELLS // width)
    for start in range(0, len(order) - 1, step):
        check_time()
        chunk = table[order[start : start + step + 1]]
        differs = chunk[1:] != chunk[:-1]
        first = differs.argmax(axis=1)
        partings.append(np.where(differs[np.arange(len(first)), first], first, -1))
    parting = np.concatenate(partings)
    return np.concatenate([order[:1], order[1:][parting >= 0]]), parting[parting >= 0]
