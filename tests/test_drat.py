"""DRAT refutations: made by the SAT back end, checked by dratify, and checked again from the definition."""

import sys
from dataclasses import replace

import brute
import pytest

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected
from dimcheck.checker import drat
from dimcheck.checker.claims import check_claims
from dimcheck.encodings.cnf import encode
from dimcheck.errors import OutOfTime
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers import sat
from dimcheck.solvers.engine import Settings
from dimcheck.structures.bounds import counting_bound
from dimcheck.structures.claim import Claim
from dimcheck.structures.fields import pack, unpack
from dimcheck.structures.kinds import KINDS, kind_named

PROVE = Settings("sat", prove=True)


def signed(clause):
    return [(literal // 2 + 1) * (-1) ** literal for literal in clause]


def propagates_to_conflict(clauses, true):
    known = None
    while known != (known := len(true)):
        for clause in clauses:
            if true.isdisjoint(clause):
                free = {literal for literal in clause if -literal not in true}
                if not free:
                    return True
                if len(free) == 1:
                    true |= free
    return False


def plainly_follows(H, kind, claim):
    formula = encode(H, kind, claim.value + 1).formula
    steps = drat.read_proof(unpack(claim.evidence, "proof"), formula.variable_count)
    lemmas = [signed(clause) for mark, clause in steps if mark == "a"]
    clauses = list(formula.clauses())
    for lemma in lemmas:
        if not propagates_to_conflict(clauses, {-literal for literal in lemma}):
            return False
        clauses.append(lemma)
    return [] in lemmas


@pytest.mark.parametrize("name", [*KINDS, "shape:2,1", "indifferent-shape:2,1"])
def test_refutations_are_accepted(name):
    kind, checked = kind_named(name), 0
    for seed in range(0, 400, 2) if name == "vc" else range(400):
        rows = brute.random_rows(seed, 12, 5)
        H = ConceptClass(rows)
        if (depth := brute.depth(rows, name) + 1) <= counting_bound(H, kind):
            claim = sat.decide(H, kind, depth, PROVE)
            assert claim.basis == "drat"
            check_claims(H, [claim])
            if (checked := checked + 1) == 3:
                return
    pytest.fail("too few classes need a proof")


@pytest.mark.parametrize(
    "name", ["littlestone", "lcl", "indifferent-littlestone", "natarajan", "graph", "ds"]
)
def test_a_second_checker_agrees(name):
    H, kind = dimcheck.load("singletons:n=4"), KINDS[name]
    claim = sat.decide(H, kind, 2, PROVE)
    assert plainly_follows(H, kind, claim)


def test_the_second_checker_tells_a_cut_proof_from_a_whole_one():
    H, kind = dimcheck.load("thresholds:n=5"), KINDS["ds"]
    claim = sat.decide(H, kind, 2, PROVE)
    assert plainly_follows(H, kind, claim)
    assert not plainly_follows(H, kind, replace(claim, evidence={"proof": pack(b"a\0")}))


@pytest.fixture(scope="module")
def proved():
    H = dimcheck.load("intervals:n=6")
    claim = sat.decide(H, KINDS["lcl"], 3, PROVE)
    return H, claim, unpack(claim.evidence, "proof")


@pytest.fixture(params=["small", "native", "without native"])
def check(request, monkeypatch):
    """Each of the checker's routes, all in this process."""
    if request.param != "small":
        monkeypatch.setattr(drat, "_SMALL_PROOF_BYTES", -1)
        monkeypatch.setattr(drat, "run_in_child", lambda function, *arguments: function(*arguments))
    if request.param == "without native":
        monkeypatch.setitem(sys.modules, "cdclkit_native", None)
    drat.dratify.register_native(None)
    return lambda H, claim, **changes: check_claims(
        H, [replace(claim, evidence={**claim.evidence, **changes})]
    )


def test_only_the_whole_proof_is_accepted(proved, check):
    H, claim, proof = proved
    check(H, claim)
    early = proof[: proof.index(b"\0", len(proof) // 4) + 1]
    for cut in (b"", early, early[:-1], early + b"a\0", b"a\0"):
        with pytest.raises(Rejected):
            check(H, claim, proof=pack(cut))


@pytest.mark.parametrize("lemmas", [b"a\x02\0a\x03\0", b"a\xff\xff\xff\x7f\0"])
def test_an_altered_proof_is_rejected(proved, check, lemmas):
    H, claim, proof = proved
    with pytest.raises(Rejected):
        check(H, claim, proof=pack(lemmas + proof))


def test_a_proof_fits_no_other_bound_or_kind(proved, check):
    H, claim, _ = proved
    for other in (replace(claim, value=claim.value - 1), replace(claim, kind="littlestone")):
        with pytest.raises(Rejected, match="DRAT proof"):
            check(H, other)


@pytest.mark.parametrize(
    "changes",
    [
        {"encoding": 2},
        {"encoding": "1"},
        {"plain": 1},
        {"proof": "not base64"},
        *(
            {"proof": pack(bad)}
            for bad in (b"x\x02\0", b"a\x01\0", b"a\x82\0", b"\0", b"a" + b"\x81" * 9 + b"\1\0")
        ),
    ],
)
def test_malformed_evidence_is_bad_input(proved, check, changes):
    with pytest.raises(InputError):
        check(*proved[:2], **changes)


def test_the_check_obeys_the_deadline(proved):
    H, claim, _ = proved
    with time_limit(None) as deadline, pytest.raises(OutOfTime):
        deadline.cancel()
        check_claims(H, [claim])


def binary(*steps):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    return b"".join(
        mark + b"".join(number(2 * abs(literal) + (literal < 0)) for literal in clause) + b"\0"
        for mark, *clause in steps
    )


def test_deleting_the_reason_for_a_literal_does_not_let_its_negation_in(check):
    H = dimcheck.load("cube:n=3")
    formula = encode(H, KINDS["lcl"], 1).formula
    clauses, claim = list(formula.clauses()), Claim.refuted("lcl", 1, "drat", encoding=1)
    forgetting = [(b"d", *clause) for clause in clauses]
    a, b = formula.variable_count + 1, formula.variable_count + 2
    for steps in (
        [(b"a", a), (b"a", b, -a), (b"d", b, -a), (b"a", -b)],
        [*forgetting, (b"a", 1), (b"a", 2, -1), (b"d", 2, -1), (b"a", -2)],
    ):
        with pytest.raises(Rejected):
            check(H, claim, proof=pack(binary(*steps, (b"a",))))


def test_a_proof_that_would_not_fit_in_memory_is_refused(proved, check):
    with pytest.raises(InputError, match="over the limit"):
        check(*proved[:2], proof=pack(b"d\0" * 5_000_000))
    with pytest.raises(Rejected, match="longer than any clause"):
        check(*proved[:2], proof=pack(b"a" + b"\2" * 2_000_000 + b"\0"))
