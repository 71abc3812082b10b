"""Deadlines, signals and dying solvers. A stop that hangs fails by the generous limit on each wait."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest
from building import build_tree

import dimcheck
from dimcheck.clock import check_time
from dimcheck.errors import EngineDied, OutOfTime
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.deadline import time_left, time_limit, time_share, whole_time
from dimcheck.runtime.files import atomic_writer
from dimcheck.solvers import sat
from dimcheck.solvers.accelerators import trees
from dimcheck.structures.claim import Claim

HARD = "noise:m=205,n=400"
HARD_DEPTH_RANGE = range(6, 9)
PATIENCE = 60


def start(*arguments):
    command = [sys.executable, "-m", "dimcheck", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def start_hard(backend):
    return start("depth", HARD, "--kind", "lcl", "--backend", backend, "--json", "--timeout", 0)


def wait_for(condition):
    end = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return found


def busy_family(process):
    """The process and its children, once one of them has worked for a while."""

    def family():
        members = [parent := psutil.Process(process.pid), *parent.children()]
        return any(member.cpu_times().user > 1 for member in members) and members

    def settled():
        try:
            return family()
        except psutil.NoSuchProcess:
            assert process.poll() is None

    return wait_for(settled)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_honest(lower, upper):
    assert lower < upper
    assert upper in HARD_DEPTH_RANGE


@pytest.mark.parametrize("backend", ["auto", "search", "sat", "smt"])
def test_a_time_out_in_a_thread_gives_bounds(backend):
    results, before = [], set(psutil.Process().children())
    thread = threading.Thread(
        target=lambda: results.append(dimcheck.depth(HARD, "lcl", backend=backend, timeout=1))
    )
    thread.start()
    thread.join(PATIENCE)
    assert_honest(results[0].lower, results[0].upper)
    assert set(psutil.Process().children()) <= before
    with pytest.raises(dimcheck.Undecided):
        _ = results[0].value


@pytest.mark.parametrize(
    ("backend", "number"),
    [("auto", signal.SIGINT), ("search", signal.SIGTERM), ("sat", signal.SIGINT), ("smt", signal.SIGTERM)],
)
def test_a_signal_prints_the_bounds_so_far(backend, number):
    process = start_hard(backend)
    family = busy_family(process)
    process.send_signal(number)
    out, err = process.communicate(timeout=PATIENCE)
    (result,) = json.loads(out)["results"]
    assert (process.returncode, err) == (128 + number, "dimcheck: interrupted\n")
    assert_honest(result["lower"], result["upper"])
    assert all(map(is_gone, family))


@pytest.mark.parametrize("backend", ["sat", "smt"])
def test_no_child_outlives_a_killed_command(backend):
    process = start_hard(backend)
    family = wait_for(lambda: len(members := busy_family(process)) > 1 and members)
    process.kill()
    process.communicate()
    assert wait_for(lambda: all(map(is_gone, family)))


@pytest.mark.parametrize("backend", ["sat", "smt"])
def test_a_killed_solver_is_a_fault_and_no_answer(backend):
    process = start_hard(backend)

    def kill_solvers():
        if process.poll() is not None:
            return True
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children():
                child.kill()

    wait_for(kill_solvers)
    out, err = process.communicate()
    (result,) = json.loads(out)["results"]
    assert process.returncode == 70
    assert "ended with status -9" in err
    assert_honest(result["lower"], result["upper"])


def test_the_deadline_breaks_into_a_read_that_blocks():
    command = [sys.executable, "-m", "dimcheck", "depth", "-", "--timeout", "0.5"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.wait(PATIENCE) == 3
        assert "while reading" in process.stderr.read()


def test_a_bad_witness_is_a_fault_and_never_an_answer(cli, monkeypatch):
    def forged(H, kind, depth, settings):
        return Claim.found(kind, 1, build_tree(H, (1,), ["x0"], ["h0", "h0"]))

    monkeypatch.setattr(trees, "decide_quickly", forged)
    run = cli("depth", "cube:n=2", "--kind", "littlestone")
    assert run.status == 70 and "littlestone is undecided, between 0 and 2" in run.out
    with pytest.raises(dimcheck.InternalFault) as fault:
        dimcheck.depths("cube:n=2", ["littlestone"])
    assert fault.value.result["littlestone"].lower == 0


def test_a_dead_solver_leaves_a_certificate_of_the_bounds(cli, monkeypatch, tmp_path):
    decide = sat.decide
    monkeypatch.setattr(sat, "decide", lambda *a: decide(*a) if a[2] < 3 else run_in_child(os._exit, 9))
    path = tmp_path / "c.json"
    assert cli("certify", "cube:n=4", "--kind", "lcl", "--backend", "sat", "-o", path).status == 70
    assert dimcheck.verify("cube:n=4", path).result().summary == "2 <= lcl <= 4"


def test_a_child_that_crashes_raises():
    with pytest.raises(EngineDied, match="status 3"):
        run_in_child(os._exit, 3)


def test_an_inner_limit_never_outlasts_an_outer_one():
    with time_limit(100) as outer, time_limit(1000), time_share(0.01):
        assert time_left() <= 1
        with whole_time():
            assert 1 < time_left() <= 100
            outer.cancel()
            with pytest.raises(OutOfTime):
                check_time()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "old"
    path.write_text("whole")
    with pytest.raises(KeyboardInterrupt), atomic_writer(path) as file:
        file.write(b"ha")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("old", "whole")]
