"""The chain for a class with more than two labels at an instance: which search to run, and for how long."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InternalFault
from dimcheck.model.exact import Label
from dimcheck.online.regret.attempts import Attempts
from dimcheck.online.regret.fixed import coin_gain
from dimcheck.online.regret.label_game import LabelGame
from dimcheck.online.regret.law import Law
from dimcheck.online.regret.partitions import Partitions
from dimcheck.online.regret.result import Chain, Interval, Regret, finite_class_bound
from dimcheck.online.regret.scores import TooLarge, gain_ceiling
from dimcheck.online.regret.solver import Solver, gain_in_blocks
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.progress import report

_PLACES = 10**12
_FEW_LABELS = 5
_GLANCE_SECONDS = 0.3


class MulticlassSolver(Attempts):
    """All its numbers are totals over the rounds."""

    def __init__(self, H: ConceptClass, rounds: int) -> None:
        super().__init__()
        self._H, self._rounds = H, rounds
        guess = 1 - Fraction(1, H.label_count)
        self._lower = max(coin_gain(rounds), guess)
        """Fair coins between two labels force this much, or one draw from all of an instance's labels."""
        hoeffding = Fraction(math.ceil(finite_class_bound(len(H), rounds) * _PLACES) + 1, _PLACES)
        self._cap = rounds * min(guess, hoeffding)
        """It bounds the martingale term of any law that is uniform in each round, and so the value."""
        self._value: Fraction | None = None
        self._found: Law | None = None
        self._law: Law | None = None
        self._martingale: Fraction | None = None
        self._loss = Interval(coin_gain(rounds), gain_ceiling(len(H), 1, rounds))
        self._loss_tree: tuple[tuple[str, Label], ...] | None = None
        self._obstacle: str | None = None

    @cached_property
    def _partitions(self) -> Partitions:
        return Partitions(self._H)

    def _search(self) -> None:
        with time_share(5 / 6):
            self._search_laws()
        if self._attempt(self._check_law, 1 / 2) and self._value is not None:
            self._attempt(self._evaluate_martingale, 1 / 2)
        self._attempt(self._search_loss_trees, 1)

    def _search_laws(self) -> None:
        """Greedy play first; then more moves, or fewer labels if even that is out of reach."""
        labels = self._H.label_count
        with time_share(1 / 5, _GLANCE_SECONDS):
            self._widen(partial(self._play, 1), min(labels, _FEW_LABELS))
        if self._attempt(partial(self._play, 1, labels), 4 / 5):
            moves = len(self._partitions.sizes)
            if not self._attempt(partial(self._play, moves, labels), 3 / 4):
                self._widen(partial(self._play, labels=labels), moves)
        else:
            self._widen(partial(self._play, 1), labels)

    def _widen(self, play: Callable[[int], None], limit: int) -> None:
        size = 2
        while size < limit and self._attempt(partial(play, size), 1):
            size += max(1, size // 2)

    def _play(self, width: int, labels: int) -> None:
        if self._value is not None:
            return
        game = LabelGame(self._partitions, self._rounds, width, labels)
        dual, levels = game.dual()
        if dual >= self._lower:
            self._lower, self._found = dual, Law(levels, self._H.instances, self._H.labels)
        if self._partitions.is_whole and game.is_complete:
            if game.value() != dual:
                raise InternalFault("the game's value differs from the dual game's")
            self._value = dual
        elif dual == self._cap:  # Guessing uniformly concedes no more.
            self._value = dual

    def _play_in_blocks(self) -> None:
        if (gain := gain_in_blocks(self._H, self._rounds)) > self._lower:
            self._lower, self._found = gain, None

    def _check_law(self) -> None:
        if self._value is None and self._lower < self._cap:
            self._attempt(self._play_in_blocks, 1 / 4, 1)
        if self._found is not None:
            report("evaluating the law")
            if self._found.regret_per_round(self._H) * self._rounds != self._lower:
                raise InternalFault("the best law failed its check")
            self._law = self._found

    def _evaluate_martingale(self) -> None:
        if self._law is not None:
            report("evaluating the martingale term")
            self._martingale = self._law.martingale_term_per_round(self._H) * self._rounds

    def _search_loss_trees(self) -> None:
        """The loss at (x, y) is that of the binary question "is h(x) = y?" at the label +1."""
        parts, H = self._partitions, self._H
        found = Solver(parts.one_against_rest(), self._rounds, values=False, trees_only=True).solve()
        assert found.loss_rademacher is not None
        gain = found.loss_rademacher.scaled(Fraction(self._rounds))
        self._loss = gain if parts.is_whole else Interval(gain.lower, self._loss.upper)
        self._obstacle = found.obstacle if parts.is_whole else str(TooLarge())
        if found.loss_tree:
            examples = {}
            for name, _ in set(found.loss_tree):
                column = int(parts.columns[parts.moves[int(name)]])
                examples[name] = H.instances[column], H.labels[column][parts.codes[int(name)]]
            self._loss_tree = tuple(examples[name] for name, _ in found.loss_tree)

    def _result(self, why: str) -> Regret:
        cap, each = min(self._cap, 2 * self._loss.upper), Fraction(1, self._rounds)
        value = Interval(self._lower, cap if self._value is None else self._value)
        term = self._martingale
        martingale = Interval(self._lower, cap) if term is None else Interval(term, term)
        if not value.lower <= value.upper <= martingale.upper <= cap:
            raise InternalFault(f"the chain fails: {value}, then {martingale}, then at most {cap}")
        loss = self._loss.scaled(each)
        chain = Chain.of(value.scaled(each), martingale.scaled(each), loss, len(self._H), self._rounds)
        obstacle = str(TooLarge()) if self._too_large else self._obstacle or why
        return Regret(
            self._rounds,
            None,
            loss_rademacher=loss,
            minimax_regret=value,
            loss_tree=self._loss_tree,
            obstacle=None if chain.decided else obstacle,
            per_round=chain,
            law=self._law,
        )
