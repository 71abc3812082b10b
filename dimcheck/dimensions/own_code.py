"""Running a user's code. Whatever goes wrong in it becomes one line that says where."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from threading import current_thread, main_thread
from traceback import walk_tb
from typing import Any

from ..errors import InputError, Rejected, Undecided
from ..model.dimension import Dimension
from . import OWN


class Own(Dimension):
    def __setstate__(self, state: dict[str, Any]) -> None:
        """A claim names its kind, so a cluster's worker must know the name."""
        vars(self).update(state)
        OWN[self.name] = self


def fault(subject: str, source: Any, problem: str, error: BaseException | None = None) -> InputError:
    """`source` is a function or a path. Names the last line that ran in its file, or else its first line."""
    inner = inspect.unwrap(getattr(source, "func", source))  # Inside a partial, or a decorator.
    code = getattr(inner, "__code__", None)
    file, lines = (code.co_filename, [code.co_firstlineno]) if code else (source, [])
    lines += [
        n for frame, n in walk_tb(error.__traceback__ if error else None) if frame.f_code.co_filename == file
    ]
    return InputError(f"{file}, line {lines[-1]}: {subject}: {problem}" if lines else f"{subject}: {problem}")


def explained(subject: str, source: Any, error: BaseException, hint: str = "") -> BaseException:
    """`hint` is for an operator that does not apply."""
    if isinstance(error, Undecided | Rejected | MemoryError):
        return error
    problem = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return fault(subject, source, " ".join(problem.split()) + hint * ("operand type" in problem), error)


@contextmanager
def users_errors(subject: str, source: Any, hint: str = "") -> Iterator[None]:
    """What the code prints goes to standard error, so that it cannot spoil a result."""
    try:
        # The redirection is the whole process's, so a worker's would catch the results too.
        with redirect_stdout(sys.stderr) if current_thread() is main_thread() else nullcontext():
            yield
    except (Exception, SystemExit) as error:
        raise explained(subject, source, error, hint) from None
