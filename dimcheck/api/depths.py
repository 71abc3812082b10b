"""Exact depths."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dimcheck.api.selection import Kinds, Selection
from dimcheck.api.sources import Source, as_class, ledger_for
from dimcheck.errors import InternalFault
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.faults import unless_faulty
from dimcheck.solvers.choice import TREE_KINDS, kinds_for
from dimcheck.solvers.ledger import Goal
from dimcheck.solvers.settings import Settings
from dimcheck.structures.by_kind import ByKind
from dimcheck.structures.result import Result

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass
    from dimcheck.classes.table import ConceptClass


def depths(
    H: Source,
    kinds: Kinds = TREE_KINDS,
    *,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> ByKind:
    """Bounds on several depths, or on "all" that apply. The kinds share the time, and each other's bounds.

    >>> found = depths("thresholds:n=7", ["ldim", "vc"])
    >>> list(found), found["ldim"].value
    (['littlestone', 'vc'], 3)
    """
    selection = Selection.of(kinds, backend)
    with time_limit(timeout):
        source = as_class(H, selection.needs_numbers)
        wanted, left_out = selection.for_class(source)
        results, fault = depths_and_fault(source, wanted, Settings(backend, False, jobs, scheduler))
    return unless_faulty(ByKind(results, left_out), fault)


def depths_and_fault(
    H: ConceptClass | SymbolicClass,
    kinds: Sequence[Dimension],
    settings: Settings,
    on_progress: Callable[[dict[str, Result]], object] | None = None,
) -> tuple[dict[str, Result], InternalFault | None]:
    """The bounds, and the fault that cut them short, if one did. `on_progress` hears of each new bound."""
    ledger, summary = ledger_for(H, kinds, settings), H.summary()

    def results() -> dict[str, Result]:
        return {kind.name: replace(ledger.result(kind), about=summary) for kind in kinds}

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
    kinds = kinds_for([kind], backend)
    (result,) = depths(H, kinds, backend=backend, timeout=timeout, jobs=jobs, scheduler=scheduler).values()
    return result
