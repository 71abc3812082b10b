"""Depths that are published, or were found by exhaustive search from the definitions."""

import brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dimcheck
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.relations import implied_bound
from dimcheck.solvers.choice import TREE_KINDS

COLUMNS = (*TREE_KINDS, "branching", "natarajan", "graph", "ds")
KNOWN = {
    "thresholds:n=7": ("311313111", "1122223"),
    "singletons:n=6": ("111111111", "111111"),
    "intervals:n=7": ("422324222", "1223344"),
    "sparse:n=6,k=2": ("221212222", "122222"),
    "cube:n=3": ("332213333", "123"),
    "cube:n=5": ("552225555", "12345"),
    "parities:n=3": ("332213333", "1233333"),
    "paley:p=7": ("221212222", "1222222"),
    "prefixes:d=3": ("332213111", "123"),
    "hexagon": ("221112122", "12"),
    "example_3_1:depth=2": ("322223222", "12223"),
    "example_3_3:depth=2": ("322223222", "12223"),
    "halfspaces:n=2": ("332213333", "1233"),
    "orders:n=4": ("432224333", "123344"),
    "noise:m=12,n=5,labels=3,seed=1": ("332213232", "12333"),
    "noise:m=16,n=6,labels=2,seed=1,holes=0.2": ("322212222", "122222"),
}


@pytest.mark.parametrize("backend", ["auto", "search", "sat", "smt"])
@pytest.mark.parametrize("entry", KNOWN)
def test_small_classes_certify_and_verify(entry, backend):
    H = dimcheck.load(entry)
    for kind, value in zip(COLUMNS, KNOWN[entry][0]):
        if backend != "smt" or kind in TREE_KINDS:
            dimcheck.verify(H, dimcheck.certify(H, kind, backend=backend), exactly=int(value))


@pytest.mark.parametrize("entry", KNOWN)
def test_small_mistake_curves(entry):
    curve = dimcheck.classify(entry).mistakes[:7]
    assert [(point.lower, point.upper) for point in curve] == [(int(m), int(m)) for m in KNOWN[entry][1]]


@pytest.mark.parametrize("backend", ["auto", "search", "sat", "smt"])
def test_the_order_of_a_forks_edges_is_free(backend):
    rows = [(1, 0, 1), (1, 1, 0), (0, 0, 1), (0, 1, 1)]
    assert dimcheck.depth(rows, "indifferent-littlestone", backend=backend).value == 2


@pytest.mark.parametrize("backend", ["auto", "search", "sat", "smt"])
def test_branching_needs_leaves_defined_on_every_instance(backend):
    rows = [(0, 0, None), (0, 1, None), (1, 0, 0), (1, 0, 1)]
    assert dimcheck.depth(rows, "branching", backend=backend).value == 1


@pytest.mark.parametrize(("points", "depth"), [(8, 4), (9, 5), (12, 5), (13, 6), (38, 8), (39, 9), (55, 10)])
def test_littlestone_dimension_of_intervals(points, depth):
    assert dimcheck.depth(f"intervals:n={points}").value == depth


@pytest.mark.parametrize(("prime", "depth"), [(5, 2), (11, 3), (23, 4), (37, 5), (41, 4), (97, 6)])
def test_vc_dimension_of_the_squares(prime, depth):
    assert dimcheck.depth(f"paley:p={prime}", "vc").value == depth


@pytest.mark.parametrize("entry", ["example_3_1:depth=3", "example_3_3:depth=3"])
def test_cuts_of_the_examples_are_indifferent_to_full_depth(entry):
    assert dimcheck.depth(entry, "indifferent-lcll").value == 3


@st.composite
def classes(draw):
    cell = st.sampled_from(draw(st.sampled_from([(0, 1), (0, 1, 2), (0, 1, 0, 1, None), (0, 1, 2, None)])))
    return draw(st.lists(st.tuples(*[cell] * draw(st.integers(1, 6))), min_size=1, max_size=30))


@settings(max_examples=150)
@given(classes())
def test_the_relations_hold_among_all_ten_kinds(rows):
    H = dimcheck.ConceptClass(rows)
    # A named back end answers each kind by itself, with no help from the relations.
    d = {k: dimcheck.depth(H, k, backend="search").value for k in KINDS if k != "vc" or H.is_binary}
    assert d["natarajan"] <= d["ds"] <= d["lcl"] <= d["branching"] <= d["littlestone"] < len(H).bit_length()
    assert d["ds"] <= d["graph"]
    assert d["indifferent-littlestone"] <= d["branching"]
    assert d["indifferent-lcll"] <= d["lcll"] <= d["lcl"] == d.get("vc", d["lcl"])
    assert d["lcll"] * (d["lcll"] + 1) // 2 <= d["littlestone"]


@settings(max_examples=60)
@given(classes(), st.randoms(use_true_random=False))
def test_depths_ignore_order_repeats_and_the_names_of_labels(rows, random):
    columns = [*range(len(rows[0])), 0]
    random.shuffle(columns)
    names = [dict(zip((0, 1, 2), random.sample("abc", 3))) for _ in columns]
    changed = [[name.get(row[x]) for x, name in zip(columns, names)] for row in rows * 2]
    random.shuffle(changed)
    before, after = (dimcheck.depths(table, COLUMNS) for table in (rows, changed))
    assert [result.value for result in before.values()] == [result.value for result in after.values()]


def test_every_bound_without_search_holds_by_brute_force():
    extra = ["shape:2,1", "shape:1,2,1", "shape:1,1", "indifferent-shape:2,1", "mistakes:2", "mistakes:4"]
    for seed in range(200):
        rows = brute.random_rows(seed, most_concepts=18)
        H = dimcheck.ConceptClass(rows)
        kinds = [kind_named(name) for name in [*KINDS, *extra] if name != "vc" or H.is_binary]
        true = {
            kind: brute.mistakes(rows, kind.rounds)
            if kind.rounds
            else brute.depth(rows, "lcl" if kind.name == "vc" else kind.name)
            for kind in kinds
        }
        for kind in kinds:
            assert true[kind] <= kind.counting_bound(H), (seed, kind)
            for other in kinds:
                bound = implied_bound(kind, other, true[other], H.is_binary)
                assert bound is None or true[kind] <= bound, (seed, kind, other)


@pytest.mark.parametrize("start", range(4))
def test_auto_agrees_with_brute_force(start):
    for seed in range(2000 + start, 2400, 4):
        rows = brute.random_rows(seed)
        results = dimcheck.depths(rows, COLUMNS)
        assert {k: r.value for k, r in results.items()} == {k: brute.depth(rows, k) for k in COLUMNS}, seed
