"""Running independent tasks on this machine's cores or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextvars import copy_context
from queue import SimpleQueue
from typing import TypeVar

from dimcheck.clock import check_time
from dimcheck.runtime.deadline import next_in_time, time_limit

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
    from concurrent.futures import Future, ThreadPoolExecutor  # Slow to import, and most runs need none.

    def work(index: int) -> tuple[int, T]:
        check_time()
        return index, function(shared, tasks[index])

    with time_limit(None) as deadline:
        context = copy_context()
    finished: SimpleQueue[Future[tuple[int, T]]] = SimpleQueue()
    pool = ThreadPoolExecutor(jobs)
    try:
        for index in range(len(tasks)):
            pool.submit(context.copy().run, work, index).add_done_callback(finished.put)
        for _ in tasks:
            yield next_in_time(finished).result()
    finally:
        deadline.cancel()
        pool.shutdown(cancel_futures=True)
