"""What a tree's adversary plays from: a sequence, and the forks on it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.relations import sauer_bound
from dimcheck.errors import InputError
from dimcheck.model.exact import Label
from dimcheck.online.baselines import quick_upper_bound
from dimcheck.runtime.deadline import time_share
from dimcheck.solvers.accelerators.bisection import greedy_sequence
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.trie import Trie
from dimcheck.structures.witness import Tree

SEARCH_SECONDS = 3.0

Path = Sequence[int]
"""The edges taken so far, 0 or 1 each."""


@dataclass(frozen=True)
class Plan:
    """A sequence on which every path of `forks` edges is some concept's."""

    sequence: tuple[str, ...]
    forks: int
    turn: Callable[[Path], int]
    """The position of the fork that follows a path."""
    labels: Callable[[Path], tuple[Label, Label]]
    """The labels of that fork's edges."""
    settled: Callable[[Path, int], Label]
    """The label that all concepts below a path have at a position before the next fork."""
    origin: str

    def forks_within(self, rounds: int, path: Path = ()) -> tuple[int, float]:
        """The fewest forks that a path meets in the first rounds, and the mean over all paths."""
        if rounds >= len(self.sequence) or len(path) == self.forks:
            return self.forks, self.forks
        if self.turn(path) >= rounds:
            return len(path), len(path)
        check_time()
        (a, b), (c, d) = (self.forks_within(rounds, (*path, edge)) for edge in (0, 1))
        return min(a, c), (b + d) / 2


def _vertex(path: Path) -> int:
    vertex = 1
    for edge in path:
        vertex = 2 * vertex + edge
    return vertex


def tree_plan(tree: Tree, origin: str) -> Plan:
    """The plan of an LCL, indifferent or ordered tree."""
    position_of = {instance: position for position, instance in enumerate(tree.sequence)}
    rows = tree.rows or ()
    return Plan(
        tree.sequence,
        tree.levels,
        lambda path: position_of[tree.instance_at(_vertex(path))],
        lambda path: (tree.label_into(2 * _vertex(path)), tree.label_into(2 * _vertex(path) + 1)),
        lambda path, position: rows[(_vertex(path) << (tree.levels - len(path))) - len(rows)][position],
        origin,
    )


def trie_plan(H: ConceptClass, columns: Sequence[int], origin: str) -> Plan | None:
    """The plan that forces the rank of a sequence, or None if no concept is defined on all of it."""
    trie = Trie.of(H, columns)
    if not trie.leaf_count:
        return None
    forks, leaves = trie.forcing_tree()

    def settled(path: Path, position: int) -> Label:
        leaf = leaves[(_vertex(path) << (trie.rank - len(path))) - len(leaves)]
        return H.labels[columns[position]][trie.code(leaf, position)]

    def turn(path: Path) -> int:
        return trie.positions[forks[_vertex(path) - 1]]

    def labels(path: Path) -> tuple[Label, Label]:
        return settled([*path, 0], turn(path)), settled([*path, 1], turn(path))

    return Plan(tuple(H.instances[column] for column in columns), trie.rank, turn, labels, settled, origin)


def given_plan(H: ConceptClass, tree: Tree) -> Plan:
    """The plan of a user's tree. A plain one of several nodes has no labels off the path to answer with."""
    if tree.rows is not None or len(tree.shape) == 1:
        return tree_plan(tree, "the given tree")
    origin = "the given tree's instances alone, as it is not indifferent"
    plan = trie_plan(H, [H.column_of[instance] for instance in tree.instances], origin)
    if plan is None:
        raise InputError("the tree is not indifferent, and no concept is defined on all its instances")
    return plan


def strongest_plan(H: ConceptClass, rounds: int | None, seconds: float) -> Plan:
    """The plan that forces the most within the rounds, or the best that is found in `seconds`."""
    length = min(rounds or len(H.instances), len(H.instances))
    kind = kind_named("branching") if length == len(H.instances) else kind_named(f"mistakes:{length}")
    columns, ledger = greedy_sequence(H, length), Ledger(H, Settings())
    plan = trie_plan(H, columns, "a branching witness") if columns else None
    known, most = plan.forks if plan else 0, kind.counting_bound(H)
    with time_share(1 / 2, seconds or math.inf):
        if known < most and length < len(H.instances):
            lcl = quick_upper_bound(H, "lcl")
            most = min(most, sauer_bound(length, lcl))
        for depth in range(known + 1, most + 1):
            ledger.pursue([Goal(kind, depth)])
            if ledger.result(kind).lower < depth:
                break
    result = ledger.result(kind)
    if isinstance(result.witness, Tree) and result.lower > known:
        plan = tree_plan(result.witness, "a branching witness")
    plan = plan or _without_forks(H)
    most = min(most, most if result.upper is None else result.upper)
    if plan.forks < most:
        return replace(
            plan, origin=f"{plan.origin}; the search stopped early, and up to {most} may be possible"
        )
    return replace(plan, origin=f"{plan.origin}; no sequence{' of this length' * bool(rounds)} forces more")


def _without_forks(H: ConceptClass) -> Plan:
    for column in range(len(H.instances)):
        if plan := trie_plan(H, [column], "one instance"):
            return plan
    raise InputError("no concept is defined at any instance, so there is nothing to play")
