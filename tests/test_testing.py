"""The assertions that users put in their own tests."""

import math
import random
import subprocess
import sys
from pathlib import Path

import pytest

import dimcheck
from dimcheck.engines import ledger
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


def test_importing_costs_nothing():
    code = "import sys, dimcheck.testing; print([m for m in sys.modules if 'numpy' in m or 'check.' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['dimcheck.testing']\n"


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


def test_a_finite_class_is_constant():
    assert_rate("intervals:n=30", "constant")
    with pytest.raises(AssertionError):
        assert_rate("thresholds:n=3", "log")


@pytest.mark.parametrize("learner", [Consistent, Consistent(), lambda: Consistent()])
def test_the_labelling_that_breaks_a_bound_is_shown(learner):
    assert_mistake_bound("thresholds:n=7", learner, at_most=7)
    with pytest.raises(AssertionError, match="makes 7 on the labels of h7") as raised:
        assert_mistake_bound("thresholds:n=7", learner, at_most=3)
    replay = str(raised.value).rpartition("To replay: ")[2]
    assert eval(replay, {"dimcheck": dimcheck, "H": "thresholds:n=7", "learner": learner}).mistakes == 7


def test_the_default_sequences_include_the_hardest():
    assert_mistake_bound("thresholds:n=7", "rank", at_most=1, sequence=range(7))
    assert_mistake_bound("thresholds:n=7", "rank", at_most=3)
    with pytest.raises(AssertionError, match="makes 3"):
        assert_mistake_bound("thresholds:n=7", "rank", at_most=2)


def test_what_cannot_be_checked_does_not_pass():
    class Fickle(Consistent):
        rng = random.Random(0)

        def predict(self, instance):
            return self.rng.randrange(2)

    for learner in (Fickle, "squint"):
        with pytest.raises(dimcheck.InputError, match="deterministic"):
            assert_mistake_bound("thresholds:n=7", learner, at_most=7)
    with pytest.raises(dimcheck.InputError, match="nothing to check"):
        assert_mistake_bound([[0, None], [None, 0]], "halving", at_most=1, sequence=[0, 1])
    with pytest.raises(AssertionError, match="undecided"):
        assert_mistake_bound(dimcheck.load("cube:n=4"), "halving", at_most=9, timeout=1e-9)
