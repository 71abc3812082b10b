import csv
import json
import threading
import time
from fractions import Fraction

import brute
import pytest

import dimcheck
from dimcheck.api import sweep_rows
from dimcheck.api.depths import depths_and_fault
from dimcheck.errors import OutOfTime
from dimcheck.render.sweeps import plot_sweep, sweep_csv
from dimcheck.runtime.deadline import time_limit
from dimcheck.structures.result import Result
from dimcheck.workbench import sweep_table


@pytest.mark.parametrize("jobs", [1, 3])
def test_rows_come_in_order_with_the_right_depths(jobs):
    seen = []
    result = dimcheck.sweep("intervals:k=1", "n=5,1..4", jobs=jobs, on_row=lambda _, row: seen.append(row))
    assert [row.value for row in seen] == [5, 1, 2, 3, 4] and tuple(seen) == result.rows and result.decided
    for row in result.rows:
        rows = dimcheck.load(f"intervals:n={row.value}").rows()
        assert {kind: r.value for kind, r in row.results.items()} == {
            k: brute.depth(rows, k) for k in result.kinds
        }


def test_a_row_is_reported_before_the_next_is_started(monkeypatch):
    events = []
    monkeypatch.setattr(
        sweep_rows, "depths_and_fault", lambda *a: events.append("work") or depths_and_fault(*a)
    )
    dimcheck.sweep("cube", {"n": range(1, 3)}, "vc", on_row=lambda *_: events.append("row"))
    assert events == ["work", "row", "work", "row"]


def test_table_csv_json_and_plot(cli, tmp_path):
    command = ["sweep", "thresholds", "--over", "n=1..7:3", "--kind", "littlestone", "--shape", "1,1"]
    expected = [
        ["n", "concepts", "instances", "littlestone", "shape:1,1"],
        *map(list, ["12111", "45422", "78732"]),
    ]
    assert [line.split() for line in cli(*command, "-o", tmp_path / "s.json").out.splitlines()] == expected
    run = cli(*command, "--csv", "-o", tmp_path / "s.csv", "--plot", tmp_path / "s.svg")
    assert list(csv.reader(run.out.splitlines())) == expected and (tmp_path / "s.csv").read_text() == run.out
    assert "littlestone" in (tmp_path / "s.svg").read_text()
    document = cli(*command, "--json").json
    assert [(row["n"], row["results"][0]["upper"]) for row in document["rows"]] == [(1, 1), (4, 2), (7, 3)]
    assert json.loads((tmp_path / "s.json").read_text()) == document


def test_values_without_a_class_are_skipped(cli):
    run = cli("sweep", "paley", "--over", "p=5..11", "--kind", "vc", "--csv")
    assert (run.status, run.out.split()[1:]) == (0, ["5,5,5,2", "7,7,7,2", "11,11,11,3"])
    assert "skipped p = 6, 8, 9, 10" in run.err


def test_undecided_rows_show_their_bounds(cli):
    over = ["noise:m=3000,n=80", "--over", "seed=1,2", "--kind", "lcl"]
    run = cli("sweep", *over, "--timeout", 0.6, "--jobs", 1)
    assert run.status == 3 and (".." in run.out or "time ran out" in run.err)


def test_rows_in_progress_at_the_deadline_are_kept(monkeypatch):
    def until_the_deadline(H, *arguments, **options):
        results = depths_and_fault(H, *arguments, **options)
        both_started.wait()
        deadline.cancel()
        time.sleep(0.1)
        return results

    both_started = threading.Barrier(2, timeout=60)
    monkeypatch.setattr(sweep_rows, "depths_and_fault", until_the_deadline)
    with time_limit(None) as deadline:
        result = dimcheck.sweep("cube", "n=1..3", "vc", jobs=2)
    assert ([row.value for row in result.rows], result.unreached) == ([1, 2], (3,))


def test_rows_that_time_did_not_reach_are_listed(monkeypatch):
    def only_small(H, *arguments, **options):
        if len(H) > 4:
            raise OutOfTime("time ran out")
        return depths_and_fault(H, *arguments, **options)

    monkeypatch.setattr(sweep_rows, "depths_and_fault", only_small)
    result = dimcheck.sweep("cube", "n=1..4", "vc")
    assert (len(result.rows), result.unreached, result.decided) == (2, (3, 4), False)


