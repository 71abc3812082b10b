"""Rademacher complexities and minimax regret, against their definitions."""

import math
import random
import tracemalloc
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import dimcheck
from dimcheck.online.learners import make_learner
from dimcheck.online.regret import fixed, scoring, sequential
from dimcheck.online.regret.fixed import FixedSearch
from dimcheck.online.regret.scores import gain_ceiling
from dimcheck.online.regret.scoring import Scoring
from dimcheck.online.regret.sequential import StateGraph


def on_tree(rows, tree):
    """`rows` hold numbers, and `tree` lists columns breadth first."""
    rounds, total = len(tree).bit_length(), 0
    for signs in product((-1, 1), repeat=rounds):
        node, path = 1, []
        for sign in signs:
            path.append(tree[node - 1])
            node = 2 * node + (sign > 0)
        total += max(sum(sign * row[x] for sign, x in zip(signs, path)) for row in rows)
    return Fraction(total) / (rounds << rounds)


def on_sequence(rows, sequence):
    return on_tree(rows, [x for level, x in enumerate(sequence) for _ in range(2**level)])


def by_recursion(rows, rounds):
    @cache
    def best(sums, left):
        if not left:
            return Fraction(max(sums))
        return max(
            sum(best(tuple(s + sign * v for s, v in zip(sums, column)), left - 1) for sign in (-1, 1)) / 2
            for column in zip(*rows)
        )

    return best((0,) * len(rows), rounds) / rounds


def by_game(rows, rounds):
    """The learner's best chance of predicting +1 is 0, 1, or where the two labels' lines cross."""

    @cache
    def value(losses, left):
        if not left:
            return Fraction(-min(losses))
        options = []
        for column in zip(*rows):
            a, b = (value(tuple(k + (v != y) for k, v in zip(losses, column)), left - 1) for y in (-1, 1))
            options.append(min(max(p + a, 1 - p + b) for p in (0, 1, (1 + b - a) / 2) if 0 <= p <= 1))
        return max(options)

    return value((0,) * len(rows), rounds)


def random_table(seed, values):
    r = random.Random(seed)
    width = r.randint(1, 4)
    rows = [tuple(r.choice(values) for _ in range(width)) for _ in range(r.randint(1, 7))]
    return list(dict.fromkeys(rows)), r.randint(1, 5)


def check(rows, rounds, result):
    best = by_recursion(rows, rounds)
    sequences = combinations_with_replacement(range(len(rows[0])), rounds)
    assert result.sequential_rademacher.value == best == on_tree(rows, [int(x[1:]) for x in result.tree])
    assert result.fixed_rademacher.value == max(on_sequence(rows, sequence) for sequence in sequences) <= best
    assert result.fixed_rademacher.value == on_sequence(rows, [int(x[1:]) for x in result.sequence])


@pytest.mark.parametrize("seed", range(60))
def test_binary_classes_match_the_definitions(seed):
    rows, rounds = random_table(seed, (-1, 1))
    result = dimcheck.regret(rows, rounds)
    check(rows, rounds, result)
    complexity = result.sequential_rademacher.value
    assert result.minimax_regret.value == by_game(rows, rounds) == rounds * complexity / 2
    assert result.minimax_regret.value / rounds <= math.sqrt(math.log(len(rows)) / (2 * rounds))
    assert gain_ceiling(len(rows), 1, rounds) >= by_game(rows, rounds)
    losses = [[int(v != y) for v in row for y in (-1, 1)] for row in rows]
    assert result.loss_rademacher.value == by_recursion(losses, rounds) == complexity / 2


@pytest.mark.parametrize("seed", range(30))
def test_tables_of_rationals_match_the_definitions(seed):
    rows, rounds = random_table(seed, (Fraction(-1, 3), 0, Fraction(1, 10), 2) if seed % 2 else (0, 1, 2))
    result = dimcheck.regret([[str(value) for value in row] for row in rows], rounds, values=True)
    check(rows, rounds, result)
    assert result.minimax_regret is None


