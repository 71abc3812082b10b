"""Choosing leaf concepts for a tree whose instances and labels are given."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions.shape import fork_positions
from dimcheck.errors import Rejected
from dimcheck.structures.witness import Tree
from dimcheck.tables.cells import UNDEFINED
from dimcheck.tables.point_names import as_tuple


def asked_at(tree: Tree, fork: int) -> str:
    return as_tuple(tree.instance_at(fork))


def describe_path(tree: Tree, vertex: int) -> str:
    steps = [vertex >> up for up in reversed(range(vertex.bit_length() - 1))]
    return ", ".join(f"{asked_at(tree, step >> 1)}={tree.label_into(step)}" for step in steps) or "the root"


def followers(H: ConceptClass, tree: Tree) -> list[list[int]]:
    """For each leaf, the rows that follow its path. Raises Rejected at a shortest path that has none.

    A leaf that names its concept has only that one.
    """
    for leaf, concept in enumerate(tree.concepts, len(tree.concepts)):
        check_time()
        for vertex in (leaf >> up for up in reversed(range(tree.levels)) if concept):
            if (label := H.label(concept, x := tree.instance_at(vertex >> 1))) != tree.label_into(vertex):
                path, actual = describe_path(tree, leaf), "undefined" if label is None else label
                raise Rejected(
                    f"concept {as_tuple(concept)} does not follow the path {path}: "
                    f"at {as_tuple(x)} it is {actual}"
                )
    level = [np.arange(len(H))]
    while len(level) < len(tree.concepts):
        above, level = level, []
        for fork, rows in enumerate(above, len(above)):
            check_time()
            column = H.column_of[tree.instance_at(fork)]
            codes, labels = H.cells.at(rows, column), H.labels[column]
            for vertex in (2 * fork, 2 * fork + 1):
                label = tree.label_into(vertex)
                level.append(rows[codes == labels.index(label)] if label in labels else rows[:0])
                if not len(level[-1]):
                    known = f"; the labels of {as_tuple(H.instances[column])} are {_some(labels)}"
                    hint = known if labels and label not in labels else ""
                    raise Rejected(f"no concept follows the path {describe_path(tree, vertex)}{hint}")
            if tree.label_into(2 * fork) == label:
                raise Rejected(f"both edges of the fork at {describe_path(tree, fork)} carry the same label")
    return [[H.row_of[h]] if h else rows.tolist() for h, rows in zip(tree.concepts, level)]


def _some(things: Sequence[object]) -> str:
    return ", ".join(map(str, things[:6])) + ", ..." * (len(things) > 6)


def _node(tree: Tree, fork: int) -> str:
    return "the root" if fork == 1 else f"the node after {describe_path(tree, fork)}"


class SettledLeaves:
    """Leaves such that those below each fork agree on all that comes before the fork's instance.

    That is indifference if the sequence is the tree's positions, and `branching` if it is an order. A concept
    is *viable* at a vertex if it stands in some valid filling of the subtree. Two subtrees meet only through
    the labels before their fork's turn, so one pass upwards finds all viable concepts, without backtracking.
    """

    def __init__(self, H: ConceptClass, tree: Tree, sequence: Sequence[str]) -> None:
        self._H, self._tree, self._sequence = H, tree, sequence
        self._forks = range(1, len(tree.concepts))
        turn_of: dict[str, int] = {}
        for turn, x in enumerate(sequence):
            if (first := turn_of.setdefault(x, turn)) != turn:
                nodes = " and ".join(
                    _node(tree, fork_positions(tree.shape).index(p, 1)) for p in (first, turn)
                )
                raise Rejected(
                    f"{nodes} both ask {as_tuple(x)}, and an indifferent tree asks each instance once"
                )
        self._turns = [-1, *(turn_of[tree.instance_at(fork)] for fork in self._forks)]
        self._codes = codes = H.cells.columns([H.column_of[instance] for instance in sequence])
        self._defined = (codes != UNDEFINED).all(axis=1).tolist()
        self._rows: list[bytes] = [row.tobytes() for row in codes]

    def choose(self, options: list[list[int]]) -> list[int]:
        """A row for each leaf, out of its options. Raises Rejected if there is no such choice."""
        self._check_turns()
        leaves = len(options)
        viable: list[list[int]] = [[]] * leaves
        viable += [self._defined_rows(leaves + leaf, rows) for leaf, rows in enumerate(options)]
        for fork in reversed(self._forks):
            check_time()
            left, right = viable[2 * fork : 2 * fork + 2]
            shared = {self._earlier(fork, h) for h in left} & {self._earlier(fork, h) for h in right}
            if not shared:
                raise Rejected(self._conflict(fork, left, right))
            viable[fork] = [h for h in left + right if self._earlier(fork, h) in shared]
        chosen = [0, viable[1][0]]
        for fork in self._forks:
            check_time()
            settled = self._earlier(fork, chosen[fork])
            for side in viable[2 * fork : 2 * fork + 2]:
                chosen.append(next(h for h in side if self._earlier(fork, h) == settled))
        return chosen[leaves:]

    def _earlier(self, fork: int, row: int) -> bytes:
        return self._rows[row][: self._turns[fork] * self._codes.itemsize]

    def _check_turns(self) -> None:
        for fork in self._forks:
            if self._turns[fork] <= self._turns[fork >> 1]:
                raise Rejected(
                    f"{_node(self._tree, fork)} asks {asked_at(self._tree, fork)}, which must then come "
                    f"after {asked_at(self._tree, fork >> 1)} in the order"
                )

    def _defined_rows(self, leaf: int, rows: list[int]) -> list[int]:
        if defined := [h for h in rows if self._defined[h]]:
            return defined
        instance = self._sequence[int(np.argmax(self._codes[rows[0]] == UNDEFINED))]
        raise Rejected(
            f"the leaf at {describe_path(self._tree, leaf)} needs a concept that is defined on all of the "
            f"tree's instances, and has none: {as_tuple(self._H.concepts[rows[0]])} "
            f"is undefined at {as_tuple(instance)}"
        )

    def _conflict(self, fork: int, left: list[int], right: list[int]) -> str:
        """Names the two concepts that agree longest; sorting puts them side by side."""
        ordered = sorted((self._rows[h], side, h) for side, rows in enumerate((left, right)) for h in rows)
        pairs = [(a, b) for (_, side, a), (_, other, b) in pairwise(ordered) if side != other]
        turn, a, b = max((int(np.argmax(self._codes[a] != self._codes[b])), a, b) for a, b in pairs)
        tree, names = self._tree, self._H.concepts
        sides = " against ".join(_some([as_tuple(names[h]) for h in rows]) for rows in (left, right))
        closest = (
            f"{as_tuple(names[a])} and {as_tuple(names[b])} differ" if len(ordered) > 2 else "they differ"
        )
        return (
            f"{_node(tree, fork)} asks {asked_at(tree, fork)}, and the concepts that can stand on its two "
            f"sides ({sides}) never agree on all earlier instances: {closest} "
            f"at {as_tuple(self._sequence[turn])}, which {_node(tree, self._turns.index(turn))} asks"
        )
