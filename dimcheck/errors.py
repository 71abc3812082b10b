"""Every way in which a call ends without an answer."""

from typing import Any


class DimcheckError(Exception):
    """An error raised on purpose. `result` and `certificate` hold what was proved all the same, if any."""

    def __init__(self, message: str, result: Any = None, certificate: Any = None) -> None:
        super().__init__(message)
        self.result, self.certificate = result, certificate


class Rejected(DimcheckError):
    """A claim is false, or a certificate does not prove what it says."""


class InputError(DimcheckError, ValueError):
    """Bad input or usage. The message is one line that names the cause."""


class Undecided(DimcheckError):
    """The question is open."""


class OutOfTime(Undecided):
    """The deadline passed, or the run was interrupted. The message says which."""


class InternalFault(DimcheckError):
    """A fault of dimcheck's own, such as a witness that failed its check."""


class EngineDied(InternalFault):
    """A solver crashed, or its process ended without an answer. What was proved before still holds."""
