"""Turning crashes into errors that lose no bounds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from dimcheck.errors import DimcheckError, EngineDied, InternalFault

T = TypeVar("T")


def unless_faulty(result: T, fault: InternalFault | None) -> T:
    """A crash only leaves the result open. Any other fault is raised, and carries the result."""
    if fault is None or isinstance(fault, EngineDied):
        return result
    fault.result = result
    raise fault


def crash_text(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal fault: {error!r}; set DIMCHECK_TRACEBACK=1 to see where"


@contextmanager
def crash_as_death() -> Iterator[None]:
    """Turns any error that is not raised on purpose into EngineDied, which loses no bounds."""
    try:
        yield
    except (DimcheckError, BrokenPipeError):
        raise
    except Exception as error:
        from traceback import clear_frames

        clear_frames(error.__traceback__)  # They may hold the memory that ran out.
        raise EngineDied(crash_text(error)) from error
