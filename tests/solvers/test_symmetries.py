"""Searches that use symmetries agree with brute force, and the checker refuses each misuse of one."""

import random
from functools import cache
from itertools import product

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck import ConceptClass, Rejected
from dimcheck.checker.cases import VERSION
from dimcheck.checker.cases.symmetries import first_leaders, orbits, read_symmetries, row_set
from dimcheck.checker.clausal import ENCODING
from dimcheck.dimensions import kind_named
from dimcheck.errors import EngineDied
from dimcheck.online.regret import symmetry as regret_symmetry
from dimcheck.solvers import sat
from dimcheck.solvers.accelerators import by_symmetry, openings, subtrees, trees
from dimcheck.solvers.accelerators.evidence import packed
from dimcheck.solvers.accelerators.tasks import Outcome
from dimcheck.solvers.choice import decide
from dimcheck.solvers.settings import Settings
from dimcheck.solvers.symmetries import alike, finding
from dimcheck.solvers.symmetries.groups import Group, Permutation
from dimcheck.structures.claim import Claim, check
from dimcheck.tables.cells import DenseCells, SparseCells

has_witness = cache(lambda rows, name, size: brute.depth(list(rows), name) >= size)


@pytest.fixture
def always_by_symmetry(monkeypatch):
    """No short search comes first, and igraph is called in this process, which is quicker for many calls."""
    import matplotlib  # noqa: F401  Or the first call would hide it from later tests.

    monkeypatch.setattr(finding, "run_in_child", lambda function, *arguments: function(*arguments))
    for module in (trees, by_symmetry):
        monkeypatch.setattr(module, "first_look", lambda *_: Outcome(None))
    monkeypatch.setattr(subtrees, "_MOST_CELLS", 0)
    monkeypatch.setattr(trees, "dive", lambda *_: Outcome(None))
    monkeypatch.setattr(by_symmetry, "_SHARE_OF_ORBITS", 0.99)
    monkeypatch.setattr(by_symmetry, "_SMALL_SHARE", 0.99)
    monkeypatch.setattr(openings, "_LARGE_ORBITS", 1)


@cache
def symmetric_rows(seed, labels, holes):
    """Random rows, closed under one or two random symmetries."""
    r = random.Random(seed)
    width = r.randint(4, 6)
    while True:
        moves = []
        for _ in range(r.randint(1, 2)):
            names = [
                r.sample(range(labels), labels) if r.random() < 0.3 else range(labels) for _ in range(width)
            ]
            moves.append((r.sample(range(width), width), names))
        cells = [*range(labels)] * 6 + [None] * holes
        rows = list(dict.fromkeys(tuple(r.choices(cells, k=width)) for _ in range(r.randint(1, 5))))
        for row in rows:
            for order, names in moves:
                image = tuple(None if row[x] is None else names[x][row[x]] for x in order)
                rows += [image] * (image not in rows and len(rows) < 41)
        if 8 <= len(rows) <= 40:
            return tuple(rows)


@pytest.mark.parametrize(
    "name", ["littlestone", "lcl", "lcll", "indifferent-littlestone", "branching", "mistakes:3", "natarajan"]
)
def test_the_search_agrees_with_brute_force(always_by_symmetry, name):
    kind, uses = kind_named(name), 0
    for seed, labels, holes in product(range(2 if name == "branching" else 8), (2, 3), (0, 1)):
        H = ConceptClass(rows := symmetric_rows(seed, labels, holes), as_labels=True)
        if labels == 2 and not holes and seed % 2:
            H = ConceptClass.from_cells(SparseCells.from_pairs(*np.nonzero(rows), np.shape(rows)))
        for size in range(1, kind.counting_bound(H) + 1):
            claim = decide(H, kind, size, Settings("search", prove=True, jobs=1 + (seed % 3 == 0)))
            assert (claim.side == "at_least") == has_witness(rows, name, size), (seed, size)
            check(H, [claim])
            uses += "symmetries" in claim.evidence
    assert uses


