"""Long loops call `check_time`, which raises OutOfTime if a deadline was set and has passed."""

from contextvars import ContextVar
from typing import Any

current_deadline: ContextVar[Any] = ContextVar("deadline", default=None)


def check_time() -> None:
    if (deadline := current_deadline.get()) is not None:
        deadline.check()
