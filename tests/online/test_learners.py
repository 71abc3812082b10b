"""Each learner's and each adversary's guarantee, over every target."""

import math
import random
from itertools import product

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck.online.adversaries import RepeatingAdversary, ScriptedAdversary, TreeAdversary
from dimcheck.online.learners import make_learner
from dimcheck.online.match import Stage, run_match
from dimcheck.online.plans import strongest_plan, tree_plan
from dimcheck.online.processes import Independent, Markov
from dimcheck.online.squint import SquintLearner
from dimcheck.online.worst_case import Trials
from dimcheck.structures.trie import Trie

DETERMINISTIC = ("rank", "weight", "game", "process", "soa", "halving", "leader")


def long_case(seed, rounds):
    """A binary, multiclass or partial class whose concepts part slowly, and a sequence for it."""
    r, width = random.Random(seed), 40
    labels, rows = 2 + seed % 2, []
    for number in range(r.randint(15, 30)):
        start = r.randrange(width)
        row = [r.randrange(1, labels) if start <= x < start + r.randint(0, 12) else 0 for x in range(width)]
        if seed % 4 >= 2 and number % 4 == 1:
            row[r.randrange(width)] = None
        rows.append(row)
    H = dimcheck.ConceptClass(rows)
    return H, [r.choice(H.instances) for _ in range(rounds)]


def each_run(H, learner, sequence):
    return Trials(H, lambda: learner).every_labelling([H.column_of[x] for x in sequence])


def runs(H, learner, sequence):
    return list(each_run(H, learner, sequence))


def script(sequence, labels):
    return ScriptedAdversary(list(zip(sequence, labels)), "")


def match(H, learner, adversary):
    return run_match(learner, "", [Stage(H, adversary.sequence)], adversary, 0)


@pytest.mark.parametrize("seed", range(60))
def test_rank_soa_and_halving_keep_their_bounds(seed):
    rows = brute.random_rows(seed, 24, 6)
    H, r = dimcheck.ConceptClass(rows), random.Random(seed)
    columns = [r.randrange(len(rows[0])) for _ in range(9)]
    sequence, histories = [H.instances[x] for x in columns], brute.defined_on(rows, columns)
    worst = {
        name: max((run.mistakes for run in runs(H, make_learner(name), sequence)), default=0)
        for name in ("rank", "soa", "halving")
    }
    assert len(runs(H, make_learner("rank"), sequence)) == len(histories)
    assert worst["rank"] == brute.rank(histories) <= min(worst.values())
    assert worst["soa"] <= brute.depth(rows, "littlestone")
    assert worst["halving"] <= math.log2(len(rows))


@pytest.mark.parametrize("seed", range(12))
def test_a_mistake_halves_the_weight(seed):
    H, sequence = long_case(seed, 60)
    d = dimcheck.weights(H, sequence).d
    bound = (d + 1) * math.log2(60) + 1.72
    assert bound < 60
    for run in runs(H, make_learner("weight"), sequence):
        labels = [played.label for played in run.transcript()]
        assert run.mistakes <= bound
        for played in (played for played in run.transcript() if played.mistake):
            before = dimcheck.weights(H, sequence, labels[: played.number - 1])
            assert before.labels[played.prediction] == max(before.labels.values())
            assert 2 * before.labels[played.label] <= before.weight


@pytest.mark.parametrize("seed", range(13))
def test_the_game_learner_advances_at_most_k_times(seed):
    H, sequence = long_case(seed, 70)
    if seed == 12:
        H = dimcheck.load("cube:n=6")
        sequence = list(H.instances) * 20
    learner, advances = make_learner("game"), set()
    for run in each_run(H, learner, sequence):
        value = learner.game.value(learner.trie.root, 1)
        bound = sum(k * math.log2(len(sequence)) + 2.72 for k in range(1, value + 2))
        assert run.mistakes <= bound == learner.guarantee().value < len(sequence)
        advances.add(learner.k - 1)
    assert 1 <= max(advances) <= value


def test_processes_draw_by_their_laws():
    drawn = Independent({"a": 3, "b": 1, "c": 0}).draw(random.Random(0), 4000, [])
    assert set(drawn) == {"a", "b"} and 2850 < drawn.count("a") < 3150
    assert Markov({"a": {"b": 1}, "b": {"a": 1}}).draw(random.Random(0), 3, ["b", "a"]) == ["b", "a", "b"]
    with pytest.raises(dimcheck.InputError, match="no step from it"):
        Markov({"a": {"b": 1}})


