"""Giving a class file's constants other values."""

from fractions import Fraction
from pathlib import Path

import pytest

import dimcheck
from dimcheck import InputError
from dimcheck.cli.main import dimcheck as commands

POINTS = 'k = 1\ninstance = { x = "real" }\nconcept = { a = "real[k]" }\nlabel = "x in a"\n'
BUMPS = 'r = 1\ninstance = { x = "real" }\nconcept = { c = "real" }\nlabel = "c < x < c + r"\n'


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("points.toml").write_text(POINTS)
    Path("bumps.toml").write_text(BUMPS)
    Path("table.csv").write_text("concept,x,y\nf,0,1\ng,1,1\nh,0,0\n")


@pytest.mark.parametrize("given", [{"r": 0.1}, {"r": Fraction(1, 10)}, {"r": "1/10"}, "r=0.1", ["r = 1e-1"]])
def test_a_constant_is_exact_however_it_is_given(given):
    H = dimcheck.load("bumps.toml", constants=given)
    assert H.constants == {"r": Fraction(1, 10)}
    assert [H.label("c=0", x) for x in ("0.09999999999999999999", "1/10")] == [1, 0]


def test_every_command_that_reads_a_class_has_the_option():
    for name in set(commands.list_commands(None)) - {"find", "catalog"}:
        assert any("--set" in option.opts for option in commands.get_command(None, name).params), name


def test_verify_names_the_constants_of_the_certificate(cli):
    assert cli("certify", "points.toml", "--set", "k=2", "--kind", "vc", "-o", "c.json").status == 0
    assert cli("verify", "points.toml", "c.json", "--set", "k=2", "--exactly", 2).status == 0
    for options in ([], ["--set", "k=3"]):
        run = cli("verify", "points.toml", "c.json", *options)
        assert run.status == 1 and "give --set k=2)" in run.err


def test_each_compared_class_takes_the_constants_that_it_has(cli):
    command = ["compare", "points.toml", "bumps.toml", "table.csv", "cube:2", "--kind", "vc", "--json"]
    rows = cli(*command, "--set", "k=2", "--set", "r=0").json["rows"]
    assert [row["results"][0]["upper"] for row in rows] == [2, 0, 1, 2]
    run = cli(*command, "--set", "k=2", "--set", "n=3")
    assert run.status == 2 and "none of the classes has a constant 'n'" in run.err


@pytest.mark.parametrize(
    ("source", "settings", "says"),
    [
        ("table.csv", ["k=2"], "does not apply to the format csv"),
        ("cube:2", ["n=3"], "write cube:n=N"),
        ("points.toml", ["n=2"], "no constant 'n'; it has k"),
        ("points.toml", ["label=2"], "no constant 'label'"),
        ("points.toml", ["k=two"], "k must be a number"),
        ("points.toml", ["k=1/0"], "k must be a number"),
        ("points.toml", ["k=1/2"], "must be a whole number"),
        ("points.toml", ["k"], "as in n=3"),
        ("points.toml", ["k=1,5"], "as in n=3"),
        ("points.toml", ["k=2", "k=3"], "two values"),
    ],
)
def test_a_slip_gets_one_line(source, settings, says, cli):
    run = cli("depth", source, *[word for setting in settings for word in ("--set", setting)])
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1) and says in run.err
    with pytest.raises(InputError):
        dimcheck.load(source, constants=settings)
