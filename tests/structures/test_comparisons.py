"""A result compares truly, or raises."""

import math
import operator
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import dimcheck
from dimcheck import Result, Undecided
from dimcheck.dimensions.rates import RATES
from dimcheck.online.regret.result import Interval
from dimcheck.trichotomy.curve import Point
from dimcheck.trichotomy.result import Rate

RELATIONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
H = "thresholds:n=3"


def outcome(relation, left, right):
    try:
        return {relation(left, right)}
    except Undecided:
        return {True, False}


@pytest.mark.parametrize(
    ("bounded", "values"),
    [
        (lambda low, high: Result("vc", low, high), range(4)),
        (lambda low, high: Point(9, low, high), range(4)),
        (Interval, [Fraction(n, 3) for n in range(4)]),
        (lambda low, high: Rate("uniform", low, high), RATES),
    ],
)
def test_a_comparison_is_that_of_every_value_within_the_bounds(bounded, values):
    ranges = [range(low, high + 1) for low, high in combinations_with_replacement(range(len(values)), 2)]
    for relation, left, right in product(RELATIONS, ranges, ranges):
        first, second = (bounded(values[side[0]], values[side[-1]]) for side in (left, right))
        truths = {relation(a, b) for a in left for b in right}
        assert outcome(relation, first, second) == truths
        if len(right) == 1:
            assert outcome(relation, first, values[right[0]]) == truths
        if len(left) == 1:
            assert outcome(relation, values[left[0]], second) == truths


def test_a_depth_is_its_value():
    vc = dimcheck.depth(H, "vc")
    for one in (1, 1.0, np.int64(1), Fraction(1), Decimal(1), pytest.approx(1), dimcheck.depth(H, "lcl")):
        assert vc == one and one == vc and not operator.ne(vc, one)
    assert vc in {1, 2} and vc not in (None, 0)
    assert dimcheck.depths(H, ["vc", "littlestone"]) == {"vc": 1, "littlestone": 2}
    assert dimcheck.classify(H).uniform == "constant"


def test_infinity_and_a_missing_upper_bound():
    assert Result("vc", 3, None, infinite=True) == math.inf
    assert Result("vc", 3, None, infinite=True) > 10**400
    assert 3 <= Result("vc", 3, None) != 2
    for relation in (operator.eq, operator.lt):
        with pytest.raises(Undecided) as raised:
            relation(Result("vc", 3, None), math.inf)
        assert raised.value.result.lower == 3


def test_an_open_result_cannot_slip_through_a_container():
    for container in ([4, 5], {4, 5}, [pytest.approx(4)]):
        with pytest.raises(Undecided):
            operator.contains(container, Result("vc", 4, 6))


def test_a_float_stands_for_the_fractions_that_round_to_it():
    assert dimcheck.regret(H, 5).sequential_rademacher == 0.55
    assert 0.6666 < dimcheck.regret(H, 3).sequential_rademacher == 2 / 3


@pytest.mark.parametrize(
    ("answer", "plain"),
    [
        (lambda: dimcheck.depth(H, "vc"), "1"),
        (lambda: dimcheck.depth(H, "vc"), (1, 1)),
        (lambda: dimcheck.classify(H).uniform, "O(1)"),
        (lambda: dimcheck.classify(H).uniform, 0),
        (lambda: dimcheck.classify(H), "constant"),
        (lambda: dimcheck.regret(H, 2), 1),
        (lambda: dimcheck.certify(H, "vc"), 1),
        (lambda: dimcheck.shatter(H, ["x0"]), True),
        (lambda: dimcheck.find(where="vc > 1", instances=1), "none"),
        (lambda: dimcheck.sweep("thresholds", "n=1..2"), [1, 1]),
        (lambda: dimcheck.play(H, "rank"), 2),
        (lambda: dimcheck.play(H, "rank").matches[0], 2),
        (lambda: dimcheck.play(H, "rank").matches[0].upper, 2),
        (lambda: dimcheck.weights(H, ["x0"]), 1),
    ],
)
def test_a_comparison_that_has_no_meaning_raises(answer, plain):
    found = answer()
    assert found == answer()
    for relation, sides in product(RELATIONS, [(found, plain), (plain, found)]):
        with pytest.raises(TypeError):
            relation(*sides)
