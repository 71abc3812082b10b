"""The textbook answers for formulas, and each method that finds them."""

import random
from itertools import product

import brute
import pytest
from random_formulas import filled

import dimcheck
from dimcheck import SymbolicClass
from dimcheck.dimensions import kind_named
from dimcheck.solvers.formulas.point_sets import usual_sets
from dimcheck.solvers.formulas.samples import sample_table
from dimcheck.solvers.formulas.shattering import HardLabellings
from dimcheck.solvers.formulas.wandering import wander
from dimcheck.structures.claim import check

LINE, PLANE, SPACE = {"z": "real"}, {"z": "real[2]"}, {"z": "real[3]"}
AFFINE = {"v": "real[3]", "t": "real"}
TEXTBOOK = [
    (SPACE, AFFINE, "v @ z > t", "vc", 4, "rank"),
    (SPACE, AFFINE, "sum((p - q)**2 for p, q in zip(z, v)) < t*t", "vc", 4, "rank"),
    (LINE, {"v": "real[5]"}, "sum(v[i] * z**i for i in range(5)) > 0", "vc", 5, "rank"),
    (PLANE, {"v": "real[6]"}, "v @ [1, z[0], z[1], z[0]**2, z[0]*z[1], z[1]**2] > 0", "vc", 6, "rank"),
    (LINE, {"v": "real[3][2]"}, "any(low < z < high for low, high in v)", "vc", 6, "labellings"),
    (SPACE, AFFINE, "v @ z + t", "pseudo", 4, "rank"),
    (SPACE, AFFINE, "v @ z + t", "fat:3", 4, "rank"),
    (SPACE, AFFINE, "v @ z == 1", "littlestone", 3, "rank"),
    (PLANE, {"v": "real[2]"}, "(1 + v[0]**2) * z[0] > v[1]", "vc", 1, "scaled-rank"),
    (PLANE, {"W": "real[3][2]"}, "argmax(W @ z)", "natarajan", 4, "convex"),
    (SPACE, AFFINE, "max(0, v @ z + t)", "pseudo", 4, "convex"),
    (
        PLANE,
        {"v": "real[3][2]", "t": "real[3]"},
        "all(s > u for s, u in zip(v @ z, t))",
        "vc",
        7,
        "order-types",
    ),
    (LINE, {"v": "real[2]"}, "z in v", "littlestone", 2, None),
    (LINE, {"t": "real"}, "'up' if z > t + 1 else 'down' if z < t else None", "vc", 1, None),
    ({"i": "nat"}, {"w": "word"}, "w if w[i] else 'none'", "natarajan", 1, "z3"),
    ({"i": "nat"}, {"w": "word"}, "w if w[i] else 'none'", "littlestone", 1, "z3"),
]


@pytest.mark.parametrize(("instance", "concept", "label", "kind", "value", "basis"), TEXTBOOK)
def test_a_textbook_answer_is_certified(instance, concept, label, kind, value, basis):
    H = SymbolicClass(instance, concept, label)
    result = dimcheck.verify(H, dimcheck.certify(H, kind).to_json(), exactly=value).result()
    assert basis in (None, result.upper_claim.basis)


@pytest.mark.parametrize(
    ("instance", "concept", "label", "kind", "least"),
    [
        ({"n": "nat"}, {"d": "nat"}, "d > 0 and n % d == 0", "vc", 3),
        ({"i": "nat"}, {"w": "word"}, "w if w[i] else 'none'", "graph", 4),
        (SPACE, AFFINE, "v @ z > t", "threshold", 6),
    ],
)
def test_a_lower_bound_is_certified(instance, concept, label, kind, least):
    H = SymbolicClass(instance, concept, label)
    assert dimcheck.verify(H, dimcheck.certify(H, kind, at_least=least)).result().witness.depth >= least


def test_a_hopeless_question_ends_without_a_time_limit(monkeypatch):
    monkeypatch.setattr("dimcheck.solvers.formulas.question._FIRST_TURN_SECONDS", 1e-6)
    monkeypatch.setattr("dimcheck.solvers.formulas.question._LAST_TURN_SECONDS", 0)
    H = SymbolicClass(SPACE, {"v": "real[2][3]"}, "all(s > 1 for s in v @ z)")
    with pytest.raises(dimcheck.Undecided, match="z3 cannot rule one out"):
        dimcheck.certify(H, "vc", at_least=9, timeout=None)


def test_the_usual_sets_lie_in_the_space():
    for sort, where in [
        ("real[2]", "z @ z <= 1"),
        ("nat[2]", "z[0] > 0"),
        ("bool[3]", None),
        ("(1..9)[2]", None),
    ]:
        space = SymbolicClass({"z": sort}, {"t": "real"}, "t > 0", instance_where=where).instance_space
        assert (sets := usual_sets(space, 3))
        assert all(len({space.name(space.point(space.name(x))) for x in points}) == 3 for points in sets)


def test_small_moves_reach_the_labellings_that_there_are():
    H = SymbolicClass(PLANE, {"v": "real[2]", "t": "real"}, "(z[0] - v[0])**2 + (z[1] - v[1])**2 <= t*t")
    corners, found = list(product((0, 1), repeat=2)), {}
    wander(H, list(map(H.instance_space.point, corners)), (0, 1), found)
    assert {f"{number:04b}" for number in range(16)} - found.keys() == {"0110", "1001"}
    for bits, concept in found.items():
        assert [H.label(H.concept_space.name(concept), x) for x in corners] == list(map(int, bits))


def test_a_sample_has_the_labels_of_its_names():
    concept = {"S": "set[1..5]", "t": "real", "w": "word"}
    H = SymbolicClass(
        {"n": "int"}, concept, "w if n in S else t / 3 if n > t else None", concept_where="t != 0"
    )
    table = sample_table(H, 50, 8, 0)
    assert table.rows() == [tuple(H.label(h, x) for x in table.instances) for h in table.concepts]


FORMS = {"C": ["(<C> and <C>)", "(<C> or <C>)", "(<C> != <C>)"]}
LEAVES = {"C": ["(x > a)", "(x + y == b)", "(y <= a + b)", "(x < b)", "(x - y == a)", "(y > b)"]}


@pytest.mark.parametrize("label", ["<C>", "'a' if <C> else 'b' if <C> else None", "<C> + <C>"])
def test_formulas_on_a_small_grid_get_the_value_of_their_table(label):
    """The variables are real, and conditions keep them on the grid, so that the class is not made a table."""
    r, grid = random.Random(0), list(product(range(3), repeat=2))
    where = {
        "instance_where": "x in range(3) and y in range(3)",
        "concept_where": "a in range(3) and b in range(3)",
    }
    for _ in range(6):
        H = SymbolicClass(
            dict.fromkeys("xy", "real"),
            dict.fromkeys("ab", "real"),
            filled(r, label, 3, FORMS, LEAVES),
            **where,
        )
        rows = list({tuple(H.label(h, x) for x in grid) for h in grid})
        for name, result in dimcheck.depths(H, ["lcl", "natarajan", "graph"]).items():
            assert result == brute.depth(rows, name), (H, name)
        if len(H.listed_labels) == 2:
            for size in range(1, 4):
                check(H, [claim := HardLabellings(H, kind_named("lcl"), size)(60)])
                assert (claim.side == "at_least") == (size <= brute.depth(rows, "lcl")), H
