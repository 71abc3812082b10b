"""The assertions that users put in their own tests."""

import math
import random
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import brute
import pytest

import dimcheck
from dimcheck.online import mistake_bounds
from dimcheck.solvers import ledger
from dimcheck.testing import assert_depth, assert_mistake_bound, assert_rate

INSTANCES = Path(__file__).parent.parent / "instances"


class Consistent:
    """Follows the first concept that still fits."""

    def start(self, H, sequence):
        self.H, self.left = H, list(H.concepts)

    def predict(self, instance):
        return self.H.label(self.left[0], instance)

    def update(self, instance, label):
        self.left = [h for h in self.left if self.H.label(h, instance) == label]


class Last(Consistent):
    def predict(self, instance):
        return self.H.label(self.left[-1], instance)


class Proportional(Consistent):
    """Follows a random one of the concepts that still fit."""

    def predict(self, instance):
        labels = [self.H.label(h, instance) for h in self.left]
        return {label: labels.count(label) / len(labels) for label in labels}


def replayed(failure, H, learner):
    return eval(str(failure).rpartition("To replay: ")[2], {"dimcheck": dimcheck, "H": H, "learner": learner})


def test_importing_costs_nothing():
    code = "import sys, dimcheck.testing; print([m for m in sys.modules if 'numpy' in m or 'check.' in m])"
    loaded = ["dimcheck.runtime", "dimcheck.runtime.display", "dimcheck.testing"]
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{loaded}\n"


@pytest.mark.parametrize(
    "claim", [{"value": 2}, {"at_least": 2}, {"at_most": 2}, {"at_least": 0, "at_most": 9}]
)
def test_true_claims_pass(claim):
    assert assert_depth("intervals:n=7", "lcl", **claim) is None


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ({"value": 1}, r"expected lcl = 1, but it is at least 2, by this witness:\nx\d = \d, x\d = \d -> "),
        ({"at_most": 1}, "expected lcl <= 1, but it is at least 2"),
        ({"value": 3}, "expected lcl = 3, but it is at most 2, by "),
        ({"at_least": 9}, "at most 4, by counting"),
        ({"value": math.inf}, "at most 2"),
    ],
)
def test_a_false_claim_shows_what_contradicts_it(claim, shown):
    with pytest.raises(AssertionError, match=shown) as raised:
        assert_depth("intervals:n=7", "lcl", **claim)
    assert str(raised.value).endswith("To replay: dimcheck depth intervals:n=7 --kind lcl")


def test_a_one_sided_claim_asks_one_question(monkeypatch):
    asked, decide = [], ledger.decide
    monkeypatch.setattr(ledger, "decide", lambda *question: asked.append(question[2]) or decide(*question))
    assert_depth("intervals:n=7", "littlestone", at_least=3, backend="search")
    assert_depth("intervals:n=7", "lcl", at_most=3, backend="search")
    assert asked == [3, 4]


def test_undecided_fails():
    with pytest.raises(AssertionError, match=r"undecided, between.*time ran out"):
        assert_depth(dimcheck.load("paley:p=101"), "lcl", 5, timeout=1e-9)


@pytest.mark.parametrize("claim", [{}, {"value": 2, "at_most": 3}, {"at_least": -1}, {"value": 1.5}])
def test_a_claim_that_says_nothing_is_an_error(claim):
    with pytest.raises(dimcheck.InputError):
        assert_depth("intervals:n=3", "lcl", **claim)


def test_symbolic_depths_and_rates():
    H = dimcheck.load(INSTANCES / "natural-thresholds.toml")
    assert_depth(H, "littlestone", math.inf)
    assert_depth(H, "vc", 1)
    assert_rate(H, uniform="log", universal="constant")
    with pytest.raises(AssertionError, match="expected universal rate = log, but universal rate = constant"):
        assert_rate(H, "log")
    with pytest.raises(AssertionError, match="undecided"):
        assert_rate(H, uniform="log", timeout=1e-9)
    with pytest.raises(dimcheck.InputError):
        assert_rate(H, "quadratic")
    with pytest.raises(dimcheck.InputError):
        assert_rate(H, uniform="log", universal="")


def test_a_finite_class_is_constant():
    assert_rate("intervals:n=30", "constant")
    with pytest.raises(AssertionError):
        assert_rate("thresholds:n=3", "log")


@pytest.mark.parametrize("learner", [Consistent, Consistent(), lambda: Consistent()])
def test_the_labelling_that_breaks_a_bound_is_shown(learner):
    assert_mistake_bound("thresholds:n=7", learner, at_most=7)
    with pytest.raises(AssertionError, match="makes 7 on the labels of h7") as raised:
        assert_mistake_bound("thresholds:n=7", learner, at_most=3)
    assert replayed(raised.value, "thresholds:n=7", learner).mistakes == 7


