"""The pool's tasks on a Dask cluster."""

from __future__ import annotations

import atexit
import queue
import threading
import warnings
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from dimcheck.clock import check_time
from dimcheck.errors import DimcheckError, EngineDied, InputError
from dimcheck.runtime.deadline import POLL_SECONDS, next_in_time, time_left, time_limit, whole_time

Shared = TypeVar("Shared")
Task = TypeVar("Task")
T = TypeVar("T")

_CONNECT_SECONDS = 10
_clients: dict[str, Any] = {}


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a scheduler needs Dask; in the checkout, run: pip install ".[cluster]"') from None
    if address not in _clients or _clients[address].status != "running":
        with whole_time():
            try:
                patience = min(_CONNECT_SECONDS, time_left() + POLL_SECONDS)
                _clients[address] = Client(address, timeout=patience, set_as_default=False)
            except (OSError, ValueError) as error:
                check_time()
                raise InputError(f"cannot reach the scheduler {address}: {error}") from None
        atexit.register(_clients[address].close)
    return _clients[address]


def _itself(boxed: list[Shared]) -> Shared:
    return boxed[0]


def _run_until_cancelled(function: Callable[[Shared, Task], T], shared: Shared, task: Task) -> T:
    """Dask marks a cancelled task and lets it run on, so the task watches for the mark itself."""
    from distributed import get_worker

    worker, done = get_worker(), threading.Event()
    state = worker.state.tasks[worker.get_current_task()]
    with time_limit(None) as deadline:

        def watch() -> None:
            while not done.wait(POLL_SECONDS):
                if state.state == "cancelled":
                    deadline.cancel()

        threading.Thread(target=watch, daemon=True).start()
        try:
            return function(shared, task)
        finally:
            done.set()


def run_on_cluster(
    function: Callable[[Shared, Task], T], shared: Shared, tasks: Sequence[Task], address: str
) -> Generator[tuple[int, T], None, None]:
    client = _client(address)
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    with warnings.catch_warnings():
        # Scattered data would die with its worker. As a task's result, it is made again.
        warnings.filterwarnings("ignore", "Sending large graph")
        common = client.submit(_itself, [shared], pure=False)
    futures = client.map(
        lambda task, data: _run_until_cancelled(function, data, task), tasks, data=common, pure=False
    )
    indices = {future.key: index for index, future in enumerate(futures)}
    try:
        for future in futures:
            future.add_done_callback(finished.put)
        while indices:
            check_time()
            future = next_in_time(finished)
            try:
                # The worker may have died since; the result is then computed again.
                result = future.result(timeout=0.5)
            except TimeoutError:
                finished.put(future)
                continue
            except DimcheckError:
                raise
            except Exception as error:
                raise EngineDied(f"a task failed on the cluster: {error!r}") from error
            yield indices.pop(future.key), result
    finally:
        if client.status == "running":
            client.cancel([*futures, common])
