"""The teaching sets that a user gets to see."""

import pytest

import dimcheck
from dimcheck.testing import assert_depth


@pytest.mark.parametrize("entry", ["intervals:n=5", "sparse:n=5,k=1", "cube:n=2", "paley:p=7", "hexagon"])
def test_there_are_sets_even_where_counting_gives_the_bound_and_none_has_a_spare_instance(entry):
    H = dimcheck.load(entry)

    def teaches(xs, h):
        return [g for g in H.concepts if all(H.label(g, x) == H.label(h, x) for x in xs)] == [h]

    for result in dimcheck.depth(H, "teaching"), dimcheck.verify(H, dimcheck.certify(H, "teaching")).result():
        assert result.witness.concepts == H.concepts
        for h, xs in zip(H.concepts, result.witness.sets, strict=True):
            assert teaches(xs, h) and not any(teaches(set(xs) - {x}, h) for x in xs)


def test_a_failed_assertion_shows_the_sets():
    with pytest.raises(AssertionError, match=r"h2 +\{x1, x2\}"):
        assert_depth("thresholds:n=5", "teaching", 3)
