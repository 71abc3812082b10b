"""What was proved is printed and saved, however the run ends."""

import json
import os
import signal
import subprocess
import sys
import time
from itertools import count

import pytest
import z3
from test_stopping import HARD, PATIENCE, start, wait_for

import dimcheck
from dimcheck.api import sweeping
from dimcheck.dimensions import kind_named
from dimcheck.errors import EngineDied
from dimcheck.online.regret.solver import Solver
from dimcheck.online.squint import SquintLearner
from dimcheck.runtime import smt
from dimcheck.runtime.checkpoints import Checkpoints
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.accelerators import trees
from dimcheck.solvers.accelerators.tasks import Outcome
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import UNRECORDED, Claim

COMMAND = [sys.executable, "-m", "dimcheck"]
SLOW = ["--kind", "lcl", "--backend", "sat", "--jobs", 1, "--timeout", 0]


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_certify_keeps_its_bounds_through_a_signal(number, tmp_path):
    path = tmp_path / "c.json"
    with start("certify", HARD, *SLOW, "-o", path) as process:
        wait_for(path.exists)
        process.send_signal(number)
        out, err = process.communicate(timeout=PATIENCE)
    assert dimcheck.verify(HARD, path).result().lower >= 1
    if number == signal.SIGHUP:
        assert (process.returncode, err) == (129, "dimcheck: interrupted\n") and "<= lcl <=" in out


def test_a_killed_sweep_keeps_its_rows_and_the_bounds_of_the_row_in_hand(tmp_path):
    path = tmp_path / "s.csv"
    with start("sweep", "paley", "--over", "p=5,307", *SLOW, "-o", path) as process:
        wait_for(lambda: path.exists() and "307" in path.read_text())
        process.kill()
    _, done, in_hand = path.read_text().split()
    assert done == "5,5,5,2" and ".." in in_hand


def test_nohup_is_heeded(cli, monkeypatch):
    real = trees.decide_quickly
    monkeypatch.setattr(trees, "decide_quickly", lambda *a: signal.raise_signal(signal.SIGHUP) or real(*a))
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert cli("depth", "cube:n=2", "--kind", "vc").status == 0
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.parametrize(
    ("command", "name", "saved"),
    [
        ("sweep cube --over n=1..3 --kind vc", "s.csv", "3,8,3,3"),
        ("classify cube:n=2", "c.json", "branching"),
        ("find --instances 2 --where vc==2 --jobs 1", "f.csv", "h3"),
    ],
)
def test_a_closed_pipe_costs_no_file(command, name, saved, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, *command.split(), "-o", name], stdout=writer, stderr=writer, cwd=tmp_path
    )
    os.close(writer)
    assert done.returncode == 141 and saved in (tmp_path / name).read_text()


def test_a_certificate_goes_to_standard_output_once():
    out, _ = start("certify", "cube:n=3", "--kind", "vc", "-o", "/dev/stdout").communicate(timeout=PATIENCE)
    assert out.count("dimcheck-certificate") == 1
    dimcheck.verify("cube:n=3", json.loads(out.splitlines()[0]), exactly=3)


def test_a_save_that_is_put_off_still_happens():
    saves = []
    checkpoints = Checkpoints(lambda: saves.append(1) or 1 / 0)
    checkpoints.soon()
    wait_for(lambda: saves)
    checkpoints.now()
    checkpoints.stop()
    checkpoints.now()
    assert len(saves) == 2


def at_depth_two(monkeypatch, action):
    real = trees.decide_quickly
    monkeypatch.setattr(trees, "decide_quickly", lambda *a: (a[2] >= 2 and action()) or real(*a))


