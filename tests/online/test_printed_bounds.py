"""Every bound that a learner prints, against the whole class and against labels chosen to break it."""

import math
import random
from itertools import permutations, product

import pytest

import dimcheck
from dimcheck.online.adversaries import ScriptedAdversary
from dimcheck.online.learners import make_learner
from dimcheck.online.match import Stage, run_match
from dimcheck.online.process_learner import ProcessLearner, halvings, most_advances
from dimcheck.online.process_rule import batch_of
from dimcheck.online.processes import Independent, Markov
from dimcheck.online.squint import SquintLearner
from dimcheck.online.worst_case import Trials

REALISABLE = ("rank", "weight", "game", "process", "soa", "halving")


def small_class(seed, concepts, width):
    """Binary, multiclass, partial binary and partial multiclass in turn. The first concept is total."""
    r, labels = random.Random(seed), list(range(2 + seed % 2))
    cells = labels * 5 + [None] * (seed % 4 >= 2)
    rows = [[r.choice(cells if row else labels) for _ in range(width)] for row in range(concepts)]
    return dimcheck.ConceptClass(rows)


def steps(seed, width):
    """Thresholds; for an odd seed with two labels above them, and from seed 2 with some undefined cells."""
    rows = [[(1 + t % (1 + seed % 2)) * (x >= t) for x in range(width)] for t in range(width + 1)]
    for t in range(3, width, 7) if seed >= 2 else ():
        rows[t][(5 * t) % width] = None
    return dimcheck.ConceptClass(rows)


def bisection(columns):
    """The order in which a binary search may ask them, breadth first."""
    return sorted(columns, key=lambda x: -((x + 1) & -(x + 1)))


def worst(H, learner, columns):
    return max(run.mistakes for run in Trials(H, lambda: learner).every_labelling(columns))


def match(H, learner, sequence, labels):
    script = ScriptedAdversary(list(zip(sequence, labels)), "")
    return run_match(learner, "", [Stage(H, script.sequence)], script, 0)


@pytest.mark.parametrize("seed", range(4))
def test_every_order_and_every_concept(seed):
    H = small_class(seed, 12, 4)
    for learner in map(make_learner, REALISABLE):
        for columns in permutations(range(4)):
            assert 0 < worst(H, learner, columns) <= learner.guarantee().value
            assert learner.guarantee().measure == "mistakes"


