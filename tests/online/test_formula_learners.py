"""Learners on a symbolic class itself. Their bounds are tried against a fine grid of its concepts."""

import io
import random
from fractions import Fraction
from itertools import product

import pytest

import dimcheck
from dimcheck import ConceptClass, SymbolicClass
from dimcheck.online.adversaries import TreeAdversary
from dimcheck.online.learners import make_learner
from dimcheck.online.match import run_match
from dimcheck.online.plans import trie_plan
from dimcheck.online.symbolic_stages import whole_class
from dimcheck.online.transcript import Unrealisable

LINE, PAIR = {"x": "real"}, {"a": "real", "b": "real"}
GRID = list(product([Fraction(n, 2) for n in range(-3, 14)], repeat=2))
ORDER = [3, 1, 5, 0, 2, 4, 6]


@pytest.mark.parametrize(
    ("label", "most"),
    [
        ("a*x + b", 2),
        ("b if x >= a else 0", 7),
        ("a if x > 2 else b", 2),
        ("a*x if x >= b else 1", 7),
        ("max(0, a*x - b)", 7),
        ("b if x >= a else 'low' if x < 6 else None", 7),
        ("a <= x <= b", 4),
    ],
)
def test_no_labels_from_a_grid_of_concepts_break_a_bound(label, most):
    """The adversary forces the rank of the grid's table, in two orders. It is tight for some learner."""
    H = SymbolicClass(LINE, PAIR, label)
    for order in (ORDER, [*range(7), 2, 9, 7, 8]):
        names = [f"x={x}" for x in dict.fromkeys(order)]
        grid = ConceptClass([[H.label(h, x) for x in names] for h in GRID], names, as_labels=True)
        plan = trie_plan(grid, range(len(names)), "a grid")
        stages = whole_class(H, plan.sequence)
        for name in ("rank", "weight", "game", "process", "soa", "halving"):
            forced, walked = (
                run_match(make_learner(name), name, stages, TreeAdversary(plan, None, forcing), 0)
                for forcing in (True, False)
            )
            assert plan.forks <= forced.mistakes <= forced.upper.value == walked.upper.value, name
            assert name != "rank" or order != ORDER or forced.upper.value <= most


def test_a_long_sequence_gets_the_rank_of_the_whole_class():
    H = SymbolicClass(LINE, PAIR, "a <= x <= b")
    result = dimcheck.play(H, "rank", "forcing", rounds=63, search_time=0)
    points = [H.instance_value(x) for x in result.sequence]
    rows = [[int(a <= x <= b) for x in points] for a in points for b in points]
    assert result.matches[0].upper.value == dimcheck.weights(rows, range(63)).rank == 10


def test_labels_are_the_same_however_they_are_typed():
    H = SymbolicClass(LINE, PAIR, "a*x + b")
    match = dimcheck.play(H, sequence=[(1, 0.1), (2, "3/10"), (5, 0.9), (7, Fraction(13, 10))]).matches[0]
    assert (match.mistakes, match.upper.value, match.regret) == (2, 2, 2)


@pytest.mark.parametrize("rest", [[], [(4, 4)]])
@pytest.mark.parametrize("learner", ["rank", "squint"])
def test_labels_that_no_concept_gives_stop_the_match(learner, rest):
    with pytest.raises(Unrealisable, match=r"stopped at round 3 \(x=3 = 7\)"):
        dimcheck.play(SymbolicClass(LINE, PAIR, "a*x + b"), learner, sequence=[(1, 1), (2, 2), (3, 7), *rest])


def test_words_may_be_the_labels():
    H = SymbolicClass({"i": "nat"}, {"w": "word"}, "w if w[i] else 'none'")
    match = dimcheck.play(H, sequence=[(0, "none"), (1, "011"), (2, "011"), (3, "none")]).matches[0]
    assert match.mistakes <= min(2, match.upper.value)


def test_labels_that_are_no_polynomials_get_no_bound():
    H = SymbolicClass({"x": "nat"}, {"a": "real"}, "floor(a * x)")
    result = dimcheck.play(H, sequence=[(x, 7 * x // 3) for x in range(1, 7)])
    match = result.matches[0]
    assert "no bound is known" in result.adversary
    assert (match.rounds, match.stopped, match.upper) == (6, None, None)


def test_with_too_many_labellings_a_learner_sees_less_and_promises_nothing():
    H = SymbolicClass({"x": "nat"}, {"s": "bool[16]"}, "x < 16 and s[x % 16]")
    labels = random.Random(0).choices((0, 1), k=16)
    result = dimcheck.play(H, sequence=list(enumerate(labels)) * 2)
    assert result.curve[15] == result.curve[-1]
    assert (result.matches[0].upper, "only some instances ahead" in result.adversary) == (None, True)


def test_a_learner_that_is_told_less_than_the_class_promises_nothing(monkeypatch):
    monkeypatch.setattr("dimcheck.online.symbolic_stages.whole_class_in_time", lambda *_: None)
    result = dimcheck.play(SymbolicClass(LINE, PAIR, "a <= x <= b"), "rank", "forcing", rounds=7)
    assert (result.mistakes, result.matches[0].upper, "no bound" in result.adversary) == (3, None, True)


def test_z3_finds_the_long_labellings_that_no_sample_has():
    H = SymbolicClass({"x": "int"}, {"a": "real"}, "1000 * a - 10**6 <= x < 1000 * a - 10**6 + 2")
    points = random.Random(0).sample(range(70), 70)
    expected = {tuple(int(a <= x < a + 2) for x in points) for a in range(-2, 70)}
    assert set(H.restrict(points).rows()) == expected


def test_a_human_who_is_started_afresh_hears_why_and_keeps_count(monkeypatch, capsys):
    H = SymbolicClass(LINE, {"a": "real"}, "a * x")
    monkeypatch.setattr("sys.stdin", io.StringIO("0\n14\n"))
    assert dimcheck.play(H, "human", sequence=[(1, 7), (2, 14)]).curve == [1, 1]
    said = capsys.readouterr().err
    assert "none of those" in said and "Round 2. The label of x=2" in said
