"""What has no peer: start-up, two cores, task sizes, and the other commands."""

from __future__ import annotations

import shlex
import sys
import tempfile
from pathlib import Path

import cases
from measure import DIMCHECK, Timing, library_seconds, print_table, run, run_once

_INSTANCES = Path(__file__).parent.parent / "instances"


def compile_kernels(**environment: str) -> Timing:
    program = "from dimcheck.solvers.accelerators.tasks import kernel_named as k; "
    program += "k('trees').compile(); k('schedules').compile()"
    return run_once(sys.executable, "-c", program, **environment)


def report_start_up() -> None:
    tiny = "from dimcheck.testing import assert_depth; H = dimcheck.load('thresholds:n=7')"
    tiny += "; assert_depth(H, 'lcl', 1)"
    assertion = library_seconds(tiny, "assert_depth(H, 'littlestone', 3)", 100)
    with tempfile.TemporaryDirectory() as empty:
        first = run_once(DIMCHECK, "depth", "thresholds:n=15", DIMCHECK_CACHE=empty)
        compiling = compile_kernels(DIMCHECK_CACHE=empty)
    rows: list[list[object]] = [
        ["`dimcheck --help`", run(DIMCHECK, "--help")],
        ["`dimcheck depth thresholds:n=15`, nothing compiled yet", first],
        ["`assert_depth` on `thresholds:n=7`, after the first", f"{assertion:.4f}"],
        ["compiling both kernels", compiling],
    ]
    print_table("Small things", ["job", "seconds"], rows)


def report_cores(inputs: cases.Inputs) -> None:
    rows: list[list[object]] = []
    for name, kind in cases.LONG:
        table, proof = inputs.table(name), inputs.scratch / f"{name}.json"
        run_once(DIMCHECK, "certify", table, "--kind", kind, "--no-check", "--timeout", 0, "-o", proof)
        for command, *more in (("depth", "--kind", kind), ("verify", proof)):
            one, two = (
                run_once(DIMCHECK, command, table, *more, "--timeout", 0, "--jobs", n) for n in (1, 2)
            )
            rows.append([name, command, one, two, f"{one.seconds / two.seconds:.2f}", f"{two.megabytes:.0f}"])
    print_table("Two cores", ["case", "command", "one core (s)", "two cores (s)", "ratio", "peak MB"], rows)


def report_task_sizes() -> None:
    """The cluster's split of some refutations, run here one task after another.

    It comes last, since a child's peak memory starts at its parent's.
    """
    import dimcheck
    from dimcheck.dimensions import kind_named
    from dimcheck.solvers.accelerators import tasks
    from dimcheck.solvers.accelerators.memory import TreeLayout

    rows: list[list[object]] = []
    for entry, kind in [
        ("paley:p=101", "lcl"),
        ("noise:m=600,n=36,labels=3,seed=1", "lcl"),
        ("intervals:n=110", "littlestone"),
    ]:
        H = dimcheck.load(entry)
        problem = TreeLayout(H.cells).problem(kind_named(kind).shape(dimcheck.depth(H, kind).lower + 1))
        whole = tasks.run_task(problem, tasks.Task()).work
        work = [
            tasks.run_task(problem, task).work
            for task in tasks.split(problem, tasks.Task(), tasks.CLUSTER_TASKS)
        ]
        rows.append(
            [
                entry,
                kind,
                len(work),
                f"{sum(work) / whole:.2f}",
                f"{max(work) / whole:.2%}",
                whole // max(work),
            ]
        )
    header = ["case", "kind", "tasks", "work, over that unsplit", "largest task", "most speed-up"]
    print_table("Task sizes on a cluster, with no memo table shared", header, rows)


def report_commands() -> None:
    real, example = (str(_INSTANCES / name) for name in ("real-thresholds.toml", "example-3-1.toml"))
    play = "--learner", "weight", "--adversary", "forcing"
    jobs = [
        (["classify", "thresholds:n=63"], "classify('thresholds:n=63')"),
        (["classify", "intervals:n=12"], "classify('intervals:n=12')"),
        (["classify", real], f"classify({real!r})"),
        (["classify", example], f"classify({example!r})"),
        (["play", "thresholds:n=15", *play], "play('thresholds:n=15', 'weight', adversary='forcing')"),
        (["play", "intervals:n=60", *play], "play('intervals:n=60', 'weight', adversary='forcing')"),
        (["regret", "thresholds:n=3", "--rounds", 6], "regret('thresholds:n=3', 6)"),
        (["regret", "thresholds:n=7", "--rounds", 12], "regret('thresholds:n=7', 12)"),
        (
            ["find", "--instances", 3, "--where", "lcl > littlestone"],
            "find('lcl > littlestone', instances=3)",
        ),
        (
            ["find", "--instances", 6, "--where", "branching < littlestone"],
            "find('branching < littlestone', instances=6)",
        ),
    ]
    rows: list[list[object]] = []
    for arguments, call in jobs:
        shown = shlex.join(map(str, arguments)).replace(f"{_INSTANCES.parent}/", "")
        library = library_seconds(f"dimcheck.{arguments[0]}", f"dimcheck.{call}")
        rows.append([f"`{shown}`", run(DIMCHECK, *arguments), f"{library:.2f}"])
    print_table("The other commands", ["job", "command line (s)", "library (s)"], rows)