@pytest.mark.parametrize("look_ahead", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_squint_keeps_its_potential_at_most_zero(seed, look_ahead):
    H, sequence = long_case(seed, 30)
    r, learner = random.Random(seed), SquintLearner(None if look_ahead else Independent(H.instances))
    for target in [*H.concepts, "noise", "spite"]:
        learner.start(H, sequence)
        for instance in sequence:
            chances = learner.predict(instance)
            labels = H.labels[H.column_of[instance]]
            spiteful = min(labels, key=lambda y: chances.get(y, 0))
            label = H.label(target, instance) if target in H.row_of else spiteful
            learner.update(instance, r.choice(labels) if label is None or target == "noise" else label)
            assert learner.potential() <= 1e-12


def test_squint_weighs_experts_by_the_closed_form():
    def integral(regret, variance):
        root = 2 * math.sqrt(variance)
        ends = math.erfc(-regret / root) - math.erfc((variance - regret) / root)
        return math.exp(regret**2 / (4 * variance)) * ends / root

    r, learner, sums = random.Random(0), SquintLearner(), np.zeros((2, 2))
    learner.start(dimcheck.ConceptClass([[0], [1]]), ["x0"] * 400)
    for turn in range(400):
        chances = learner.predict("x0")
        if turn:
            weights = np.array([3 / 4, 1 / 4]) * [integral(*row) for row in sums]
            assert chances[0] == pytest.approx(weights[0] / weights.sum(), rel=1e-6)
        label = int(r.random() < 0.55)
        learner.update("x0", label)
        regrets = 1 - chances[label] - (np.arange(2) != label)
        sums += np.stack([regrets, regrets**2], axis=1)


@pytest.mark.parametrize("seed", range(4))
def test_squint_orders_experts_by_the_weight_learners_mistakes(seed):
    H, sequence = long_case(seed, 30)
    errors = {
        run.row: [played.number for played in run.transcript() if played.mistake]
        for run in runs(H, make_learner("weight"), sequence)
    }
    learner = SquintLearner()
    learner.start(H, sequence)
    keys = [(len(errors[row]) * max(errors[row], default=0), len(errors[row])) for row in learner.experts]
    assert keys == sorted(keys) and len(keys) == len(errors)
    assert learner.prior.sum() == pytest.approx(1) and learner.prior[0] == pytest.approx(3 * learner.prior[1])


def test_squint_survives_a_long_run_and_states_a_bound_that_bites():
    (result,) = dimcheck.play("thresholds:n=7", "squint", rounds=3000, noise=0.1).matches
    assert result.expected_regret <= result.upper.value < 400


@pytest.mark.parametrize("seed", range(0, 24, 2))
def test_minimax_has_the_games_value_as_its_worst_regret(seed):
    r = random.Random(seed)
    rows = [(0, 0, 0), (1, 1, 1), *[tuple(r.choice((0, 1, 0, 1, None)) for _ in range(3)) for _ in range(4)]]
    H, columns = dimcheck.ConceptClass(rows), [r.randrange(3) for _ in range(5)]
    histories, labellings = brute.defined_on(rows, columns), list(product((0, 1), repeat=5))
    least = [min(sum(a != b for a, b in zip(h, labels)) for h in histories) for labels in labellings]
    value, learner = 5 / 2 - sum(least) / 32, make_learner("minimax")
    sequence = [H.instances[x] for x in columns]
    regrets = [match(H, learner, script(sequence, labels)).expected_regret for labels in labellings]
    assert max(regrets) == pytest.approx(value) == learner.guarantee().value


def test_forcing_on_thresholds_costs_four_mistakes():
    class Contrary:
        def start(self, H, sequence):
            self.last = 0

        def predict(self, instance):
            return 1 - self.last

        def update(self, instance, label):
            self.last = label

    result = dimcheck.play("thresholds:n=15", [*DETERMINISTIC, Contrary], "forcing")
    assert result.mistakes == 4
    assert [m.lower.value for m in result.matches] == [4] * 8
    assert min(m.mistakes for m in result.matches) == 4


@pytest.mark.parametrize("seed", range(32))
def test_forcing_reaches_the_minimax_number_of_mistakes(seed):
    rows = brute.random_rows(seed, 20, 5)
    if all(label is None for row in rows for label in row):
        rows = [(0,)]
    for rounds in (1, 2, 3, 7, None):
        result, most = dimcheck.play(rows, DETERMINISTIC, rounds=rounds), brute.mistakes(rows, rounds or 5)
        assert result.mistakes == most == min(m.mistakes for m in result.matches)
        assert {m.best_loss for m in result.matches} == {0}
        assert result.rounds == (rounds or result.rounds)


@pytest.mark.parametrize("kind", ["lcl", "indifferent-littlestone", "indifferent-lcll", "branching"])
@pytest.mark.parametrize("seed", range(8))
def test_trees_force_every_fork_and_walks_half_of_them(seed, kind):
    r = random.Random(seed)
    cells = [*range(2 + seed % 2)] * 12 + [None] * (seed % 4 >= 2)
    H = dimcheck.ConceptClass([[r.choice(cells) for _ in range(6)] for _ in range(30)])
    tree = dimcheck.depth(H, kind).witness
    adversary = TreeAdversary(tree_plan(tree, ""), None, forcing=False)
    for name in ("rank", "game", "halving", "leader", "squint"):
        learner, total, labellings = make_learner(name), 0, set()
        for adversary.leaf in range(2**tree.levels):
            played = match(H, learner, adversary)
            total += played.expected_mistakes
            labellings.add(tuple(adversary.revealed))
            assert played.best_loss == 0
        assert len(labellings) == 2**tree.levels
        assert total / 2**tree.levels >= tree.levels / 2 - 1e-9
    for played in dimcheck.play(H, DETERMINISTIC, "forcing", tree=tree).matches:
        assert played.mistakes >= tree.levels == played.lower.value > 0


def test_a_tree_cut_short_promises_only_the_forks_that_fit():
    tree = dimcheck.depth("thresholds:n=7", "indifferent-littlestone").witness
    assert dimcheck.play("thresholds:n=7", "rank", "forcing", tree=tree, rounds=5).matches[0].lower.value == 2
    assert dimcheck.play("thresholds:n=7", "rank", "walk", tree=tree, rounds=5).matches[0].lower.value == 1.25


def test_seeds_choose_every_leaf_of_a_walk():
    H = dimcheck.load("thresholds:n=7")
    plan = strongest_plan(H, None, 0)
    assert {TreeAdversary(plan, None, False, seed).leaf for seed in range(60)} == set(range(8))
    assert Trie.of(H, [H.column_of[x] for x in plan.sequence]).rank == 3


@pytest.mark.parametrize("name", ["squint", "minimax", "leader"])
@pytest.mark.parametrize("rounds", [1, 2, 7])
def test_coins_force_regret_in_the_mean(name, rounds):
    H, learner = dimcheck.load("thresholds:n=3"), make_learner(name)
    flips = list(product((0, 1), repeat=rounds))
    mean = sum(match(H, learner, script(["x0"] * rounds, y)).expected_regret for y in flips) / len(flips)
    assert (
        mean + 1e-9
        >= math.sqrt(rounds / 8)
        == dimcheck.play(H, name, "coin", rounds=rounds).matches[0].lower.value
    )


def test_the_coin_is_fair_and_seeded():
    def flips(seed):
        adversary = RepeatingAdversary("x0", (0, 1), 2000, True, seed)
        return [adversary.reveal(position, {0: 1.0}) for position in range(2000)]

    assert flips(0) == flips(0) != flips(1)
    assert 900 < sum(flips(0)) < 1100


@pytest.mark.parametrize("seed", range(12))
def test_alternating_beats_the_leader_in_every_round(seed):
    result = dimcheck.play(long_case(seed, 1)[0], "leader", "alternating", rounds=10 + 2 * seed)
    assert (result.mistakes, result.regret) == (10 + 2 * seed, 5 + seed)


def test_a_long_binary_search_needs_no_search():
    result = dimcheck.play("thresholds:n=511", "rank", search_time=1e-9)
    assert result.mistakes == 9 and "no sequence forces more" in result.adversary
    result = dimcheck.play("thresholds:n=511", "rank", rounds=100, search_time=1e-9)
    assert result.mistakes == 6 and "stopped early" in result.adversary
