"""Bounds from structure: they are found in shuffled tables, are true, and cannot be forged."""

import random
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import product

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected
from dimcheck.checker.structure.changes import Changes
from dimcheck.dimensions import kind_named
from dimcheck.solvers.structure.bounds import structural_claims
from dimcheck.structures.claim import Claim, check, pack

KINDS = ("vc", "littlestone", "lcll", "shape:2,1", "branching", "indifferent-littlestone", "natarajan", "ds")


def disguised(source, seed=0, share=1.0, holes=0.0):
    """Shuffled, with some columns turned over, and perhaps with fewer rows or cells."""
    r, codes = np.random.default_rng(seed), dimcheck.load(source).codes
    codes = r.permutation(r.permutation(codes), axis=1)[: int(share * len(codes))]
    cells = (codes ^ r.integers(2, size=codes.shape[1])).astype(object)
    cells[r.random(cells.shape) < holes] = None
    return cells.tolist()


def solve_part(part, kind):
    return list(dimcheck.certify(part, kind.name).claims)


def claims_of(H, name, lower=0):
    kind = kind_named(name)
    return list(structural_claims(H, kind, lower, kind.counting_bound(H), solve_part))


def stated(name, value, method, **evidence):
    return Claim.refuted(kind_named(name), value + 1, "structure", method=method, **evidence)


def packed_vectors(*parts):
    return pack(np.concatenate(parts).astype("<i2").tobytes())


@pytest.mark.parametrize(
    ("source", "name", "value", "method"),
    [
        ("intervals:n=40", "vc", 2, "changes"),
        ("intervals:n=14,k=3", "vc", 6, "changes"),
        ("intervals:n=110", "littlestone", 11, "changes"),
        ("intervals:n=22,k=2", "littlestone", 11, "changes"),
        ("rectangles:k=7", "vc", 4, "boxes"),
        ("rectangles:k=7", "ds", 4, "boxes"),
        ("halfspaces:n=4", "vc", 5, "signs"),
        ("orders:n=6", "natarajan", 5, "signs"),
    ],
)
def test_structure_is_found_in_a_disguised_table(source, name, value, method):
    H = ConceptClass(disguised(source), as_labels=True)
    check(H, claims := claims_of(H, name, value - 1))
    best = [claim for claim in claims if claim.side == "at_most"][-1]
    assert (best.value, best.evidence["method"]) == (value, method)
    assert name != "littlestone" or (claims[-1].side, claims[-1].value) == ("at_least", value)
    with pytest.raises(Rejected):
        check(H, [replace(best, value=value - 1)])


def test_an_order_is_found_among_twins_and_constants_with_rows_and_cells_missing():
    rows = [[0, *row, row[3]] for row in disguised("intervals:n=16,k=2", share=0.7, holes=0.02)]
    check(H := ConceptClass(rows, as_labels=True), claims := claims_of(H, "vc"))
    assert (claims[0].value, claims[0].evidence["method"]) == (4, "changes")


def test_a_certificate_rests_on_structure_where_the_search_is_slow():
    H = ConceptClass(disguised("rectangles:k=9"), as_labels=True)
    certificate = dimcheck.certify(H, "vc")
    assert [(claim.value, claim.basis) for claim in certificate.claims] == [(4, "witness"), (4, "structure")]


def test_an_easy_bound_does_not_wait_for_the_factors(monkeypatch):
    monkeypatch.setattr("dimcheck.solvers.ledger._FIRST_LOOK_SECONDS", 600)
    monkeypatch.setattr("dimcheck.solvers.ledger.Ledger._solve_part", lambda *_: pytest.fail("solved"))
    H = dimcheck.product("noise:m=600,n=30,seed=1", "cube:n=1")
    assert dimcheck.certify(H, "ds", at_least=3, timeout=None).result().lower >= 3


def test_noise_has_no_structure():
    assert not claims_of(dimcheck.load("noise:m=600,n=30,seed=1"), "vc", 6)


@pytest.mark.parametrize("columns", range(1, 8))
def test_the_game_has_the_depth_of_all_rows_with_few_changes(columns):
    for most in range(min(columns, 4) + 1):
        words = product((0, 1), repeat=columns)
        rows = [row for row in words if np.count_nonzero(np.diff(row, prepend=0)) <= most]
        game, depth = Changes(columns, most), brute.depth(rows, "littlestone")
        assert game.size(*game.whole) == len(rows)
        assert game.has_tree(game.whole, depth) and not game.has_tree(game.whole, depth + 1)


