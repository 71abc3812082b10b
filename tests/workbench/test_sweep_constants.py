"""Sweeping a constant of a class file, and the certificates of a sweep."""

import json
import shlex
from fractions import Fraction
from pathlib import Path

import pytest

import dimcheck
from dimcheck.api import sweep_rows

POINTS = """k = 1
top = 9
instance = { x = "real" }
concept = { a = "real[k]" }
label = "x in a and x <= top and (top > 0 or x == 0)"
"""
# With r > 0 these are the thresholds, and else one constant function.
STEPS = 'r = 1\ninstance = { x = "real" }\nconcept = { t = "real" }\nlabel = "x >= t and r > 0"\n'


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("points.toml").write_text(POINTS)
    Path("steps.toml").write_text(STEPS)


def values(sweep, kind="vc"):
    return {row.value: row.results[kind].value for row in sweep.rows}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_constant_is_swept_while_another_is_set(jobs):
    swept = dimcheck.sweep(Path("points.toml"), "k=0..2", "vc", jobs=jobs)
    assert values(swept) == {1: 1, 2: 2} and [value for value, _ in swept.skipped] == [0]
    narrow = dimcheck.sweep("points.toml", {"k": [1, 2]}, "vc", constants={"top": 0})
    assert values(narrow) == {1: 1, 2: 1} and narrow.title == "points.toml with top = 0"


@pytest.mark.parametrize("over", ["r=-1/2..1/2:1/2", "r=-0.5..0.7:0.5", "r=-.5,0,1/2,0.50"])
def test_values_are_exact_fractions(over):
    assert values(dimcheck.sweep("steps.toml", over, "vc")) == {Fraction(-1, 2): 0, 0: 0, Fraction(1, 2): 1}


@pytest.mark.parametrize("name", ["s.csv", "s.json"])
def test_a_saved_sweep_is_resumed_and_keeps_to_its_family(name, cli, monkeypatch):
    command = ["sweep", "steps.toml", "--kind", "vc", "--kind", "ldim", "--csv", "-o", name, "--over"]
    assert cli(*command, "r=1/2", "--plot", "s.svg").out.splitlines()[1] == "1/2,-,-,1,unbounded"
    assert "unbounded at r = 1/2" in Path("s.svg").read_text()
    asked, compute = [], sweep_rows.depths_and_fault
    monkeypatch.setattr(
        sweep_rows, "depths_and_fault", lambda H, *rest: asked.append(H.constants) or compute(H, *rest)
    )
    assert cli(*command, "r=0,0.5").out.splitlines()[1:] == ["0,-,-,0,0", "1/2,-,-,1,unbounded"]
    assert asked == [{"r": 0}]
    written = Path(name).read_text()
    Path("steps.toml").write_text("# A comment changes nothing.\n" + STEPS.replace("r = 1", "r = 2"))
    assert cli(*command, "r=0").status == 0 and len(asked) == 1
    Path("steps.toml").write_text(STEPS.replace("r > 0", "r >= 0"))
    assert cli(*command, "r=0").status == 2 and Path(name).read_text() == written


@pytest.mark.parametrize("word", ["infinite", "unbounded"])
def test_a_table_from_elsewhere_is_confirmed(word, cli):
    command = ["sweep", "steps.toml", "--kind", "ldim", "--over", "r=0..1", "-o", "s.csv"]
    Path("s.csv").write_text(f"r,concepts,instances,littlestone\n0,-,-,{word}\n")
    assert "disagrees" in cli(*command).err
    Path("s.csv").write_text(f"r,concepts,instances,littlestone\n1,-,-,{word}\n")
    assert cli(*command).status == 0 and Path("s.csv").read_text().endswith("0,-,-,0\n1,-,-,unbounded\n")


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("points.toml", ["k=1..2", "--set", "top=1/2"]),
        ("intervals:k=1", ["n=2..5", "--dual", "-o", "s.json"]),
    ],
)
def test_each_row_gets_a_certificate_that_verifies(family, options, cli):
    command = ["sweep", family, "--kind", "vc", "--kind", "lcl", "--over", *options]
    plain = cli(*command, "--json").json["rows"]
    run = cli(*command, "--certificates", "proofs")
    advised = shlex.split(run.err.partition("check one with: dimcheck ")[2].splitlines()[0])
    for kind in ("vc", "lcl"):
        assert cli(*advised, "--kind", kind, "--exactly", plain[-1]["results"][0]["lower"]).status == 0
    again = cli(*command, "--certificates", "proofs", "--json").json["rows"]
    assert sorted(Path("proofs").iterdir()) == [Path(row["certificate"]) for row in again]


def test_certificates_of_a_function_and_of_fractions():
    swept = dimcheck.sweep(lambda n: f"cube:{n}", "n=1..2", "vc", certificates="cubes")
    for row in swept.rows:
        assert dimcheck.verify(f"cube:{row.value}", row.certificate).result().value == row.value
    (row,) = dimcheck.sweep("steps.toml", "r=1/4", "ldim", certificates="steps").rows
    assert row.certificate == Path("steps/r=1_4.json")
    assert dimcheck.verify(dimcheck.load("steps.toml", constants="r=1/4"), row.certificate).result().infinite
    with pytest.raises(dimcheck.InputError, match="would both be"):
        dimcheck.sweep(lambda n: "cube:1", {"n": ["a/b", "a b"]}, "vc", certificates="cubes")


def test_a_false_certificate_is_not_believed_and_a_foreign_one_is_kept(cli):
    command = ["sweep", "cube", "--over", "n=2", "--kind", "vc", "--csv", "--certificates", "proofs"]
    cli(*command)
    document = json.loads((path := Path("proofs/n=2.json")).read_text())
    path.write_text(json.dumps(document | {"claims": [{"kind": "vc", "at_most": 1, "basis": "counting"}]}))
    assert cli(*command).out.endswith(",2\n")
    written = path.read_text()
    run = cli(*command, "--dual")
    assert run.status == 2 and "another class" in run.err and path.read_text() == written


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("points.toml --over n=1..2", "no constant 'n'; it has k, top"),
        ("points.toml --over k=1 --set n=1", "no constant 'n'"),
        ("points.toml --over k=1 --set k=2", "either --over or --set"),
        ("points.toml --over k=1,two", "must be a number"),
        ("points.toml --over k=1/4..1", "needs a step"),
        ("points.toml --over k=1..2:0", "needs a step"),
        ("points.toml --over k=1 --certificates steps.toml", "it is a file"),
        ("missing.toml --over k=1", "there is no file"),
        ("table.csv --over k=1", "a constant of a .toml file"),
        ("intervals --over n=1 --set k=2", "write intervals:"),
    ],
)
def test_a_slip_gets_one_line(arguments, says, cli):
    Path("table.csv").write_text("0,1\n1,1\n")
    run = cli("sweep", *arguments.split())
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1) and says in run.err
