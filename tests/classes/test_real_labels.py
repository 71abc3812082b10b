"""Symbolic classes with infinitely many labels, which give no table: `shatter` and hand-written trees."""

from pathlib import Path

import pytest
from building import complete

import dimcheck
from dimcheck import Rejected, SymbolicClass
from dimcheck.render.tree_text import witness_text

INSTANCES = Path(__file__).parents[2] / "instances"
AFFINE = SymbolicClass({"x": "real"}, {"a": "real", "b": "real"}, "a*x + b")
STEPS = SymbolicClass({"x": "real"}, {"a": "real", "b": "real"}, "b if x >= a else 0")
SEARCH = "2 = 0\n  3 = 0\n  3 = 0.1\n2 = 1/3\n  1 = 0\n  1 = 1/3\n"


def proved(H, text):
    certificate = dimcheck.Certificate(H.digest, H.summary(), complete(H, text))
    return str(dimcheck.verify(H, certificate).claims[-1])


def test_shatter(cli):
    path = INSTANCES / "affine-functions.toml"
    run = cli("shatter", path, "0", "1/3", "--json")
    assert run.status == 0 and run.json["instances"] == ["x=0", "x=1/3"]
    assert cli("shatter", path, 0, 1, 2).status == cli("shatter", path, 0, 0).status == 1
    assert cli("shatter", path, 0, 1, "--kind", "natarajan").status == 0
    assert cli("shatter", path, 0, 1, "--kind", "ds").status == 2
    assert dimcheck.shatter(AFFINE, [0, 1, 2], "littlestone").shattered
    assert not dimcheck.shatter(AFFINE, [0, 1, 2], "indifferent-littlestone").shattered
    assert dimcheck.shatter(STEPS, [2, 1, 3], "indifferent-littlestone").shattered


def test_leaves_are_filled_in():
    assert proved(STEPS, SEARCH) == "littlestone >= 2"
    square = "kind: lcl\n0 = 0, 1 = 1/2\n0 = 0, 1 = 7 -> 'a=7, b=0'\n0 = -0.1, 1 = 0\n0 = -0.1, 1 = True"
    assert proved(AFFINE, square) == "lcl >= 2"
    with pytest.raises(Rejected, match=r"does not follow the path|not the true one"):
        complete(AFFINE, square.replace("a=7", "a=8"))
    with pytest.raises(Rejected, match="no concept follows the path x=2=1/3, x=1=5"):
        complete(STEPS, SEARCH.replace("1 = 1/3", "1 = 5"))
    with pytest.raises(Rejected, match="no label 'red'"):
        complete(STEPS, SEARCH.replace("0.1", "red"))
    with pytest.raises(Rejected, match=r"same label|fail a condition at x=0"):
        complete(AFFINE, "0 = 0.1\n0 = 1/10")


def test_leaves_are_filled_in_to_agree():
    assert proved(STEPS, f"indifferent\n{SEARCH}") == "indifferent-littlestone >= 2"
    assert proved(STEPS, f"order: 2, 1, 3\n{SEARCH}") == "branching >= 2"
    with pytest.raises(Rejected, match="below the fork at x=2=1/3, which asks x=1"):
        complete(AFFINE, f"indifferent\n{SEARCH}")
    with pytest.raises(Rejected, match="must list x=3 once"):
        complete(STEPS, f"order: 2, 1\n{SEARCH}")


@pytest.mark.parametrize("label", ["1/2", "0.1", "1/1073741824"])
def test_a_printed_witness_reads_back(label):
    text = f"0 = 0 -> 'a=0, b=0'\n0 = {label} -> 'a=0, b={label}'"
    witness = complete(AFFINE, text)[-1].witness
    assert complete(AFFINE, witness_text(witness))[-1].witness == witness