@pytest.mark.parametrize(
    "entry", ["cube:n=3", "paley:p=7", "intervals:n=4", "singletons:n=5", "parities:n=2"]
)
def test_symmetries_and_small_chunks_change_nothing(entry, monkeypatch):
    monkeypatch.setattr(sequential, "_CHUNK_CELLS", 1 << 11)
    monkeypatch.setattr(sequential, "_WORTH_SYMMETRIES", 30)  # So they start to apply in a later round.
    monkeypatch.setattr(fixed, "_BLOCK_SEQUENCES", 3)
    H = dimcheck.load(entry)
    rows, scores = (2 * H.codes - 1).tolist(), Scoring(H).scores()[0]
    assert len(scores.symmetries) > 1
    graph, search = StateGraph(scores, 4), FixedSearch(scores, 4)
    assert graph.gain() == graph.minimax_regret() == by_game(rows, 4) == 2 * on_tree(rows, graph.tree())
    search.exhaust(Fraction(4))
    sequences = combinations_with_replacement(range(len(rows[0])), 4)
    assert search.gain == 2 * max(on_sequence(rows, sequence) for sequence in sequences)


@pytest.mark.parametrize(
    ("entry", "is_alike"), [("thresholds:n=7", True), ("intervals:n=6", True), ("paley:p=7", False)]
)
def test_alike_moves_leave_the_best_fixed_sequence(entry, is_alike, monkeypatch):
    monkeypatch.setattr(fixed, "_MANY_SEQUENCES", 0)
    H = dimcheck.load(entry)
    rows, search = (2 * H.codes - 1).tolist(), FixedSearch(Scoring(H).scores()[0], 3)
    search.exhaust(Fraction(3))
    sequences = combinations_with_replacement(range(len(rows[0])), 3)
    assert search.gain * 2 == 3 * max(on_sequence(rows, sequence) for sequence in sequences)
    assert search._needs_only_first_moves == is_alike


@pytest.mark.parametrize("seed", range(24))
def test_pruning_by_ceilings_loses_nothing(seed, monkeypatch):
    r = random.Random(seed)
    width, bias = r.randint(3, 7), r.choice((0.2, 0.5))
    H = dimcheck.ConceptClass([[r.random() < bias for _ in range(width)] for _ in range(r.randint(4, 14))])
    scores, rounds = Scoring(H).scores()[0], r.randint(3, 7)
    monkeypatch.setattr(sequential, "_FEWEST_PRUNED_MOVES", math.inf)
    whole = StateGraph(scores, rounds).gain()
    monkeypatch.setattr(sequential, "_FEWEST_PRUNED_MOVES", 0)
    monkeypatch.setattr(sequential, "_MOST_KEPT", 2)
    pruned = StateGraph(scores, rounds)
    assert pruned.gain() == pruned.minimax_regret() == whole >= StateGraph(scores, rounds, 1).gain()
    assert on_tree(H.codes.tolist(), pruned.tree()) * rounds == whole
    if rounds <= 4:
        assert whole == by_game((2 * H.codes - 1).tolist(), rounds)


def test_the_known_values_of_thresholds():
    results = [dimcheck.regret("thresholds:n=3", rounds) for rounds in range(1, 7)]
    assert [str(r.sequential_rademacher) for r in results] == ["1", "1", "2/3", "5/8", "11/20", "1/2"]
    assert [str(r.minimax_regret) for r in results] == ["1/2", "1", "1", "5/4", "11/8", "3/2"]


def test_two_constant_concepts():
    result = dimcheck.regret([[0], [1]], 2)
    assert (result.sequential_rademacher, result.loss_rademacher) == (Fraction(1, 2), Fraction(1, 4))
    assert dimcheck.regret([[0], [1]], 200).minimax_regret == Fraction(100 * math.comb(200, 100), 2**200)


def test_sums_past_sixty_bits_stay_exact():
    # On a square, each instance is a two-expert game of its own, and odd counts suit it best.
    def pair(count):
        return Fraction(sum(abs(count - 2 * k) * math.comb(count, k) for k in range(count + 1)), 2 << count)

    result = dimcheck.regret("cube:n=2", 64)
    assert result.fixed_rademacher.value * 32 == max(pair(count) + pair(64 - count) for count in range(65))
    assert (
        result.minimax_regret.value
        == 32 * result.sequential_rademacher.value
        > 32 * result.fixed_rademacher.value
    )


def test_seven_thresholds_at_twelve_rounds_are_exact(cli):
    run = cli("regret", "thresholds:n=7", "--rounds", 12, "--json")
    assert run.status == 0
    assert Fraction(run.json["minimax_regret"]) == 6 * Fraction(run.json["sequential_rademacher"])
    again = dimcheck.regret("thresholds:n=7", tree=run.json["tree"])
    assert str(again.sequential_rademacher) == run.json["sequential_rademacher"]


