import csv
import json
import threading
import time

import brute
import pytest

import dimcheck
from dimcheck.api import sweeping
from dimcheck.api.depths import depths_and_fault
from dimcheck.errors import OutOfTime
from dimcheck.runtime.deadline import time_limit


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
        sweeping, "depths_and_fault", lambda *a: events.append("work") or depths_and_fault(*a)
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
    monkeypatch.setattr(sweeping, "depths_and_fault", until_the_deadline)
    with time_limit(None) as deadline:
        result = dimcheck.sweep("cube", "n=1..3", "vc", jobs=2)
    assert ([row.value for row in result.rows], result.unreached) == ([1, 2], (3,))


def test_rows_that_time_did_not_reach_are_listed(monkeypatch):
    def only_small(H, *arguments, **options):
        if len(H) > 4:
            raise OutOfTime("time ran out")
        return depths_and_fault(H, *arguments, **options)

    monkeypatch.setattr(sweeping, "depths_and_fault", only_small)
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
