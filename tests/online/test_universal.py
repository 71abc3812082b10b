"""The universal game: one infinite sequence."""

import json
import math
from fractions import Fraction
from functools import cache
from itertools import islice, product
from pathlib import Path
from unittest.mock import Mock

import pytest

import dimcheck
from dimcheck import InputError, SymbolicClass
from dimcheck.model.formulas.space import Space
from dimcheck.online import universal
from dimcheck.online.enumeration import listing
from dimcheck.trichotomy import unroll

INSTANCES = Path(__file__).parents[2] / "instances"
_pattern = cache(unroll.endless_pattern)


@cache
def load(name):
    return dimcheck.load(name if ":" in name else INSTANCES / (name if "." in name else f"{name}.toml"))


@pytest.fixture(autouse=True)
def _prove_each_rate_once(monkeypatch):
    monkeypatch.setattr(unroll, "endless_pattern", _pattern)


def play(name, rounds, *given, **options):
    return dimcheck.play(load(name), *given, universal=True, rounds=rounds, **options)


def course(match):
    return [(played.instance, played.prediction, played.label) for played in match.transcript]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("intervals:n=9", {}),
        ("partial.csv", {}),
        ("natural-thresholds", {"target": 20}),
        ("natural-intervals", {"adversary": "forcing"}),
        ("affine-functions", {}),
        ("example-3-1", {"target": "w=101, m=2"}),
        ("real-thresholds", {"adversary": "forcing"}),
        ("real-steps", {"seed": 3}),
        ("real-discs", {}),
        ("finite-subsets", {}),
        ("example-3-3", {"seed": 1}),
    ],
)
def test_a_run_is_a_prefix_of_one_four_times_as_long(name, options):
    short, long = (play(name, rounds, ["rank", "weight", "squint"], **options) for rounds in (10, 40))
    assert (short.finished, long.finished, len(long.curve)) == (True, True, 40)
    for one, other in zip(short.matches, long.matches):
        assert course(one) == course(other)[:10]


@pytest.mark.parametrize("rounds", [1, 20, 21, 22, 31, 32, 300])
def test_natural_thresholds_in_their_own_order_cost_one_mistake(rounds):
    result = play("natural-thresholds", rounds, target=20)
    assert result.instances == [f"x={x}" for x in range(rounds)]
    assert result.mistakes == (rounds > 20)


class Eager:
    """It follows the concept that gives the label 1 soonest."""

    def start(self, H, sequence):
        self.H, self.left = H, H.concepts

    def predict(self, instance):
        return max(self.H.label(h, instance) for h in self.left)

    def update(self, instance, label):
        self.left = [h for h in self.left if self.H.label(h, instance) == label]


def test_the_labels_may_be_a_limit_that_no_concept_is():
    eager, rank = play("natural-thresholds", 60, [Eager, "rank"], "forcing").matches
    assert ({played.label for played in eager.transcript}, eager.mistakes, rank.mistakes) == ({0}, 60, 1)


@pytest.mark.parametrize("name", ["real-thresholds", "natural-halfplanes"])
def test_nested_thresholds_force_a_mistake_on_every_level(name):
    result = play(name, 63, "rank", "forcing")
    assert all(result.curve[2**level - 2] >= level for level in range(1, 7))
    assert result.mistakes <= result.matches[0].upper.value


@pytest.mark.parametrize("learner", ["rank", "leader"])
def test_each_node_that_a_walk_visits_costs_a_quarter_of_the_rounds(learner, monkeypatch):
    """All walks that go on from the root to node 3, which is rounds 4 to 7, and one that goes to node 6."""
    inside = []
    for bits in [*product([1], *[(0, 1)] * 4), (0, 1, 0, *[1] * 32)]:
        monkeypatch.setattr(universal._Chooser, "_choice", Mock(side_effect=bits))
        match = play("example-3-3", 7 if bits[0] else 63, learner).matches[0]
        labels = [played.label for played in match.transcript]
        assert tuple(labels[3:] if bits[0] else labels[31:]) == bits[1 if bits[0] else 3 :]
        assert match.lower.value == (2 if bits[0] else 16) >= match.rounds / 4
        inside += [match.curve[6] - match.curve[2]] * bits[0]
    assert sum(inside) / 16 == 2


