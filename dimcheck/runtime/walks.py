"""Running a walk of the checker: interpreted if it is short, and else as machine code on several cores."""

from __future__ import annotations

import hashlib
from contextlib import closing
from pathlib import Path
from typing import Any

from dimcheck.clock import check_time
from dimcheck.errors import InternalFault
from dimcheck.runtime.cache import write_cached
from dimcheck.runtime.native import Kernel, kernel_mode
from dimcheck.runtime.pool import run_tasks
from dimcheck.runtime.walk_record import BAD_INDEX, ENDING, Layout, Records

_SHORT_WALK = 50_000  # Cases times sets. Interpreting so many takes about as long as loading machine code.
_SOURCES = ("translation.py", "wide_integers.py", "walk_record.py")


class _TranslatedWalk(Kernel):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.walk.check)
        self._layout = layout

    def compile(self) -> None:
        """This is brief, so it needs no child process."""
        if not self.load() and self._can_compile():
            from dimcheck.runtime.compiler import compile_assembly
            from dimcheck.runtime.translation import translated

            self._link(code := compile_assembly(translated(self._layout)))
            write_cached(self._cache_file(), code)

    def _cache_file(self) -> Path:
        sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in _SOURCES)
        digest = hashlib.sha256(self._cache_name.encode() + sources).hexdigest()
        return super()._cache_file().with_name(f"{self._layout.name}-{digest[:32]}.bin")


_kernels: dict[str, _TranslatedWalk] = {}


def run_walk(walk: Any, jobs: int) -> None:
    """Does what `walk.check()` does. It returns only if every copy of the walk has run to its end."""
    is_short = (len(walk.proof) // 2 + 1) * walk.first[-1] < _SHORT_WALK and kernel_mode() == "auto"
    if is_short or not (layout := Layout(walk)).fits(walk):
        return walk.check()  # type: ignore[no-any-return]
    kernel = _kernels.setdefault(layout.name, _TranslatedWalk(layout))
    kernel.compile()
    if not kernel.is_compiled:
        return walk.check()  # type: ignore[no-any-return]

    def run_copy(records: Records, _: int) -> None:
        errors: list[BaseException] = []
        if kernel(record := records.new(errors)) == 1 and not errors:
            return
        if errors or record[ENDING] == BAD_INDEX:
            raise errors[0] if errors else IndexError
        check_time()
        raise InternalFault("the check stopped before its end")

    with closing(run_tasks(run_copy, Records(walk, layout), range(jobs), jobs)) as finished:
        for _ in finished:
            pass
