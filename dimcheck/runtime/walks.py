"""Running a walk of the checker: interpreted if it is short, and else as machine code on several cores."""

from __future__ import annotations

import hashlib
import warnings
from array import array
from contextlib import closing, suppress
from copy import copy
from pathlib import Path
from typing import Any

from dimcheck.clock import check_time
from dimcheck.errors import InternalFault, OutOfTime
from dimcheck.runtime.cache import write_cached
from dimcheck.runtime.deadline import time_limit
from dimcheck.runtime.native import Kernel, kernel_mode
from dimcheck.runtime.pool import run_tasks
from dimcheck.runtime.walk_record import BAD_INDEX, ENDING, Layout, Records

_SHORT_WALK = 50_000  # Cases times sets. Such a walk is first interpreted, for as long as loading would take.
_SHORT_SECONDS = 0.05
_BYTES_OF_COPIES = 2**28
_SOURCES = ("translation.py", "wide_integers.py", "walk_record.py", "native.py")


class _TranslatedWalk(Kernel):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.walk.check)
        self._layout = layout

    def is_ready(self) -> bool:
        """Loads or compiles it, if it can. That is brief, so it needs no child process."""
        if not self.load() and self._can_compile():
            from dimcheck.runtime.compiler import compile_assembly
            from dimcheck.runtime.translation import translated

            try:
                self._link(code := compile_assembly(translated(self._layout)))
                write_cached(self._cache_file(), code)
            except (InternalFault, RuntimeError) as error:  # LLVM raises the second.
                self._has_failed = True
                warnings.warn(f"the check is interpreted, and slow: {error}", RuntimeWarning, stacklevel=1)
        return self.is_compiled

    def _cache_file(self) -> Path:
        files = [*map(Path(__file__).with_name, _SOURCES), *(each.__file__ for each in self._layout.modules)]
        digest = hashlib.sha256((self._cache_name + self._layout.key).encode())
        for file in files:
            digest.update(Path(file).read_bytes())
        return super()._cache_file().with_name(f"{self._layout.name}-{digest.hexdigest()[:32]}.bin")


_kernels: dict[str, _TranslatedWalk] = {}


def _copy_of(walk: Any) -> Any:
    """What it marks as taken, and may not finish, stays unmarked in the original."""
    twin = copy(walk)
    vars(twin).update({name: each[:] for name, each in vars(walk).items() if isinstance(each, array)})
    return twin


def run_walk(walk: Any, jobs: int) -> None:
    """Does what `walk.check()` does. It returns only if every copy of the walk has run to its end."""
    if kernel_mode() == "auto" and (len(walk.proof) // 2 + 1) * walk.first[-1] < _SHORT_WALK:
        with suppress(OutOfTime), time_limit(_SHORT_SECONDS):
            _copy_of(walk).check()
            return
        check_time()
    layout = Layout(walk)
    kernel = _kernels.setdefault(layout.key, _TranslatedWalk(layout))
    if not (layout.fits(walk) and kernel.is_ready()):
        walk.check()
        return

    def run_copy(records: Records, _: int) -> None:
        errors: list[BaseException] = []
        if kernel(record := records.new(errors)) == 1 and not errors:
            return
        if errors or record[ENDING] == BAD_INDEX:
            raise errors[0] if errors else IndexError
        check_time()
        raise InternalFault("the check stopped before its end")

    own = (each for name, each in vars(walk).items() if isinstance(each, array) and name not in walk.shared)
    jobs = min(jobs, 1 + _BYTES_OF_COPIES // sum(len(each) * each.itemsize for each in own))
    with closing(run_tasks(run_copy, Records(walk, layout), range(jobs), jobs)) as finished:
        for _ in finished:
            pass
