"""The search for rules that apply to a symbolic class. Only the checker decides that one does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from dimcheck.checker.formula_rules import BY_FORM
from dimcheck.checker.rates import RULES, Evidence, rates_from
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.rates import RATE_KINDS, RATES
from dimcheck.errors import EngineDied, InputError, InternalFault, OutOfTime, Rejected, Undecided
from dimcheck.model.formulas.formula import Value
from dimcheck.model.formulas.union import parts_of, values_of
from dimcheck.runtime.deadline import time_left, time_share, why_stopped
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.progress import report
from dimcheck.solvers.formulas.ledger import FormulaLedger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim
from dimcheck.trichotomy.attempts import Attempt, attempts_with_gap, checked, first_attempts, searches
from dimcheck.trichotomy.result import Rate

FIRST_TURN_SECONDS = 0.3
TURN_GROWTH = 4
_UNHURRIED_SECONDS = 5.0  # For what is no search. A bound by rank that is cut short is not tried again.
_RUNGS_AT_ONCE = 2

Wanted = Callable[[Attempt], bool]
_UNITING = Attempt("union", dict, "union")
"""It is never run. Whoever wants it wants the upper bounds of a union's parts."""


def _claims_from(proved: Iterable[Evidence]) -> list[Claim]:
    return [Claim(*bound, "rule", None, evidence) for evidence in proved for bound in rates_from(evidence)]


def _selector(H: SymbolicClass) -> str | None:
    """A variable of the concept with few values, if the label first branches on it, as in a union."""
    last = H.formula.steps[-1]
    names = list(H.formula.part(last.arguments[0]).variables) if last.operation == "ite" else []
    sort = H.concept_space.declared.get(names[0]) if len(names) == 1 else None
    return names[0] if sort and values_of(sort) else None


