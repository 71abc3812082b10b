"""A kind that compares labels by order takes real-valued scores without an option."""

from fractions import Fraction
from pathlib import Path

import brute
import pytest

import dimcheck
from dimcheck import InputError
from dimcheck.testing import assert_depth

ROWS = [[0.11, 0.52, 0.33], [0.93, 0.21, 0.71], [0.45, 0.87, 0.13], [0.72, 0.77, 0.64], [0.05, 0.18, 0.99]]
RISING = """import dimcheck

@dimcheck.dimension("rising")
def rising(m, d):
    xs, h = m.instances(d), m.concept()
    m.require(h(x) < h(z) for x, z in zip(xs, xs[1:]))
"""


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.csv").write_text("a,b,c\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS))
    Path("rising.py").write_text(RISING)


@pytest.mark.parametrize(("H", "first"), [(ROWS, "x0"), ("s.csv", "a")])
def test_each_function_takes_scores(H, first):
    value = brute.fat(ROWS, Fraction(1, 10))
    assert dimcheck.depth(H, "fat:0.1") == value == 2
    assert_depth(H, "fat:0.1", value)
    certificate = dimcheck.certify(H, "fat:0.1", output="c.json")
    for evidence in (certificate, certificate.to_json(), "c.json"):
        assert dimcheck.verify(H, evidence).result() == value
    assert set(dimcheck.bundle(H, "c.json", "folder").claims) == {"fat:1/10 >= 2", "fat:1/10 <= 2"}
    assert dimcheck.shatter(H, [first], "fat:0.1").shattered
    dimcheck.export(H, "fat:0.1", 2, "p.cnf")
    with pytest.raises(InputError, match="look like scores"):
        dimcheck.depth(H, "star")


@pytest.mark.parametrize(("kind", "value"), [("fat:0.1", 2), ("rising", 3)])
def test_each_command_takes_scores(cli, kind, value):
    for command, *rest in [
        ("depth", "--kind", kind),
        ("certify", "--kind", kind, "-o", "c.json"),
        ("verify", "c.json", "--exactly", value),
        ("verify", "c.json", "--as-labels"),
        ("bundle", "c.json", "-o", "folder"),
        ("shatter", "a", "--kind", kind),
        ("export", "--kind", kind, "--depth", 2, "-o", "p.cnf"),
    ]:
        run = cli(command, "s.csv", *rest, "--plugin", "rising.py")
        assert run.status == 0, (command, run.err)
    assert "look like scores" in cli("depth", "s.csv", "--kind", "littlestone").err


def test_a_threshold_still_cuts_and_a_graph_stays_a_graph(cli):
    assert (
        cli("depth", "s.csv", "--kind", "fat:1/2", "--threshold", 0.5, "--json").json["class"]["labels"] == 2
    )
    Path("g.mtx").write_text("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n")
    assert dimcheck.certify("g.mtx", "fat:1/2").class_hash == dimcheck.load("g.mtx").digest


@pytest.mark.parametrize("text", ['{"class_hash": "", "claims": 3}', '{"class_hash": "", "claims": [{}]}'])
def test_a_malformed_certificate_still_gets_one_line(cli, text):
    Path("c.json").write_text(text)
    run = cli("verify", "cube:n=2", "c.json")
    assert (run.status, run.err.count("\n")) == (2, 1)
