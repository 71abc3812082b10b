"""The search back end and its case analyses, against the brute force."""

import random

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck.dimensions import kind_named
from dimcheck.solvers.accelerators import by_symmetry, tasks, trees
from dimcheck.solvers.accelerators.bisection import greedy_witness
from dimcheck.solvers.accelerators.borrowing import borrowed_witness
from dimcheck.solvers.accelerators.kernels import basics
from dimcheck.solvers.accelerators.memory import TreeLayout, schedule_problem
from dimcheck.solvers.accelerators.subtable import (
    least_minority,
    minority_counts,
    reduced,
)
from dimcheck.solvers.accelerators.tasks import Outcome
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import check
from dimcheck.tables.cells import SparseCells

KINDS = (*TREE_KINDS, "branching", "shape:2,1", "shape:1,3", "indifferent-shape:2,1")
PLAIN = ("littlestone", "lcl", "lcll", "shape:2,2", "shape:3,1,1")


@pytest.fixture(params=["compiled", "interpreted"])
def kernels(request, monkeypatch):
    monkeypatch.setenv("DIMCHECK_KERNELS", request.param)
    return request.param


def sparse_class(rows):
    table = np.array(rows)
    return dimcheck.ConceptClass.from_cells(SparseCells.from_pairs(*np.nonzero(table), table.shape))


def full_search_depth(H, name, jobs=1):
    """By the reduced, complete search alone, with every answer checked."""
    kind = kind_named(name)
    for depth in range(1, kind.counting_bound(H) + 1):
        claim = trees.decide_fully(H, kind, depth, Settings("search", prove=True, jobs=jobs))
        check(H, [claim])
        if claim.side == "at_most":
            return depth - 1
    return kind.counting_bound(H)


@pytest.mark.parametrize("name", ["trees", "schedules"])
def test_the_kernels_compile(name):
    tasks.kernel_named(name).compile()
    assert tasks.kernel_named(name).is_compiled


@pytest.mark.parametrize("kind", KINDS)
def test_search_agrees_with_brute_force_and_certifies(kind, kernels):
    for seed in range(400 if kernels == "compiled" else 80):
        rows = brute.random_rows(seed, most_concepts=20)
        certificate = dimcheck.certify(rows, kind, backend="search")
        assert dimcheck.verify(rows, certificate).result().value == brute.depth(rows, kind), seed


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_the_reduced_and_split_search_agrees_with_brute_force(kind, jobs):
    for seed in range(1000, 1100 if jobs == 1 else 1024):
        rows = [(*row, row[0]) for row in brute.random_rows(seed, most_concepts=24)]
        assert full_search_depth(dimcheck.ConceptClass(rows), kind, jobs) == brute.depth(rows, kind), seed


def test_seven_instances_reach_indifferent_depth_three():
    depths = set()
    for seed in range(8):
        r = random.Random(seed)
        rows = list({tuple(int(r.random() < 0.3) for _ in range(7)) for _ in range(14 + 2 * seed)})
        H = dimcheck.ConceptClass(rows)
        depths.add(found := full_search_depth(H, "indifferent-littlestone"))
        assert found == brute.depth(rows, "indifferent-littlestone"), seed
    assert depths == {2, 3}


