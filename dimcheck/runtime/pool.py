"""Running independent tasks on this machine's cores or on a Dask cluster."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Generator, Sequence
from contextvars import copy_context
from typing import TypeVar

from dimcheck.clock import check_time
from dimcheck.runtime.deadline import POLL_SECONDS, time_limit

Shared = TypeVar("Shared")
Task = TypeVar("Task")
T = TypeVar("T")


def run_tasks(
    function: Callable[[Shared, Task], T],
    shared: Shared,
    tasks: Sequence[Task],
    jobs: int = 1,
    scheduler: str | None = None,
) -> Generator[tuple[int, T], None, None]:
    """Yields (i, function(shared, tasks[i])) as tasks finish; they start in order.

    Tasks run under the caller's deadline, which also ends for them when the generator is closed, so
    wrap it in `contextlib.closing`. A task's exception, or OutOfTime, is raised here. Local tasks are
    threads: one that holds the GIL for long should use `run_in_child`. For a cluster, `function` must be
    at module level, and everything must pickle.
    """
    if scheduler is not None:
        from dimcheck.runtime.cluster import run_on_cluster

        yield from run_on_cluster(function, shared, tasks, scheduler)
    elif jobs > 1 and len(tasks) > 1:
        yield from _run_on_threads(function, shared, tasks, jobs)
    else:
        for index, task in enumerate(tasks):
            check_time()
            yield index, function(shared, task)


def _run_on_threads(
    function: Callable[[Shared, Task], T], shared: Shared, tasks: Sequence[Task], jobs: int
) -> Generator[tuple[int, T], None, None]:
    waiting = iter(range(len(tasks)))
    finished: queue.SimpleQueue[tuple[int, T] | BaseException] = queue.SimpleQueue()

    def work() -> None:
        try:
            for index in waiting:
                check_time()
                finished.put((index, function(shared, tasks[index])))
        except BaseException as error:
            finished.put(error)

    with time_limit(None) as deadline:
        workers = [
            threading.Thread(target=copy_context().run, args=(work,), daemon=True)
            for _ in range(min(jobs, len(tasks)))
        ]
    try:
        for worker in workers:
            worker.start()
        left = len(tasks)
        while left:
            try:
                outcome = finished.get(timeout=POLL_SECONDS)
            except queue.Empty:
                check_time()
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            left -= 1
            yield outcome
    finally:
        deadline.cancel()
        for worker in workers:
            if worker.is_alive():
                worker.join()