@pytest.mark.parametrize(
    "arguments",
    [
        ["cube", "--over", "1..3"],
        ["cube", "--over", "n="],
        ["cube", "--over", "n=3..1"],
        ["cube", "--over", "k=1..3"],
        ["cube", "--over", "n=1..60"],
        ["cube", "--over", "n=1..999999999999"],
        ["cube", "--over", "n=1..3", "--plot", "s.gif"],
        ["cube", "--over", "n=1..3", "-o", "no/such/folder/s.csv"],
        ["cube", "--over", "n=1..3", "--kind", "ds", "--backend", "smt"],
        ["sparse", "--over", "n=1..3"],
        ["paley", "--over", "p=8..10"],
        ["table.csv", "--over", "n=1..3"],
    ],
)
def test_bad_sweeps_stop_before_any_row(cli, arguments):
    run = cli("sweep", *arguments)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)


HALVES = """import dimcheck, fractions
@dimcheck.game("halves")
def halves(parts, value):
    return fractions.Fraction(1 + sum(map(value, parts.values())), 2)
"""


@pytest.mark.parametrize("name", ["s.csv", "s.json"])
def test_fractions_upper_witnesses_and_a_plug_in_that_changes(cli, tmp_path, name):
    (plugin := tmp_path / "halves.py").write_text(HALVES)
    command = ["sweep", "cube", "--over", "n=1..3", "--kind", "teaching", "--csv", "-o", tmp_path / name]
    own = ["--kind", "halves", "--plugin", plugin, "--plot", tmp_path / "s.svg"]
    for _ in range(2):
        run = cli(*command, *own)
        assert (run.status, run.out.split()[1:]) == (0, ["1,2,1,1,1/2", "2,4,2,2,1", "3,8,3,3,3/2"])
    if name == "s.json":
        assert cli(*command).status == 0 and '"3/2"' in (tmp_path / name).read_text()
    plugin.write_text(HALVES.replace("1 +", "2 +"))
    run = cli(*command, *own)
    assert run.status == (2 if name == "s.csv" else 0) and "3/2" not in run.out
    assert dimcheck.sweep("thresholds", "n=5", "teaching").rows[0].results["teaching"].witness.depth == 2


def test_a_kind_that_does_not_apply_to_some_rows(cli, tmp_path):
    command = ["sweep", "prefixes", "--over", "d=1..2", "--kind", "vc"]
    for output in ("s.csv", "s.csv", "s.json", "s.json", "s.svg"):
        run = cli(*command, "--kind", "lcl", "-o", tmp_path / output)
        assert (run.status, [line.split()[3] for line in run.out.splitlines()]) == (0, ["vc", "1", "-"])
        assert "no vc for d = 2 (vc is for binary" in run.err
    assert "vc" in json.loads((tmp_path / "s.json").read_text())["rows"][1]["not_applicable"]
    assert "skipped d = 2" in cli(*command).err
    assert cli("sweep", "prefixes", "--over", "d=2..3", "--kind", "vc").status == 2


def test_a_depth_without_an_upper_bound(tmp_path):
    row = sweep_table.SweepRow(
        1, {"concepts": 2, "instances": 1}, {"star": Result("star", Fraction(1, 2), None)}
    )
    sweep = sweep_table.Sweep("cube", "n", ("star",), (row,))
    assert sweep_csv(sweep).endswith("1,2,1,1/2..\n")
    from_csv = sweep_table.sweep_from_csv(sweep_csv(sweep), sweep, int)
    for read in (from_csv, sweep_table.sweep_from_json(sweep.to_json())):
        assert read.to_json() == sweep.to_json()
        assert sweep_table.joined(read, dimcheck.sweep("cube", "n=1", "star")).decided
    plot_sweep(sweep, tmp_path / "s.svg")
    assert "plot of 0 exact values" in (tmp_path / "s.svg").read_text()
