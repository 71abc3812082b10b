"""Depths that are published, or were found by exhaustive search from the definitions."""

import brute
import pytest

import dimcheck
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


@pytest.mark.parametrize("start", range(4))
def test_auto_agrees_with_brute_force(start):
    for seed in range(2000 + start, 2160, 4):
        rows = brute.random_rows(seed)
        results = dimcheck.depths(rows, COLUMNS)
        assert {k: r.value for k, r in results.items()} == {k: brute.depth(rows, k) for k in COLUMNS}, seed
