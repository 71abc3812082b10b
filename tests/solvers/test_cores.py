"""Peeling by the checker's own walk, against brute force."""

import tracemalloc

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected
from dimcheck.checker.cases.cores import Cores
from dimcheck.dimensions import kind_named
from dimcheck.errors import Undecided
from dimcheck.solvers.accelerators import shattered_sets
from dimcheck.solvers.accelerators.cores import refutation_or_columns
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim, check

DS = kind_named("ds")


@pytest.mark.parametrize("mode", ["interpreted", "compiled"])
def test_the_walk_finds_a_pseudo_cube_just_where_there_is_one(mode, monkeypatch):
    monkeypatch.setenv("DIMCHECK_KERNELS", mode)
    for seed in range(150):
        rows = brute.random_rows(seed, 40, 5)
        H, depth = ConceptClass(rows, as_labels=True), brute.depth(rows, "ds")
        for size in range(1, DS.counting_bound(H) + 1):
            answer = refutation_or_columns(H, DS, size, jobs=1 + seed % 2)
            assert isinstance(answer, Claim) == (size > depth), seed
            assert size > depth or brute.depth([[row[x] for x in answer] for row in rows], "ds") == size


@pytest.mark.parametrize(
    "source", ["hexagon", *(f"noise:m={m},n=9,labels=3,seed=1,holes=0.03" for m in (60, 150, 400))]
)
def test_it_agrees_with_the_other_search_and_gives_witnesses(source, monkeypatch):
    H = dimcheck.load(source)
    depth = dimcheck.depth(H, "ds").value
    monkeypatch.setattr(shattered_sets, "_CASES_BEFORE_RELATIONS", 0)
    monkeypatch.setattr(shattered_sets, "_settle_by_relation", lambda *_: None)
    for size in range(depth, min(depth + 1, DS.counting_bound(H)) + 1):
        check(H, [claim := shattered_sets.decide(H, DS, size, Settings(prove=True))])
        assert claim.witness if size == depth else claim.evidence["method"] == "cores"


def test_a_table_past_the_limit_is_not_copied():
    cells = np.zeros((500, 8200), np.int8)
    tracemalloc.start()
    try:
        with pytest.raises(Undecided, match="too large"):
            Cores(cells, 2, list(range(8200)))
        assert tracemalloc.get_traced_memory()[1] < cells.size
    finally:
        tracemalloc.stop()


def test_a_forged_order_or_another_kind_is_refused():
    H, stated = dimcheck.load("cube:n=3"), {"method": "cores", "version": 2}
    with pytest.raises(InputError, match="each column once"):
        check(H, [Claim.refuted(DS, 3, "cases", order=[0, 1, 1], **stated)])
    with pytest.raises(Rejected, match="does not apply"):
        check(H, [Claim.refuted(kind_named("lcl"), 3, "cases", order=[0, 1, 2], **stated)])
