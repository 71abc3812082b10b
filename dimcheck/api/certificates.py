"""Writing certificates, and checking them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Rational
from typing import TYPE_CHECKING, Any

from dimcheck.api.certificate_file import CertificateFile, checked, reading_hint
from dimcheck.api.migration import in_current_format
from dimcheck.api.selection import Kinds, Selection
from dimcheck.api.sources import Source, as_class, ledger_for, needs_numbers
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.errors import DimcheckError, InputError, InternalFault, Rejected, Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.checkpoints import Checkpoints
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.files import PathLike
from dimcheck.solvers.choice import is_proof_of
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.certificate import Certificate, read_evidence
from dimcheck.structures.claim import Claim, Number
from dimcheck.structures.result import Result
from dimcheck.workbench.written import parse_written

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

Evidence = Certificate | Mapping[str, Any] | PathLike


def certify(
    H: Source,
    kind: Kinds = "littlestone",
    *,
    at_least: Number | None = None,
    at_most: Number | None = None,
    output: PathLike | CertificateFile | None = None,
    resume: Evidence | None = None,
    check: bool = True,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Certificate:
    """A certificate of the exact depth, or of one bound. With "all", of the depth of every kind that applies.

    Raises Undecided if no proof is ready in time, and Rejected if the bound is false; either carries a
    certificate of what was proved. `output` is a file that gains each bound as it is proved, and keeps those
    that it has. The work goes on from them and from the certificate `resume`, once they are verified. With
    `check=False` the proof of the upper bound is not replayed before it is returned.

    >>> print(certify("thresholds:n=7", "lcl").result())
    lcl = 1
    """
    selection = Selection.of(kind, backend)
    if not selection.kinds:
        raise InputError("give at least one kind")
    if (selection.has_all or selection.kinds[1:]) and (at_least, at_most) != (None, None):
        raise InputError("a bound is about one kind, so name just that one")
    if at_least is not None and at_most is not None:
        raise InputError(
            "give at most one of at_least and at_most; with neither, the exact depth is certified"
        )
    _check_depths(at_least, at_most)
    threshold = at_least if at_most is None else at_most
    settings = Settings(backend, True, jobs, scheduler, check)
    with time_limit(timeout):
        concepts = as_class(H, selection.needs_numbers)
        goals = [Goal(each, threshold, at_most is not None) for each in selection.for_class(concepts)[0]]
        file = (
            CertificateFile(concepts, output, H, jobs=jobs)
            if isinstance(output, str | os.PathLike)
            else output
        )
        earlier = () if resume is None else _resumed(concepts, resume, jobs)
        saved = [] if file is None else _saved_claims(file, earlier, goals, settings)
        ledger = ledger_for(concepts, [goal.kind for goal in goals], settings, [*earlier, *saved])
        fault = _pursue(ledger, goals, None if file is None or file.is_stream else file)
        certificate, results = _certificate(ledger, goals), [ledger.result(goal.kind) for goal in goals]
        result = min(results, key=lambda each: each.decided)
        holds = (result.decided or None) if threshold is None else result.settles(at_least, at_most)
        try:
            if file is not None:
                file.add(certificate)
            if fault is not None:
                raise fault
            if holds is None:
                raise ledger.death or Undecided(f"{result}: {result.obstacle}", result)
            if not holds:
                raise Rejected(f"the claim is false: {result.summary}")
        except DimcheckError as error:
            error.certificate = certificate
            if isinstance(error, InternalFault):
                error.result = result
            raise
    return certificate


def witnessed(H: ConceptClass | SymbolicClass, evidence: Evidence) -> tuple[Claim, ...]:
    """The claims that have a witness, verified. Unlike the others, they never take a search."""
    certificate = as_certificate(H, evidence)
    claims = tuple(claim for claim in certificate.claims if claim.witness is not None)
    return claims and verify(H, replace(certificate, claims=claims), timeout=None).claims


def _resumed(H: ConceptClass | SymbolicClass, evidence: Evidence, jobs: int) -> tuple[Claim, ...]:
    """The witnesses count even if there is no time for the other proofs."""
    claims = witnessed(H, certificate := as_certificate(H, evidence))
    with suppress(Undecided):
        claims = verify(H, certificate, timeout=None, jobs=jobs).claims
    return claims


def _saved_claims(
    file: CertificateFile, verified: Sequence[Claim], goals: Sequence[Goal], settings: Settings
) -> list[Claim]:
    """The file's claims that hold, and that this run may build on."""

    def is_usable(claim: Claim) -> bool:
        # A back end that is asked for by name finds the refutation itself.
        is_own = settings.backend == "auto" or is_proof_of(settings.backend, claim)
        return is_own or claim.witness is not None or claim.value == "infinite"

    def saves_work(claim: Claim) -> bool:
        goal = next((goal for goal in goals if goal.kind.name == claim.kind), None)
        if goal is None or not is_usable(claim):
            return False
        if claim.witness is not None or claim.value == "infinite":
            return True
        return settings.check and (
            goal.threshold is None or goal.is_met(Result.from_claims(claim.kind, [claim]))
        )

    file.trust(verified)
    return list(filter(is_usable, file.verified(saves_work)))


