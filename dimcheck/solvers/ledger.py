"""Closing the gap between bounds: which question to ask next, and for how long."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.relations import link
from dimcheck.errors import EngineDied, InputError, InternalFault, OutOfTime, Rejected, Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.model.pattern import Pattern
from dimcheck.runtime.deadline import time_left, time_share, why_stopped
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.progress import report
from dimcheck.solvers.accelerators.borrowing import borrowed_witness, easier_questions
from dimcheck.solvers.choice import by_sat_if_it_fits, decide, kinds_for, may_use_structure, solver_for
from dimcheck.solvers.inference import Inference, are_equal
from dimcheck.solvers.interfaces import Search, decides_in_stages, keeps_search
from dimcheck.solvers.settings import Settings
from dimcheck.structures.certificate import with_support
from dimcheck.structures.claim import Claim, Number, check
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Tree

_FIRST_LOOK_SECONDS = 1.0
_EASIER_SECONDS = 5.0
_DESCENT_SHARE = 0.1
_DESCENT_SECONDS = 10.0
_LITTLESTONE = kind_named("littlestone")
_STAND_INS = ("littlestone", "lcl", "lcll")  # These have compiled searches.


@dataclass(frozen=True)
class Goal:
    """A kind's exact depth or, with `threshold`, only whether the depth reaches that, or passes it."""

    kind: Dimension
    threshold: Number | None = None
    must_pass: bool = False

    def is_met(self, known: Result) -> bool:
        if self.threshold is None:
            return known.decided
        return known.settles(*((None, self.threshold) if self.must_pass else (self.threshold,))) is not None


