"""The main job with no numba, no cache, a damaged cache, and no `__main__` guard."""

import os
import subprocess
import sys

import pytest

import dimcheck
from dimcheck.engines.kernels.schedules import search_schedules
from dimcheck.runtime.native import Kernel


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