@pytest.mark.parametrize("name", KINDS)
def test_what_is_found_is_true(name):
    found = 0
    for seed, source in enumerate(["intervals:n=5", "intervals:n=6", "rectangles:k=2", "orders:n=4"] * 3):
        rows = disguised(source, seed, share=1 - seed // 4 / 5, holes=seed // 8 / 10)
        check(H := ConceptClass(rows, as_labels=True), claims := claims_of(H, name))
        depth = brute.depth(rows, "lcl" if name == "vc" else name)
        assert all(c.value >= depth if c.side == "at_most" else c.value <= depth for c in claims)
        found += len(claims)
    assert found or name in ("lcll", "shape:2,1", "indifferent-littlestone")


@pytest.mark.parametrize("name", ["lcl", "littlestone", "lcll"])
def test_no_evidence_proves_what_is_false(name):
    r, proved = random.Random(name), 0
    for seed in range(150):
        rows = brute.random_rows(seed, 10, 4) if seed % 2 else disguised("sparse:n=3,k=1", seed, holes=0.05)
        H, depth = ConceptClass(rows, as_labels=True), brute.depth(rows, name)
        width = len(H.instances)
        for value in range(max(depth - 1, 0), depth + 1):
            low = r.choices((0, 1), k=width)
            orders = [r.sample(range(width), width) for _ in range(value + 1)]
            vectors = packed_vectors(r.choices((-1, 0, 1), k=value * (len(H) + width)))
            for claim in (
                stated(name, value, "changes", low=low, order=orders[0]),
                stated(name, value, "boxes", low=low, orders=orders[r.random() < 0.7 :]),
                stated(name, value, "signs", rank=value, vectors=vectors),
            ):
                with suppress(Rejected):
                    check(H, [claim])
                    assert value >= depth
                    proved += 1
    assert proved or name == "lcll"


LINE = list(range(8))
STAIRS = np.array([[1, -2 * x - 1] for x in LINE]), np.array([[2 * t, 1] for t in range(9)])
TRUE = {
    "changes": {"low": [0] * 8, "order": LINE[::-1]},
    "boxes": {"low": [0] * 8, "orders": [LINE]},
    "signs": {"rank": 2, "vectors": packed_vectors(STAIRS[1], STAIRS[0])},
}
PREFIXES = [[int(x < t) for x in LINE] for t in range(9)]


@pytest.mark.parametrize("method", TRUE)
def test_one_wrong_cell_or_a_third_label_spoils_a_proof(method):
    claim = stated("lcl", 1 + (method == "signs"), method, **TRUE[method])
    check(ConceptClass(PREFIXES, as_labels=True), [claim])
    for row, column, label, passes in (
        (1, 5, None, True),
        (1, 5, 1, False),
        (7, 2, 0, False),
        (7, 2, 2, False),
    ):
        rows = [list(each) for each in PREFIXES]
        rows[row][column] = label
        with nullcontext() if passes else pytest.raises(Rejected):
            check(ConceptClass(rows, as_labels=True), [claim])


def test_an_undefined_cell_hides_no_change():
    H = ConceptClass([[a, None, b] for a in (0, 1) for b in (0, 1)] + [[0, 0, 0]], as_labels=True)
    with pytest.raises(Rejected, match="2 times"):
        check(H, [stated("vc", 1, "changes", low=[0] * 3, order=[0, 1, 2])])


def test_many_changes_are_refused_without_counting_their_rows(monkeypatch):
    monkeypatch.setattr(Changes, "_size", lambda *_: pytest.fail("counted"))
    claim = stated("littlestone", 4, "changes", low=[0] * 500, order=list(range(500)))
    with pytest.raises(Rejected, match="changes side"):
        check(dimcheck.load("noise:m=32,n=500,seed=1"), [claim])


def test_products_of_zero_are_no_positive_signs():
    claim = stated("vc", 1, "signs", rank=1, vectors=packed_vectors([0] * 6))
    with pytest.raises(Rejected, match="wrong sign"):
        check(dimcheck.load("cube:n=2"), [claim])


@pytest.mark.parametrize("method", TRUE)
@pytest.mark.parametrize("name", ["littlestone", "star", "dual-vc"])
def test_a_bound_on_sets_is_none_on_other_kinds(method, name):
    with pytest.raises(Rejected):
        check(ConceptClass(PREFIXES, as_labels=True), [stated(name, 2, method, **TRUE[method])])


@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("changes", {"order": LINE[:4]}),
        ("changes", {"order": [0] * 8}),
        ("changes", {"order": [[0]] * 8}),
        ("changes", {"low": [2] * 8}),
        ("changes", {"low": [0]}),
        ("boxes", {"orders": [[-1, *LINE[:-1]]]}),
        ("boxes", {"orders": LINE}),
        ("signs", {"rank": 1}),
        ("signs", {"rank": "2"}),
    ],
)
def test_malformed_evidence_is_refused(method, change):
    with pytest.raises(InputError, match="malformed"):
        check(ConceptClass(PREFIXES, as_labels=True), [stated("vc", 2, method, **TRUE[method] | change)])


