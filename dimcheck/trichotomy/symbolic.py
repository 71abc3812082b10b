"""Classifying a symbolic class."""

from __future__ import annotations

from collections.abc import Sequence

from dimcheck.checker.formula_rules import BY_FORM, has_countable_labels
from dimcheck.checker.rates import RULES, rates_from
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.dimensions.rates import BOUNDS_ORDINARY_TREES, RATE_KINDS
from dimcheck.errors import InternalFault
from dimcheck.runtime.deadline import time_left, why_stopped
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.claim import Claim
from dimcheck.trichotomy.attempts import Attempt
from dimcheck.trichotomy.prover import FIRST_TURN_SECONDS, Prover
from dimcheck.trichotomy.reasons import learnability, reason, what_is_missing, without_look_ahead
from dimcheck.trichotomy.result import Classification, Rate

_WITH_LCLL_TREE = ("infinite-cube", "indifferent-lcll-tree", "lcll-tree")
_WITHOUT_TREE = ("finite-concepts", "linear-integers")


def classify_symbolic(H: SymbolicClass) -> Classification:
    """The rates that the rules prove before the deadline."""
    prover = Prover(H)

    def wanted(attempt: Attempt) -> bool:
        """Beside the rates, what is quick to find out about ordinary trees."""
        if attempt.rule == "lcll-tree" and not attempt.is_slow and prover.may_hold(attempt.rule):
            return attempt.is_hint or not any(each["rule"] in _WITH_LCLL_TREE for each in prover.proved)
        return attempt.is_hint or attempt.rule in (*BY_FORM, "union") or prover.narrows(attempt.rule)

    prover.run(wanted)
    uniform, universal = (_rate(prover, setting) for setting in RATE_KINDS)
    decided = uniform.decided and universal.decided
    littlestone, why = _ordinary_tree(prover, ("dense-thresholds", *_WITH_LCLL_TREE))
    lcll, _ = _ordinary_tree(prover, _WITH_LCLL_TREE)
    # The theorems on agnostic learning are about total classes.
    countable = has_countable_labels(H) and not H.is_partial, "real" not in H.instance_space.sorts.values()
    consequences = [
        *learnability(universal.at_least, universal.at_most, *countable),
        without_look_ahead(littlestone, why),
        *[f"Also, {reason(evidence)}." for evidence in prover.proved if evidence["rule"] == "lcll-tree"][:1],
    ]
    obstacle = "no rule closes the gap" if time_left() > FIRST_TURN_SECONDS else why_stopped()
    return Classification(
        uniform=uniform,
        universal=universal,
        infinite_littlestone_tree=littlestone,
        infinite_lcll_tree=uniform.at_most == "linear" and lcll,
        consequences=tuple(consequences),
        certificate=Certificate(H.digest, H.summary(), _claims(prover)),
        rules=tuple(name for name in RULES if any(evidence["rule"] == name for evidence in prover.proved)),
        hint_failures=tuple(prover.hint_failures),
        obstacle=None if decided else str(prover.death or obstacle),
        fault=None if decided else prover.death,
    )


def _rate(prover: Prover, setting: str) -> Rate:
    least, most = prover.bounds(setting)
    reasons = []
    for side, rate in (("at_least", least), ("at_most", most)):
        for evidence in prover.proved:
            if (setting, side, rate) in rates_from(evidence):
                reasons.append(f"{side.replace('_', ' ')} {rate}: {reason(evidence)}")
                break
    rules = {name: prover.why_not(name) for name in RULES if prover.may_hold(name)}
    return Rate(setting, least, most, (*reasons, *what_is_missing(setting, least, most, rules)))


def _ordinary_tree(prover: Prover, yes: Sequence[str]) -> tuple[bool | None, str]:
    """Whether there is an infinite tree, by the rules that say so and those that deny it; and which does."""
    affirming = next((evidence["rule"] for evidence in prover.proved if evidence["rule"] in yes), None)
    denying = _rule_against_trees(prover)
    if affirming and denying:
        raise InternalFault(f"the rules {affirming} and {denying} contradict each other")
    return (bool(affirming), f"by the rule {affirming or denying}") if affirming or denying else (None, "")


def _rule_against_trees(prover: Prover) -> str | None:
    """One that shows that there is no infinite ordinary Littlestone tree.

    Without one, a learner errs finitely often without look-ahead. That passes to a union as the rates do.
    """
    for evidence in prover.proved:
        if evidence["rule"] in _WITHOUT_TREE or evidence.get("kind") in BOUNDS_ORDINARY_TREES:
            return str(evidence["rule"])
    is_united = any(evidence["rule"] == "union" for evidence in prover.proved)
    return "union" if is_united and all(map(_rule_against_trees, prover.parts)) else None


def _claims(prover: Prover) -> tuple[Claim, ...]:
    """Those about rates come last, as they are the certificate's subject."""
    unbounded = [
        Claim(kind, "at_least", "infinite", "rule", None, evidence)
        for evidence in prover.proved
        for kind in RULES[evidence["rule"]].subject
    ]
    trivial = [Claim(setting, "at_most", "linear", "counting") for setting in RATE_KINDS]
    return (*unbounded, *(prover.claims(prover.proved) or trivial))
