"""What surrounds every command's work: the deadline, signals, progress and output."""

from __future__ import annotations

import io
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from dimcheck.errors import DimcheckError, InputError, InternalFault, OutOfTime, Undecided
from dimcheck.runtime.deadline import Deadline, grace, time_limit, why_stopped
from dimcheck.runtime.progress import listening, report

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass
    from dimcheck.classes.table import ConceptClass

T = TypeVar("T")

UNDECIDED = 3
_SAVING_SECONDS = 5.0
_STOPPING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def set_up_output(encoding: str | None = None) -> None:
    """Lets standard output print any name. A table needs UTF-8, in which it is read back."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def _say(text: str, err: bool = False) -> OSError | None:
    """Prints the text. If nobody is left to read it, returns the error, and later text goes nowhere."""
    try:
        click.echo(text, nl=False, err=err)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        return error
    return None


def note(message: str) -> None:
    _say(f"dimcheck: {' '.join(message.splitlines())}\n", err=True)


class Session:
    """One command's run. A signal ends the deadline, so that the bounds so far are printed and saved."""

    def __init__(self, deadline: Deadline, as_json: bool) -> None:
        self._deadline, self._as_json = deadline, as_json
        self._blocking = False
        self.stop_progress: Callable[[], None] = lambda: None
        self.signal: int | None = None
        self.output_error: OSError | None = None
        self.failures: list[DimcheckError] = []
        """What went wrong without ending the command. The gravest gives the exit status."""

    def on_signal(self, number: int, frame: object) -> None:
        if number not in _STOPPING_SIGNALS:
            self._deadline.cancel()
        elif self.signal is None:
            self.signal = number
            self._deadline.interrupt()
        elif number == signal.SIGINT:  # Only a user insists. Shells and `timeout` send the others twice.
            raise KeyboardInterrupt
        if self._blocking:
            raise OutOfTime(why_stopped())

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

    def load(
        self, source: str, as_numbers: bool = False, **reader_options: Any
    ) -> ConceptClass | SymbolicClass:
        """`as_numbers` says that the labels of a table are real numbers, and not scores to be cut."""
        from dimcheck.classes.loading import holds_table, load

        if as_numbers and reader_options["threshold"] is None:
            reader_options["as_numbers"] = holds_table(source, reader_options["format"])
        report(f"reading {source}")
        try:
            with self.blocking():
                return load(source, **reader_options)
        except OutOfTime:
            raise OutOfTime(f"{why_stopped()} while reading {source}") from None

    def despite_faults(self, work: Callable[[], T]) -> T:
        """What the work proved, to be printed and saved as usual. A fault is reported afterwards."""
        try:
            result = work()
            fault = getattr(result, "fault", None)
        except InternalFault as error:
            if error.result is None:
                raise
            result, fault = error.result, error
        self.failures += [] if fault is None else [fault]
        return result

    @contextmanager
    def saving(self) -> Iterator[None]:
        """For writing a file: it goes ahead after the deadline, and a failure costs no other output."""
        try:
            with grace(_SAVING_SECONDS):
                yield
        except DimcheckError as error:
            self.failures.append(error)

    def emit(self, document: Callable[[], dict[str, Any]], text: Callable[[], str]) -> None:
        """Prints the result, in the one form that was asked for."""
        self.print(f"{json.dumps(document()) if self._as_json else text()}\n")

    def emit_about(self, H: ConceptClass | SymbolicClass, result: Any, text: Callable[[], str]) -> None:
        """Prints how the class was read, and then the result."""
        from dimcheck.render.text import class_line

        self.emit(
            lambda: {"class": H.summary(), **result.to_json()}, lambda: f"{class_line(H.summary())}\n{text()}"
        )

    def print(self, text: str) -> None:
        """A closed pipe or terminal does not stop the command: its files are still to be written."""
        self.stop_progress()
        self.output_error = self.output_error or _say(text)

    def close(self) -> None:
        """Reports every failure, and raises whatever decides the exit status."""
        self.stop_progress()
        failures, unread, self.failures, self.output_error = self.failures, self.output_error, [], None
        if unread is not None and not isinstance(unread, BrokenPipeError) and self.signal is None:
            failures.append(InputError(f"cannot write standard output: {unread.strerror}"))
        if self.signal is not None:
            for failure in failures:
                if not isinstance(failure, Undecided):
                    note(str(failure))
            note("interrupted")
            raise click.exceptions.Exit(128 + self.signal)
        if failures:
            *others, gravest = sorted(failures, key=lambda failure: not isinstance(failure, Undecided))
            for failure in others:
                note(str(failure))
            raise gravest
        if unread is not None:
            raise unread


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def session(timeout: float, as_json: bool = False) -> Iterator[Session]:
    """Inside, call the library with `timeout=None`: the session's deadline applies."""
    with time_limit(timeout) as deadline, ExitStack() as stack:
        current = Session(deadline, as_json)
        if _on_main_thread():
            for number in _STOPPING_SIGNALS:
                if number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN:
                    continue  # Under nohup.
                stack.callback(signal.signal, number, signal.signal(number, current.on_signal))
        if sys.stderr.isatty():
            from dimcheck.render.spinner import Spinner

            spinner = Spinner()
            current.stop_progress = spinner.stop
            stack.callback(spinner.stop)
            stack.enter_context(listening(spinner.show))
        try:
            yield current
        except DimcheckError as error:
            current.failures.append(error)
        current.close()
