"""The rules "rank" and "labellings", and what all rules for formulas share."""

import random
from collections import Counter

import numpy as np
import pytest
from random_formulas import filled

import dimcheck
from dimcheck import InputError, Rejected, SymbolicClass
from dimcheck.checker.polynomials import matrix_rank
from dimcheck.checker.ranks import tests_of as polynomial_tests
from dimcheck.checker.rules import check_claims
from dimcheck.dimensions import kind_named
from dimcheck.solvers.formulas.ledger import FormulaLedger, rank_bound
from dimcheck.solvers.formulas.samples import sample_table
from dimcheck.solvers.settings import Settings

INSTANCE = {"x": "real", "y": "real", "n": "int", "p": "word"}
CONCEPT = {"a": "real", "b": "real", "c": "real", "m": "int", "j": "0..3", "s": "bool", "u": "word"}
BASES = ("rank", "scaled-rank", "convex", "labellings", "alternation", "order-types")


def formula(label):
    return SymbolicClass(INSTANCE, CONCEPT, label)


def bound(H, kind):
    try:
        claim = rank_bound(polynomial_tests(H), kind_named(kind))
    except Rejected:
        return None
    if claim:
        check_claims(H, [claim.to_json()])
    return claim and claim.value


@pytest.mark.parametrize(
    ("label", "kind", "value"),
    [
        ("a*x + b*y + c >= 0", "vc", 3),
        ("(x - a)**2 + (y - b)**2 <= c**2", "vc", 3),  # What is free of the concept does not count.
        ("(a + b)*x + (a + b)*y > 1", "vc", 1),
        ("a*x + (b*y - y*b)*c > 0", "vc", 1),
        ("'in' if x*x/(1 + a*a) + y*y/(1 + b*b) <= 1 else 'out'", "lcl", 2),
        ("u[0]*p[0] + abs(a)*(n % 3) > m % 2", "vc", 3),
        ("m * n*(n + 1)/2 > a", "vc", 2),
        ("a*x + b == y", "littlestone", 2),
        ("a*x*x + b*x + c", "littlestone", 3),
        ("a*x + b", "pseudo", 2),
        ("a <= x <= b", "vc", 5),  # (1 + 6)^2 < 2^6.
        ("(x > a) == s", "vc", 3),  # 2 (1 + 4) < 2^4.
        ("j if x > a else 0", "graph", 4),  # 4 (1 + 5) < 2^5.
        ("a*(x > b) > c", "vc", 8),  # (1 + 9) (1 + 9 + 36) < 2^9.
    ],
)
def test_the_bound_by_rank(label, kind, value):
    H = formula(label)
    assert bound(H, kind) == value
    claim = rank_bound(polynomial_tests(H), kind_named(kind)).to_json()
    with pytest.raises(Rejected, match="do not prove it"):
        check_claims(H, [claim | {"at_most": value - 1}])


def test_polynomials_too_long_to_write_out_still_get_a_bound():
    H = SymbolicClass({"x": "real[12]"}, {"w": "real[12]"}, "(dot(w, x) + 1)**15 > 2")
    assert 12 <= bound(H, "lcl") < 200
    network = "dot(v, [max(0, z) for z in B @ [max(0, z) for z in A @ x]]) > 0"
    H = SymbolicClass({"x": "real[8]"}, {"A": "real[8][8]", "B": "real[8][8]", "v": "real[8]"}, network)
    assert bound(H, "lcl") >= 8


@pytest.mark.parametrize(
    ("allowed", "refused", "kind"),
    [
        ("u[0] > n", "u[n] > 0", "lcl"),  # A word of the concept is read where the instance says.
        ("len(u) > len(p)", "u.startswith(p)", "lcl"),
        ("n % 2 == m % 2", "n % (1 + m*m) == 0", "lcl"),  # A remainder has both sides in it.
        ("floor(a) * x > 0", "floor(a*x) % 2 > 0", "lcl"),
        ("x / (1 + a*a) > 1", "1 / (1 + (a - x)**2) > b", "lcl"),  # So has a divisor.
        ("j if x > a else None", "b if x > a else None", "lcl"),  # Labels without end, and no polynomial.
        ("p if x > a else 0", "u if x > a else 0", "lcl"),
        ("x == a", "x >= a", "littlestone"),  # An inequality has trees of every depth.
        ("b if x == a else 0", "b if x >= a else 0", "littlestone"),
    ],
)
def test_each_condition_of_the_rank_rule(allowed, refused, kind):
    assert bound(formula(allowed), kind) is not None
    assert bound(formula(refused), kind) is None
    method = {"method": "equations"} if kind == "littlestone" else {}
    with pytest.raises(Rejected):
        check_claims(formula(refused), [{"kind": kind, "at_most": 500, "basis": "rank", "evidence": method}])


