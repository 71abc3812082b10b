"""Running a function in a child process, for code that cannot be interrupted or that may crash.

A plain subprocess, unlike `multiprocessing`, needs no `__main__` guard and works inside Dask workers.
"""

from __future__ import annotations

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from ..clock import check_time
from ..errors import DimcheckError, EngineDied
from .deadline import POLL_SECONDS

P = ParamSpec("P")
T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
_BOOTSTRAP = f"""
import sys
sys.path[:] = sys.argv[2:]
from {__name__} import serve
serve(int(sys.argv[1]))
"""


def run_in_child(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls a module-level function in a fresh interpreter, which is killed at the deadline."""
    check_time()
    request = pickle.dumps((function, args, kwargs))
    child = subprocess.Popen(
        [sys.executable, "-c", _BOOTSTRAP, str(os.getpid()), *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is the parent's to handle.
    )
    output: list[bytes] = []
    talk = threading.Thread(target=lambda: output.extend(child.communicate(request)), daemon=True)
    try:
        talk.start()
        while talk.is_alive():
            talk.join(POLL_SECONDS)
            check_time()
    finally:
        child.kill()
        child.wait()
    if child.returncode:
        last_words = b"".join(output[1:]).decode(errors="replace").strip().splitlines()[-1:]
        raise EngineDied(": ".join([f"a solver's process ended with status {child.returncode}", *last_words]))
    error, value = pickle.loads(output[0])
    if error is not None:
        raise error
    result: T = value
    return result


def _die_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    if sys.platform == "linux":
        # The kernel's signal arrives even while a solver holds the GIL, which the watcher needs.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if sys.platform != "win32":
        threading.Thread(target=watch, daemon=True).start()


def serve(parent: int) -> None:
    """The child's side: one request on standard input, one reply on standard output."""
    _die_with(parent)
    reply_stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A solver's chatter must not reach the reply.
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    reply: tuple[DimcheckError | None, Any]
    try:
        reply = None, function(*args, **kwargs)
    except DimcheckError as error:
        reply = error, None
    with suppress(BrokenPipeError), reply_stream:
        pickle.dump(reply, reply_stream)
    os._exit(0)
