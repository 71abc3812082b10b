"""Checks the claims of a certificate, each by the rule that its basis names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module

from dimcheck.checker.witnesses import check_witness
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.errors import Rejected
from dimcheck.runtime.progress import report
from dimcheck.structures.bounds import counting_bound, implied_bound
from dimcheck.structures.certificate import RATE_KINDS
from dimcheck.structures.claim import Claim
from dimcheck.structures.fields import field, malformed
from dimcheck.structures.kinds import KINDS, Kind, kind_named
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Labelling

# Each module has check_refutation(H, kind, depth, evidence), and is imported only if it is needed.
_REFUTATIONS = {"cases": "dimcheck.checker.cases", "drat": "dimcheck.checker.drat"}


def check_claims(H: ConceptClass, claims: Sequence[Claim]) -> None:
    """Raises Rejected, naming the claim, unless every claim holds of the finite class."""
    for index, claim in enumerate(claims):
        check_time()
        report(f"checking {claim}")
        try:
            _check_claim(H, claim, claims[:index])
        except Rejected as error:
            raise Rejected(f"the claim {claim} fails: {error}") from None


def _check_claim(H: ConceptClass, claim: Claim, earlier: Sequence[Claim]) -> None:
    if claim.kind in RATE_KINDS and claim == Claim(claim.kind, "at_most", "constant", "counting"):
        return  # Halving errs at most log2 |H| times.
    if claim.kind in RATE_KINDS or not isinstance(claim.value, int):
        raise Rejected("a finite class has constant rates and finite depths")
    kind = kind_named(claim.kind)
    if kind.name == "vc" and not H.is_binary:
        raise Rejected("vc is defined for binary classes only")
    if claim.basis not in ("witness", "counting", "relation", *_REFUTATIONS):
        raise malformed(f"{claim.basis!r} is no basis for a claim about a finite class")
    if (claim.side == "at_least") != (claim.basis == "witness"):
        raise Rejected("lower bounds, and only they, rest on witnesses")
    if claim.basis == "witness":
        check_witness_claim(H, kind, claim)
    elif claim.basis == "relation":
        _check_relation(H, kind, claim.value, field(claim.evidence, "from", str), earlier)
    elif claim.value < (bound := counting_bound(H, kind)):
        if claim.basis == "counting":
            raise Rejected(f"counting proves only {bound}")
        check: Callable[..., None] = import_module(_REFUTATIONS[claim.basis]).check_refutation
        check(H, kind, claim.value + 1, claim.evidence)
    elif claim.basis != "counting":
        raise Rejected("the proof is not of this depth, which counting alone settles")


def check_witness_claim(H: Labelling, kind: Kind, claim: Claim) -> None:
    if claim.witness is None:
        raise malformed("a claim that rests on a witness has none")
    if kind.depth_of(claim.witness) != claim.value:
        raise Rejected(f"its witness has depth {kind.depth_of(claim.witness)}")
    check_witness(H, kind, claim.witness)


def _check_relation(H: ConceptClass, kind: Kind, bound: int, source: str, earlier: Sequence[Claim]) -> None:
    known = Result.from_claims(source, earlier).upper
    if known is None or source not in KINDS:
        raise Rejected(f"no earlier claim bounds {source}")
    implied = implied_bound(kind, KINDS[source], known, H.is_binary)
    if implied is None or implied > bound:
        raise Rejected(f"it does not follow from {source} <= {known}")
