"""The rules "scaled-rank", "convex", "alternation" and "order-types": each side condition, and samples."""

import math
import random
from itertools import combinations, product

import pytest
from random_formulas import filled

import dimcheck
from dimcheck import Rejected, SymbolicClass
from dimcheck.checker.order_types import order_type
from dimcheck.checker.rules import check_claims
from dimcheck.runtime.smt import call, solutions
from dimcheck.solvers.formulas.samples import sample_table

INSTANCE = {"x": "real", "y": "real", "z": "real", "n": "int"}
CONCEPT = {**dict.fromkeys("abcdef", "real"), "m": "int", "s": "bool"}


def formula(label, where=None):
    return SymbolicClass(INSTANCE, CONCEPT, label, concept_where=where)


def proves(H, kind, most, rule, **evidence):
    basis, _, method = rule.partition("/")
    evidence |= {"method": method} if method else {}
    try:
        return bool(check_claims(H, [{"kind": kind, "at_most": most, "basis": basis, "evidence": evidence}]))
    except Rejected:
        return False


def every_labelling(size):
    return list(map("".join, product("01", repeat=size)))


@pytest.mark.parametrize(
    ("label", "where", "kind", "least"),
    [
        ("a*(x - d)**2 + b*(x - d)*(y - e) + c*(y - e)**2 <= 1", "a > 0", "vc", 5),
        ("(x - d)**2 / a**2 + (y - e)**2 / b**2 <= 1", "a != 0 and b != 0", "vc", 4),
        ("a*x + b > 0", "a < 0", "vc", 1),
        ("a*x + b > 0", "a != 0", "vc", 2),  # The sign is not always the same.
        ("a*x + b*y > 0", "a >= 0", "vc", 2),  # It is not strict.
        ("a*x + b > y", "a > 0", "vc", 2),  # The scale is already fixed.
        ("a*x + b", "a > 0", "pseudo", 2),  # The label changes with the scale.
        ("a*x + b*y == 0", "a != 0 or b != 0", "littlestone", 1),
        ("a*x + b*y == 0", "c != 0", "littlestone", 2),  # Every coefficient may be 0.
        ("a*x + b*y > 0", "a != 0 or b != 0", "vc", 2),  # That is only enough for an equation.
        ("a*x + b > 0", "a > 0", "littlestone", None),
    ],
)
def test_each_condition_of_scaling(label, where, kind, least):
    H, rule = formula(label, where), "scaled-rank" + "/equations" * (kind == "littlestone")
    assert next((most for most in range(7) if proves(H, kind, most, rule)), None) == least


@pytest.mark.parametrize(
    ("label", "kind", "least"),
    [
        ("argmax(a*x + b*y, c*x + d*y, e*x + f*y)", "natarajan", 4),  # Only the differences count.
        ("'up' if a*x + b*y > 1 else 'down' if a*x + b*y < -1 else None", "natarajan", 2),
        ("0 if m*n < a else 1 if m*n < a + 1 else 2", "natarajan", 2),
        ("0 if m*n < a else 1 if m*n < a + 1 else 0", "natarajan", None),  # A label is on two pieces.
        ("0 if m*n < a else 2 if m*n < a + 1 else 1", "pseudo", None),  # The labels are out of order.
        ("max(0, a*x + b)", "pseudo", 2),
        ("max(a*x + b, (a*x + b) / 10)", "pseudo", 2),
        ("max(a*x, b)", "pseudo", None),  # Only the low side is convex.
        ("min(a*x, b)", "pseudo", None),  # Only the high side is.
        ("1 if a*x != b else None", "natarajan", None),  # Between two concepts, one is undefined.
        ("floor(a*x)", "natarajan", None),  # It has no end of pieces.
        ("(a*x > b) == s", "natarajan", None),  # A truth value has no midpoint.
        ("max(0, a*x) * max(0, b*x) > 1", "natarajan", None),
        ("a*x > b", "graph", None),
    ],
)
def test_each_condition_of_convexity(label, kind, least):
    H, rule = formula(label), "convex" + "/levels" * (kind == "pseudo")
    assert next((most for most in range(5) if proves(H, kind, most, rule)), None) == least


