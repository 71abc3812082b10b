"""The SMT back end on tables, and running z3."""

import threading

import pytest
import z3

import dimcheck
from dimcheck.dimensions import kind_named
from dimcheck.errors import EngineDied, OutOfTime, Undecided
from dimcheck.runtime import smt
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.settings import Settings
from dimcheck.solvers.smt import decide
from dimcheck.structures.claim import UNRECORDED, check_tree

SMT = Settings("smt")


@pytest.mark.parametrize(
    ("rows", "kind", "depth"),
    [
        (["101", "110", "001", "011"], "indifferent-littlestone", 2),  # Lost if label 0 always came first.
        (["00*", "01*", "100", "101"], "branching", 1),
        (["00", "10", "21", "31"], "lcl", 2),  # Lost if a multiclass block were sorted.
    ],
)
def test_corners_of_the_definitions(rows, kind, depth):
    table = [[None if cell == "*" else int(cell) for cell in row] for row in rows]
    assert dimcheck.depth(table, kind, backend="smt").value == depth


def test_a_refutation_on_a_table_is_no_proof():
    claim = decide(dimcheck.load("thresholds:n=7"), kind_named("lcl"), 2, SMT)
    assert (claim.side, claim.value, claim.basis) == ("at_most", 1, UNRECORDED)


@pytest.mark.parametrize(
    "H",
    [
        dimcheck.ConceptClass(
            {"(exit)": [0, 0], "|": [0, ")"], ";": [1, ")"]}, ["(reset)", '"'], as_labels=True
        ),
        dimcheck.SymbolicClass({"exit": "real"}, {"reset": "real"}, "exit >= reset  # (exit)"),
    ],
)
def test_an_exported_script_stands_alone_and_holds_no_user_text(H, tmp_path):
    for depth, answer in [(1, z3.sat), (2, z3.unsat)]:
        dimcheck.export(H, "lcl", depth, tmp_path / "p.smt2")
        text = (tmp_path / "p.smt2").read_text()
        solver = z3.Solver()
        solver.from_string(text)
        assert solver.check() == answer
        assert "exit" not in text and "reset" not in text


@pytest.mark.parametrize(("kind", "depth"), [("littlestone", 20), ("lcll", 10**9), ("branching", 12)])
def test_an_oversized_problem_is_undecided(kind, depth):
    with pytest.raises(Undecided, match="size limit"):
        decide(dimcheck.load("cube:n=5"), kind_named(kind), depth, SMT)


def test_a_child_process_gives_the_same_witness(monkeypatch):
    H, kind = dimcheck.load("intervals:n=5"), kind_named("branching")
    monkeypatch.setattr(smt, "_TINY_SECONDS", 30)
    here = decide(H, kind, 3, SMT).witness
    monkeypatch.setattr(smt, "_TINY_CHARACTERS", 0)
    assert decide(H, kind, 3, SMT).witness == here
    check_tree(H, here)


@pytest.mark.parametrize("delay", [0.05, 0.6])
def test_cancelling_the_deadline_stops_z3(delay):
    halfplanes = dimcheck.SymbolicClass(
        dict.fromkeys("xyz", "real"), dict.fromkeys("abcd", "real"), "a*x + b*y + c*z >= d"
    )
    with time_limit(None) as deadline, pytest.raises(OutOfTime):
        threading.Timer(delay, deadline.cancel).start()
        decide(halfplanes, kind_named("lcl"), 5, SMT)


def test_unknown_is_not_no():
    script = smt.Script("(declare-const x Real)", "(assert (= (^ 2.0 x) 3.0))")
    with pytest.raises(Undecided, match="gave up"), time_limit(20):
        smt.satisfiable(script)


def test_a_script_that_z3_refuses_is_not_no():
    with pytest.raises(EngineDied):
        smt.satisfiable(smt.Script("(assert undeclared)", "(assert false)"))