@pytest.mark.parametrize("seed", range(20))
def test_relabelling_a_tree_doubles_the_loss_classes_complexity(seed):
    (rows, _), r = random_table(seed, (-1, 1)), random.Random(seed)
    rows += [(-1,) * len(rows[0]), (1,) * len(rows[0])]
    tree, signs = [r.randrange(len(rows[0])) for _ in range(7)], [r.choice((-1, 1)) for _ in range(7)]
    result = dimcheck.regret(rows, tree=tree, signs=signs)
    losses = [[int(v != y) for v in row for y in (-1, 1)] for row in rows]
    assert result.loss_rademacher == on_tree(losses, [2 * x + (y > 0) for x, y in zip(tree, signs)])
    assert 2 * result.loss_rademacher.value == on_tree(rows, [int(x[1:]) for x in result.tree])


def test_the_lectures_relabelling(cli):
    run = cli("regret", "thresholds:n=3", "--tree", "x1,x0,x2", "--signs", "+,-,-", "--json")
    assert (run.json["tree"], run.json["sequential_rademacher"], run.json["loss_rademacher"]) == (
        ["x1", "x2", "x0"],
        "1",
        "1/2",
    )


def test_a_file_of_fractions_is_read_as_values(cli, tmp_path):
    (tmp_path / "v.csv").write_text("concept,a,b\nf,0.1,1/3\ng,0.7,-0.25\nh,0.35,0.9\n")
    rows = [[Fraction(v) for v in row] for row in (("0.1", "1/3"), ("0.7", "-0.25"), ("0.35", "0.9"))]
    run = cli("regret", tmp_path / "v.csv", "--rounds", 3, "--values", "--json")
    assert Fraction(run.json["sequential_rademacher"]) == by_recursion(rows, 3)


def test_one_number_may_have_two_spellings(cli, tmp_path):
    (tmp_path / "v.csv").write_text("concept,a,b\nf,1/2,0\ng,0.5,0.5\nh,0.5,0\nk,0,0\n")
    run = cli("regret", tmp_path / "v.csv", "--rounds", 4, "--values", "--json")
    assert (run.json["sequential_rademacher"], run.json["fixed_rademacher"]) == ("17/128", "1/8")
    assert dimcheck.regret(tmp_path / "v.csv", 4, values=True).sequential_rademacher == Fraction(17, 128)


@pytest.mark.parametrize("seed", range(20))
def test_spellings_change_nothing(seed):
    spellings = {0: [0, "0/1", "0.0", "-0"], Fraction(1, 2): [0.5, "2/4", "0.50", "5e-1", Fraction(1, 2)]}
    (rows, rounds), r = random_table(seed, list(spellings)), random.Random(seed)
    spelled = [[r.choice(spellings[value]) for value in row] for row in rows * 3]
    r.shuffle(spelled)
    check(rows, rounds, dimcheck.regret(spelled, rounds, values=True))


@pytest.mark.parametrize(
    "rows",
    [
        [[Fraction(1, 2**30)], [0]],
        [[Fraction(1, 2**30), 1], [0, Fraction(1, 3)], [1, 0]],
        [[Fraction(1, 2**200), 0], [0, Fraction(3, 2**200)]],
        [[Decimal("1.00000000000000000001"), 5], [1, 5]],
        [[10**30 + 1, 0], [10**30, 2]],
        [[0.1, 0.7], [0.25, 0.3], [0.9, 0.15]],
    ],
)
def test_values_with_many_digits_stay_exact(rows):
    check([[Fraction(str(value)) for value in row] for row in rows], 3, dimcheck.regret(rows, 3, values=True))


@pytest.mark.parametrize("values", [(-1, 1), (0, 1, 3)])
@pytest.mark.parametrize("seed", range(15))
def test_a_part_of_the_instances_gives_bounds_that_hold(seed, values, monkeypatch):
    monkeypatch.setattr(scoring, "_MOST_CELLS", 0)
    monkeypatch.setattr(scoring, "_FEWEST_INSTANCES", 1 + seed % 2)
    rows, rounds = random_table(seed, values)
    result = dimcheck.regret(rows, rounds, values=len(values) > 2)
    sequences = combinations_with_replacement(range(len(rows[0])), rounds)
    tree, fixed = result.sequential_rademacher, result.fixed_rademacher
    assert (
        on_tree(rows, [int(x[1:]) for x in result.tree])
        == tree.lower
        <= by_recursion(rows, rounds)
        <= tree.upper
    )
    assert fixed.lower <= max(on_sequence(rows, sequence) for sequence in sequences) <= fixed.upper
    assert result.decided or "memory" in result.obstacle


