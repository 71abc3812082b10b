"""Closing the gap between bounds: which question to ask next, and for how long."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dimcheck.checker.claims import check_claims
from dimcheck.checker.witnesses import check_witness
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import EngineDied, InputError, InternalFault, OutOfTime, Rejected, Undecided
from dimcheck.runtime.deadline import time_left, time_share, why_stopped
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.progress import report
from dimcheck.solvers import auto
from dimcheck.solvers.engine import Settings, decide
from dimcheck.structures.bounds import counting_bound, implied_bound
from dimcheck.structures.certificate import with_support
from dimcheck.structures.claim import Claim
from dimcheck.structures.kinds import KINDS, Kind
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Tree, Witness, build_set, build_tree

_FIRST_LOOK_SECONDS = 1.0
_EASIER_SECONDS = 5.0
_DESCENT_SHARE = 0.1
_DESCENT_SECONDS = 10.0


@dataclass(frozen=True)
class Goal:
    """A kind's exact depth or, with `threshold`, only whether the depth reaches that."""

    kind: Kind
    threshold: int | None = None


class Ledger:
    """The best claims so far about one finite class. Every witness in it has been checked."""

    def __init__(self, H: ConceptClass, settings: Settings, verified: Iterable[Claim] = ()) -> None:
        self.H, self.settings = H, settings
        self.claims = list(verified)
        self.death: EngineDied | None = None
        self.on_progress: Callable[[], object] = lambda: None
        """Called after each new bound."""
        self._kinds: dict[str, Kind] = {}
        self._obstacles: dict[str, str] = {}

    def result(self, kind: Kind) -> Result:
        if kind.name not in self._kinds:
            self._open(kind)
        return Result.from_claims(kind.name, self.claims, self._obstacles.get(kind.name) or why_stopped())

    def pursue(self, goals: Sequence[Goal]) -> None:
        """Narrows the bounds until the goals are met or time runs out.

        A crash stops one kind, and is kept in `death`. Evidence that fails its check stops all, and raises
        InternalFault. Either way the ledger's bounds still hold.
        """
        for goal in goals:
            goal.kind.check_backend(self.settings.backend)
            self.result(goal.kind)
        try:
            with crash_as_death():
                self._share_time(goals)
        except InternalFault as fault:
            self._obstacles = dict.fromkeys(self._kinds, str(fault)) | self._obstacles
            if not isinstance(fault, EngineDied):
                raise
            self.death = fault

    def _share_time(self, goals: Sequence[Goal]) -> None:
        """Gives every goal a first look, then shares the time that is left among the open ones."""
        if len(goals) > 1:
            for goal in goals:
                with time_share(1 / (4 * len(goals)), _FIRST_LOOK_SECONDS):
                    self._climb(goal)
        while time_left() and (waiting := [goal for goal in goals if self._is_open(goal)]):
            for index, goal in enumerate(waiting):
                with time_share(1 / (len(waiting) - index)):
                    self._climb(goal)

    @property
    def kinds(self) -> list[Kind]:
        """Those asked about so far."""
        return list(self._kinds.values())

    def best_claims(self, kind: Kind) -> list[Claim]:
        """The strongest claim of each side, after those that they rest on."""
        result = self.result(kind)
        lower = [claim for claim in self.claims if claim.kind == kind.name and claim.side == "at_least"]
        best = [claim for claim in lower if claim.value == result.lower][-1:]
        best += [claim for claim in lower if claim.value == "infinite"][-1:]
        best += [result.upper_claim] if result.upper_claim else []
        return [needed for claim in best for needed in self.support(claim)]

    def support(self, claim: Claim) -> list[Claim]:
        """The claim, after those that it rests on."""
        return with_support(claim, self.claims)

    def _open(self, kind: Kind) -> None:
        self.claims += self._opening_claims(kind)
        self._kinds[kind.name] = kind
        self._apply_relations()

    def _opening_claims(self, kind: Kind) -> list[Claim]:
        """What is known of a kind before any search."""
        kind.check_labels(lambda: self.H.is_binary)
        return [
            Claim.found(kind.name, _depth_zero(self.H, kind)),
            Claim(kind.name, "at_most", counting_bound(self.H, kind), "counting"),
        ]

    def _next_depth(self, goal: Goal) -> int | None:
        known = self.result(goal.kind)
        if goal.threshold is None:
            return None if known.decided else known.lower + 1
        return goal.threshold if known.settles(at_least=goal.threshold) is None else None

    def _is_open(self, goal: Goal) -> bool:
        return goal.kind.name not in self._obstacles and self._next_depth(goal) is not None

    def _climb(self, goal: Goal) -> None:
        """Asks for deeper and deeper witnesses. A question that takes all the time leaves a little over."""
        kind = goal.kind
        try:
            while time_left() and self._is_open(goal) and (depth := self._next_depth(goal)):
                can_descend = goal.threshold is None and (self.result(kind).upper or 0) > depth
                with time_share(1 - _DESCENT_SHARE * can_descend), crash_as_death():
                    self._ask(kind, depth)
            return
        except OutOfTime:
            pass
        except Undecided as error:
            self._obstacles[kind.name] = str(error)
        except EngineDied as error:
            self._obstacles[kind.name], self.death = str(error), error
        if goal.threshold is None:
            self._descend(kind)

    def _descend(self, kind: Kind) -> None:
        """Narrows the bounds of a kind that is stuck: from other kinds, and from above, which is easy."""
        with suppress(Undecided, EngineDied), time_share(1, _DESCENT_SECONDS), crash_as_death():
            check_time()
            if self.settings.backend == "auto":
                known_trees = [claim.witness for claim in self.claims if isinstance(claim.witness, Tree)]
                if tree := auto.borrowed_witness(self.H, kind, self.result(kind).lower, known_trees):
                    self._record(kind, Claim.found(kind.name, tree))
                if kind.name not in ("littlestone", "graph"):
                    with time_share(0.5):
                        self._climb(Goal(KINDS["littlestone"]))
            while (known := self.result(kind)).upper is not None and known.upper > known.lower + 1:
                self._ask(kind, known.upper)

    def _ask(self, kind: Kind, depth: int) -> None:
        """Settles whether the depth is reached."""
        check_time()
        report(f"{self.result(kind)}; trying {depth}")
        if self.settings.backend != "auto":
            self._record(kind, decide(self.H, kind, depth, self.settings))
            return
        claim = auto.decide_quickly(self.H, kind, depth, self.settings)
        if claim is None:
            for other, needed in auto.easier_questions(kind, depth, self.H.is_binary):
                with time_share(0.2, _EASIER_SECONDS):
                    self._climb(Goal(other, needed))
                if self.result(kind).settles(at_least=depth) is not None:
                    return
            report(f"{self.result(kind)}; trying {depth}")
        self._record(kind, claim or auto.decide_fully(self.H, kind, depth, self.settings))

    def _record(self, kind: Kind, claim: Claim) -> None:
        try:
            if claim.witness is not None:
                check_witness(self.H, kind, claim.witness)
            elif self.settings.check and isinstance(self.H, ConceptClass):
                check_claims(self.H, [claim])
        except (Rejected, InputError) as error:
            raise InternalFault(f"dimcheck's own evidence for {claim} failed its check: {error}") from None
        self.claims.append(claim)
        self._apply_relations()
        for known in map(self.result, self._kinds.values()):
            if known.upper is not None and known.lower > known.upper:
                raise self._contradiction(f"the bounds on {known.kind} cross: {known.lower} > {known.upper}")
        self.on_progress()

    def _contradiction(self, message: str) -> InternalFault:
        """Some proof is wrong, so only what is plain to see stays: witnesses and counts."""
        self.claims = [claim for claim in self.claims if claim.basis in ("witness", "counting")]
        return InternalFault(message)

    def _apply_relations(self) -> None:
        # A back end that is asked for by name answers by itself, so that it can cross-check the others.
        changed = self.settings.backend == "auto"
        while changed:
            changed = False
            uppers = {name: self.result(kind).upper for name, kind in self._kinds.items()}
            for kind in self._kinds.values():
                for source, bound in uppers.items():
                    if bound is None or source == kind.name or source not in KINDS:
                        continue
                    implied, own = (
                        implied_bound(kind, KINDS[source], bound, self.H.is_binary),
                        uppers[kind.name],
                    )
                    if implied is not None and own is not None and implied < own:
                        self.claims.append(
                            Claim(kind.name, "at_most", implied, "relation", None, {"from": source})
                        )
                        uppers[kind.name], changed = implied, True


def _depth_zero(H: ConceptClass, kind: Kind) -> Witness:
    if kind.family == "set":
        return build_set(H, [], H.concepts[:1])
    order = () if kind.family == "branching" else None
    return build_tree(H, (), [], H.concepts[:1], indifferent=kind.indifferent, order=order)
