"""The main job with no numba, no cache, a damaged cache, and no `__main__` guard."""

import os
import re
import shlex
import subprocess
import sys
import threading
import time
import tomllib
from collections import Counter
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement

import dimcheck
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.errors import OutOfTime
from dimcheck.runtime import child, native
from dimcheck.runtime.deadline import time_limit
from dimcheck.runtime.native import Kernel
from dimcheck.solvers.accelerators import tasks, trees
from dimcheck.solvers.accelerators.kernels.schedules import search_schedules
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import check

ROOT = Path(__file__).parents[2]


def run_script(text, tmp_path, **environment):
    script = tmp_path / "script.py"
    script.write_text(text)
    done = subprocess.run(
        [sys.executable, script], env={**os.environ, **environment}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_the_search_answers_without_numba(tmp_path):
    script = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
import dimcheck
print(dimcheck.certify("intervals:n=26", "littlestone").result().value)
"""
    assert run_script(script, tmp_path, DIMCHECK_CACHE=str(tmp_path / "cache")) == ["7"]
    assert not (tmp_path / "cache").exists()


def test_a_tiny_query_starts_no_process_and_loads_no_solver(tmp_path):
    script = """
import sys
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.fork") and print("process"))
import dimcheck
print(*(result.value for result in dimcheck.depths("thresholds:n=15").values()))
print(*{"numba", "z3", "pysat", "rich"} & set(sys.modules))
"""
    assert run_script(script, tmp_path, DIMCHECK_CACHE=str(tmp_path / "cache")) == list("41141")


def test_a_child_process_needs_no_main_guard(tmp_path):
    script = """
import dimcheck
print(dimcheck.depth("thresholds:n=31", "indifferent-littlestone", backend="sat").value)
"""
    assert run_script(script, tmp_path) == ["5"]


def test_a_kernel_compiles_with_no_cache_and_ignores_a_damaged_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DIMCHECK_CACHE", str(tmp_path / "file" / "cache"))
    homeless = Kernel(search_schedules)
    homeless.compile()
    assert homeless.is_compiled

    monkeypatch.setenv("DIMCHECK_CACHE", str(tmp_path / "cache"))
    Kernel(search_schedules).compile()
    assert Kernel(search_schedules).load()
    (stored,) = (tmp_path / "cache").iterdir()
    stored.write_bytes(stored.read_bytes()[:-100])
    assert not Kernel(search_schedules).load()


def test_a_run_that_is_cut_short_leaves_its_steps_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMCHECK_CACHE", str(tmp_path))
    children, stored = set(psutil.Process().children()), set()

    def saved():
        return {(path.name, path.stat().st_mtime_ns) for path in tmp_path.glob("*.steps/dimcheck*")}

    def cut_short(deadline, steps):
        while len(saved()) < steps and deadline.remaining():
            time.sleep(0.005)
        deadline.cancel()

    for _ in range(2):
        with time_limit(120) as deadline, pytest.raises(OutOfTime):
            threading.Thread(target=cut_short, args=(deadline, len(stored) + 2)).start()
            Kernel(search_schedules).compile()
        assert stored < saved() and set(psutil.Process().children()) <= children
        stored = saved()
    next(tmp_path.glob("*.steps/dimcheck*")).write_bytes(b"damaged")
    Kernel(search_schedules).compile()
    assert Kernel(search_schedules).load() and not saved()


def test_a_short_run_interprets_while_it_compiles_and_leaves_nothing_running(tmp_path, monkeypatch):
    def endless(*arguments, **options):
        compiling.append(threading.current_thread())
        while True:
            check_time()
            time.sleep(0.005)

    compiling = []
    monkeypatch.setenv("DIMCHECK_CACHE", str(tmp_path))
    monkeypatch.setenv("DIMCHECK_KERNELS", "compiled")
    monkeypatch.setattr(tasks, "_kernels", {})
    monkeypatch.setattr(native, "_COMPILE_SECONDS", 600)
    monkeypatch.setattr(child, "run_in_child", endless)
    with time_limit(300):
        assert dimcheck.depth("intervals:n=12", "littlestone", backend="search", timeout=None) == 5
        assert [thread.is_alive() for thread in compiling] == [True]
    assert not compiling[0].is_alive()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("prove", [False, True])
def test_an_interpreted_search_gives_way_to_the_compiled_one(monkeypatch, jobs, prove):
    def wait_to_be_halted(memory, *buffers):
        halted.append(memory)
        kernel._native = compiled._native
        while not memory[native.HALT]:
            time.sleep(0.005)
        return 0

    H, kind, halted = dimcheck.load("intervals:n=12"), kind_named("littlestone"), []
    compiled, kernel = tasks.kernel_named("trees"), Kernel(wait_to_be_halted)
    compiled.compile()
    monkeypatch.setattr(kernel, "compile", lambda: None)
    monkeypatch.setattr(tasks, "_kernels", {"trees": kernel})
    for depth, side in ((5, "at_least"), (6, "at_most")):
        kernel._native = None
        claim = trees.decide_fully(H, kind, depth, Settings(prove=prove, jobs=jobs))
        assert (claim.side, claim.value, halted.pop()[native.HALT]) == (side, 5, native.OUTRUN)
        if prove:
            check(H, [claim])


def test_interpreting_counts_towards_compiling_when_it_finds_a_witness(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMCHECK_CACHE", str(tmp_path))
    monkeypatch.setattr(tasks, "_kernels", {})
    monkeypatch.setattr(tasks, "_interpreted_work", Counter())
    assert dimcheck.depth("cube:n=8", "littlestone", backend="search") == 8
    assert tasks._interpreted_work["trees"] > 0


def test_the_recipe_for_musl_installs_all_that_tables_need(tmp_path):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    recipe = re.search(r"pip install (.click.*) && pip install --no-deps", (ROOT / "README.md").read_text())[
        1
    ]
    without_wheels = {"numba", "z3-solver"}
    assert shlex.split(recipe) == [text for text in needed if Requirement(text).name not in without_wheels]
    script = """
import sys
sys.modules.update(dict.fromkeys(["numba", "llvmlite", "z3"]))
import dimcheck
for backend in ("auto", "sat"):
    certificate = dimcheck.certify("intervals:n=6", "lcl", backend=backend)
    print(dimcheck.verify("intervals:n=6", certificate).result().value)
"""
    assert run_script(script, tmp_path) == ["2", "2"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["depth", "thresholds:n=3", "--kind", "nothing"],
        ["depth", "hexagon", "--kind", "vc"],
        ["depth", "missing.csv"],
        ["depth", "thresholds:n=3", "--kind", "ds", "--backend", "smt"],
        ["depth", "thresholds:n=3", "--shape", "2,0"],
        ["depth", "thresholds:n=3", "--timeout", "nan"],
        ["depth", "thresholds:n=3", "--jobs", "0"],
        ["certify", "thresholds:n=3", "-o", "c.json"],
        ["certify", "thresholds:n=3", "--kind", "lcl", "-o", "no/such/folder/c.json"],
        ["verify", "thresholds:n=3", "missing.json"],
        ["nothing"],
    ],
)
def test_bad_usage_gets_one_line(arguments, cli):
    run = cli(*arguments)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)


def test_a_result_is_immutable_and_no_truth_value():
    result = dimcheck.depth("cube:n=2", "lcl")
    with pytest.raises(TypeError):
        bool(result)
    with pytest.raises(AttributeError):
        result.lower = 3