def _certificate(ledger: Ledger, goals: Sequence[Goal]) -> Certificate:
    claims = {id(claim): claim for goal in goals for claim in ledger.best_claims(goal.kind)}
    return Certificate(ledger.H.digest, ledger.H.summary(), tuple(claims.values()))


def _pursue(ledger: Ledger, goals: Sequence[Goal], file: CertificateFile | None) -> InternalFault | None:
    """Saves each new bound as it is proved. Returns the fault that ended the work, if one did."""
    latest = _certificate(ledger, goals)
    checkpoints = Checkpoints(lambda: None if file is None else file.add(latest))

    def on_progress() -> None:
        nonlocal latest
        if (current := _certificate(ledger, goals)) != latest:
            latest = current
            (checkpoints.soon if goals[1:] else checkpoints.now)()

    if file is not None:
        ledger.on_progress = on_progress
    try:
        ledger.pursue(goals)
    except InternalFault as fault:
        return fault
    finally:
        checkpoints.stop()
    return None


def verify(
    H: Source,
    certificate: Evidence,
    *,
    kind: str | Dimension | None = None,
    exactly: Number | None = None,
    at_least: Number | None = None,
    at_most: Number | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
) -> Certificate:
    """Checks a certificate or a hand-written tree against the class, and returns it as a Certificate.

    Raises Rejected if it fails, or if the stated depth does not follow from it. That depth is of `kind`,
    by default the kind of the certificate's last claim.
    """
    _check_depths(exactly, at_least, at_most)
    subject = kind_named(kind).name if kind else None
    with time_limit(timeout):
        certificate = read_document(certificate)
        concepts = as_class(H, is_about_numbers(certificate))
        verified = in_current_format(concepts, as_certificate(concepts, certificate))
        if verified.class_hash != concepts.digest:
            raise Rejected(f"the certificate belongs to another class{reading_hint(concepts, verified)}")
        claims = checked(concepts, verified.claims, Settings(jobs=jobs).jobs)
        again = [new for old, new in zip(verified.claims, claims) if old is not new]
        verified = replace(verified, claims=tuple(claims), proved_again=tuple(again))
    if subject and subject not in verified.kinds:
        raise Rejected(f"the certificate says nothing about {subject}", certificate=verified)
    asked = [(exactly, exactly, "="), (at_least, None, ">="), (None, at_most, "<=")]
    for least, most, sign in asked:
        if (least, most) != (None, None):
            result = verified.result(subject)
            if result.kind in RATE_KINDS:
                raise InputError("the certificate is of rates; name the kind whose depth is meant")
            if not result.settles(least, most):
                claim = f"{result.kind} {sign} {most if least is None else least}"
                raise Rejected(
                    f"{claim} does not follow: the certificate proves {result.summary}", certificate=verified
                )
    return verified


def _check_depths(*depths: Number | None) -> None:
    if not all(depth is None or (isinstance(depth, Rational) and not depth < 0) for depth in depths):
        raise InputError("a depth is a whole number or a Fraction, 0 or more")


def read_document(evidence: Evidence) -> Any:
    """A file's JSON or outline. Anything else is read already."""
    if isinstance(evidence, str | os.PathLike):
        return parse_written(read_evidence(evidence))
    return dict(evidence) if isinstance(evidence, Mapping) else evidence


def is_about_numbers(document: Any) -> bool:
    """Whether a claim's kind needs numbers. What is malformed or unknown is left for the check to report."""
    with suppress(InputError, LookupError, TypeError):
        is_read = isinstance(document, Certificate)
        return needs_numbers(document.kinds if is_read else {claim["kind"] for claim in document["claims"]})
    return False


def as_certificate(H: ConceptClass | SymbolicClass, evidence: Evidence) -> Certificate:
    if isinstance(evidence, Certificate):
        # Through JSON, so that one made by hand has the form that the checker relies on.
        return Certificate.from_json(evidence.to_json())
    parsed = read_document(evidence)
    if isinstance(parsed, Mapping) and "class_hash" in parsed:
        return Certificate.from_json(parsed)
    from dimcheck.workbench.handwritten import claims_of

    return Certificate(H.digest, H.summary(), claims_of(H, parsed))
