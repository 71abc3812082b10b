"""Closing the bounds on a class's complexities: which search to run, and for how long."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError, InternalFault, OutOfTime
from dimcheck.online.baselines import depth_bounds
from dimcheck.online.regret.attempts import CHECK_SECONDS, Attempts
from dimcheck.online.regret.fixed import FixedSearch, coin_gain
from dimcheck.online.regret.law import Law, fair_coins
from dimcheck.online.regret.result import Chain, Interval, Regret
from dimcheck.online.regret.scores import TooLarge, gain_ceiling
from dimcheck.online.regret.scoring import Scoring
from dimcheck.online.regret.sequential import StateGraph
from dimcheck.online.regret.sign_trees import depth_of, loss_gain, relabelled, tree_gain
from dimcheck.runtime.deadline import grace
from dimcheck.runtime.progress import report
from dimcheck.tables.cells import Ints

_DEEPEST_LISTED_TREE = 16
_MOST_TREE_CELLS = 1 << 24
_FEW_MOVES = 8
_NEAR = Fraction(199, 200)


def gain_in_blocks(H: ConceptClass, rounds: int) -> Fraction:
    """Down a Littlestone tree, with a block of coin tosses at each instance, following the majority.

    Some concept agrees with every majority, so the gains of the blocks add up.
    """
    depth, gains = min(depth_bounds(H, "littlestone").lower, rounds), [Fraction(0)]
    for blocks in filter(None, range(max(depth - 1, 0), depth + 1)):
        # A block of even length gains no more than one that is a round shorter.
        pairs, longer = divmod((rounds - blocks) // 2, blocks)
        gains.append((blocks - longer) * coin_gain(2 * pairs + 1) + longer * coin_gain(2 * pairs + 3))
    return max(gains)


class Solver(Attempts):
    """Bounds on the best gain of a tree, and of a sequence, which is a tree too.

    With `trees_only`, it does not insist on the best sequence, and leaves out the game and its law.
    """

    def __init__(self, H: ConceptClass, rounds: int, values: bool, trees_only: bool = False) -> None:
        super().__init__()
        self._H, self._rounds, self._is_binary, self._trees_only = H, rounds, not values, trees_only
        with grace(CHECK_SECONDS):
            self._scoring = Scoring(H, values)
            self._scores, self._is_whole = self._scoring.scores()
        self._fixed, self._fixed_is_best = FixedSearch(self._scores, rounds), False
        self._lower = self._fixed.gain
        self._reach = gain_ceiling(self._scores.moves.shape[1], self._scores.spread, rounds)
        """The most that the instances in the search can gain."""
        self._cover = len(H)
        """Along any tree, this many rules of prediction give all that the concepts give."""
        self._tree: list[int] | None = None
        self._lists_trees = rounds <= _DEEPEST_LISTED_TREE and len(H) << rounds <= _MOST_TREE_CELLS

    def _search(self) -> None:
        whole, moves = partial(self._search_trees, None), len(self._scores.moves)
        self._attempt(self._spread_out, 1 / 10, 0.5)
        if self._is_binary and not self._lists_trees and moves > 1:
            self._attempt(self._play_in_blocks, 1 / 10, 1)
        # If even one greedy tree is out of reach, so is every wider search.
        within_reach = self._attempt(partial(self._search_trees, 1), 2 / 3)
        if self._is_binary and not self._is_whole and 2 * self._lower < self._rounds:
            self._attempt(self._shrink_cover, 1 / 10, 1)
        # So near the ceiling, a second choice of move may reach it, and spare the complete search.
        if within_reach and moves > _FEW_MOVES and self._lower >= _NEAR * self._reach:
            self._attempt(partial(self._search_trees, 2), 1 / 8)
        if within_reach:
            self._attempt(whole, 3 / 4)
        if not self._trees_only:
            self._attempt(self._climb, 1 / 4, 0.05 if moves <= _FEW_MOVES else 1)
            self._attempt(self._exhaust, 1 if self._lower >= self._reach or not within_reach else 1 / 4)
        width = 2
        while within_reach and width < moves and self._attempt(partial(self._search_trees, width), 1 / 2):
            width *= 2
        if not self._trees_only and not self._attempt(self._exhaust, 1):
            self._attempt(self._climb, 1)

    def _search_trees(self, width: int | None) -> None:
        if max(self._lower, self._fixed.gain) >= self._reach:
            return
        graph = StateGraph(self._scores, self._rounds, width)
        gain = graph.gain()
        complete = width is None or width >= len(self._scores.moves)
        if complete and self._is_binary and not self._trees_only and graph.minimax_regret() != gain:
            raise InternalFault("the game's value differs from the tree recursion's")
        if gain >= self._lower:
            self._lower, self._tree = gain, graph.tree() if self._lists_trees else None
        if complete:
            self._reach = gain

    def _play_in_blocks(self) -> None:
        self._lower = max(self._lower, gain_in_blocks(self._H, self._rounds))

    def _shrink_cover(self) -> None:
        """On every path, a concept is what the standard optimal learner predicts, but for a few rounds."""
        if (depth := depth_bounds(self._H, "littlestone").upper) is not None:
            self._cover = min(self._cover, sum(math.comb(self._rounds, flips) for flips in range(depth + 1)))
            self._reach = min(self._reach, gain_ceiling(self._cover, 1, self._rounds))

    def _spread_out(self) -> None:
        self._fixed.spread_out(self._reach)

    def _climb(self) -> None:
        report("improving a fixed sequence")
        self._fixed.climb(self._reach)

    def _exhaust(self) -> None:
        if not self._fixed_is_best and self._fixed.gain < self._reach:
            report("trying every fixed sequence")
            self._fixed.exhaust(self._reach)
        self._fixed_is_best = True

    def _result(self, why: str) -> Regret:
        scores, rounds, fixed = self._scores, self._rounds, self._fixed
        sequence = [scores.columns[move] for move in fixed.sequence]
        lower, tree = max(self._lower, fixed.gain), self._tree
        if self._lists_trees and (tree is None or fixed.gain > self._lower):
            tree = [column for level, column in enumerate(sequence) for _ in range(1 << level)]
        upper = self._reach if self._is_whole else gain_ceiling(self._cover, self._scoring.spread, rounds)
        if lower > upper:
            raise InternalFault(f"the bounds on the gain cross: {lower} > {upper}")
        with suppress(OutOfTime, TooLarge):
            if fixed.gain_of(fixed.sequence) != fixed.gain:
                raise InternalFault("the best fixed sequence failed its check")
        gain = Interval(lower, upper)
        fixed_gain = Interval(fixed.gain, fixed.gain if self._fixed_is_best and self._is_whole else upper)
        names, loss_tree = self._H.instances, None
        try:
            if tree is not None and tree_gain(*_tabled(self._scoring, tree)) != lower:
                raise InternalFault("the best tree failed its check")
            if tree is not None and self._is_binary:
                labels = [1] * len(tree)
                mirrored = relabelled(tree, labels)
                if loss_gain(*_tabled(self._scoring, mirrored), labels) != lower:
                    raise InternalFault("the loss class's tree failed its check")
                loss_tree = tuple((names[column], 1) for column in mirrored)
        except OutOfTime:
            tree = None
        lacks_room = self._too_large or ((self._fixed_is_best or self._trees_only) and not self._is_whole)
        obstacle = str(TooLarge()) if lacks_room else why
        loss = gain.scaled(Fraction(1, rounds)) if self._is_binary else None
        return Regret(
            rounds,
            gain.scaled(scores.unit / rounds),
            fixed_gain.scaled(scores.unit / rounds),
            loss,
            gain if self._is_binary else None,
            None if tree is None else tuple(names[column] for column in tree),
            tuple(names[column] for column in sequence),
            loss_tree,
            None if gain.decided and fixed_gain.decided else obstacle,
            # Fair coins on the best tree are a worst-case law, and under it every risk is 1/2.
            None if loss is None else Chain.of(loss, loss, loss, len(self._H), rounds),
            self._law(tree, lower) if tree and self._is_binary and not self._trees_only else None,
        )

    def _law(self, tree: list[int], gain: Fraction) -> Law | None:
        with suppress(OutOfTime, TooLarge):
            law = fair_coins(self._H, tree)
            if law.regret_per_round(self._H) * self._rounds != gain:
                raise InternalFault("the best law failed its check")
            return law
        return None


def _tabled(scoring: Scoring, nodes: Sequence[int]) -> tuple[Ints, list[int]]:
    """The scores of all concepts at a tree's instances, and each node's row of them."""
    used, places = np.unique(nodes, return_inverse=True)
    return scoring.table(used), places.tolist()


def on_given_tree(H: ConceptClass, nodes: Sequence[int], signs: Sequence[int] | None, values: bool) -> Regret:
    """The complexity on one tree; with a label at each node, the loss class's and the relabelled tree's."""
    rounds, scoring = depth_of(nodes), Scoring(H, values)
    loss, loss_tree = None, None
    if signs is not None:
        if values:
            raise InputError("the 0-1 loss class is for binary classes; --signs does not go with --values")
        if len(signs) != len(nodes) or not set(signs) <= {-1, 1}:
            raise InputError(f"--signs needs -1 or +1 for each of the tree's {len(nodes)} nodes")
        average = loss_gain(*_tabled(scoring, nodes), signs) / rounds
        loss, loss_tree = Interval(average, average), tuple(zip([H.instances[x] for x in nodes], signs))
        nodes = relabelled(nodes, signs)
    average = tree_gain(*_tabled(scoring, nodes)) * scoring.unit / rounds
    tree = tuple(H.instances[column] for column in nodes)
    return Regret(rounds, Interval(average, average), loss_rademacher=loss, tree=tree, loss_tree=loss_tree)