def test_the_littlestone_depth_caps_a_class_that_is_too_large_to_search(monkeypatch):
    monkeypatch.setattr(scoring, "_MOST_CELLS", 0)
    result = dimcheck.regret("singletons:n=40", 2)
    assert result.sequential_rademacher == result.fixed_rademacher == Fraction(3, 4)
    assert dimcheck.regret("singletons:n=40", 5).minimax_regret.upper == gain_ceiling(6, 1, 5)


def peak_megabytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1] >> 20
    finally:
        tracemalloc.stop()


def test_a_large_graph_is_never_made_a_full_table(tmp_path):
    (tmp_path / "path.edges").write_text("".join(f"{v} {v + 1}\n" for v in range(20_000)))
    H = dimcheck.load(tmp_path / "path.edges")
    result, peak = peak_megabytes(lambda: dimcheck.regret(H, 2))
    assert result.sequential_rademacher == 1 == dimcheck.regret(H, tree=result.tree).sequential_rademacher
    assert peak < 100


def test_the_minimax_learner_needs_little_memory_for_many_rounds():
    learner, rounds = make_learner("minimax"), 40_000
    _, peak = peak_megabytes(lambda: learner.start(dimcheck.ConceptClass([[0], [1]]), ["x0"] * rounds))
    assert learner.guarantee().value == pytest.approx(float(fixed.coin_gain(rounds)), rel=1e-12)
    assert peak < 10


@pytest.mark.parametrize("counts", [{0: 53}, {0: 200, 1: 3}, {0: 101, 1: 130}, {0: 20, 1: 30, 2: 60}])
def test_rounded_chances_agree_with_exact_counts(counts):
    moves, start = np.array([[0, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 1]]), np.array([0, -3, -1, -7])
    rounded = fixed.expected_best(moves, counts, start, exact=False)
    assert abs(rounded - fixed.expected_best(moves, counts, start)) < 1e-12


def test_no_time_gives_bounds_that_hold(cli):
    H = dimcheck.load("thresholds:n=7")
    exact, rough = dimcheck.regret(H, 9), dimcheck.regret(H, 9, timeout=1e-9)
    for name, bounds in rough.quantities.items():
        assert bounds.lower <= exact.quantities[name].value <= bounds.upper
    run = cli("regret", "intervals:n=20", "--rounds", 30, "--timeout", 1, "--json")
    assert (run.status, run.json["minimax_regret"]) == (3, None)
    assert 0 < Fraction(run.json["bounds"]["minimax_regret"]["lower"]) < 15


@pytest.mark.parametrize("rounds", [17, 18, 24])
def test_blocks_down_a_littlestone_tree_give_a_true_lower_bound(rounds, monkeypatch):
    exact = dimcheck.regret("thresholds:n=3", rounds)
    monkeypatch.setattr(sequential, "MEMO_BYTES", 1)
    lower = dimcheck.regret("thresholds:n=3", rounds).minimax_regret.lower
    assert exact.fixed_rademacher.value * rounds / 2 < lower <= exact.minimax_regret.value


def test_no_memory_gives_bounds_that_hold(monkeypatch):
    exact = dimcheck.regret("thresholds:n=7", 9).minimax_regret.value
    monkeypatch.setattr(sequential, "MEMO_BYTES", 40_000)
    rough = dimcheck.regret("thresholds:n=7", 9)
    assert rough.minimax_regret.lower <= exact < rough.minimax_regret.upper
    assert "memory" in rough.obstacle and rough.fixed_rademacher.decided
    with pytest.raises(dimcheck.Undecided):
        _ = rough.minimax_regret.value


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[0], [1], [2]], {"tree": [0]}, "binary"),
        ([[0], [None]], {"rounds": 2}, "total"),
        ([["a"], ["b"]], {"rounds": 2, "values": True}, "not a rational"),
        ([["1e999999999"], [0]], {"rounds": 2, "values": True}, "not a rational"),
        ([[Fraction(1, 2**60)], [0], [1]], {"rounds": 2, "values": True}, "too many digits"),
        ([[10**400], [0]], {"rounds": 2, "values": True}, "too many digits"),
        (np.eye(2), {"rounds": 0}, "rounds must be"),
        (np.eye(2), {}, "give --rounds"),
        (np.eye(2), {"tree": [0, 1]}, "complete tree"),
        (np.eye(2), {"tree": [0], "rounds": 2}, "depth 1"),
        (np.eye(2), {"tree": [0], "signs": [0]}, "-1 or"),
    ],
)
def test_bad_input_is_named(rows, options, message):
    with pytest.raises(dimcheck.InputError, match=message):
        dimcheck.regret(rows, **options)