@pytest.mark.parametrize(
    ("source", "name", "value"),
    [
        ("paley:p=41", "lcl", 4),
        ("paley:p=41", "dual-vc", 4),
        ("orders:n=6", "lcl", 5),
        ("halfspaces:n=4", "littlestone", 9),
        ("parities:n=4", "indifferent-littlestone", 2),
    ],
)
def test_larger_groups_give_the_values_of_the_plain_search(source, name, value, request):
    H, kind = dimcheck.load(source), kind_named(name)
    assert dimcheck.depth(H, name).value == value
    request.getfixturevalue("always_by_symmetry")
    found, refuted = (decide(H, kind, size, Settings("search", prove=True)) for size in (value, value + 1))
    check(H, [found, refuted])
    assert (found.side, refuted.side) == ("at_least", "at_most") and "symmetries" in refuted.evidence


def shuffled(source):
    codes, generator = dimcheck.load(source).codes, np.random.default_rng(0)
    flips = generator.integers(2, size=codes.shape[1]).astype(codes.dtype)
    return generator.permutation(generator.permutation(codes), axis=1) ^ flips


@pytest.mark.parametrize(("source", "count"), [("paley:p=31", 1), ("intervals:n=8", 4), ("orders:n=7", 1)])
def test_the_orbits_are_found_in_a_shuffled_table(source, count):
    codes = shuffled(source)
    assert finding.may_have_few_orbits(DenseCells(codes), count)
    found = finding.symmetries(codes)
    assert len(set(orbits(found[:, ::2] // 2))) == count


def test_a_symmetry_of_the_pairs_alone_is_not_taken(always_by_symmetry, monkeypatch):
    # Any two columns of the parities are independent, so their counts allow every permutation.
    codes = shuffled("parities:n=3")
    codes = codes[:, np.ptp(codes, axis=0) > 0]
    monkeypatch.setattr(finding, "_graphs", lambda *table: iter([finding._pair_graph(*table)]))
    offered = finding.bliss.automorphisms(finding._pair_graph(codes, 2))
    found = finding.symmetries(codes)
    assert len(found) < len(offered)
    assert all(row_set(codes, 2, image.reshape(-1, 2)) == row_set(codes, 2) for image in found)


def test_counts_rule_out_a_random_table():
    assert not finding.may_have_few_orbits(dimcheck.load("noise:m=100,n=60").cells, 45)


def test_without_igraph_the_answer_is_the_same(always_by_symmetry, monkeypatch):
    monkeypatch.setattr(finding, "find_spec", lambda name: None)
    claim = decide(H := dimcheck.load("paley:p=41"), kind_named("lcl"), 5, Settings("search", prove=True))
    check(H, [claim])
    assert claim.side == "at_most" and "symmetries" not in claim.evidence


def test_stabilisers_of_the_symmetric_group():
    points = np.arange(9)
    group = Group(
        Permutation(points), map(Permutation, [np.roll(points, 1), np.array([1, 0, *points[2:]])]), 16
    )
    for point in range(7):
        assert group.carrier(point, 8).image[point] == 8
        group = group.fixing(point)
        assert group.orbits.tolist() == np.minimum(points, point + 1).tolist()


def test_a_guide_for_a_huge_group_stops_short_of_what_the_checker_keeps(always_by_symmetry, monkeypatch):
    monkeypatch.setattr(by_symmetry, "_MOST_IMAGES", 2**17)
    H = dimcheck.load("singletons:n=40")
    evidence = by_symmetry.fixers_for_clauses(H, kind_named("littlestone"))
    assert read_symmetries(H.codes, evidence).size <= 2**17
    assert first_leaders(H.codes, evidence, fix_labels=False).after(0).columns == 0b11
    monkeypatch.setattr(by_symmetry, "_MOST_IMAGES", 2**10)
    assert not by_symmetry.fixers_for_clauses(H, kind_named("littlestone"))


def test_regret_does_without_an_igraph_that_fails_or_errs(monkeypatch):
    def die(*_):
        raise EngineDied("igraph is broken")

    moves = np.array([(1, 0, 0), (0, 1, 0)])
    monkeypatch.setattr(regret_symmetry, "run_in_child", die)
    assert regret_symmetry.symmetries(moves).tolist() == [[0, 1, 2]]
    monkeypatch.setattr(regret_symmetry, "run_in_child", lambda *_: [[0, 2, 1], [1, 0, 2]])
    assert regret_symmetry.symmetries(moves).tolist() == [[0, 1, 2], [1, 0, 2]]


def claim_with(name, size, method, **numbers):
    evidence = {key: packed(value) for key, value in ({"cases": [], "quotients": []} | numbers).items()}
    return Claim.refuted(kind_named(name), size, "cases", method=method, version=VERSION, **evidence)


# Column 0 is constant. The others are shattered, and may be swapped.
SQUARE = ConceptClass([(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1)])
SWAP, ROTATION = [0, 1, 4, 5, 2, 3], [2, 3, 4, 5, 0, 1]
SKIPPING_ALL = {"symmetries": ROTATION, "fixers": [1, 1]}
# Columns 0 and 1 make a set, and so do 2 and 3, but no other two. The symmetry swaps the sets.
TWO_SETS = ConceptClass(
    [(a, b, None, None) for a in (0, 1) for b in (0, 1)]
    + [(None, None, a, b) for a in (0, 1) for b in (0, 1)]
)
BOTH = [4, 5, 6, 7, 0, 1, 2, 3]
LEAF = [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("H", "name", "method", "numbers", "reason"),
    [
        (
            SQUARE,
            "lcl",
            "blocks",
            {"symmetries": ROTATION, "openings": [1, 1, 1, 0, 0, 0, *LEAF, 0, 0]},
            "not a symmetry",
        ),
        (SQUARE, "littlestone", "blocks", SKIPPING_ALL | {"lemmas": []}, "not a symmetry"),
        (SQUARE, "branching", "sequences", SKIPPING_ALL, "not a symmetry"),
        (SQUARE, "branching", "sequences", SKIPPING_ALL | {"symmetries": [0, 1, 0, 1, 0, 1]}, "must permute"),
        (SQUARE, "branching", "sequences", SKIPPING_ALL | {"symmetries": [0, 2, 1, 3, 4, 5]}, "must permute"),
        (SQUARE, "branching", "sequences", SKIPPING_ALL | {"symmetries": SWAP[:5]}, "every value"),
        (SQUARE, "branching", "sequences", {"symmetries": SWAP, "fixers": [2, 2]}, "does not exist"),
        (
            SQUARE,
            "branching",
            "sequences",
            {"symmetries": SWAP, "fixers": [], "quotients": [1, 2]},
            "earlier",
        ),
        # The swap does not fix the first column, so it cannot excuse the second.
        (
            SQUARE,
            "mistakes:2",
            "sequences",
            {"symmetries": SWAP, "fixers": [1, 1], "cases": [0, 1]},
            "witness|missing",
        ),
        # The swap of the sets does not keep the opening.
        (
            TWO_SETS,
            "lcl",
            "blocks",
            {"symmetries": BOTH, "openings": [1, 1, 1, 0, 0, 0, 1, 0, 1, 1]},
            "does not take",
        ),
        (
            TWO_SETS,
            "lcl",
            "blocks",
            {"symmetries": BOTH, "openings": [1, 1, 1, 0, 0, 0, *LEAF, 0, 0]},
            "left open",
        ),
        (TWO_SETS, "lcl", "blocks", {"symmetries": BOTH, "openings": [1, 0, 1, 0, 0, 0]}, "left open"),
        (TWO_SETS, "lcl", "blocks", {"symmetries": BOTH, "openings": [1, 0, 1, 1, 0, 0]}, "does not exist"),
        (
            TWO_SETS,
            "lcl",
            "blocks",
            {"symmetries": BOTH, "openings": [0, 1, 0, 0, 0, 1, 1, 0]},
            "does not exist",
        ),
        (TWO_SETS, "lcl", "blocks", {"symmetries": BOTH, "openings": [0, 1]}, "cut short"),
    ],
)
def test_a_forged_use_of_symmetry_is_refused(H, name, method, numbers, reason):
    with pytest.raises(Rejected, match=reason):
        check(H, [claim_with(name, 2, method, **numbers)])


def test_a_symmetry_that_renames_the_labels_of_a_path_does_not_serve_below_it():
    # Flipping column 0 goes with swapping the others.
    codes = np.array([(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 0, 1)], np.int8)
    evidence = {"symmetries": packed([1, 0, 4, 5, 2, 3]), "quotients": packed([]), "fixers": packed([1, 1])}
    assert first_leaders(codes, evidence, fix_labels=True).after(0) is None
    in_a_sequence = first_leaders(codes, evidence, fix_labels=False)
    assert in_a_sequence.after(0).columns == 0b011 and in_a_sequence.after(1) is None


@pytest.mark.parametrize("name", ["littlestone", "lcl", "lcll", "indifferent-littlestone", "mistakes:3"])
def test_clauses_with_symmetries_agree_with_brute_force(always_by_symmetry, monkeypatch, name):
    monkeypatch.setattr(sat, "on_a_thread", lambda *_: None)
    monkeypatch.setattr(sat, "run_in_child", finding.run_in_child)
    kind, uses = kind_named(name), 0
    for seed, labels, holes in product(range(3), (2, 3), (0, 1)):
        H = ConceptClass(rows := symmetric_rows(seed, labels, holes), as_labels=True)
        for size in range(1, min(kind.counting_bound(H), 3) + 1):
            claim = decide(H, kind, size, Settings("sat", prove=True))
            assert (claim.side == "at_least") == has_witness(rows, name, size), (seed, size)
            check(H, [claim])
            uses += "symmetries" in claim.evidence
    assert uses


@pytest.mark.parametrize(("name", "reason"), [("littlestone", "not a symmetry"), ("star", "cannot use")])
def test_clauses_take_only_true_symmetries_and_only_for_trees(name, reason):
    evidence = {key: packed(value) for key, value in (SKIPPING_ALL | {"quotients": [], "proof": []}).items()}
    with pytest.raises(Rejected, match=reason):
        check(SQUARE, [Claim.refuted(kind_named(name), 2, "lrat", encoding=ENCODING, **evidence)])


def steps(width, holes):
    """Three labels that rise along a line, or else two with a hole between them. The table is shuffled."""
    rows = [
        (0,) * a + (None if holes else 2,) * b + (1,) * (width - a - b)
        for a in range(width + 1)
        for b in range(width + 1 - a)
    ]
    order = random.Random(0).sample(range(width), width)
    return tuple(tuple(row[x] for x in order) for row in rows)


@pytest.mark.parametrize(
    "rows", [tuple(map(tuple, shuffled("intervals:n=6").tolist())), steps(5, False), steps(5, True)]
)
def test_alike_columns_agree_with_brute_force(always_by_symmetry, monkeypatch, rows):
    monkeypatch.setattr(alike, "run_in_child", finding.run_in_child)
    H, methods = ConceptClass(rows, as_labels=True), set()
    for kind in map(kind_named, ("mistakes:2", "mistakes:3", "mistakes:4")):
        for size in range(1, kind.counting_bound(H) + 1):
            claim = decide(H, kind, size, Settings("search", prove=True))
            assert (claim.side == "at_least") == has_witness(rows, kind.name, size)
            check(H, [claim])
            methods.add(claim.evidence.get("method"))
    assert methods == {None, "alike"}


def test_columns_are_alike_only_down_to_some_width():
    # Any six of its columns are alike, and its triples are not.
    assert alike.AlikeColumns(dimcheck.load("paley:p=7").codes).maps_down_to(6)
    assert alike.AlikeColumns(dimcheck.load("paley:p=7").codes).maps_down_to(3) is None


@pytest.mark.parametrize(
    ("name", "maps", "then", "reason"),
    [
        ("mistakes:2", [0, 1, 2, 3] * 2, "blocks", "not alike"),
        ("mistakes:2", [0, 1, 0, 1] * 2, "blocks", "must permute"),
        ("mistakes:2", [0, 1, 2, 3], "blocks", "map is missing"),
        ("mistakes:2", [], "alike", "it needs"),
        ("mistakes:3", [], "blocks", "it needs"),
        ("branching", [], "blocks", "does not apply"),
    ],
)
def test_a_forged_likeness_is_refused(name, maps, then, reason):
    claim = claim_with(name, 2, "alike", maps=maps, lemmas=[])
    with pytest.raises(Rejected, match=reason):
        check(SQUARE, [Claim.refuted(kind_named(name), 2, "cases", **claim.evidence, then=then)])


def test_the_first_columns_must_still_be_refuted():
    claim = claim_with("mistakes:2", 2, "alike", maps=[0, 1, 2, 3] * 2)
    with pytest.raises(Rejected, match="missing"):
        forged = Claim.refuted(kind_named("mistakes:2"), 2, "cases", **claim.evidence, then="sequences")
        check(dimcheck.load("cube:n=3"), [forged])
