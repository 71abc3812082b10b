"""Tasks on threads: their order, their errors, and how they are stopped."""

import threading
import time
from contextlib import closing

import pytest

from dimcheck.clock import check_time
from dimcheck.errors import OutOfTime
from dimcheck.runtime.deadline import time_limit
from dimcheck.runtime.pool import run_tasks


def _run_until_stopped(started, task):
    """Task 0 returns at once, and the others never."""
    started.append(task)
    while task:
        check_time()
        time.sleep(0.001)


def test_each_result_comes_once_and_tasks_start_in_order():
    pairs, started = threading.Barrier(2, timeout=60), []

    def square(_, task):
        started.append(task)
        pairs.wait()
        return task * task

    assert sorted(run_tasks(square, None, range(20), jobs=2)) == [(i, i * i) for i in range(20)]
    assert [task // 2 for task in started] == [task // 2 for task in range(20)]


def test_closing_stops_the_running_tasks_and_starts_no_more():
    started, threads = [], set(threading.enumerate())
    with closing(run_tasks(_run_until_stopped, started, range(100), jobs=2)) as finished:
        assert next(finished) == (0, None)
    assert set(started) <= {0, 1, 2}
    assert set(threading.enumerate()) <= threads
    check_time()


def test_tasks_run_under_the_callers_deadline():
    with time_limit(0.05), pytest.raises(OutOfTime):
        list(run_tasks(_run_until_stopped, [], [1, 2, 3], jobs=2))


def test_a_tasks_error_is_raised_and_stops_the_others():
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(lambda started, task: _run_until_stopped(started, 1 / task), [], [1, 0], jobs=2))
