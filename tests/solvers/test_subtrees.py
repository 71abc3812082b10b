"""Sequences that are pruned by plain trees, against brute force."""

import brute
import pytest

import dimcheck
from dimcheck import ConceptClass, Rejected
from dimcheck.dimensions import kind_named
from dimcheck.solvers.accelerators.subtrees import decide_by_subtrees
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim, check

PROVE = Settings(prove=True)


def refutation(name, size):
    return Claim.refuted(kind_named(name), size, "cases", method="subtrees", version=2)


@pytest.mark.parametrize("name", ["branching", "mistakes:2", "mistakes:3", "mistakes:4"])
def test_the_rule_holds_just_above_the_true_value(name):
    kind, refuted = kind_named(name), 0
    for seed in range(200):
        rows = brute.random_rows(seed, 24, 5)
        H, depth = ConceptClass(rows, as_labels=True), brute.depth(rows, name)
        for size in range(1, kind.counting_bound(H) + 1):
            check(H, [claim := decide_by_subtrees(H, kind, size, PROVE)])
            assert (claim.witness is not None) == (size <= depth), seed
            refuted += size > depth
            if size <= depth:
                with pytest.raises(Rejected, match="are a witness"):
                    check(H, [refutation(name, size)])
    assert refuted


def test_it_bounds_no_plain_tree():
    with pytest.raises(Rejected, match="does not apply"):
        check(dimcheck.load("thresholds:n=7"), [refutation("littlestone", 3)])


def test_a_slow_search_is_given_up():
    H = dimcheck.load("noise:m=300,n=20,seed=1,holes=0.2")
    assert decide_by_subtrees(H, kind_named("branching"), 6, PROVE) is None