class Ledger:
    """The best claims so far about one class. Every witness in it has been checked."""

    def __init__(self, H: Any, settings: Settings, verified: Iterable[Claim] = ()) -> None:
        self.H, self.settings = H, settings
        self.claims = list(verified)
        self.death: EngineDied | None = None
        self.on_progress: Callable[[], object] = lambda: None
        """Called after each new bound."""
        self._kinds: dict[str, Dimension] = {}
        self._obstacles: dict[str, str] = {}
        self._results: dict[tuple[str, int, str], Result] = {}
        self._claims_about: defaultdict[str, list[Claim]] = defaultdict(list)
        self._claims_sorted = 0
        self._searches: dict[str, Search] = {}
        self._illustrated: set[str] = set()
        self._structured: set[str] = set()
        self._inference = Inference(H, self.result)
        # On a table, a back end that is asked for by name answers by itself, to cross-check the others.
        self._infers = settings.backend == "auto" or not isinstance(H, ConceptClass)

    def result(self, kind: Dimension) -> Result:
        if kind.name not in self._kinds:
            self._open(kind)
        for claim in self.claims[self._claims_sorted :]:
            self._claims_about[claim.kind].append(claim)
        self._claims_sorted, own = len(self.claims), self._claims_about[kind.name]
        key = kind.name, len(own), self._obstacles.get(kind.name) or why_stopped()
        if key not in self._results:
            self._results[key] = Result.from_claims(kind.name, own, key[2])
        return self._results[key]

    def pursue(self, goals: Sequence[Goal]) -> None:
        """Narrows the bounds until the goals are met or time runs out.

        A crash stops one kind, and is kept in `death`. Evidence that fails its check stops all, and raises
        InternalFault. Either way the ledger's bounds still hold.
        """
        for goal in goals:
            kinds_for([goal.kind], self.settings.backend)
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
        if len(goals) > 1 or any(self._equal_kind(g.kind, goals) for g in goals):
            for goal in goals:
                with time_share(1 / (4 * len(goals)), _FIRST_LOOK_SECONDS):
                    self._climb(goal)
        while time_left():
            steps = [partial(self._illustrate, goal.kind) for goal in goals if self._lacks_witness(goal)]
            waiting = (self._stand_in(goal, goals) for goal in goals if self._is_open(goal))
            steps += [partial(self._climb, goal) for goal in {g.kind.name: g for g in waiting}.values()]
            if not steps:
                return
            for index, step in enumerate(steps):
                with time_share(1 / (len(steps) - index)):
                    step()

    def _stand_in(self, goal: Goal, goals: Sequence[Goal]) -> Goal:
        """Kinds that are equal on this class take one share of the time, for the one with the best search."""
        other = replace(goal, kind=self._equal_kind(goal.kind, goals) or goal.kind)
        return other if self._is_open(other) else goal

    def _equal_kind(self, kind: Dimension, goals: Sequence[Goal]) -> Dimension | None:
        """A kind with no witnesses of lower bounds loses none, so it may take one that was not asked for."""
        asked = [goal.kind.name for goal in goals] if isinstance(kind, Pattern) else _STAND_INS
        others = (kind_named(name) for name in _STAND_INS if name in asked and name != kind.name)
        is_auto = self.settings.backend == "auto"
        return next((other for other in others if is_auto and are_equal(self.H, kind, other)), None)

    @property
    def kinds(self) -> list[Dimension]:
        """Those asked about so far."""
        return list(self._kinds.values())

    def best_claims(self, kind: Dimension) -> list[Claim]:
        """The strongest claim of each side, after those that they rest on."""
        result = self.result(kind)
        best = [result.lower_claim, result.infinite_claim, result.upper_claim]
        return [needed for claim in best if claim for needed in self.support(claim)]

    def support(self, claim: Claim) -> list[Claim]:
        """The claim, after those that it rests on."""
        return with_support(claim, self.claims)

    def _open(self, kind: Dimension) -> None:
        H, is_table = self.H, isinstance(self.H, ConceptClass)
        kind.check_class(H)
        if isinstance(kind, Pattern):
            self.claims.append(
                Claim.found(kind, 0, kind.witness(H, 0, [], H.concepts[:1] if is_table else [H.some_concept]))
            )
        else:
            self.claims.append(Claim.about(kind, "at_least", 0, "counting"))
        if (most := kind.counting_bound(H) if is_table else kind.largest) < math.inf:
            self.claims.append(Claim.about(kind, "at_most", int(most), "counting"))
        self._kinds[kind.name] = kind
        if self._infers:
            self._inference.add(kind)
            self._infer(kind.name)

    def _next_depth(self, goal: Goal) -> int | None:
        if goal.is_met(known := self.result(goal.kind)):
            return None
        if goal.threshold is None:
            return math.floor(known.lower) + 1
        return math.floor(goal.threshold) + 1 if goal.must_pass else math.ceil(goal.threshold)

    def _is_open(self, goal: Goal) -> bool:
        return goal.kind.name not in self._obstacles and self._next_depth(goal) is not None

    def _climb(self, goal: Goal) -> None:
        """Asks for deeper and deeper witnesses. A question that takes all the time leaves a little over."""
        kind = goal.kind
        try:
            while time_left() and self._is_open(goal) and (depth := self._next_depth(goal)):
                can_descend = goal.threshold is None and (self.result(kind).upper or 0) > depth
                with time_share(1 - _DESCENT_SHARE * can_descend), crash_as_death():
                    if goal.threshold is None or not self._short_search_settles(kind, depth):
                        self._ask(kind, depth)
        except OutOfTime:
            pass
        except Undecided as error:
            self._obstacles[kind.name] = str(error)
        except EngineDied as error:
            self._obstacles[kind.name], self.death = str(error), error
        if goal.is_met(self.result(kind)):
            return
        if kind.name not in self._inference.stuck:
            self._inference.stuck.add(kind.name)
            self._draw_conclusions(kind.name)
        if goal.threshold is None:
            self._descend(kind)

    def _lacks_witness(self, goal: Goal) -> bool:
        """Where counting or a relation gave the bound that a witness would prove, users still want one."""
        kind, known = goal.kind, self.result(goal.kind)
        if goal.threshold is not None or kind.name in self._illustrated or not known.decided:
            return False
        if kind.witness_side == "at_most":
            return not known.witness
        return isinstance(kind, Pattern) and not known.witness and not known.infinite

    def _illustrate(self, kind: Dimension) -> None:
        self._illustrated.add(kind.name)
        is_upper = kind.witness_side == "at_most"
        share = time_share(0.5, _FIRST_LOOK_SECONDS) if is_upper else time_share(1)
        with suppress(Undecided, EngineDied), share, crash_as_death():
            self._ask(kind, int(self.result(kind).lower) + is_upper)

    def _descend(self, kind: Dimension) -> None:
        """Narrows the bounds of a kind that is stuck: from other kinds, and from above, which is easy."""
        with suppress(Undecided, EngineDied), time_share(1, _DESCENT_SECONDS), crash_as_death():
            check_time()
            if self.settings.backend == "auto":
                known_trees = [claim.witness for claim in self.claims if isinstance(claim.witness, Tree)]
                if claim := borrowed_witness(self.H, kind, int(self.result(kind).lower), known_trees):
                    self._record(claim)
                if kind.name != _LITTLESTONE.name and link(self.H, kind, _LITTLESTONE):
                    with time_share(0.5):
                        self._climb(Goal(_LITTLESTONE))
            while (known := self.result(kind)).upper is not None and known.upper > known.lower + 1:
                self._ask(kind, math.floor(known.upper))

    def _ask(self, kind: Dimension, depth: int) -> None:
        """Settles whether the depth is reached. If values are fractions, it may only narrow the bounds."""
        check_time()
        report(f"{self.result(kind)}; trying {depth}")
        size, solver = depth - (kind.witness_side == "at_most"), solver_for(kind, self.settings.backend)
        if keeps_search(solver):
            if kind.name not in self._searches:
                self._searches[kind.name] = solver.search_for(self.H, kind)
            level = max(depth - 1, self.result(kind).lower)
            self._record(*self._searches[kind.name].bounds(level, self.settings.prove))
            if self.result(kind).decided:
                del self._searches[kind.name]  # Its tables may be large.
            return
        if self.settings.backend != "auto" or not decides_in_stages(solver):
            if not self._structure_settles(kind, depth):
                self._record(decide(self.H, kind, size, self.settings))
            return
        claim = solver.decide_quickly(self.H, kind, size, self.settings)
        if claim is None:
            if self._structure_settles(kind, depth):
                return
            for other, needed in easier_questions(self.H, kind, size):
                with time_share(0.2, _EASIER_SECONDS):
                    self._climb(Goal(other, needed))
                if self.result(kind).settles(at_least=depth) is not None:
                    return
            report(f"{self.result(kind)}; trying {depth}")
        self._record(claim or solver.decide_fully(self.H, kind, size, self.settings))

    def _awaits_structure(self, kind: Dimension) -> bool:
        is_auto = self.settings.backend == "auto"
        return is_auto and kind.name not in self._structured and may_use_structure(self.H, kind)

    def _short_search_settles(self, kind: Dimension, depth: int) -> bool:
        """One bound may be far easier than a factor's value. A solver with stages has its own first look."""
        if self._awaits_structure(kind) and not decides_in_stages(solver_for(kind, "auto")):
            with suppress(Undecided), time_share(0.2, _FIRST_LOOK_SECONDS):
                self._record(decide(self.H, kind, depth, self.settings))
                return True
        return False

    def _structure_settles(self, kind: Dimension, depth: int) -> bool:
        """Takes the bounds that the table's structure gives, once for each kind."""
        if not self._awaits_structure(kind):
            return False
        from dimcheck.solvers.structure.bounds import structural_claims

        known = self.result(kind)
        for claim in structural_claims(
            self.H, kind, int(known.lower), int(known.upper or 0), self._solve_part
        ):
            self._record(claim)
        self._structured.add(kind.name)
        return known.settles(at_least=depth) is None and self.result(kind).settles(at_least=depth) is not None

    def _solve_part(self, part: ConceptClass, kind: Dimension) -> list[Claim]:
        """The best claims about a part of the class. Their proofs are checked with the claim on the whole."""
        ledger = Ledger(part, replace(self.settings, check=False))
        ledger.pursue([Goal(kind)])
        return ledger.best_claims(kind)

    def _needs_check(self, claim: Claim) -> bool:
        """A witness always does, or a table that stands for one. A check of z3 would only ask again.
        So would one of `cores`, which the checker itself has just found.
        """
        is_found = claim.witness is not None or (claim.basis, claim.side) == ("values", "at_least")
        is_repeat = claim.basis == "z3" or claim.evidence.get("method") == "cores"
        return is_found or (self.settings.check and not is_repeat)

    def _record(self, *found: Claim) -> None:
        claims = [by_sat_if_it_fits(self.H, self._kinds[each.kind], each, self.settings) for each in found]
        try:
            check(self.H, filter(self._needs_check, claims), self.settings.jobs)
        except (Rejected, InputError) as error:
            stated = " and ".join(map(str, claims))
            raise InternalFault(f"dimcheck's own evidence for {stated} failed its check: {error}") from None
        self.claims += claims
        self._draw_conclusions(*(claim.kind for claim in claims))

    def _draw_conclusions(self, *changed: str) -> None:
        self._infer(*changed)
        for known in map(self.result, self._kinds.values()):
            lower = math.inf if known.infinite else known.lower
            if known.upper is not None and lower > known.upper:
                raise self._contradiction(f"the bounds on {known.kind} cross: {lower} > {known.upper}")
        self.on_progress()

    def _contradiction(self, message: str) -> InternalFault:
        """Some proof is wrong, so only what is plain to see stays: witnesses and counts."""
        self.claims = [claim for claim in self.claims if claim.basis in ("witness", "counting")]
        self._results.clear()
        self._claims_about.clear()
        self._claims_sorted = 0
        return InternalFault(message)

    def _infer(self, *changed: str) -> None:
        for claim in self._inference.consequences(changed):  # Each may rest on the one before.
            self.claims.append(claim)
