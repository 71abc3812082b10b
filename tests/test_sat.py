import brute
import pytest

import dimcheck
from dimcheck.structures.kinds import KINDS

SHAPES = ("shape:2,1", "shape:1,1,2", "indifferent-shape:2,1", "indifferent-shape:1,2", "indifferent-shape:3")


def sat_depth(rows, kind):
    return dimcheck.depth(dimcheck.ConceptClass(rows), kind, backend="sat").value


@pytest.mark.parametrize("kind", [*KINDS, *SHAPES])
def test_agrees_with_brute_force(kind):
    for seed in range(0, 160, 2) if kind == "vc" else range(80):
        rows = brute.random_rows(seed, 18, 6 if seed % 5 == 0 else 5)
        assert sat_depth(rows, kind) == brute.depth(rows, kind), rows
