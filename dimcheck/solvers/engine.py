"""What every back end provides."""

from __future__ import annotations

from dataclasses import dataclass, replace
from importlib import import_module

from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError, InternalFault
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.structures.kinds import Kind


@dataclass(frozen=True)
class Settings:
    backend: str = "auto"
    prove: bool = False
    """Whether a refutation must come with evidence that the checker accepts."""
    jobs: int = 1
    scheduler: str | None = None
    check: bool = False
    """Whether the ledger has that evidence checked before it counts."""

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}")


def decide(H: ConceptClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    """Asks a back end whether there is a witness of a depth from 1 to the counting bound.

    The answer is `Claim.found`, not yet checked, or `Claim.refuted`. Anything else is an exception:
    Undecided (time, or a size limit) or EngineDied.
    """
    home = "accelerators.search" if settings.backend == "search" else settings.backend
    claim: Claim = import_module(f"dimcheck.solvers.{home}").decide(H, kind, depth, settings)
    if settings.prove and claim.basis == UNRECORDED:
        proof = decide(H, kind, depth, replace(settings, backend="auto"))
        if proof.side != claim.side:
            raise InternalFault(f"the back ends disagree on whether {claim}")
        return proof
    return claim
