"""Every answer of CaDiCaL's comes with a model or a refutation that passes its check."""

import random
import subprocess
import sys
from itertools import combinations

import pytest

from dimcheck.checker.lrat import check_proof
from dimcheck.errors import Rejected, Undecided
from dimcheck.solvers import cadical
from dimcheck.solvers.cadical import Solver


def pigeonhole(holes):
    pigeons = [list(range(p * holes + 1, (p + 1) * holes + 1)) for p in range(holes + 1)]
    return pigeons + [[-a, -b] for hole in zip(*pigeons) for a, b in combinations(hole, 2)]


def solved(clauses, conflicts=10**6, prove=True):
    solver = Solver(iter(clauses), prove)
    while solver.run(conflicts) is None:
        pass
    return solver


def checked_answer(clauses, conflicts=10**6):
    solver = solved(clauses, conflicts)
    if solver.run(1):
        true = set(solver.model())
        assert not any(-literal in true for literal in true)
        assert all(true.intersection(clause) for clause in clauses)
    else:
        check_proof(clauses, solver.proof())
    return solver.run(1)


@pytest.mark.parametrize(
    ("clauses", "answer"),
    [
        ([], True),
        ([[1, -1]], True),
        ([[7, 7], [-7, 900]], True),
        ([[]], False),
        ([[1], [1, 2], [], [2]], False),
        ([[1], [-1], []], False),
        ([[1], [-1], [2, 3]], False),
        ([[-1, 2], [-2, 3], [-3, -1], [1]], False),
        ([[1, 1], [1, -1], [-1, 2, 3], [1, 5], [-2, -2, 3], [-3, 4], [-3, -4]], False),
        ([[50, 70_000], [-50, 70_000], [48, -70_000], [-48, -70_000]], False),
        (pigeonhole(5)[1:], True),
        (pigeonhole(5), False),
    ],
)
def test_corner_cases(clauses, answer):
    assert checked_answer(clauses) is answer
    assert solved(clauses, prove=False).run(1) is answer


def test_random_formulas():
    answers = []
    for seed in range(500):
        rng = random.Random(seed)
        count, widths = rng.choice([3, 8, 30, 90]), rng.choice([[3], [2, 3, 3, 4], [1] + [3] * 20])
        clauses = [
            [rng.choice([-1, 1]) * rng.randint(1, count) for _ in range(rng.choice(widths))]
            for _ in range(int(count * rng.uniform(2, 6)))
        ]
        answers.append(checked_answer(clauses, rng.choice([1, 20, 10**6])))
    assert min(answers.count(True), answers.count(False)) > 100


def test_a_solve_in_slices():
    assert Solver(pigeonhole(7), prove=True).run(100) is None
    assert checked_answer(pigeonhole(7), 100) is False


def test_a_proof_fits_only_its_formula():
    clauses = pigeonhole(4)
    proof = solved(clauses).proof()
    for at, clause in enumerate(clauses):
        with pytest.raises(Rejected):
            check_proof([*clauses[:at], [*clause, 99], *clauses[at + 1 :]], proof)


def test_steps_are_consecutive_all_used_and_deleted_after_their_last_use():
    clauses = [[100], [-100, 101, 102], *pigeonhole(6)]
    lines = [line.split() for line in solved(clauses).proof().splitlines()]
    last_use, deleted, step = {}, {}, len(clauses)
    for name, *words, _ in lines:
        if words[0] == b"d":
            deleted |= dict.fromkeys(map(int, words[1:]), step)
        else:
            step += 1
            last_use |= dict.fromkeys(map(int, words[words.index(b"0") + 1 :]), step)
        assert int(name) == step
    derived = range(len(clauses) + 1, step)
    assert deleted == {number: last_use[number] for number in derived if last_use[number] < step}


def test_the_proof_does_not_depend_on_where_blocks_end(monkeypatch):
    solver = solved(pigeonhole(5))
    whole = solver.proof()
    monkeypatch.setattr(cadical, "_BLOCK_BYTES", 40)
    assert solver.proof() == whole


@pytest.mark.parametrize("limit", ["MAX_PROOF_BYTES", "_MAX_TRACE_BYTES"])
@pytest.mark.parametrize("conflicts", [50, 10**6])
def test_a_proof_over_a_limit_is_undecided(monkeypatch, limit, conflicts):
    monkeypatch.setattr(cadical, limit, 1000)
    solver = solved(pigeonhole(6), conflicts)
    assert solver.run(1) is False
    with pytest.raises(Undecided, match="over the limit"):
        solver.proof()


def test_a_freed_solver_writes_nothing_to_the_next_file(tmp_path):
    """C flushes its streams at exit, to whichever file then has their descriptor."""
    program = """
import os, sys
from dimcheck.solvers.cadical import Solver
Solver([[1], [-1, 2, 3]], prove=True)
Solver([[1], [-1, 2, 3]], prove=True).run(10)
Solver([[1], [-1, 2, 3], [-2], [-3]], prove=True).run(10)
os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "next"], check=True)
    assert (tmp_path / "next").read_bytes() == b""