@pytest.mark.parametrize("name", ["lcl", "littlestone", "lcll", "ds"])
def test_a_product_has_the_sum_of_its_factors_values(name):
    split = 0
    for seed in range(0, 60, 2):
        first, second = (ConceptClass(brute.random_rows(seed + i, 6, 3), as_labels=True) for i in (0, 1))
        rows = [a + b for a in first.rows() for b in second.rows()]
        check(H := ConceptClass(rows, as_labels=True), claims := claims_of(H, name))
        depth = brute.depth(rows, name)
        assert all(c.value >= depth if c.side == "at_most" else c.value <= depth for c in claims)
        for claim in claims:
            if claim.evidence.get("method") == "factors":
                split += 1
                assert claim.value == depth or name in ("lcll", "ds")
                with pytest.raises(Rejected):
                    check(H, [replace(claim, value=depth - 1)])
    assert split or name == "lcll"


@pytest.mark.parametrize("name", ["lcl", "littlestone"])
def test_a_large_product_is_solved_by_its_factors(name):
    parts = "noise:m=30,n=12,labels=3,seed=1", "intervals:n=9", "singletons:n=5"
    H, expected = dimcheck.product(*parts), sum(dimcheck.depth(part, name).value for part in parts)
    check(H, claims := claims_of(H, name))
    assert [(claim.basis, claim.value) for claim in claims] == [
        ("witness", expected),
        ("structure", expected),
    ]


def part_of(columns, name, value):
    return {
        "columns": columns,
        "claims": [Claim.about(kind_named(name), "at_most", value, "counting").to_json()],
    }


@pytest.mark.parametrize(
    ("adding", "parts"),
    [
        ("lcl", [part_of([0], "lcl", 1), part_of([1], "lcl", 1)]),  # A column is missing.
        ("lcl", [part_of([0], "lcl", 1), part_of([1, 2], "lcl", 1)]),  # A part's claim is false.
        ("lcl", [part_of([0], "lcl", 1), part_of([1, 2], "lcl", 2)]),  # The sum is too large.
        ("lcl", [part_of([0], "lcl", 1), part_of([1, 2], "lcll", 1)]),  # A claim is on another kind.
        ("lcl", [part_of([0], "lcl", 1), {"columns": [1, 2], "claims": []}]),
        ("lcl", [part_of([0], "lcl", 1), part_of([], "lcl", 0), part_of([1, 2], "lcl", 2)]),
        ("lcll", [part_of([0], "lcll", 1), part_of([1, 2], "lcll", 1)]),  # This kind does not add.
    ],
)
def test_forged_factors_are_refused(adding, parts):
    with pytest.raises((Rejected, InputError)):
        check(dimcheck.load("cube:n=3"), [stated("vc", 2, "factors", adding=adding, parts=parts)])


def test_the_blocks_of_factors_do_not_bound_a_tree():
    H = dimcheck.product("thresholds:n=3", "thresholds:n=3")
    claim = next(claim for claim in claims_of(H, "vc") if claim.basis == "structure")
    assert claim.evidence["method"] == "factors"
    with pytest.raises(Rejected, match="larger value"):
        check(H, [replace(claim, kind="littlestone", value=3)])


def test_rectangles_are_found_on_scattered_points():
    across = dimcheck.load("intervals:n=20").codes
    down = np.random.default_rng(0).permutation(across, axis=1)
    rows = np.unique((across[:, None] & down).reshape(-1, 20), axis=0) ^ np.arange(20) % 2
    check(H := ConceptClass(rows.tolist(), as_labels=True), claims := claims_of(H, "vc", 4))
    assert (claims[-1].value, claims[-1].evidence["method"]) == (4, "boxes")