def test_convex_labels_are_no_proof_about_levels():
    H = formula("0 if a*x < 0 else 2 if a*x < 1 else 1")
    assert proves(H, "natarajan", 1, "convex")
    assert not proves(H, "pseudo", 1, "convex")


def test_bounded_variation_cannot_alternate():
    where = "sum(abs(f[i + 1] - f[i]) for i in range(5)) <= 1"
    H = SymbolicClass({"i": "0..5"}, {"f": "real[6]"}, "f[i]", concept_where=where)
    assert [proves(H, "fat:1/4", most, "alternation") for most in (2, 3)] == [False, True]
    assert not proves(H, "pseudo", 5, "alternation")
    assert dimcheck.depth(H, "fat:1/4") == 3


WEDGE = "a*x + b*y > c and d*x + e*y >= f"


@pytest.mark.parametrize(
    ("label", "size", "holds"),
    [
        (WEDGE, 6, True),
        (WEDGE, 5, False),
        (WEDGE.replace("y", "x*x"), 6, True),
        ("a*x + b*y > c", 4, True),
        ("a*x + b*y + c*z > 0", 4, False),  # The constant 1 is not among its three functions.
        ("a*x + b*y > c + z", 4, False),  # What is free of the concept counts here.
        (WEDGE.replace("e*y", "e*z"), 6, False),  # Two planes.
        ("a*x + b != c", 2, False),  # An equation is no halfplane.
        ("(a*x > b) + (c*y > d) > 1.5", 6, True),
        ("(x > a) - (x > b) + (x > c) - (x > d) > 0.5", 4, False),  # Nor is a test of tests.
        ("1 if a*x > b else 0 if c*x > d else 2", 6, False),  # Three labels.
    ],
)
def test_each_condition_of_order_types(label, size, holds):
    assert proves(formula(label), "lcl", size - 1, "order-types", labellings=every_labelling(size)) == holds


def test_an_order_type_allows_exactly_the_halfplanes_of_its_points():
    r = random.Random(0)

    def cross(p, q, u):
        return (q[0] - p[0]) * (u[1] - p[1]) - (q[1] - p[1]) * (u[0] - p[0])

    for _ in range(8):
        corner, *others = sorted((r.random(), r.random()) for _ in range(6))
        points = [corner, *sorted(others, key=lambda p: math.atan2(p[1] - corner[1], p[0] - corner[0]))]
        script, cuts = order_type(6), set()
        for i, j, k in combinations(range(6), 3):
            script.require(f"(= t.{i}.{j}.{k} {str(cross(points[i], points[j], points[k]) > 0).lower()})")
        script.require(call("halfplane", *(sides := [script.declare(f"s{i}", "Bool") for i in range(6)])))
        for p, q, *own in product(points, points, (False, True), (False, True)):
            if p != q:
                cuts.add(tuple(own[u == q] if u in (p, q) else cross(p, q, u) > 0 for u in points))
        assert {tuple(map(model.get, sides)) for model in solutions(script, sides, 64)} == cuts


FORMS = {"C": ["(<C> and <C>)", "(<C> or <C>)", "(<C> != <C>)"]}
LEAVES = {"C": ["(a*x + b*y > c)", "(d*x <= e + y)", "(x >= f)", "(x == a)", "(y > 0)", "s", "(a > d)"]}


LABELS = ["<C>", "'in' if <C> else 'out' if <C> else None", "a if <C> else 0", "<C> + <C>"]


def test_no_rule_refutes_what_a_sample_has():
    r, tight = random.Random(1), set()
    for case, label in enumerate(LABELS * 7):
        H = formula(filled(r, label, 2, FORMS, LEAVES))
        table = sample_table(H, 200, 12, case)
        kind = r.choice(["natarajan", "graph", *["pseudo"] * (not H.terms.has_text)])
        found = dimcheck.depth(table, kind).lower
        for rule in ("alternation", "order-types") if found else ():
            assert not proves(H, kind, found - 1, rule, labellings=every_labelling(found)), (H, kind)
            if rule not in tight and proves(H, kind, found, rule, labellings=every_labelling(found + 1)):
                tight.add(rule)
    assert len(tight) == 2  # So a bound that was one too low would show.
