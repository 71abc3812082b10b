"""Sweeping a family that is a Python function, and the duals of a family."""

import json
from fractions import Fraction

import numpy as np
import pytest

import dimcheck
from dimcheck import InputError
from dimcheck.runtime.deadline import time_left


def values(sweep, kind):
    return {row.value: row.results[kind].value for row in sweep.rows}


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "family",
    [
        lambda n: np.tri(n + 1, n, -1, int),
        lambda size: f"thresholds:{size}",
        lambda step=1, *, n: dimcheck.from_functions(lambda t, x: x >= t, range(n), range(0, n + 1, step)),
    ],
)
def test_a_function_gives_what_the_entry_gives(family, jobs):
    for over in ("n=1..4", {"n": np.arange(1, 5)}):
        assert values(dimcheck.sweep(family, over, "ldim", jobs=jobs), "ldim") == {1: 1, 2: 1, 3: 2, 4: 2}


def test_values_of_any_sort_and_symbolic_classes(tmp_path):
    def points(top):
        return dimcheck.SymbolicClass({"x": "nat"}, {"t": "nat"}, "x == t", instance_where=f"x < {top}")

    swept = dimcheck.sweep(points, {"top": [Fraction(1, 2), "3"]}, "star", output=tmp_path / "s.csv")
    assert values(swept, "star") == {Fraction(1, 2): 1, "3": 3} and swept.entry == "points"
    assert [row["top"] for row in json.loads(json.dumps(swept.to_json()))["rows"]] == ["1/2", "3"]
    assert (tmp_path / "s.csv").read_text().splitlines()[1] == "1/2,2,1,1"


def test_only_an_input_error_skips_a_value():
    swept = dimcheck.sweep(lambda p: dimcheck.catalog("paley", p=p), "p=5..7", "vc")
    assert [value for value, _ in swept.skipped] == [6]
    with pytest.raises(ZeroDivisionError, match="at n = 2"):
        dimcheck.sweep(lambda n: [[1 // (2 - n)]], "n=1..3", "vc")
    with pytest.raises(InputError, match="no class at n = 2"):
        dimcheck.sweep(lambda n: [[0]] if n == 1 else None, "n=1..3", "vc")


@pytest.mark.parametrize("name", ["s.csv", "s.json"])
def test_the_file_of_a_dual_sweep_is_not_that_of_the_plain_one(name, cli, tmp_path):
    command = ["sweep", "cube", "--kind", "vc", "-o", tmp_path / name, "--json", "--over"]
    assert cli(*command, "n=1..2", "--dual").status == 0
    rows = cli(*command, "n=1..4", "--dual").json["rows"]
    assert [row["results"][0]["lower"] for row in rows] == [0, 1, 1, 2]
    written = (tmp_path / name).read_text()
    assert cli(*command, "n=1..4").status == 2 and (tmp_path / name).read_text() == written


def test_a_function_that_outlasts_its_share_still_gives_a_row():
    def slow(n):
        assert time_left() > 900
        return f"cube:{n}"

    assert dimcheck.sweep(slow, "n=1..8", "vc", timeout=1000).decided


def test_a_parameter_does_not_take_a_key_of_the_json():
    with pytest.raises(InputError, match="call the parameter otherwise"):
        dimcheck.sweep(lambda n: f"cube:{n}", {"results": [1]}, "vc")
