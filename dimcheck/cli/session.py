"""What surrounds every command's work: the deadline, signals, progress and output."""

from __future__ import annotations

import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from dimcheck.errors import OutOfTime
from dimcheck.runtime.deadline import Deadline, time_limit
from dimcheck.runtime.progress import listening, report

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass
    from dimcheck.classes.table import ConceptClass

UNDECIDED = 3


class Session:
    """One command's run. Ctrl-C and SIGTERM end the deadline, so that the bounds so far are printed."""

    def __init__(self, deadline: Deadline, as_json: bool) -> None:
        self._deadline, self._as_json = deadline, as_json
        self._blocking = False
        self.stop_progress: Callable[[], None] = lambda: None
        self.signal: int | None = None

    def on_signal(self, number: int, frame: object) -> None:
        if number in (signal.SIGINT, signal.SIGTERM):
            if self.signal is not None:
                raise KeyboardInterrupt
            self.signal = number
        self._deadline.cancel()
        if self._blocking:
            raise OutOfTime

    @contextmanager
    def blocking(self) -> Iterator[None]:
        """For a step that may block, such as reading: the deadline or a signal breaks into it."""
        seconds = self._deadline.remaining()
        alarm = seconds < 1e9 and hasattr(signal, "setitimer") and _on_main_thread()
        self._blocking = True
        try:
            with ExitStack() as stack:
                if alarm:
                    stack.callback(
                        signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, self.on_signal)
                    )
                    stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)
                    signal.setitimer(signal.ITIMER_REAL, max(seconds, 1e-3))
                yield
        finally:
            self._blocking = False

    def load(self, source: str, **reader_options: Any) -> ConceptClass | SymbolicClass:
        from dimcheck.classes.loading import load

        report(f"reading {source}")
        try:
            with self.blocking():
                return load(source, **reader_options)
        except OutOfTime:
            raise OutOfTime(f"time ran out while reading {source}") from None

    def emit(self, document: Callable[[], dict[str, Any]], text: Callable[[], str]) -> None:
        """Prints the result, in the one form that was asked for."""
        self.stop_progress()
        click.echo(json.dumps(document()) if self._as_json else text())


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def session(timeout: float, as_json: bool = False) -> Iterator[Session]:
    """Inside, call the library with `timeout=None`: the session's deadline applies."""
    with time_limit(timeout) as deadline, ExitStack() as stack:
        current = Session(deadline, as_json)
        if _on_main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, current.on_signal))
        if sys.stderr.isatty():
            from dimcheck.render.spinner import Spinner

            spinner = Spinner()
            current.stop_progress = spinner.stop
            stack.callback(spinner.stop)
            stack.enter_context(listening(spinner.show))
        try:
            yield current
        except OutOfTime:
            if current.signal is None:
                raise
        finally:
            if current.signal is not None:
                current.stop_progress()
                click.echo("dimcheck: interrupted", err=True)
                raise click.exceptions.Exit(128 + current.signal)