def test_the_doubling_nodes_are_realised_by_one_concept():
    H, result = load("example-3-3"), play("example-3-3", 31, seed=5)
    table = H.restrict(result.instances[:7])
    assert tuple(played.label for played in result.transcript[:7]) in table.rows()
    sizes = [H.instance_value(x)["k"] + 1 for x in result.instances]
    assert sizes == [2 ** int(math.log2(t)) for t in range(1, 32)]


def test_a_learner_sees_as_far_as_is_stated_and_the_whole_class():
    seen = []

    class Watcher(Eager):
        def start(self, H, sequence):
            super().start(H, sequence)
            seen.append((sequence[0], sequence[-1], len(H)))

    play("natural-thresholds", 9, Watcher, target=100)
    assert seen == [(f"x={t - 1}", f"x={4 * t - 2}", 3 * t + 1) for t in (1, 2, 4, 8)]


@pytest.mark.parametrize("learner", ["rank", "weight", "game", "soa", "halving"])
def test_the_bound_holds_against_forcing(learner):
    for name in ("intervals:n=9", "natural-intervals", "real-intervals", "real-steps", "affine-functions"):
        match = play(name, 15, learner, "forcing").matches[0]
        assert 0 < match.mistakes <= match.upper.value


@pytest.mark.parametrize(
    ("sorts", "where", "expected"),
    [
        ({"x": "real"}, "0 < x < 1", [(Fraction(p, q),) for q in range(2, 7) for p in range(1, q)]),
        ({"a": "int", "s": "bool"}, None, list(product(range(-9, 10), (0, 1)))),
        ({"w": "word", "n": "nat"}, "len(w) == 2 * n", [("", 0), ("10", 1), ("011010", 3)]),
        ({"x": "nat"}, "x > 10**6", [(10**6 + 1,), (10**6 + 99,)]),
        ({"S": "set[nat]", "j": "3..4"}, None, [("", 3), ("0101", 4)]),
    ],
)
def test_a_listing_has_each_point_once(sorts, where, expected):
    space = Space.parse("instance", sorts, where)
    points = list(islice(listing(space), 120))
    assert all(map(space.admits, points))
    assert len(listed := {tuple(point.values()) for point in points}) == 120
    assert listed >= set(expected)


def test_finitely_many_instances_are_listed_again():
    H = SymbolicClass({"i": "nat"}, {"a": "real"}, "a * i", instance_where="i < 3")
    assert dimcheck.play(H, universal=True, rounds=5).instances == ["i=0", "i=1", "i=2", "i=0", "i=1"]


def test_a_partial_target_is_asked_only_where_it_is_defined():
    H = SymbolicClass({"x": "nat"}, {"a": "nat"}, "1 if x > a else 0 if x < a else None")
    assert dimcheck.play(H, universal=True, rounds=3, target=1).instances == ["x=0", "x=2", "x=3"]
    H = SymbolicClass({"x": "nat"}, {"a": "nat"}, "x % 2 if x < a else None")
    assert dimcheck.play(H, universal=True, rounds=3).instances == ["x=0", "x=1", "x=2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adversary": "coin"}, "walk or forcing"),
        ({"sequence": [(0, 0)]}, "goes with no --sequence"),
        ({"noise": 0.5}, "goes with no --noise"),
        ({"adversary": "walk", "target": "w=1, m=1"}, "no --adversary"),
        ({"target": "w=11, m=1"}, "has no concept"),
        ({"rounds": 5000}, "too long past 2,040 rounds"),
    ],
)
def test_what_does_not_fit_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        dimcheck.play(load("example-3-3"), universal=True, **options)


def test_the_command_names_its_game(cli):
    run = cli(
        "play", INSTANCES / "natural-thresholds.toml", "--universal", "--target", 2, "--rounds", 4, "--json"
    )
    document = json.loads(run.out)
    assert (document["instances"], document["curve"]) == (["x=0", "x=1", "x=2", "x=3"], [0, 0, 1, 1])
    assert "game: uniform" in cli("play", "thresholds:n=3", "--adversary", "forcing").out


def test_a_partial_tables_default_target_is_defined_most_often():
    result = dimcheck.play([[None, None], [1, None], [0, 1]], universal=True, rounds=3)
    assert result.instances == ["x0", "x1", "x0"] and result.adversary.count("labelled by h2")
