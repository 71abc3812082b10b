"""Running a user's code."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from threading import current_thread, main_thread
from traceback import walk_tb
from typing import Any

from ..errors import InputError, Undecided


@contextmanager
def users_errors(subject: str, source: Any, hint: str = "") -> Iterator[None]:
    """Turns an error into one line, which names the place in `source`, a function or a file's path.

    What the code prints goes to standard error, so that it cannot spoil a result.
    """
    try:
        # The redirection is the whole process's, so a worker's would catch the results too.
        with redirect_stdout(sys.stderr) if current_thread() is main_thread() else nullcontext():
            yield
    except Undecided:
        raise
    except (Exception, SystemExit) as error:
        file = (
            source
            if isinstance(source, str)
            else getattr(getattr(source, "__code__", None), "co_filename", "")
        )
        lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
        place = f" (line {lines[-1]} of {file})" if lines else ""
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        is_misuse = isinstance(error, TypeError) and "operand" in cause
        raise InputError(f"{subject}{place}: {cause}{hint * is_misuse}") from error
