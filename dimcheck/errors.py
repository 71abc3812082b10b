"""Every way in which a call ends without an answer, with the command line's exit status for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dimcheck.structures.certificate import Certificate
    from dimcheck.structures.result import Result


class DimcheckError(Exception):
    """The base of all errors that dimcheck raises on purpose."""

    exit_status = 70
    certificate: Certificate | None = None
    """What was proved all the same, where `certify` or `verify` raises."""


class Rejected(DimcheckError):
    """A claim is false, or a certificate does not prove what it says.

    `certificate` holds what is proved instead, if anything.
    """

    exit_status = 1

    def __init__(self, message: str, certificate: Certificate | None = None) -> None:
        super().__init__(message)
        self.certificate = certificate


class InputError(DimcheckError, ValueError):
    """Bad input or usage. The message is one line that names the cause."""

    exit_status = 2


class Undecided(DimcheckError):
    """The question is open. `result` and `certificate` hold what was proved, if anything."""

    exit_status = 3

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result


class OutOfTime(Undecided):
    """The deadline passed, or the run was interrupted."""

    def __init__(self, message: str = "time ran out") -> None:
        super().__init__(message)


class InternalFault(DimcheckError):
    """A fault of dimcheck's own, such as a witness that failed its check."""


class EngineDied(InternalFault):
    """A solver's process ended without an answer."""
