"""How a question is to be answered."""

from __future__ import annotations

from dataclasses import dataclass

from dimcheck.errors import InputError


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