COMMANDS = {
    "depth cube:n=4 --kind vc": "vc is undecided, between 1 and 4",
    "certify cube:n=4 --kind vc -o out.json": "1 <= vc <= 4",
    "classify cube:n=4 -o out.json": "littlestone is undecided, between 1 and 4",
    "sweep cube --over n=1,4,5 --kind vc --csv --jobs 1 -o out.json": "4,16,4,1..4",
    "find --instances 3 --where vc==3 --jobs 1": "no total class with at most 2 instances",
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("error", [OverflowError, MemoryError, dimcheck.InternalFault])
def test_a_fault_keeps_the_bounds_so_far(cli, monkeypatch, tmp_path, command, error):
    def fail():
        raise error("planted")

    monkeypatch.chdir(tmp_path)
    at_depth_two(monkeypatch, fail)
    run = cli(*command.split())
    assert run.status == 70 and ("out of memory" if error is MemoryError else "planted") in run.err
    assert COMMANDS[command] in run.out and "time ran out" not in run.out + run.err
    if command.startswith("sweep"):
        assert json.loads((tmp_path / "out.json").read_text())["rows"][1]["results"][0]["lower"] == 1
    elif "-o" in command:
        verified = dimcheck.verify("cube:n=4", "out.json")
        assert verified.result(verified.kinds[0]).lower == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_ctrl_c_says_interrupted(cli, monkeypatch, tmp_path, command):
    calls = count()
    monkeypatch.chdir(tmp_path)
    at_depth_two(monkeypatch, lambda: next(calls) == 0 and signal.raise_signal(signal.SIGINT))
    run = cli(*command.split(), *["--json"] * ("--csv" not in command))
    assert run.status == 130 and "time ran out" not in run.out + run.err
    assert "interrupted" in run.out or "interrupted for 1 more" in run.err or command.startswith("certify")


def test_a_crash_in_regret_keeps_the_bounds(cli, monkeypatch):
    exact = dimcheck.regret("thresholds:n=7", 6).minimax_regret.value
    monkeypatch.setattr(Solver, "_search_trees", lambda *a: 1 / 0)
    run = cli("regret", "thresholds:n=7", "--rounds", 6)
    assert run.status == 70 and "undecided, between" in run.out and "ZeroDivisionError" in run.err
    with pytest.raises(dimcheck.InternalFault) as raised:
        dimcheck.regret("thresholds:n=7", 6)
    bounds = raised.value.result.minimax_regret
    assert 0 < bounds.lower <= exact <= bounds.upper


@pytest.mark.parametrize(
    ("action", "status"), [(lambda: 1 / 0, 70), (lambda: signal.raise_signal(signal.SIGHUP), 129)]
)
def test_a_play_that_is_cut_short_keeps_its_rounds_and_its_plot(cli, monkeypatch, tmp_path, action, status):
    real, calls = SquintLearner.update, count(1)
    monkeypatch.setattr(SquintLearner, "update", lambda *a: (next(calls) == 2 and action()) or real(*a))
    line = "play cube:n=4 --learner halving --learner squint --adversary forcing --json --plot"
    run = cli(*line.split(), tmp_path / "p.svg")
    assert run.status == status and (tmp_path / "p.svg").exists()
    assert [len(match["transcript"]) for match in run.json["matches"]] == [4, 2]


def test_a_crash_in_a_sweep_does_not_hide_evidence_that_failed_its_check(monkeypatch):
    def fail_then_die(*arguments):
        yield 0, sweeping.Outcome(fault=dimcheck.InternalFault("failed its check"))
        raise EngineDied("a worker died")

    monkeypatch.setattr(sweeping, "run_tasks", fail_then_die)
    with pytest.raises(dimcheck.InternalFault, match="failed its check"):
        dimcheck.sweep("cube", "n=1..2")


def test_bounds_that_cross_are_not_printed(cli, monkeypatch):
    at_depth_two(monkeypatch, lambda: Claim.refuted(kind_named("vc"), 1, UNRECORDED))
    run = cli("depth", "cube:n=4", "--kind", "vc")
    assert run.status == 70 and "between 1 and 4" in run.out and "cross" in run.err


def test_dives_stop_widening_at_the_number_of_instances(monkeypatch):
    """Wider ones repeat the last, and with enough fuel their width would pass 64 bits."""
    widths, H = [], dimcheck.load("rectangles:k=4")
    monkeypatch.setattr(trees, "first_look", lambda *a: Outcome(None))
    monkeypatch.setattr(
        "dimcheck.solvers.accelerators.tasks._run_limited",
        lambda _, task: widths.append(task.width) or Outcome(False),
    )
    assert trees.decide_quickly(H, kind_named("vc"), 5, Settings()) is None
    assert widths[-2] < len(H.instances) <= widths[-1]


def test_an_error_left_in_z3_does_not_escape_the_interrupt(monkeypatch):
    def fail_and_linger(query, context, strategy, end):
        with pytest.raises(z3.Z3Exception):
            z3.Z3_parse_smtlib2_string(context.ref(), "(", 0, None, None, 0, None, None)
        deadline.cancel()
        time.sleep(0.2)
        return []

    monkeypatch.setattr(smt, "_attempt", fail_and_linger)
    with time_limit(None) as deadline, pytest.raises(dimcheck.Undecided):
        smt.satisfiable(smt.Script())
