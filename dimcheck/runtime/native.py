"""Running a kernel: interpreted, or compiled once and then loaded from a cache."""

from __future__ import annotations

import ctypes
import hashlib
import os
import threading
import warnings
from collections.abc import Callable
from functools import cached_property
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any, cast

from numpy.typing import NDArray

from dimcheck.clock import check_time
from dimcheck.errors import InputError, InternalFault, Undecided
from dimcheck.runtime.cache import cache_folder, read_cached, write_cached
from dimcheck.runtime.deadline import POLL_SECONDS, meanwhile, time_left, whole_time
from dimcheck.runtime.progress import report

HALT = 0
"""A kernel returns soon after this word of its first buffer stops being 0."""
OUTRUN = -1
"""That word, if an interpreted run was halted because the compiled kernel is ready. Run it again."""

_COMPILE_SECONDS = 6.0
_STEP_SECONDS = 0.06  # What each saved step takes off that.
_FIRST_STEP_SECONDS = 1.0  # In less, no step would end.
_LINKING = threading.Lock()


def kernel_mode() -> str:
    mode = os.environ.get("DIMCHECK_KERNELS", "auto")
    if mode not in ("auto", "compiled", "interpreted"):
        raise InputError(f"DIMCHECK_KERNELS is {mode!r}; use auto, compiled or interpreted")
    return mode


class Kernel:
    """An entry point that takes buffers. It is interpreted until `load` or `compile` succeeds."""

    def __init__(self, entry: Callable[..., int]) -> None:
        self._entry = cast(FunctionType, entry)
        self._native: Callable[..., int] | None = None
        self._engine: object = None
        self._has_failed = False
        self._lock = threading.Lock()

    @property
    def is_compiled(self) -> bool:
        return self._native is not None and kernel_mode() != "interpreted"

    def load(self) -> bool:
        """Takes the compiled kernel from the cache, if it is there."""
        if self._native is None and self._can_compile() and (code := read_cached(self._cache_file())):
            self._link(code)
        return self.is_compiled

    def compile(self) -> None:
        """Loads or compiles the kernel, unless numba is absent.

        If compiling might not end in time, it goes on in the background, and the kernel is interpreted
        until then. The steps that it has finished are saved for the next run.
        """
        if self.load() or not self._can_compile():
            return
        steps = self._cache_file().with_suffix(".steps")
        with whole_time():
            if time_left() >= _COMPILE_SECONDS - _STEP_SECONDS * len(glob("*", root_dir=steps)):
                self._compile(steps)
            elif time_left() >= _FIRST_STEP_SECONDS and not self._lock.locked():
                meanwhile(lambda: self._compile(steps))

    def _compile(self, steps: Path) -> None:
        import shutil

        from dimcheck.runtime.child import run_in_child
        from dimcheck.runtime.compiler import compile_kernel

        report("compiling the search for this machine; this happens once")
        while not self._lock.acquire(timeout=POLL_SECONDS):
            check_time()
        try:
            if self._native is None and not self._has_failed:
                code = run_in_child(compile_kernel, self._entry, folder=steps)
                self._link(code)
                write_cached(self._cache_file(), code)
                shutil.rmtree(steps, ignore_errors=True)
        except InternalFault as error:
            self._has_failed = True
            warnings.warn(f"the search is interpreted, and slow: {error}", RuntimeWarning, stacklevel=1)
        finally:
            self._lock.release()

    def __call__(self, *buffers: NDArray[Any], is_brief: bool = False) -> int:
        """Runs the kernel. Unless that is brief, it gets a thread, which the deadline or Ctrl-C halts."""
        outcome: list[int | Exception] = []
        done, native = threading.Event(), self._native if self.is_compiled else None

        def work() -> None:
            try:
                if native is not None:
                    outcome.append(native(*[buffer.ctypes.data for buffer in buffers]))
                else:
                    outcome.append(self._entry(*[buffer.data for buffer in buffers]))
            except Exception as error:
                outcome.append(error)
            done.set()

        check_time()
        work() if is_brief and native is not None else threading.Thread(target=work, daemon=True).start()
        try:
            while not done.wait(min(POLL_SECONDS, time_left())):
                check_time()
                if native is None and self.is_compiled:
                    buffers[0][HALT] = OUTRUN
        except BaseException:
            buffers[0][HALT] = 1
            # An interpreted kernel may take long to notice, and can safely do so on its own.
            done.wait(0.2 if native is None else None)
            raise
        if isinstance(outcome[0], RecursionError):
            raise Undecided("the search is too deep to interpret, and no compiled kernel is at hand")
        if isinstance(outcome[0], Exception):
            raise InternalFault(f"a search kernel failed: {outcome[0]!r}") from outcome[0]
        return outcome[0]

    def _can_compile(self) -> bool:
        is_wanted = kernel_mode() != "interpreted" and not self._has_failed
        return is_wanted and all(map(find_spec, ("numba", "llvmlite")))

    def _cache_file(self) -> Path:
        return cache_folder() / self._cache_name

    @cached_property
    def _cache_name(self) -> str:
        """Named after every source that goes into the code, the processor that it is for, and LLVM."""
        import llvmlite.binding as llvm

        machine = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        digest = hashlib.sha256(repr((machine, llvm.llvm_version_info)).encode())
        here, home = Path(__file__), Path(self._entry.__code__.co_filename)
        for source in [
            here.with_name("words.py"),
            here.with_name("compiler.py"),
            *sorted(home.parent.glob("*.py")),
        ]:
            digest.update(source.read_bytes())
        return f"{home.stem}-{digest.hexdigest()[:32]}.bin"

    def _link(self, code: bytes) -> None:
        import llvmlite.binding as llvm

        from dimcheck.runtime.compiler import ENTRY_SYMBOL, target_machine

        with _LINKING:
            if self._native is None:
                self._engine = engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
                engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                engine.finalize_object()
                form = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * self._entry.__code__.co_argcount)
                self._native = form(engine.get_function_address(ENTRY_SYMBOL))
