"""Algorithms 5 and 7 against the paper's text, written out over every tree and every subset."""

import random
from collections import Counter
from itertools import combinations, islice, product

import pytest

import dimcheck
from dimcheck.online.process_experts import prior_by_concept, sets_in_order
from dimcheck.online.process_learner import ProcessLearner
from dimcheck.online.process_rule import ProcessRule
from dimcheck.online.processes import Independent, Markov
from dimcheck.online.squint import SquintLearner


def some_class(seed, concepts, width):
    """Binary, multiclass, partial binary and partial multiclass in turn. The first concept is total."""
    r = random.Random(seed)
    labels = [0, *range(2 + seed % 2)]
    cells = labels * 4 + [None] * (seed % 4 >= 2)
    return dimcheck.ConceptClass(
        [[r.choice(cells if row else labels) for _ in range(width)] for row in range(concepts)]
    )


def tree_ends(histories, start, positions):
    """The ends of each tree below a history that forks at these positions, and on which concepts agree."""
    if not positions:
        yield [start]
        return
    at = positions[0]
    nodes = sorted({h[: at + 1] for h in histories if h[: len(start)] == start and None not in h[: at + 1]})
    for left, right in combinations(nodes, 2):
        if left[:at] == right[:at]:
            for a, b in product(*(tree_ends(histories, node, positions[1:]) for node in (left, right))):
                yield a + b


def triggers(histories, anchor, k):
    def key(end):
        return sum(h[: len(end)] == end for h in histories), [-label for label in end]

    places = combinations(range(len(anchor), len(histories[0])), k)
    return {min(ends, key=key) for chosen in places for ends in tree_ends(histories, anchor, chosen)}


def shattered(histories, start, cut):
    """The sets that are shattered below a history, when no history may reach a node in `cut`."""
    length = len(histories[0])
    left = [tuple(None if h[: t + 1] in cut else h[t] for t in range(length)) for h in histories]
    sets = (S for size in range(length + 1) for S in combinations(range(len(start), length), size))
    return [S for S in sets if any(tree_ends(left, start, S))]


def algorithm_5(H, sequence, labels, remainders):
    """Each round's prediction, and whether the game advances. `remainders(t, count)` lists the draws."""
    k, anchor, m = 1, (), 1
    for t, label in enumerate(labels):
        past, end = tuple(labels[:t]), len(anchor) + m * (m + 1) // 2
        kept, sets = Counter(), Counter()
        for rest in remainders(t, end - t - 1):
            histories = [tuple(H.label(h, x) for x in [*sequence[: t + 1], *rest]) for h in H.concepts]
            cut = triggers(histories, anchor, k)
            whole = shattered(histories, past, cut)
            assert max(map(len, whole)) < k
            for y in sorted({h[t] for h in histories if h[:t] == past} - {None}):
                if (*past, y) not in cut:
                    count = len(shattered(histories, (*past, y), cut))
                    kept[y] += 2 * count > len(whole)
                    sets[y] += count
        advances = (*past, label) in cut
        yield max(sets, key=lambda y: (kept[y], sets[y])), advances
        if advances:
            k, anchor, m = k + 1, (*past, label), 1
        elif t + 1 == end:
            m += 1


def played(learner, H, sequence, labels):
    learner.start(H, sequence)
    for instance, label in zip(sequence, labels):
        prediction = learner.predict(instance)
        learner.update(instance, label)
        yield prediction, bool(learner.note)


@pytest.mark.parametrize("seed", range(8))
def test_process_is_algorithm_5(seed):
    H, r = some_class(seed, 18, 6), random.Random(seed)
    law = None if seed < 4 else Independent(H.instances)
    sequence = [*r.sample(H.instances, 6), r.choice(H.instances)]

    def remainders(t, count):
        if law is None:
            return [sequence[t + 1 :][:count]]
        rng = random.Random(f"process {seed} {t}")
        return [law.draw(rng, count, ()) for _ in range(3)]

    advances = set()
    for labels in {tuple(H.label(h, x) for x in sequence) for h in H.concepts}:
        if None not in labels:
            found = list(played(ProcessLearner(law, seed, draws=3), H, sequence, labels))
            assert found == list(algorithm_5(H, sequence, labels, remainders))
            advances.add(sum(advanced for _, advanced in found))
    assert max(advances) >= 1


