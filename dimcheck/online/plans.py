"""What a tree's adversary plays from: a sequence, and the forks on it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dimcheck.classes.labels import Label
from dimcheck.classes.table import ConceptClass
from dimcheck.engines.engine import Settings
from dimcheck.engines.ledger import Goal, Ledger
from dimcheck.errors import InputError
from dimcheck.online.baselines import quick_upper_bound
from dimcheck.online.bisection import bisecting_sequence
from dimcheck.runtime.deadline import check_time, time_share
from dimcheck.structures.bounds import counting_bound
from dimcheck.structures.kinds import KINDS, mistakes_kind
from dimcheck.structures.trie import Trie
from dimcheck.structures.witness import Tree

SEARCH_SECONDS = 3.0
_MOST_GREEDY_CELLS = 30_000_000
_MOST_PLAIN_CELLS = 100_000_000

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
    if tree.rows is not None or tree.depth == 1:
        return tree_plan(tree, "the given tree")
    origin = "the given tree's instances alone, as it is not indifferent"
    plan = trie_plan(H, [H.column_of[instance] for instance in tree.instances], origin)
    if plan is None:
        raise InputError("the tree is not indifferent, and no concept is defined on all its instances")
    return plan


def _quick_plan(H: ConceptClass, rounds: int) -> Plan | None:
    """The better of a greedy sequence and the table's own order, cut down to the instances that fork."""
    candidates: list[Sequence[int]] = []
    if len(H) * len(H.instances) <= _MOST_GREEDY_CELLS:
        candidates.append(bisecting_sequence(H.codes, rounds, H.label_count))
    candidates.append(range(min(rounds, _MOST_PLAIN_CELLS // len(H))))
    trie, columns = max(
        ((Trie.of(H, columns), columns) for columns in candidates), key=lambda pair: pair[0].rank
    )
    if not trie.rank:
        return None
    used = sorted({trie.positions[fork] for fork in trie.forcing_tree()[0]})
    return trie_plan(H, [columns[position] for position in used], "a branching witness")


def strongest_plan(H: ConceptClass, rounds: int | None, seconds: float) -> Plan:
    """The plan that forces the most within the rounds, or the best that is found in `seconds`."""
    length = min(rounds or len(H.instances), len(H.instances))
    kind = KINDS["branching"] if length == len(H.instances) else mistakes_kind(length)
    plan, ledger = _quick_plan(H, length), Ledger(H, Settings())
    known, most = plan.forks if plan else 0, counting_bound(H, kind)
    with time_share(1 / 2, seconds or math.inf):
        if known < most and kind.rounds is not None:
            lcl = quick_upper_bound(H, "lcl")
            most = min(most, sum(math.comb(length, size) for size in range(lcl + 1)).bit_length() - 1)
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
