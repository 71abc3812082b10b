"""Exact depths."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from dimcheck.api.sources import Source, as_class, ledger_for, needs_numbers
from dimcheck.errors import InternalFault
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.faults import unless_faulty
from dimcheck.solvers.choice import TREE_KINDS, kinds_for
from dimcheck.solvers.ledger import Goal
from dimcheck.solvers.settings import Settings
from dimcheck.structures.result import Result

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass
    from dimcheck.classes.table import ConceptClass


def depths(
    H: Source,
    kinds: Iterable[str | Dimension] = TREE_KINDS,
    *,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> dict[str, Result]:
    """Bounds on several depths, by kind. The kinds share the time, and each other's bounds."""
    wanted = kinds_for([kinds] if isinstance(kinds, str) else kinds, backend)
    with time_limit(timeout):
        source = as_class(H, needs_numbers(wanted))
        results, fault = depths_and_fault(source, wanted, Settings(backend, False, jobs, scheduler))
    return unless_faulty(results, fault)


def depths_and_fault(
    H: ConceptClass | SymbolicClass,
    kinds: Sequence[Dimension],
    settings: Settings,
    on_progress: Callable[[dict[str, Result]], object] | None = None,
) -> tuple[dict[str, Result], InternalFault | None]:
    """The bounds, and the fault that cut them short, if one did. `on_progress` hears of each new bound."""
    ledger = ledger_for(H, settings)

    def results() -> dict[str, Result]:
        return {kind.name: ledger.result(kind) for kind in kinds}

    if on_progress:
        ledger.on_progress = lambda: on_progress(results())
    try:
        ledger.pursue([Goal(kind) for kind in kinds])
    except InternalFault as fault:
        if len(ledger.kinds) < len(kinds):
            raise  # Not even the first bounds are known.
        return results(), fault
    return results(), None if all(result.decided for result in results().values()) else ledger.death


def depth(
    H: Source,
    kind: str | Dimension = "littlestone",
    *,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Result:
    """The largest depth at which the class has a witness of this kind, or bounds on it if time runs out.

    >>> depth("thresholds:n=7", "littlestone").value
    3
    """
    (result,) = depths(H, [kind], backend=backend, timeout=timeout, jobs=jobs, scheduler=scheduler).values()
    return result
