"""The LRAT checker accepts sound refutations, and nothing else."""

import random
from itertools import product

import pytest

from dimcheck.checker.lrat import check_proof
from dimcheck.errors import OutOfTime, Rejected
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.cadical import Solver

SQUARE = [[1, 2], [-1, 2], [1, -2], [-1, -2]]
PROOF = b"5 2 0 1 2 0\n5 d 1 2 0\n6 0 5 3 4 0\n"


@pytest.mark.parametrize(
    ("clauses", "proof"),
    [
        (SQUARE, PROOF),
        (SQUARE, PROOF.rstrip()),
        (SQUARE, PROOF.replace(b"\n", b" \r\n").replace(b" ", b" \t")),
        (SQUARE, b"4 d 0\n50 2 0 1 2 0\n70 0 50 3 4 0\n"),
        ([[1], []], b"3 0 2 0\n"),
        ([[1, -1], [1], [-1]], b"4 0 2 3 0\n"),
        ([[1, 1], [-1, 2, 2, -1], [-2, -2]], b"4 0 1 2 3 0\n"),
    ],
)
def test_refutations_are_accepted(clauses, proof):
    assert check_proof(iter(clauses), proof) is None


@pytest.mark.parametrize(
    "line",
    [
        b"6 0 0",
        b"6 0 5 3 0",  # no conflict
        b"6 0 3 5 4 0",  # two literals left
        b"6 0 5 3 9 0",  # an unknown clause
        b"6 0 6 0",  # itself
        b"6 0 5 1 3 4 0",  # a deleted clause
        b"6 0 -5 3 4 0",  # RAT
        b"6 0 5 3 4 -3 0",
        b"6 3 0 0",  # RAT on a new variable
        b"6 0 5 0 3 4 0",
        b"6 0 5 3 4",
        b"6 5 3 4 0",
        b"6 x 0 5 3 4 0",
        b"6 1.0 0 5 3 0",
        b"6 d 5",
        b"0",
        b"6 0",
        b"\xff\0",
    ],
)
def test_a_bad_step_is_named(line):
    with pytest.raises(Rejected, match="step 3 "):
        check_proof(SQUARE, b"5 2 0 1 2 0\n5 d 1 2 0\n" + line + b"\n7 0 5 3 4 0\n")


def test_a_line_of_millions_of_words_is_refused():
    assert accepted(SQUARE, b"4 d " + b"9 " * 2**10 + b"0\n" + PROOF)
    assert not accepted(SQUARE, b"4 d " + b"9 " * 2**22 + b"0\n" + PROOF)


def test_every_cut_proof_is_rejected():
    for length in range(len(PROOF) - 1):
        with pytest.raises(Rejected):
            check_proof(SQUARE, PROOF[:length])


@pytest.mark.parametrize(
    ("clauses", "proof"),
    [
        ([], b"1 0 0\n"),
        ([[1, -1]], b"2 0 1 1 0\n"),
        ([[1, -1], [-1]], b"3 0 1 2 0\n"),
        ([[1], [1]], b"3 0 1 2 1 0\n"),
        ([[1]], b"2 1 -1 0 1 0\n3 -1 0 2 0\n4 0 1 3 0\n"),
        ([[1]], b"2 -0 1 0 1 0\n3 0 2 2 0\n"),
        ([[1]], b"1 d 1 0\n2 0 1 0\n"),
    ],
)
def test_tricks_do_not_refute_a_satisfiable_formula(clauses, proof):
    with pytest.raises(Rejected):
        check_proof(clauses, proof)


def satisfiable(clauses):
    return any(
        all(any(literal in true for literal in clause) for clause in clauses)
        for true in product(*((v, -v) for v in range(1, 6)))
    )


def accepted(clauses, proof):
    try:
        check_proof(clauses, proof)
    except Rejected:
        return False
    return True


def altered(proof, rng):
    words = proof.replace(b"\n", b" \n ").split(b" ")
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(words))
        others = [b"", b"0", b"d", b"\n", b"-" + words[at], b"%d" % rng.randint(-5, 30), rng.randbytes(2)]
        words[at] = rng.choice([*others, rng.choice(words), words[at] + b" " + rng.choice(words)])
    return b" ".join(words)


def test_no_altered_proof_refutes_a_satisfiable_formula():
    tried = 0
    for seed in range(300):
        rng, clauses = random.Random(seed), []
        while satisfiable(clauses):
            clauses.append([rng.choice([-1, 1]) * rng.randint(1, 5) for _ in range(rng.randint(2, 3))])
        solver = Solver(clauses, prove=True)
        assert solver.run(10_000) is False
        proof = solver.proof()
        assert accepted(clauses, proof)
        for at, clause in enumerate(clauses):
            literal = rng.choice([-1, 1]) * rng.randint(1, 5)
            other = [*clauses[:at], [*clause[rng.randrange(2) :], literal], *clauses[at + 1 :]]
            if satisfiable(other):
                tried += 1
                assert not accepted(other, proof)
                assert not any(accepted(other, altered(proof, rng)) for _ in range(40))
    assert tried > 300


def test_the_deadline_stops_a_check():
    with pytest.raises(OutOfTime), time_limit(None) as deadline:
        deadline.cancel()
        check_proof(SQUARE, PROOF)