@pytest.mark.parametrize("seed", range(16))
def test_classes_of_many_words_are_repacked_soundly(seed):
    """Hundreds of rows, so that frames and cells shrink on the way down."""
    r = random.Random(seed)
    labels, holes = (2, 3)[seed % 2], (0, 0.1)[seed // 2 % 2]
    width = 6 if labels == 3 else 10
    weights = [[r.random() + 0.1 for _ in range(labels)] for _ in range(width)]
    rows = list(
        {
            tuple(None if r.random() < holes else r.choices(range(labels), w)[0] for w in weights)
            for _ in range(r.choice([150, 400, 900]))
        }
    )
    H = dimcheck.ConceptClass(rows)
    assert full_search_depth(H, "littlestone") == brute.depth(rows, "littlestone")
    assert full_search_depth(H, "lcl") == brute.depth(rows, "vc" if labels == 2 else "lcl")


@pytest.mark.parametrize("kind", PLAIN)
def test_sparse_classes_agree_with_brute_force(kind, kernels):
    for seed in range(0, 240, 4):
        rows = brute.random_rows(seed, most_concepts=40, most_instances=6)
        assert full_search_depth(sparse_class(rows), kind) == brute.depth(rows, kind), seed


@pytest.mark.parametrize("kind", PLAIN)
@pytest.mark.parametrize("seed", range(4))
def test_large_sparse_classes_agree_with_their_dense_form(kind, seed):
    """Large and thin enough to be searched with no bit planes at the root."""
    rng = np.random.default_rng(seed)
    rows = rng.random((500, 150)) < rng.random(150) ** 4 * (0.1 + 0.08 * seed)
    depth = full_search_depth(dimcheck.ConceptClass(rows), kind)
    assert full_search_depth(sparse_class(rows), kind, jobs=1 + seed % 2) == depth
    assert dimcheck.depth(sparse_class(rows), kind).value == depth


def test_dives_find_only_true_witnesses():
    found = 0
    for seed in range(120):
        rows = brute.random_rows(seed, most_concepts=20)
        H = dimcheck.ConceptClass(rows)
        for kind in map(kind_named, KINDS):
            for depth in range(1, kind.counting_bound(H) + 1):
                problem = (
                    schedule_problem(H.codes, kind, depth)
                    if kind.indifferent or kind.has_order
                    else TreeLayout(H.cells).problem(kind.shape(depth))
                )
                if tasks.run_task(problem, tasks.Task(width=2)).answer:
                    found += 1
                    assert depth <= brute.depth(rows, kind.name), seed
    assert found > 500


def test_reduction_keeps_every_tree():
    shrunk = 0
    for seed in range(200):
        rows = brute.random_rows(seed, most_concepts=20)
        H = dimcheck.ConceptClass(rows)
        for kind in TREE_KINDS:
            depth = brute.depth(rows, kind)
            if depth:
                table = reduced(H.cells, least_minority(kind_named(kind).shape(depth)))
                kept = [tuple(H.rows()[h][x] for x in table.columns) for h in table.rows]
                shrunk += table.cells.shape != H.cells.shape
                assert brute.depth(kept, kind) == depth, seed
    assert shrunk > 20


def test_a_lack_of_close_pairs_refutes_only_what_is_false(monkeypatch):
    monkeypatch.setattr(trees, "first_look", lambda *_: Outcome(None))
    monkeypatch.setattr(trees, "dive", lambda *_: Outcome(None))
    refuted = 0
    for seed in range(600):
        rows = brute.random_rows(seed, most_concepts=8)
        H = dimcheck.ConceptClass(rows)
        for kind in map(kind_named, ("indifferent-littlestone", "indifferent-shape:2,1")):
            if kind.counting_bound(H) >= 2 and trees.decide_quickly(H, kind, 2, Settings()):
                refuted += 1
                assert brute.depth(rows, kind.name) < 2, seed
    assert refuted > 10


def test_a_full_memo_table_evicts_and_the_answer_stands(monkeypatch):
    H = dimcheck.load("intervals:n=30")
    monkeypatch.setattr(tasks, "MEMO_BYTES", 256)
    assert full_search_depth(H, "littlestone") == 8


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_task_that_runs_out_of_memory_gets_more(jobs):
    H, kind = dimcheck.load("intervals:n=26"), kind_named("littlestone")
    problem = TreeLayout(H.cells).problem(kind.shape(8))
    problem.spare_words = 300
    outcome = tasks.exhaust(problem, Settings("search", prove=True, jobs=jobs))
    assert outcome.answer is False
    assert len(outcome.lemmas)


def test_fuel_that_runs_out_is_no_answer():
    problem = TreeLayout(dimcheck.load("intervals:n=26").cells).problem((1,) * 8)
    assert tasks.run_task(problem, tasks.Task(fuel=100)).answer is None
    assert tasks.run_task(problem, tasks.Task(fuel=basics.UNLIMITED)).answer is False


def test_a_search_that_stops_without_an_answer_refutes_nothing(monkeypatch):
    monkeypatch.setattr(by_symmetry, "is_within_reach", lambda shape: False)
    monkeypatch.setattr(by_symmetry, "exhaust", lambda problem, settings: tasks.Outcome(None))
    with pytest.raises(dimcheck.InternalFault):
        trees.decide_fully(dimcheck.load("cube:n=3"), kind_named("lcl"), 3, Settings("search"))


def test_a_proof_over_the_limit_leaves_the_depth_undecided(monkeypatch):
    monkeypatch.setattr(tasks, "MAX_PROOF_BYTES", 64)
    with pytest.raises(dimcheck.Undecided, match="over the limit") as caught:
        dimcheck.certify("paley:p=83", "lcl", backend="search")
    assert dimcheck.verify("paley:p=83", caught.value.certificate).result().upper == 6


@pytest.mark.parametrize("kind", [*TREE_KINDS, "branching"])
def test_the_witness_is_the_same_compiled_and_interpreted(kind, monkeypatch):
    witnesses = []
    for mode in ("compiled", "interpreted"):
        monkeypatch.setenv("DIMCHECK_KERNELS", mode)
        witnesses.append(dimcheck.depth("intervals:n=8", kind).witness)
    assert witnesses[0] == witnesses[1]


def test_the_greedy_sequence_gives_true_witnesses():
    for seed in range(300):
        rows = brute.random_rows(seed, most_concepts=20)
        H, kind = dimcheck.ConceptClass(rows), kind_named(f"mistakes:{1 + seed % 5}")
        if claim := greedy_witness(H, kind, 1):
            check(H, [claim])
    assert greedy_witness(dimcheck.load("thresholds:n=255"), kind_named("branching"), 8).value == 8


def test_minority_counts_agree_with_the_definition():
    for seed in range(100):
        H = dimcheck.ConceptClass(brute.random_rows(seed))
        sizes = [[len(part) for part in brute.split(H.rows(), x)] for x in range(len(H.instances))]
        assert minority_counts(H.cells).tolist() == [sum(s) - max(s, default=0) for s in sizes]


@pytest.mark.parametrize("name", ["littlestone", "branching", "mistakes:3", "shape:1,1"])
def test_other_kinds_lend_true_witnesses(name):
    lent = 0
    for seed in range(100):
        H = dimcheck.ConceptClass(brute.random_rows(seed, most_concepts=20))
        for result in dimcheck.depths(H).values():
            if claim := borrowed_witness(H, kind_named(name), 1, [result.witness]):
                check(H, [claim])
                lent += 1
    assert lent > 40
