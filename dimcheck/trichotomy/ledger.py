"""Bounds on the depths of a symbolic class: finite ones from z3, infinite ones from proved patterns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from dimcheck.checker.rules import RULES, conclusions
from dimcheck.checker.symbolic import check_kind, related_bound
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.errors import InputError, Undecided
from dimcheck.runtime.deadline import grace, time_left, time_share
from dimcheck.solvers.engine import Settings
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.structures.claim import Claim
from dimcheck.structures.kinds import Kind
from dimcheck.structures.shape import leaf_count, position_count
from dimcheck.structures.witness import build_tree
from dimcheck.trichotomy.embedding import Embedding
from dimcheck.trichotomy.prover import FIRST_TURN_SECONDS, TURN_GROWTH, Attempt, Prover

_SAMPLE_DEPTH = 2
_MOST_SAMPLE_CELLS = 70_000


class SymbolicLedger(Ledger):
    """A depth is infinite when there is a tree of every finite depth."""

    def __init__(self, H: SymbolicClass, settings: Settings, verified: Iterable[Claim] = ()) -> None:
        if settings.backend not in ("auto", "smt"):
            raise InputError(f"a symbolic class has no back end {settings.backend!r}; use auto or smt")
        labelling: Any = H  # The base class asks no more of it than the SMT back end and the checker do.
        super().__init__(labelling, replace(settings, backend="smt"), verified)
        self._class, self._prover = H, Prover(H)
        self._turns: dict[str, float] = {}

    def pursue(self, goals: Sequence[Goal]) -> None:
        for goal in goals:
            check_kind(self._class, goal.kind)
        super().pursue(goals)
        self.death = self.death or self._prover.death

    def _opening_claims(self, kind: Kind) -> list[Claim]:
        H = self._class
        check_kind(H, kind)
        order = () if kind.family == "branching" else None
        stump = build_tree(H, (), [], [H.some_concept], indifferent=kind.indifferent, order=order)
        shape_ends = [] if kind.deepest is None else [Claim(kind.name, "at_most", kind.deepest, "counting")]
        return [Claim.found(kind.name, stump), *shape_ends]

    def _climb(self, goal: Goal) -> None:
        """Neither climbing nor the search for a pattern need end, so they take turns."""
        kind, wanted = goal.kind, partial(self._could_settle, goal.kind)
        while time_left() and self._is_open(goal):
            seconds = self._turns.setdefault(kind.name, FIRST_TURN_SECONDS)
            searching = self._prover.take_turns(wanted, seconds)
            self._use_patterns(goal)
            if not searching:
                super()._climb(goal)
                return
            with time_share(1, 2 * seconds):
                super()._climb(goal)
            if kind.name in self._obstacles:
                self._prover.run(wanted)
                self._use_patterns(goal)
            self._turns[kind.name] = seconds * TURN_GROWTH if time_left() else seconds

    def _could_settle(self, kind: Kind, attempt: Attempt) -> bool:
        name = _unbounded_with(kind)
        if any(name in RULES[evidence["rule"]].infinite for evidence in self._prover.proved):
            return False
        return name in RULES[attempt.rule].infinite and self.result(kind).upper == kind.deepest

    def _use_patterns(self, goal: Goal) -> None:
        """Records an infinite depth, and a finite tree from the pattern for the reader to look at."""
        kind = goal.kind
        for evidence in self._prover.proved:
            if _unbounded_with(kind) not in RULES[evidence["rule"]].infinite:
                continue
            self.claims += [claim for claim in conclusions(evidence) if claim.kind == kind.name]
            if kind.deepest is None and self.result(kind).upper is not None:
                raise self._contradiction(f"{kind.name} is bounded, and rule {evidence['rule']} denies it")
            self.on_progress()
            hint, depth = self._class.hint(evidence["hint"]), goal.threshold or kind.deepest or _SAMPLE_DEPTH
            shape = kind.shape(min(depth, _MOST_SAMPLE_CELLS.bit_length()))
            if leaf_count(shape) * position_count(shape) <= _MOST_SAMPLE_CELLS:
                with suppress(Undecided), grace(0.2):
                    self._record(kind, Claim.found(kind.name, Embedding(self._class, hint, shape).tree(kind)))
            if kind.deepest is None:
                return

    def _apply_relations(self) -> None:
        changed = True
        while changed:
            changed = False
            for kind in self._kinds.values():
                for source in self._kinds:
                    implied, own = related_bound(kind, source, self.claims), self.result(kind).upper
                    if implied is not None and (own is None or implied < own):
                        self.claims.append(
                            Claim(kind.name, "at_most", implied, "relation", None, {"from": source})
                        )
                        changed = True


def _unbounded_with(kind: Kind) -> str:
    """A kind with no bound on its depth only if this one's is as large as can be."""
    if kind.deepest is None:
        return kind.name
    return "lcl" if max(kind.shape(kind.deepest)) > 1 else "littlestone"
