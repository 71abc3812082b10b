"""Writing certificates, and checking them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import TYPE_CHECKING, Any

from dimcheck.api.sources import Source, as_class, ledger_for
from dimcheck.checker.claims import check_claims
from dimcheck.classes.table import ConceptClass
from dimcheck.engines.engine import Settings
from dimcheck.engines.ledger import Goal
from dimcheck.errors import InputError, Rejected, Undecided
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, grace, time_limit
from dimcheck.runtime.files import PathLike
from dimcheck.structures.certificate import RATE_KINDS, Certificate, read_evidence
from dimcheck.structures.claim import Claim
from dimcheck.structures.kinds import Kind, kind_named

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

Evidence = Certificate | Mapping[str, Any] | PathLike

_GRACE_SECONDS = 0.3


def certify(
    H: Source,
    kind: str | Kind = "littlestone",
    *,
    at_least: int | None = None,
    at_most: int | None = None,
    resume: Evidence | None = None,
    check: bool = True,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Certificate:
    """A certificate of the exact depth, or of one bound.

    Raises Undecided if no proof is ready in time, and Rejected if the bound is false; either carries a
    certificate of what was proved. `resume` is a certificate to go on from, once verified. With
    `check=False` the proof of the upper bound is not replayed before it is returned.

    >>> print(certify("thresholds:n=7", "lcl").result())
    lcl = 1
    """
    subject = kind_named(kind)
    if at_least is not None and at_most is not None:
        raise InputError(
            "give at most one of at_least and at_most; with neither, the exact depth is certified"
        )
    _check_depths(at_least, at_most)
    threshold = at_least if at_most is None else at_most + 1
    with time_limit(timeout):
        concepts = as_class(H)
        earlier = () if resume is None else verify(concepts, resume, timeout=None).claims
        ledger = ledger_for(concepts, Settings(backend, True, jobs, scheduler, check), earlier)
        ledger.pursue([Goal(subject, threshold)])
    claims, result = ledger.best_claims(subject), ledger.result(subject)
    certificate = Certificate(concepts.digest, concepts.summary(), tuple(claims))
    holds = (result.decided or None) if threshold is None else result.settles(at_least, at_most)
    if holds is None:
        failure = ledger.death or Undecided(f"{result}: {result.obstacle}", result)
        failure.certificate = certificate
        raise failure
    if not holds:
        raise Rejected(f"the claim is false: {result.summary}", certificate)
    return certificate


def verify(
    H: Source,
    certificate: Evidence,
    *,
    kind: str | Kind | None = None,
    exactly: int | None = None,
    at_least: int | None = None,
    at_most: int | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Certificate:
    """Checks a certificate or a hand-written tree against the class, and returns it as a Certificate.

    Raises Rejected if it fails, or if the stated depth does not follow from it. That depth is of `kind`,
    by default the kind of the certificate's last claim.
    """
    _check_depths(exactly, at_least, at_most)
    subject = kind_named(kind).name if kind else None
    with time_limit(timeout):
        concepts = as_class(H)
        verified = _as_certificate(concepts, certificate)
        if verified.class_hash != concepts.digest:
            raise Rejected(f"the certificate belongs to another class{_reading_hint(concepts, verified)}")
        _check(concepts, verified.claims)
    if subject and subject not in verified.kinds:
        raise Rejected(f"the certificate says nothing about {subject}", verified)
    asked = [(exactly, exactly, "="), (at_least, None, ">="), (None, at_most, "<=")]
    for least, most, sign in asked:
        if (least, most) != (None, None):
            result = verified.result(subject)
            if result.kind in RATE_KINDS:
                raise InputError("the certificate is of rates; name the kind whose depth is meant")
            if not result.settles(least, most):
                claim = f"{result.kind} {sign} {most if least is None else least}"
                raise Rejected(f"{claim} does not follow: the certificate proves {result.summary}", verified)
    return verified


def save_unless_weaker(H: Source, certificate: Certificate, path: PathLike) -> Certificate:
    """Writes the certificate, with any stronger bound that the file holds for the same class and kind.

    Returns what the file then holds. A stronger bound is dropped only if it is rejected.
    """
    with suppress(InputError, Rejected):
        old = Certificate.load(path) if os.path.isfile(path) else certificate
        if old.class_hash == certificate.class_hash and old.improves_on(certificate):
            with suppress(Undecided), grace(_GRACE_SECONDS):
                verify(H, old, timeout=None)
            certificate = old.joined(certificate)
    certificate.save(path)
    return certificate


def _check_depths(*depths: int | None) -> None:
    if not all(depth is None or (isinstance(depth, Integral) and depth >= 0) for depth in depths):
        raise InputError("a depth is a whole number, 0 or more")


def _check(H: ConceptClass | SymbolicClass, claims: Sequence[Claim]) -> None:
    if isinstance(H, ConceptClass):
        check_claims(H, claims)
    else:
        from dimcheck.checker import symbolic

        symbolic.check_claims(H, claims)


def _as_certificate(H: ConceptClass | SymbolicClass, evidence: Evidence) -> Certificate:
    if isinstance(evidence, Certificate):
        # Through JSON, so that one made by hand has the form that the checker relies on.
        return Certificate.from_json(evidence.to_json())
    from dimcheck.workbench.handwritten import claims_of, parse_written

    parsed = parse_written(evidence if isinstance(evidence, Mapping) else read_evidence(evidence))
    if isinstance(parsed, Mapping) and "class_hash" in parsed:
        return Certificate.from_json(parsed)
    return Certificate(H.digest, H.summary(), claims_of(H, parsed))


def _reading_hint(H: ConceptClass | SymbolicClass, certificate: Certificate) -> str:
    now = H.summary()
    changes = [
        f"{key.replace('_', ' '):.40} {json.dumps(then):.40} there and {json.dumps(now.get(key))} here"
        for key, then in certificate.reading.items()
        if now.get(key) != then and key.isidentifier()
    ]
    return f" ({', '.join(changes[:4])})" if changes else ""