@pytest.mark.parametrize("seed", range(4))
def test_a_binary_search_and_a_scan_where_the_bounds_bite(seed):
    H = steps(seed, 31)
    for columns in (bisection(range(31)), list(range(31))):
        for learner in map(make_learner, REALISABLE):
            assert worst(H, learner, columns * 3) <= learner.guarantee().value
            assert learner.guarantee().value < 93 or (learner.name == "process" and seed % 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_for_tables_not_yet_seen_covers_each_learners_guarantee(seed):
    for H in (steps(seed, 15), small_class(seed, 40, 15)):
        for learner in map(make_learner, REALISABLE):
            learner.start(H, H.instances * 3)
            assert math.floor(learner.guarantee().value) <= learner.most_mistakes(len(H).bit_length() - 1, 45)


@pytest.mark.parametrize("seed", range(8))
def test_on_a_known_sequence_process_keeps_each_batchs_bound(seed):
    """Repeats pad the start, so that the forks fall in one late batch, whose bound is below its length."""
    H = steps(seed, 15) if seed < 4 else small_class(seed, 40, 15)
    lcl, learner = dimcheck.depth(H, "lcl").value, ProcessLearner()
    columns = [0] + [14] * 119 + bisection(range(1, 14))
    for run in Trials(H, lambda: learner).every_labelling(columns):
        k, start, errors = 1, 0, {}
        for played in match(H, learner, run.sequence, run.labels).transcript:
            if played.note:
                k, start = k + 1, played.number
            elif played.mistake:
                errors.setdefault((batch_of(played.number - 1 - start), k), []).append(played.number)
        assert k - 1 <= most_advances(len(H), lcl)
        assert all(len(found) <= halvings(m, min(k - 1, lcl)) for (m, k), found in errors.items())


@pytest.mark.parametrize("rounds", [1, 2, 3, 9, 40])
def test_the_process_bound_covers_every_way_to_spend_the_rounds(rounds):
    H = dimcheck.load("intervals:n=7")
    for law, factor in ((None, 1), (Independent(H.instances), 2)):
        learner = ProcessLearner(law)
        learner.start(H, ["x0"] * rounds)

        def stage(length, d, factor=factor):
            last = batch_of(length - 1) if length else 0
            return sum(min(m, factor * halvings(m, d)) for m in range(1, last + 1))

        most = 2 + max(stage(first, 1) + stage(rounds - first, 2) for first in range(rounds + 1))
        assert (
            min(most, rounds) <= learner.guarantee().value <= min(most + 2 * factor * math.log2(47), rounds)
        )


class Listed:
    """A process that hands the learner the draws that the test has picked for each round."""

    def __init__(self, draws):
        self.draws = draws

    def draw(self, rng, count, history):
        return self.draws[len(history)].pop()


@pytest.mark.parametrize("draws", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_a_mistake_is_at_most_twice_as_likely_as_a_halving_with_any_number_of_draws(seed, draws):
    """The step on which the average rests, exactly: over every rest of a batch and every set of draws."""
    rows = [[1, 0, *row] for row in small_class(seed, 7, 4).rows()]
    H = dimcheck.ConceptClass([*rows, *([0, y, 0, 0, 0, 0] for y in range(8))])
    # The game advances at x0. Batch 3 then begins at x2, and has two more rounds.
    sequence, chance = ["x0", "x1", "x1", "x1", "x2"], {"x3": 1 / 2, "x4": 1 / 4, "x5": 1 / 4}
    rests = {rest: chance[rest[0]] * chance[rest[1]] for rest in product(chance, repeat=2)}

    def after(picked):
        learner = ProcessLearner(Listed({5: list(picked)}), draws=len(picked))
        learner.start(H, sequence)
        for instance, label in zip(sequence, (1, 0, 0, 0)):
            learner.predict(instance)
            learner.update(instance, label)
        return learner.predict("x2"), learner.weights

    outcomes = {picked: after(picked)[0] for picked in product(rests, repeat=draws)}
    keeps = {rest: after([rest])[1] for rest in rests}
    labels = {row[2] for row in rows} - {None}
    assert len(labels) > 1 and all(sum(kept.values()) <= 1 for kept in keeps.values())
    for label in labels:
        halves = sum(p * (1 - keeps[rest][label]) for rest, p in rests.items())
        errs = sum(math.prod(map(rests.get, picked)) for picked, y in outcomes.items() if y != label)
        assert errs <= 2 * halves + 1e-12


@pytest.mark.parametrize("seed", range(4))
def test_the_process_learners_average_over_a_whole_small_process(seed):
    """A chain that takes one of two orders of 63 instances, so that the mean over it is exact."""
    H = steps(seed % 2, 63)
    search = [f"x{x}" for x in bisection(range(63))]
    paths = [["x31", *order * 8] for order in (search[1:], search[:0:-1])]

    class Either:
        def draw(self, rng, count, history):
            path = rng.choice([path for path in paths if path[: len(history)] == history])
            return path[len(history) :][:count]

    learner = ProcessLearner(Either(), seed, draws=1 + seed // 2)
    for target in H.concepts[seed::16]:
        runs = [match(H, learner, path, [H.label(target, x) for x in path]) for path in paths]
        assert runs[0].upper == runs[1].upper and runs[0].upper.measure == "average mistakes"
        assert sum(run.mistakes for run in runs) / 2 <= runs[0].upper.value < len(paths[0])


@pytest.mark.parametrize("name", ["squint", "squint under a process", "minimax"])
@pytest.mark.parametrize("seed", range(4))
def test_every_labelling_with_a_strange_label_too(seed, name):
    H = small_class(2 * seed if name == "minimax" else seed, 6, 3)
    sequence = ["x1", "x0", "x1", "x2"]
    learner = SquintLearner(Markov.along(H.instances)) if " " in name else make_learner(name)
    runs = [match(H, learner, sequence, labels) for labels in product(range(3), repeat=4)]
    (bound,) = {run.upper for run in runs}
    assert 0 < max(run.expected_regret for run in runs) <= bound.value + 1e-9


@pytest.mark.parametrize("law", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_squints_bound_is_known_first_and_outlasts_adaptive_labels(seed, law):
    H, r, rounds = small_class(seed, 12, 6), random.Random(seed), 300
    sequence = r.choices(H.instances, k=rounds)
    learner = SquintLearner(Independent(H.instances) if law else None)
    learner.start(H, sequence)
    bound, least = learner.guarantee(), H.concepts[learner.experts[learner.prior.argmin()]]
    assert bound.value < rounds / 2
    # Spite keeps V high. After the switch, the expert of least prior is made the best.
    for switch in (0, 150, 250, rounds):
        learner.start(H, sequence)
        loss, losses = 0.0, dict.fromkeys(H.concepts, 0)
        for t, x in enumerate(sequence):
            chances = learner.predict(x)
            label = min(H.labels[H.column_of[x]], key=lambda y: chances.get(y, 0))
            if t >= switch and H.label(least, x) is not None:
                label = H.label(least, x)
            learner.update(x, label)
            loss += 1 - chances.get(label, 0)
            losses = {h: n + (H.label(h, x) != label) for h, n in losses.items()}
        assert loss - min(losses[H.concepts[row]] for row in learner.experts) <= bound.value
        assert learner.guarantee() == bound


@pytest.mark.parametrize(("concepts", "rounds"), [(2, 1), (2, 400), (50, 400), (50, 10_000)])
def test_squints_bound_lies_between_what_coins_force_and_its_closed_form(concepts, rounds):
    learner = SquintLearner()
    learner.start(dimcheck.ConceptClass([[y] for y in range(concepts)]), ["x0"] * rounds)
    # The priors are at least 1 / concepts^2, and the rates near the best hold more than 1 / 50 of the sum.
    closed = 2 * math.sqrt(rounds * math.log(50 * concepts**2))
    assert math.sqrt(rounds * math.log(concepts)) <= learner.guarantee().value <= min(closed, rounds)


def test_an_average_and_an_expectation_have_different_names(cli):
    out = cli("play", "thresholds:n=7", "--learner", "squint", "--adversary", "coin", "--rounds", "1000").out
    assert "proved: average regret >= 11.18" in out and "proved: expected regret <= " in out
    out = cli("play", "thresholds:n=7", "--learner", "rank", "--adversary", "walk").out
    assert "proved: average mistakes >= 1.5" in out
