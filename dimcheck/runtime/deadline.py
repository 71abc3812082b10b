"""One deadline over everything that a call does.

The deadline is ambient: `with time_limit(...)` sets it, and long loops call `check_time()`.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from ..clock import check_time, current_deadline
from ..errors import InputError, OutOfTime

T = TypeVar("T")

DEFAULT_TIMEOUT = 60.0
POLL_SECONDS = 0.02


class Deadline:
    """A moment to stop at. It never outlasts the deadline that encloses it."""

    def __init__(self, seconds: float, enclosing: Deadline | None, is_share: bool = False) -> None:
        self._end = time.monotonic() + seconds
        self._enclosing = enclosing
        self._is_share = is_share
        self._is_interrupted = False
        self.closing_steps: list[Callable[[], object]] = []
        """Called, in order, when the block that runs under it ends."""

    @property
    def outermost(self) -> Deadline:
        return self if self._enclosing is None else self._enclosing.outermost

    def end(self, with_shares: bool = True) -> float:
        own = self._end if with_shares or not self._is_share else math.inf
        return own if self._enclosing is None else min(own, self._enclosing.end(with_shares))

    def remaining(self) -> float:
        return max(0.0, self.end() - time.monotonic())

    def check(self) -> None:
        if not self.remaining():
            raise OutOfTime(why_stopped())

    def cancel(self) -> None:
        """Expires now. Safe from a signal handler and from any thread."""
        self._end = -math.inf

    def interrupt(self) -> None:
        """Cancels, at the user's wish."""
        self._is_interrupted = True
        self.cancel()

    @property
    def is_interrupted(self) -> bool:
        return self._is_interrupted or (self._enclosing is not None and self._enclosing.is_interrupted)


class _WholeTime(Deadline):
    def end(self, with_shares: bool = True) -> float:
        return super().end(with_shares=False)


@contextmanager
def _running_under(deadline: Deadline) -> Iterator[Deadline]:
    token = current_deadline.set(deadline)
    try:
        yield deadline
    finally:
        current_deadline.reset(token)
        for step in deadline.closing_steps:
            step()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[Deadline]:
    """Runs the block under a limit. 0 and None add no limit to the enclosing one."""
    if seconds is not None and not seconds >= 0:
        raise InputError(f"the timeout must be 0 or more seconds, not {seconds}")
    with _running_under(Deadline(seconds or math.inf, current_deadline.get())) as deadline:
        yield deadline


@contextmanager
def time_share(fraction: float, at_most: float = math.inf) -> Iterator[Deadline]:
    """Runs the block for a fraction of the time that is left."""
    with _running_under(
        Deadline(min(time_left() * fraction, at_most), current_deadline.get(), True)
    ) as deadline:
        yield deadline


@contextmanager
def whole_time() -> Iterator[Deadline]:
    """Sets the enclosing shares aside, for a step that all of them need. Limits still apply."""
    with _running_under(_WholeTime(math.inf, current_deadline.get())) as deadline:
        yield deadline


@contextmanager
def grace(seconds: float) -> Iterator[Deadline]:
    """Lets a short closing step run although the enclosing deadline has passed."""
    enclosing = current_deadline.get() if time_left() > seconds else None
    with _running_under(Deadline(math.inf if enclosing else seconds, enclosing)) as deadline:
        yield deadline


def meanwhile(work: Callable[[], object]) -> None:
    """Starts the work on a thread. It is stopped when the outermost limit expires, or its block ends."""
    current = current_deadline.get()
    assert current is not None
    own = Deadline(math.inf, current.outermost)

    def run() -> None:
        with _running_under(own), suppress(OutOfTime):
            work()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    current.outermost.closing_steps += [own.cancel, thread.join]


def next_in_time(arrivals: SimpleQueue[T]) -> T:
    """Waits for the next item, and raises OutOfTime if the deadline comes first."""
    while True:
        with suppress(Empty):
            return arrivals.get(timeout=POLL_SECONDS)
        check_time()


def time_left() -> float:
    deadline: Deadline | None = current_deadline.get()
    return math.inf if deadline is None else deadline.remaining()


def why_stopped() -> str:
    """What to tell the user about work that the deadline cut short."""
    deadline = current_deadline.get()
    return "interrupted" if deadline is not None and deadline.is_interrupted else "time ran out"