class Prover:
    """Gives the open attempts their turns, and keeps what they prove.

    `depths` holds the bounds on the class's depths. They prove rates, and rule out patterns.
    """

    def __init__(self, H: SymbolicClass, depths: FormulaLedger | None = None) -> None:
        self._H, self._depths = H, depths or FormulaLedger(H, Settings())
        self.proved: list[Evidence] = []
        self.death: EngineDied | None = None
        self._failures: dict[str, str] = {}
        self._first, self._searches = list(first_attempts(H, self._depths)), list(searches(H, self._depths))
        self._hint_failures: dict[str, str] = {}
        self._selector = _selector(H)
        self._lifted: list[Evidence] = []

    @property
    def hint_failures(self) -> list[str]:
        waiting = [a.ladder for a in self._first if a.is_hint]
        late = [f"{hint} is not used: {why_stopped()} before it was checked" for hint in waiting]
        return [*self._hint_failures.values(), *late]

    def why_not(self, rule: str) -> str:
        return self._failures.get(rule, "it was not shown to hold")

    def claims(self, proved: Sequence[Evidence]) -> list[Claim]:
        """What some of the proved rules say of the rates, after the bounds on depths that they rest on."""
        bounds = [self._depths.result(kind_named(e["from"])).upper_claim for e in proved if "from" in e]
        premises = {id(step): step for bound in bounds if bound for step in self._depths.support(bound)}
        return [*premises.values(), *_claims_from(proved)]

    def bounds(self, setting: str) -> tuple[str, str]:
        """The least and the greatest rate that is still possible."""
        if not (rate := Rate.from_claims(setting, _claims_from(self.proved))).possible:
            names = ", ".join(evidence["rule"] for evidence in self.proved)
            raise InternalFault(f"the rules {names} contradict each other on the {setting} rate")
        return rate.at_least, rate.at_most

    def may_hold(self, name: str) -> bool:
        """Whether what is proved, of the rates and of the depths, leaves room for a rule."""
        rule, depths = RULES[name], self._depths
        if any(kind.name in rule.infinite and depths.result(kind).upper is not None for kind in depths.kinds):
            return False
        return all(
            least <= rate if rule.side == "at_most" else rate <= most
            for least, rate, most in self._places(name)
        )

    def narrows(self, name: str) -> bool:
        """Whether a rule can still hold, and would then tighten a bound."""
        is_upper = RULES[name].side == "at_most"
        gains = (rate < most if is_upper else least < rate for least, rate, most in self._places(name))
        return any(gains) and self.may_hold(name)

    def _places(self, name: str) -> list[tuple[int, ...]]:
        """For each rate that a rule bounds: the least that is possible, the rule's own, and the greatest."""
        ends = map(self.bounds, RULES[name].settings)
        return [tuple(map(RATES.index, (least, RULES[name].rate, most))) for least, most in ends]

    def seek_gap(self, gap: Value) -> None:
        """Adds the searches for cubes whose two labels are at least so far apart."""
        self._searches += attempts_with_gap(self._H, gap)
        for part in self.parts:
            part.seek_gap(gap)

    def run(self, wanted: Wanted) -> None:
        """Goes on until nothing that is wanted is open, or time runs out."""
        seconds = FIRST_TURN_SECONDS
        while self.take_turns(wanted, seconds):
            seconds *= TURN_GROWTH

    def take_turns(self, wanted: Wanted, seconds: float) -> bool:
        """One round. Returns whether anything that is wanted is still open, and has time."""
        self._go_through(self._first, wanted, unhurried := max(seconds, _UNHURRIED_SECONDS))
        are_open = []
        # A union's parts are simpler than the whole, and have all its rates and patterns.
        parts = self.parts if time_left() and any(map(wanted, self._searches)) else []
        for number, part in enumerate(parts):
            are_open.append(part.take_turns(partial(self._serves, wanted, part), seconds))
            self.death = self.death or part.death
            self._lift_patterns(number)
            self._go_through(self._first, wanted, unhurried)
        for setting in RATE_KINDS if parts else ():
            self._unite(setting)
        if not parts:
            self._go_through(self._searches, wanted, seconds)
            are_open.append(any(map(wanted, self._searches)))
        # Turns that take half of the time that is left would never use it up.
        return time_left() > FIRST_TURN_SECONDS / 4 and (any(are_open) or any(map(wanted, self._first)))

    def _go_through(self, attempts: list[Attempt], wanted: Wanted, seconds: float) -> None:
        stuck: Counter[str] = Counter()
        for attempt in list(attempts):
            is_due = seconds > FIRST_TURN_SECONDS or not attempt.is_slow
            if time_left() and is_due and stuck[attempt.ladder] < _RUNGS_AT_ONCE and wanted(attempt):
                report(f"trying the rule {attempt.rule}")
                with time_share(1 / 2, seconds):
                    if self._finishes(attempt):
                        attempts.remove(attempt)
                    else:
                        stuck[attempt.ladder] += 1

    def _finishes(self, attempt: Attempt) -> bool:
        try:
            with crash_as_death():
                self.proved.append(attempt.run())
        except OutOfTime:
            return False
        except (Rejected, Undecided, EngineDied) as error:
            if isinstance(error, EngineDied):
                self.death = error
            if isinstance(error, Rejected):
                self._failures[attempt.rule] = str(error)
            if attempt.is_hint:
                verdict = "refused" if isinstance(error, Rejected) else "not used"
                self._hint_failures[attempt.ladder] = f"{attempt.ladder} is {verdict}: {error}"
        return True

    @cached_property
    def parts(self) -> list[Prover]:
        """One for each part of a union, and none for any other class."""
        with suppress(InputError, Undecided):
            return list(map(Prover, parts_of(self._H, self._selector))) if self._selector else []
        return []

    def _serves(self, wanted: Wanted, part: Prover, attempt: Attempt) -> bool:
        """Whether an attempt on a part is of use to the whole. An upper bound may be one that it lacks."""
        rule = RULES[attempt.rule]
        if attempt is _UNITING:
            return wanted(attempt)
        if rule.side == "at_least":
            return wanted(attempt) and part.may_hold(attempt.rule)
        places = zip(self._places(attempt.rule), part._places(attempt.rule))
        gains = (rate < most and max(least, rate) < own for (least, rate, most), (_, _, own) in places)
        return attempt.rule in BY_FORM or (wanted(_UNITING) and any(gains) and part.may_hold(attempt.rule))

    def _lift_patterns(self, number: int) -> None:
        """A part's pattern is the whole's, with the variable that picks that part."""
        assert self._selector
        picked = {self._selector: str(values_of(self._H.concept_space.declared[self._selector])[number])}
        for evidence in self.parts[number].proved:
            if hint := evidence.get("hint"):
                whole = {**evidence, "hint": {**hint, "concept": picked | hint["concept"]}}
                if whole not in self._lifted:
                    self._lifted.append(whole)
                    self._first.append(Attempt(whole["rule"], partial(checked, self._H, whole), "lifted"))

    def _unite(self, setting: str) -> None:
        """The worst of the parts' upper bounds is the whole's."""
        rates = [part.bounds(setting)[1] for part in self.parts]
        if RATES.index(rate := max(rates, key=RATES.index)) < RATES.index(self.bounds(setting)[1]):
            proofs = [
                part.claims([e for e in part.proved if (setting, "at_most", own) in rates_from(e)][:1])
                for part, own in zip(self.parts, rates)
            ]
            parts = [[claim.to_json() for claim in claims] for claims in proofs]
            details = {"variable": self._selector, "setting": setting, "rate": rate, "parts": parts}
            self.proved.append({"rule": "union", **details})
