"""The work on one row of a sweep, which may be done in another thread or on another machine."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from dimcheck.api.depths import depths_and_fault
from dimcheck.api.selection import applicable
from dimcheck.api.sweep_members import NoClass
from dimcheck.errors import EngineDied, InputError, InternalFault, Undecided
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.deadline import POLL_SECONDS, time_limit, time_share
from dimcheck.runtime.faults import crash_as_death
from dimcheck.solvers.settings import Settings
from dimcheck.structures.result import Result
from dimcheck.workbench.sweep_table import SweepRow


class Question(NamedTuple):
    backend: str
    dual: bool
    ends_at: float
    """The deadline by the wall clock, as a cluster's workers do not inherit it."""
    on_progress: Callable[[SweepRow], None] | None
    """For local tasks. The pool drops what they return after the deadline, so they leave it here too."""


class Task(NamedTuple):
    make: Callable[[], Any]
    value: Any
    kinds: tuple[Dimension, ...]
    share: float
    certificate: Path | None


class Outcome(NamedTuple):
    row: SweepRow | None = None
    refusal: str | None = None
    """Why the family has no such class."""
    fault: InternalFault | None = None


def work_on(question: Question, task: Task) -> Outcome:
    def row_of(results: Mapping[str, Result], certificate: Path | None = None) -> SweepRow:
        row = SweepRow(task.value, H.summary(), results, not_applicable, certificate)
        if question.on_progress:
            question.on_progress(row)
        return row

    seconds = max(question.ends_at - time.time(), POLL_SECONDS)
    try:
        with suppress(Undecided), time_limit(seconds):
            try:
                with time_share(task.share):
                    H = task.make().table_for("--dual").dual() if question.dual else task.make()
            except NoClass:
                raise
            except InputError as error:
                return Outcome(refusal=str(error))
            with time_share(task.share), crash_as_death():
                kinds, not_applicable = applicable(H, task.kinds)
                if task.certificate is None or not kinds:
                    results, fault = depths_and_fault(H, kinds, Settings(question.backend), row_of)
                    return Outcome(row_of(results), fault=fault)
                results, fault = _certified(H, kinds, question.backend, task.certificate)
                return Outcome(row_of(results, task.certificate), fault=fault)
    except EngineDied as death:
        return Outcome(fault=death)
    return Outcome()


def _certified(
    H: Any, kinds: Sequence[Dimension], backend: str, path: Path
) -> tuple[dict[str, Result], InternalFault | None]:
    """Only the bounds that the certificate proves, so that the table says no more than the folder."""
    from dimcheck.api.certificate_file import CertificateFile
    from dimcheck.api.certificates import certify

    file, fault, obstacle = CertificateFile(H, path), None, None
    try:
        certificate = certify(H, kinds, output=file, backend=backend, timeout=None)
    except (Undecided, InternalFault) as error:
        if error.certificate is None or file.written is None:
            raise
        certificate, obstacle = error.certificate, getattr(error.result, "obstacle", None)
        fault = error if isinstance(error, InternalFault) else None
    results = (Result.from_claims(kind.name, certificate.claims, obstacle) for kind in kinds)
    return {result.kind: replace(result, about=H.summary()) for result in results}, fault