@pytest.mark.parametrize("learner", [Consistent, Last])
@pytest.mark.parametrize("options", [{}, {"samples": 1}])
def test_the_hunt_finds_the_one_worst_order(learner, options):
    shuffled = dimcheck.load("thresholds:n=40").restrict(random.Random(0).sample(range(40), 40))
    for H, bound, worst in (("thresholds:n=15", 4, 15), (shuffled, 39, 40)):
        with pytest.raises(AssertionError, match=f"makes {worst} on") as raised:
            assert_mistake_bound(H, learner, at_most=bound, **options)
        assert replayed(raised.value, H, learner).mistakes == worst


@pytest.mark.parametrize("weakness", [("x3", "x0", "x4", "x1", "x2"), ("x4", "x1", "x3")])
def test_one_bad_order_among_all_is_found(weakness):
    class Fussy(Consistent):
        def start(self, H, sequence):
            super().start(H, sequence)
            self.sulks = tuple(sequence) == weakness

        def predict(self, instance):
            return None if self.sulks else 0

    with pytest.raises(AssertionError, match=f"makes {len(weakness)} on"):
        assert_mistake_bound("singletons:n=5", Fussy, at_most=2)


@pytest.mark.parametrize("learner", [Last, Proportional])
@pytest.mark.parametrize("seed", range(16))
def test_the_verdict_is_that_of_every_order(seed, learner):
    H, worst = dimcheck.ConceptClass(brute.random_rows(seed, 8, 4)), 0
    for length in range(1, len(H.instances) + 1):
        for order in permutations(H.instances, length):
            for labels in {tuple(H.label(h, x) for x in order) for h in H.concepts}:
                if None not in labels:
                    worst = max(
                        worst, dimcheck.play(H, learner, sequence=zip(order, labels)).expected_mistakes
                    )
    assert_mistake_bound(H, learner, at_most=worst)
    if worst:
        with pytest.raises(AssertionError, match="makes") as raised:
            assert_mistake_bound(H, learner, at_most=worst - 1e-6)
        assert replayed(raised.value, H, learner).expected_mistakes == pytest.approx(worst)


def test_too_many_orders_are_undecided_and_the_advice_works(monkeypatch):
    monkeypatch.setattr(mistake_bounds, "_HUNTED_ROUNDS", 1000)
    with pytest.raises(AssertionError, match=r"(?s)undecided: there are too many.*samples=100.*sequence="):
        assert_mistake_bound("thresholds:n=15", "halving", at_most=4, timeout=None)
    assert_mistake_bound("thresholds:n=15", "halving", at_most=4, samples=100)
    assert_mistake_bound("thresholds:n=15", "halving", at_most=4, sequence=range(15))
    assert_mistake_bound("thresholds:n=15", Last, at_most=15)


def test_a_randomised_learner_is_charged_its_expected_mistakes():
    assert_mistake_bound("cube:n=3", Proportional, at_most=1.5)
    with pytest.raises(AssertionError, match=r"makes 1\.5 in expectation"):
        assert_mistake_bound("cube:n=3", Proportional, at_most=1.49)
    assert_mistake_bound("cube:n=3", "minimax", at_most=1.5)
    with pytest.raises(AssertionError, match="in expectation"):
        assert_mistake_bound("cube:n=3", "squint", at_most=1.49)


@pytest.mark.parametrize("options", [{"samples": 0}, {"samples": 2.5}, {"samples": 3, "sequence": [0]}])
def test_sampling_nothing_is_an_error(options):
    with pytest.raises(dimcheck.InputError, match="samples"):
        assert_mistake_bound("cube:n=2", "halving", at_most=2, **options)


def test_the_hunt_includes_the_hardest_order():
    assert_mistake_bound("thresholds:n=7", "rank", at_most=1, sequence=range(7))
    assert_mistake_bound("thresholds:n=7", "rank", at_most=3, samples=5)
    with pytest.raises(AssertionError, match="makes 3"):
        assert_mistake_bound("thresholds:n=7", "rank", at_most=2)


def test_what_cannot_be_checked_does_not_pass():
    class Fickle(Consistent):
        rng = random.Random(0)

        def predict(self, instance):
            return self.rng.randrange(2)

    for H in ("thresholds:n=7", [[0] * 9]):
        with pytest.raises(dimcheck.InputError, match="deterministic or return each label's probability"):
            assert_mistake_bound(H, Fickle, at_most=9)
    with pytest.raises(dimcheck.InputError, match="nothing to check"):
        assert_mistake_bound([[0, None], [None, 0]], "halving", at_most=1, sequence=[0, 1])
    with pytest.raises(AssertionError, match="undecided"):
        assert_mistake_bound(dimcheck.load("cube:n=4"), "halving", at_most=9, timeout=1e-9)
