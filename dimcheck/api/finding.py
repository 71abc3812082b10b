"""Searching for a smallest class with given depths."""

from __future__ import annotations

from dimcheck.errors import InputError
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.faults import unless_faulty
from dimcheck.solvers.settings import Settings
from dimcheck.workbench.conditions import parse_condition
from dimcheck.workbench.enumeration import class_of
from dimcheck.workbench.smallest import Finding, Search

MAX_INSTANCES = 32
MAX_LABELS = 32


def find(
    where: str,
    instances: int,
    labels: int = 2,
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Finding:
    """A smallest total class whose depths meet a condition, or that there is none within these sizes.

    Smallest means the fewest instances, then the fewest concepts, then the fewest labels.

    >>> len(find("lcl < littlestone", instances=4).example)
    4
    >>> find("lcl > littlestone", instances=3).status
    'none'
    """
    condition, settings = parse_condition(where), Settings(jobs=jobs, scheduler=scheduler)
    if not (1 <= instances <= MAX_INSTANCES and 2 <= labels <= MAX_LABELS):
        raise InputError(f"find takes 1 to {MAX_INSTANCES} instances and 2 to {MAX_LABELS} labels")
    for kind in condition.kinds:
        kind.check_class(class_of([[y] for y in range(labels)]))
    with time_limit(timeout):
        finding = Search(condition, instances, labels, settings.jobs, settings.scheduler).run()
    return unless_faulty(finding, finding.fault)