def test_the_transcript_says_when_the_game_advances():
    (match,) = dimcheck.play("cube:n=6", "process", sequence=[(x, 1) for x in range(6)]).matches
    notes = {played.number: played.note for played in match.transcript if played.note}
    assert notes == {number: f"the game advances to k = {k}" for number, k in ((1, 2), (3, 3), (6, 4))}


def test_process_follows_the_law_and_not_the_sequence():
    # After g the game is in round 2. At c, only the concepts of label 1 part at a, and only the others at b.
    rows = [[1, 0, 0, 0, 0], [1, 0, 0, 0, 1], [1, 0, 1, 0, 0], [1, 0, 1, 1, 0]]
    H = dimcheck.ConceptClass([*rows, *([0, 0, 0, 0, y] for y in range(4))], "gocab")
    for following, expected in (("a", 1), ("b", 0)):
        law = Markov({x: {y: 1} for x, y in zip("gocab", ["o", "c", following, "a", "b"])})
        result = dimcheck.play(H, "process", sequence=[("g", 1), ("o", 0), ("c", 0), ("o", 0)], process=law)
        assert result.transcript[2].prediction == expected


def test_the_sets_come_in_the_papers_order():
    def key(J):
        return len(J) * max(J, default=0), len(J)

    every = (J for size in range(5) for J in combinations(range(1, 21), size))
    expected = sorted((J for J in every if key(J)[0] <= 20), key=key)
    assert list(islice(sets_in_order(), len(expected))) == expected


def endings(H, sequence, law, J, labels=()):
    """The expert with an empty I, by replaying the learner: the labels it gives itself, and their share."""
    if (t := len(labels)) == len(sequence):
        yield labels, 1
        return
    agreeing = [h for h in H.concepts if all(H.label(h, x) == y for x, y in zip(sequence, labels))]
    allowed = {H.label(h, sequence[t]) for h in agreeing} - {None}
    if not allowed:
        yield tuple(H.label(agreeing[0], x) for x in sequence), 1
        return
    *_, (prediction, _) = played(ProcessLearner(law, draws=2), H, sequence, [*labels, min(allowed)])
    following = (allowed - {prediction} if t + 1 in J else None) or {prediction}
    for label in following:
        for ending, share in endings(H, sequence, law, J, (*labels, label)):
            yield ending, share / len(following)


@pytest.mark.parametrize("seed", range(4))
def test_each_expert_runs_algorithm_5_and_has_the_papers_prior(seed):
    H = some_class(seed, 16, 5)
    law, sequence = Independent(H.instances), ["x2", "x0", "x2", "x4", "x1", "x3"]
    histories = [tuple(H.label(h, x) for x in sequence) for h in H.concepts]
    expected, found = Counter(), Counter()
    for i, history in enumerate(histories, 2):
        expected[history] += 1 / (i * (i + 1))
    for j, J in enumerate(islice(sets_in_order(), 24), 1):
        for history, share in endings(H, sequence, law, J):
            expected[history] += share / (2 * j * (j + 1))
    rule = ProcessRule(H, [H.column_of[x] for x in sequence], law, 0, draws=2)
    for history, prior in zip(histories, prior_by_concept(rule, 24)):
        found[history] += prior
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("kind", [ProcessLearner, SquintLearner])
@pytest.mark.parametrize("seed", range(4))
def test_under_a_process_no_later_instance_is_read(seed, kind):
    H, r = some_class(seed, 30, 9), random.Random(seed)
    law, start = Independent(H.instances), r.sample(H.instances, 5)
    labels = [H.label(H.concepts[0], x) for x in start]
    first, second = (
        [prediction for prediction, _ in played(kind(law), H, start + law.draw(r, 9, ()), labels)]
        for _ in range(2)
    )
    assert first == [pytest.approx(prediction) for prediction in second]
