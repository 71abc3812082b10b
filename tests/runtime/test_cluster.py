"""A real scheduler and two worker processes, all on loopback."""

import os
import signal
import threading

import pytest
from distributed import Client, LocalCluster
from test_stopping import HARD, PATIENCE, start, wait_for

import dimcheck
from dimcheck.dimensions import kind_named
from dimcheck.solvers.accelerators import trees
from dimcheck.solvers.settings import Settings


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def executing(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executing_count).values())


@pytest.mark.parametrize(
    ("entry", "kind", "depth"),
    [
        ("paley:p=101", "lcl", 6),
        ("paley:p=41", "lcl", 5),
        ("paley:p=37", "lcl", 5),
        ("intervals:n=26", "littlestone", 8),
    ],
)
def test_the_cluster_gives_the_local_answer_with_a_proof(client, entry, kind, depth):
    H, settings = dimcheck.load(entry), Settings("search", prove=True, scheduler=client.scheduler.address)
    claim = trees.decide_fully(H, kind_named(kind), depth, settings)
    dimcheck.verify(H, dimcheck.Certificate(H.digest, {}, (claim,)))
    assert (claim.side == "at_least") == (dimcheck.depth(H, kind).value >= depth)


def test_sweep_and_find_run_on_the_cluster(client, cli):
    sweep = "sweep", "thresholds", "--over", "n=1..8", "--json"
    find = "find", "--instances", 3, "--where", "lcl < branching", "--json"
    for command in (sweep, find):
        remote = cli(*command, "--scheduler", client.scheduler.address)
        assert (remote.status, remote.json) == (0, cli(*command, "--jobs", 1).json)


def test_ctrl_c_stops_the_workers_tasks(client):
    process = start("depth", HARD, "--kind", "lcl", "--timeout", 0, "--scheduler", client.scheduler.address)
    wait_for(lambda: executing(client) == 2)
    process.send_signal(signal.SIGINT)
    assert "undecided" in process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 130
    assert wait_for(lambda: not executing(client))


def test_a_running_task_is_stopped_when_the_search_ends(client):
    """One task that would run for hours."""
    from dimcheck.runtime.deadline import time_limit
    from dimcheck.runtime.pool import run_tasks
    from dimcheck.solvers.accelerators.memory import TreeLayout
    from dimcheck.solvers.accelerators.tasks import Task, run_task

    problem = TreeLayout(dimcheck.load("noise:m=700,n=400,seed=1").cells).problem((9,))
    with time_limit(None) as deadline, pytest.raises(dimcheck.Undecided):
        threading.Thread(
            target=lambda: wait_for(lambda: executing(client)) and threading.Timer(1, deadline.cancel).start()
        ).start()
        list(run_tasks(run_task, problem, [Task()], scheduler=client.scheduler.address))
    assert wait_for(lambda: not executing(client))


def test_a_worker_killed_mid_run_loses_nothing(client):
    results, address = [], client.scheduler.address
    thread = threading.Thread(
        target=lambda: results.append(
            dimcheck.depth("noise:m=190,n=200", "lcl", scheduler=address, timeout=0)
        )
    )
    thread.start()
    wait_for(lambda: executing(client))
    os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
    assert thread.is_alive()
    thread.join(3 * PATIENCE)
    assert results[0].value == 6