@pytest.mark.parametrize("kind", ["littlestone", "branching", "star", "threshold", "dual-vc"])
def test_the_rules_are_not_for_other_kinds(kind):
    for basis in BASES:
        claim = {"kind": kind, "at_most": 1, "basis": basis, "evidence": {"labellings": ["10"]}}
        with pytest.raises(Rejected, match="does not apply"):
            check_claims(formula("x >= a"), [claim])


def test_the_rules_are_not_for_tables():
    for basis in BASES:
        claim = {"kind": "natarajan", "at_most": 1, "basis": basis, "evidence": {"labellings": ["10"]}}
        with pytest.raises(Rejected, match=r"a table has no|for a formula|about a table"):
            check_claims(dimcheck.load("thresholds:n=7"), [claim])


def test_exact_elimination_agrees_with_numpy():
    r = np.random.default_rng(0)
    for _ in range(200):
        matrix = r.integers(-2, 3, (6, inner := r.integers(1, 6))) @ r.integers(-2, 3, (inner, 5))
        rows = [{(at,): entry for at, entry in enumerate(row) if entry} for row in matrix.tolist()]
        assert matrix_rank(rows) == np.linalg.matrix_rank(matrix)


@pytest.mark.parametrize(
    ("label", "size", "labellings", "message"),
    [
        ("a <= x <= b", 3, ["101"], None),
        ("1 if x >= a else 0 if x < a - 1 else None", 2, ["10"], None),
        ("a <= x <= b", 3, ["010", "110"], "some instances get all"),
        ("a <= y <= b", 3, ["101"], "some instances get all"),  # Only x is sorted.
        ("a <= x <= b", 2, ["101"], "must be 2 bits"),
        ("a <= x <= b", 3, ["1 1"], "must be 3 bits"),
        ("a <= x <= b", 3, [], "takes 1 to"),
        ("0 if x < a else 1 if x < b else 2", 2, ["10"], "two labels"),
    ],
)
def test_each_condition_of_the_labellings_rule(label, size, labellings, message):
    claim = {
        "kind": "lcl",
        "at_most": size - 1,
        "basis": "labellings",
        "evidence": {"labellings": labellings},
    }
    if message is None:
        assert check_claims(formula(label), [claim])
        return
    with pytest.raises((Rejected, InputError), match=message):
        check_claims(formula(label), [claim])


# <X> depends on the instance, <T> on the concept, <P> on both, and <C> is a test.
FORMS = {
    "X": ["(<X> + <X>)", "<X> * <X>", "abs(<X>)", "(<X> > 0)", "floor(<X>) % 2"],
    "T": ["(<T> - <T>)", "<T> * <T>", "max(<T>, 0)", "(<T> < 1)", "<T> / (1 + b*b)"],
    "P": [
        "(<P> + <P>)",
        "(<P> - <X>)",
        "<P> * <T>",
        "<P> * <X>",
        "(<P>)**2",
        "(<P> if <C> else <P>)",
        "abs(<P>)",
    ],
    "C": ["(<P> > 0)", "(<P> == <X>)", "(<P> <= <P>)", "(<C> and <C>)", "(<C> != <C>)", "(<C> or s)"],
}
LEAVES = {
    "X": ["x", "x", "y", "n", "p[0]", "1"],
    "T": ["a", "a", "b", "m", "j", "s", "u[1]"],
    "P": ["a * x", "(x - a)", "b * y", "m * n", "(n - m)", "[x, y][s]", "(a + b*x)"],
    "C": ["(x > a)", "(n == m)", "(a*x + b >= y)", "(a*n == b)"],
}
LABELS = [
    *["<C>"] * 3,
    "<P> > <T>",
    "<P> == <T>",
    "<P>",
    "j if <C> else 'no'",
    "<C> if <C> else None",
    "<C> + <C>",
]


@pytest.mark.parametrize("seed", range(4))
def test_no_sample_beats_a_bound_by_rank(seed):
    r, met = random.Random(seed), Counter()
    for case in range(250):
        H = formula(filled(r, r.choice(LABELS), 2, FORMS, LEAVES))
        kinds = ["lcl", "littlestone", "natarajan", "graph", *["pseudo"] * (not H.terms.has_text)]
        assert bound(H, "lcl") is not None, H
        ledger = FormulaLedger(H, Settings())
        known = [ledger.result(kind_named(kind)) for kind in kinds]
        bounds = {each.kind: each.upper for each in known if each.upper is not None}
        table = sample_table(H, 100, 10, case)
        for kind, found in dimcheck.depths(table, [kind for kind in bounds if bounds[kind] < 6]).items():
            assert found <= bounds[kind], (H, kind)
            met[kind] += found == bounds[kind]
    assert min(met.values()) >= 5  # So a bound that was one too low would show.
