"""The trie, the shattered subsequences, the weights and the game, against their definitions."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck.online.lcll_game import Game
from dimcheck.structures.subsequences import NodeWeights
from dimcheck.structures.trie import Trie


def case(seed, most_concepts=24, most_instances=6):
    """A class, a sequence with repeats, and the histories on it. Some concept is defined on all of it."""
    for attempt in range(seed, 10**6, 4000):
        rows, r = brute.random_rows(attempt, most_concepts, most_instances), random.Random(attempt)
        sequence = [r.randrange(len(rows[0])) for _ in range(r.randint(1, most_instances + 2))]
        if histories := brute.defined_on(rows, sequence):
            return dimcheck.ConceptClass(rows), sequence, histories


def trees(histories, prefix, positions):
    """Every tree below `prefix` in which these positions are embedded (Definition 4.3), as its ends."""
    if not positions:
        yield (prefix,)
        return
    at = positions[0]
    below = [h for h in histories if h[: len(prefix)] == prefix]
    for fork in {h[:at] for h in below}:
        for edges in combinations(sorted({h[: at + 1] for h in below if h[:at] == fork}), 2):
            for left, right in product(*(trees(below, edge, positions[1:]) for edge in edges)):
                yield left + right


def shattered(histories, prefix):
    rest = range(len(prefix), len(next(iter(histories))))
    subsets = (S for size in range(len(rest) + 1) for S in combinations(rest, size))
    return [S for S in subsets if next(trees(histories, prefix, S), None)]


def weight(histories, prefix, d):
    return sum(Fraction(1, (S[-1] + 1) ** (d + 1)) for S in shattered(histories, prefix) if S)


@pytest.mark.parametrize("seed", range(120))
def test_weights_match_the_definitions(seed):
    H, sequence, histories = case(seed)
    d = max(map(len, shattered(histories, ())))
    for length in range(min(3, len(sequence) + 1)):
        prefix = max(histories)[:length]
        found = dimcheck.weights(H, sequence, prefix)
        below = {h for h in histories if h[:length] == prefix}
        assert list(found.shattered) == [tuple(t + 1 for t in S) for S in shattered(histories, prefix)]
        assert (found.d, found.rank, found.weight) == (d, brute.rank(below), weight(histories, prefix, d))
        following = {h[length] for h in below} if length < len(sequence) else ()
        assert found.labels == {y: weight(histories, (*prefix, y), d) for y in following}
        assert len(found.shattered) == len(below) if H.is_binary else len(found.shattered) <= len(below)


def test_positions_in_between_take_one_label():
    rows = [[0, 0, 0], [0, 1, 1], [1, 0, 0], [1, 1, 1]]
    assert (1, 3) not in dimcheck.weights(rows, [0, 1, 2]).shattered
    assert (1, 2) in dimcheck.weights(rows, [0, 2]).shattered


def test_weights_too_close_for_floats_are_told_apart():
    # Both children of the root fork at position 2; only the second also forks at position 100,000.
    codes = np.array([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    trie = Trie(codes, [0, 1, *[1] * 99_997, 2])
    weights, (first, second) = NodeWeights(trie, d=5), trie.children[trie.root]
    assert weights.approximate(first) == weights.approximate(second)
    assert weights.heaviest([first, second]) == weights.heaviest([second, first]) == second


def test_many_labels_keep_their_order():
    trie = Trie.of(dimcheck.ConceptClass([[label] for label in reversed(range(600))]), [0])
    assert list(trie.options(trie.root, 0)) == list(range(600))


@pytest.mark.parametrize(
    ("sequence", "history", "message"),
    [([0, 1], [1, 0], "up to round 2"), ([0], [0, 0], "2 labels"), (["x9"], [], "no instance")],
)
def test_weights_refuse_what_has_no_node(sequence, history, message):
    with pytest.raises(dimcheck.InputError, match=message):
        dimcheck.weights("thresholds:n=3", sequence, history)


def literal_game(histories):
    length = len(next(iter(histories)))

    def proposals(anchor, k):
        for positions in combinations(range(len(anchor), length), k):
            yield from trees(histories, anchor, positions)

    @cache
    def value(anchor, k):
        return max((1 + min(value(end, k + 1) for end in ends) for ends in proposals(anchor, k)), default=0)

    return proposals, value


@pytest.mark.parametrize("seed", range(100))
def test_the_game_matches_a_literal_minimax(seed):
    H, sequence, histories = case(seed, 60, 7)
    trie = Trie.of(H, sequence)
    game, (proposals, value) = Game(trie), literal_game(histories)
    assert game.value(trie.root, 1) == value((), 1)

    @cache
    def node_of(prefix):
        if not prefix:
            return trie.root
        at = len(prefix) - 1
        return trie.options(node_of(prefix[:-1]), at)[H.labels[sequence[at]].index(prefix[-1])]

    anchors = [((), 1)]
    for anchor, k in anchors:
        taken = {min(ends, key=lambda e: (value(e, k + 1), node_of(e))) for ends in proposals(anchor, k)}
        assert game.triggers(node_of(anchor), k) == set(map(node_of, taken))
        left = {
            h for h in histories if h[: len(anchor)] == anchor and not any(h[: len(e)] == e for e in taken)
        }
        assert set(game.induced_leaves(node_of(anchor), k)) == set(map(node_of, left))
        assert max(map(len, shattered(left, anchor))) < k
        assert all(value(end, k + 1) < value(anchor, k) for end in taken)
        anchors += [(end, k + 1) for end in taken]


@pytest.mark.parametrize(("size", "expected"), [(1, 1), (2, 1), (3, 2), (5, 2), (6, 3), (10, 4)])
def test_the_game_on_a_cube_lasts_while_blocks_fit(size, expected):
    trie = Trie(np.array(list(product((0, 1), repeat=size))))
    assert Game(trie).value(trie.root, 1) == expected
