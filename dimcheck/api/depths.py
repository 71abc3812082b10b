"""Exact depths."""

from __future__ import annotations

from collections.abc import Iterable

from dimcheck.api.sources import Source, as_class, ledger_for
from dimcheck.engines.engine import Settings
from dimcheck.engines.ledger import Goal
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.structures.kinds import TREE_KINDS, Kind, kinds_for
from dimcheck.structures.result import Result


def depths(
    H: Source,
    kinds: Iterable[str | Kind] = TREE_KINDS,
    *,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> dict[str, Result]:
    """Bounds on several depths, by kind. The kinds share the time, and each other's bounds."""
    wanted = kinds_for([kinds] if isinstance(kinds, str) else kinds, backend)
    with time_limit(timeout):
        ledger = ledger_for(as_class(H), Settings(backend, False, jobs, scheduler))
        ledger.pursue([Goal(kind) for kind in wanted])
    return {kind.name: ledger.result(kind) for kind in wanted}


def depth(
    H: Source,
    kind: str | Kind = "littlestone",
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
