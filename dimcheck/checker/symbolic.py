"""Checks a certificate about a symbolic class. Every query is built again from the class."""

from __future__ import annotations

from collections.abc import Sequence

from dimcheck.checker.claims import check_witness_claim
from dimcheck.checker.rules import Evidence, check_no_tree, check_rule, conclusions
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.errors import InputError, Rejected
from dimcheck.runtime.progress import report
from dimcheck.structures.bounds import implied_bound
from dimcheck.structures.certificate import RATE_KINDS
from dimcheck.structures.claim import Claim
from dimcheck.structures.fields import field, malformed
from dimcheck.structures.kinds import KINDS, Kind, kind_named
from dimcheck.structures.result import Result

_BASES = ("witness", "counting", "relation", "z3", "rule")


def check_kind(H: SymbolicClass, kind: Kind) -> None:
    """Raises InputError unless this depth is offered for the class."""
    if "smt" not in kind.backends:
        raise InputError(f"{kind.name} needs a table; restrict the symbolic class to finitely many instances")
    kind.check_labels(lambda: H.is_binary)


def related_bound(kind: Kind, source: str, claims: Sequence[Claim]) -> int | None:
    """The bound on a kind that follows from the claims' bound on another."""
    known = Result.from_claims(source, claims).upper
    if known is None or source not in KINDS or source == kind.name:
        return None
    # A claim about vc is only ever made of a binary class.
    return implied_bound(kind, KINDS[source], known, binary="vc" in (kind.name, source))


def check_claims(H: SymbolicClass, claims: Sequence[Claim]) -> None:
    """Raises Rejected, naming the claim, unless every claim holds; Undecided if z3 cannot tell."""
    proved: list[Evidence] = []
    for index, claim in enumerate(claims):
        report(f"checking {claim}")
        try:
            _check_claim(H, claim, claims[:index], proved)
        except Rejected as error:
            raise Rejected(f"the claim {claim} fails: {error}") from None


def _check_claim(H: SymbolicClass, claim: Claim, earlier: Sequence[Claim], proved: list[Evidence]) -> None:
    if claim.basis not in _BASES:
        raise malformed(f"{claim.basis!r} is no basis for a claim about a symbolic class")
    if claim.kind not in RATE_KINDS:
        try:
            check_kind(H, kind_named(claim.kind))
        except InputError as error:
            raise Rejected(str(error)) from None
    if claim.basis == "rule":
        if claim not in conclusions(claim.evidence):
            raise Rejected(f"this is not what rule {claim.evidence['rule']} says")
        if claim.evidence not in proved:
            check_rule(H, claim.evidence)
            proved.append(claim.evidence)
    elif claim.kind in RATE_KINDS or isinstance(claim.value, str):
        # Nobody errs more than once a round.
        if claim.kind not in RATE_KINDS or claim != Claim(claim.kind, "at_most", "linear", "counting"):
            raise Rejected("rates and infinite depths rest on rules")
    elif (claim.side == "at_least") != (claim.basis == "witness"):
        raise Rejected("finite lower bounds, and only they, rest on witnesses")
    elif claim.basis == "witness":
        check_witness_claim(H, kind_named(claim.kind), claim)
    else:
        _check_upper_bound(H, kind_named(claim.kind), claim.value, claim, earlier)


def _check_upper_bound(
    H: SymbolicClass, kind: Kind, bound: int, claim: Claim, earlier: Sequence[Claim]
) -> None:
    if claim.basis == "relation":
        source = field(claim.evidence, "from", str)
        if (implied := related_bound(kind, source, earlier)) is None or implied > bound:
            raise Rejected(f"it does not follow from the earlier claims about {source}")
    elif kind.deepest is None or bound < kind.deepest:
        if claim.basis == "counting":
            raise Rejected("counting says nothing about a symbolic class")
        check_no_tree(H, kind, bound + 1)
