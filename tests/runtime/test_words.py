"""Each operation of the kernels' language gives the same word interpreted and compiled."""

from __future__ import annotations

import numpy as np
import pytest

from dimcheck.runtime import compiler
from dimcheck.runtime.child import run_in_child
from dimcheck.runtime.native import Kernel
from dimcheck.runtime.words import (
    Words,
    deposit_bits,
    extract_bits,
    highest_bit,
    lowest_bit,
    mix,
    popcount,
    shift_left,
    shift_right,
)


def apply_all(m: Words) -> int:
    a, b = m[1], m[2]
    m[3], m[4], m[5], m[6] = popcount(a), mix(a, b), extract_bits(a, b), deposit_bits(a, b)
    m[7], m[8] = shift_left(a, b & 63), shift_right(a, b & 63)
    if a:
        m[9], m[10] = lowest_bit(a), highest_bit(a)
    return 0


@pytest.mark.parametrize("portable", [False, True])
def test_compiled_operations_agree_with_interpreted_ones(portable):
    compiled, interpreted = Kernel(apply_all), Kernel(apply_all)
    compiled._link(run_in_child(compiler.compile_kernel, apply_all, portable))
    assert compiled.is_compiled
    drawn = np.random.default_rng(0).integers(-(2**63), 2**63, 24)
    values = [0, 1, -1, -(2**63), 2**63 - 1, *drawn[:12], *(drawn[:12] & drawn[12:])]
    for a in values:
        for b in values:
            first, second = (np.array([0, a, b, *[0] * 8]) for _ in range(2))
            compiled(first), interpreted(second)
            assert first.tolist() == second.tolist()


def test_bits_are_moved_as_defined():
    assert extract_bits(0b1011_0110, 0b1100_1010) == 0b1001
    assert deposit_bits(0b1001, 0b1100_1010) == 0b1000_0010
