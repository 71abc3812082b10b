"""The chain from the game's value to the loss class's complexity, against the definitions."""

import json
import math
import random
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import dimcheck
from dimcheck import Law
from dimcheck.online.regret import frontier, label_game, partitions, payoffs
from dimcheck.online.regret.label_game import LabelGame
from dimcheck.online.regret.multiclass import MulticlassSolver

THREE = [[0], [1], [2]]


def game_value(rows, labels, rounds):
    """One linear programme for the whole game: a distribution of labels for each past and instance, and a
    bound on the regret of each sequence of outcomes. It knows no states and no backward induction.
    """
    outcomes, unknowns = list(product(range(len(rows[0])), labels)), {}
    sequences = list(product(outcomes, repeat=rounds))
    played = [[unknowns.setdefault((z[:t], *z[t]), len(unknowns)) for t in range(rounds)] for z in sequences]
    regrets, sums = np.zeros((len(sequences), len(unknowns) + 1)), {}
    for row, chances in zip(regrets, played):
        row[[*chances, -1]] = -1
    for (past, x, _), unknown in unknowns.items():
        sums.setdefault((past, x), np.zeros(len(unknowns) + 1))[unknown] = 1
    best = [min(sum(row[x] != y for x, y in z) for row in rows) - rounds for z in sequences]
    ranges = [(0, 1)] * len(unknowns) + [(None, None)]
    return linprog([0] * len(unknowns) + [1], regrets, best, list(sums.values()), [1] * len(sums), ranges).fun


def under_law(rows, labels, law):
    """The total regret of the best reply, and the total martingale term, path by path."""
    regret = martingale = Fraction(0)
    for path, chance in law.paths().items():
        least_risk, losses, risks = 0, [0] * len(rows), [0] * len(rows)
        for turn, label in enumerate(path):
            instance, chances = law.after(*path[:turn])
            assert sum(chances.values()) == 1
            least_risk += min(1 - chances.get(guess, 0) for guess in labels)
            for h, row in enumerate(rows):
                losses[h] += row[int(instance[1:])] != label
                risks[h] += 1 - chances.get(row[int(instance[1:])], 0)
        regret += chance * (least_risk - min(losses))
        martingale += chance * max(risk - loss for risk, loss in zip(risks, losses))
    return regret, martingale


def loss_complexity(rows, labels, rounds):
    vectors = {tuple(row[x] != y for row in rows) for x in range(len(rows[0])) for y in labels}

    @cache
    def best(sums, left):
        if not left:
            return max(sums)
        return max(
            sum(best(tuple(s + sign * v for s, v in zip(sums, vector)), left - 1) for sign in (-1, 1))
            for vector in vectors
        )

    return Fraction(best((0,) * len(rows), rounds), rounds << rounds)


def on_loss_tree(rows, tree, rounds):
    total = 0
    for signs in product((-1, 1), repeat=rounds):
        node, path = 1, []
        for sign in signs:
            path.append(tree[node - 1])
            node = 2 * node + (sign > 0)
        total += max(sum(s * (row[int(x[1:])] != y) for s, (x, y) in zip(signs, path)) for row in rows)
    return Fraction(total, rounds << rounds)


def random_class(seed, count, most_instances=3):
    r = random.Random(seed)
    width = r.randint(1, most_instances)
    rows = [tuple(r.randrange(count) for _ in range(width)) for _ in range(r.randint(1, 4 + 2 * count))]
    return list(dict.fromkeys(rows))


@pytest.mark.parametrize("seed", range(45))
def test_the_chain_matches_the_definitions(seed):
    count = 2 + seed % 3
    rows, labels = random_class(seed, count), range(count + 1)  # The last label is no concept's.
    rounds = 3 if len(rows[0]) * len(labels) <= 10 else 2
    result = dimcheck.regret(rows, rounds)
    chain, total = result.per_round, result.minimax_regret.value
    assert float(total) == pytest.approx(game_value(rows, labels, rounds), abs=1e-7)
    assert under_law(rows, labels, result.law) == (total, chain.martingale_term.value * rounds)
    assert chain.twice_loss_rademacher == 2 * loss_complexity(rows, labels, rounds)
    assert total / rounds == chain.game == chain.dual_game <= chain.martingale_term
    assert chain.martingale_term <= chain.twice_loss_rademacher
    assert chain.martingale_term <= chain.finite_class_bound == math.sqrt(math.log(len(rows)) / 2 / rounds)


@pytest.mark.parametrize("seed", range(20))
def test_longer_games_in_small_chunks(seed, monkeypatch):
    rows, rounds = [*random_class(seed, 3 + seed % 2), (9,) * 3], 4 + seed % 2
    rows = [row[: len(rows[0])] for row in rows]
    usual = dimcheck.regret(rows, rounds)
    monkeypatch.setattr(label_game, "_CHUNK_CELLS", 1 << 9)
    result = dimcheck.regret(rows, rounds)
    chain, total = result.per_round, result.minimax_regret.value
    assert total == usual.minimax_regret
    assert under_law(rows, range(10), result.law) == (total, chain.martingale_term.value * rounds)
    assert chain.game <= chain.martingale_term <= chain.twice_loss_rademacher
    assert chain.martingale_term <= chain.finite_class_bound
    if result.tree is None:
        assert on_loss_tree(rows, result.loss_tree, rounds) == result.loss_rademacher


@pytest.mark.parametrize(
    ("entry", "rounds"), [("thresholds:n=3", 9), ("intervals:n=4", 5), ("cube:n=2", 40), ("cube:n=1", 90)]
)
def test_the_game_for_any_labels_agrees_with_the_binary_one(entry, rounds):
    binary, general = dimcheck.regret(entry, rounds), MulticlassSolver(dimcheck.load(entry), rounds).solve()
    assert general.minimax_regret == binary.minimax_regret
    assert general.loss_rademacher == binary.loss_rademacher


def test_fractions_past_sixty_bits_stay_exact():
    @cache
    def value(agreements, left):
        if not left:
            return Fraction(agreements[-1])
        after = [
            value(tuple(sorted(a + (h == y) for h, a in enumerate(agreements))), left - 1) for y in range(3)
        ]
        return max((sum(sorted(after)[-size:]) - 1) / size for size in (1, 2, 3))

    game = LabelGame(partitions.Partitions(dimcheck.ConceptClass(THREE)), 45, 1, 3)
    assert game.value() == game.dual()[0] == value((0, 0, 0), 45)
    assert game.value().denominator > 2**62


def test_the_worked_values():
    three, two = dimcheck.regret(THREE, 1), dimcheck.regret([[0], [1]], 2).per_round
    assert three.minimax_regret == three.per_round.martingale_term == Fraction(2, 3)
    assert three.law.after() == ("x0", dict.fromkeys(range(3), Fraction(1, 3)))
    assert (three.sequential_rademacher, three.fixed_rademacher, three.tree) == (None, None, None)
    assert (two.game, two.twice_loss_rademacher) == (Fraction(1, 4), Fraction(1, 2))


def test_theorem_one_can_be_strict():
    rows = [(0, 0), (1, 0), (2, 1), (3, 2), (4, 1)]
    result = dimcheck.regret(rows, 4)
    chain = result.per_round
    assert under_law(rows, range(5), result.law) == (4 * chain.game.value, 4 * chain.martingale_term.value)
    assert chain.game == Fraction(181, 540) < chain.martingale_term
    assert chain.twice_loss_rademacher == 2 * loss_complexity(rows, range(5), 4)


def test_merging_states_in_the_middle_of_a_round_changes_nothing(monkeypatch):
    parts = partitions.Partitions(dimcheck.load("hexagon"))
    whole, merges, merged = LabelGame(parts, 7, 2, 3).value(), [], frontier.Frontier.merged
    monkeypatch.setattr(label_game, "_CHUNK_CELLS", 1 << 7)
    monkeypatch.setattr(frontier, "_MOST_STATES", 500)
    monkeypatch.setattr(frontier.Frontier, "merged", lambda self: merges.append(self) or merged(self))
    game = LabelGame(parts, 7, 2, 3)
    assert game.value() == game.dual()[0] == whole and len(merges) > 7


@pytest.mark.parametrize("seed", range(12))
def test_fewer_moves_and_labels_give_laws_that_force_what_they_claim(seed):
    H = dimcheck.load(f"noise:m=9,n=4,labels=4,seed={seed}")
    game = LabelGame(partitions.Partitions(H), 4, 1 + seed % 4, 2 + seed % 3)
    forced, levels = game.dual()
    assert under_law(H.rows(), range(4), Law(levels, H.instances, H.labels))[0] == forced == game.value()
    assert 0 < forced <= dimcheck.regret(H, 4).minimax_regret


def test_the_last_two_bounds_come_in_either_order():
    few, many = (dimcheck.regret([[y] for y in range(count)], 1).per_round for count in (2, 9))
    assert few.twice_loss_rademacher > few.finite_class_bound
    assert many.twice_loss_rademacher < many.finite_class_bound


@pytest.mark.parametrize("seed", range(25))
def test_no_law_beats_the_value_and_every_law_obeys_both_theorems(seed):
    rows, r = random_class(seed, 3), random.Random(seed)

    def rule(past):
        return f"x{r.randrange(len(rows[0]))}", {
            y: Fraction(r.randint(y == 0, 3), r.randint(1, 2)) for y in range(4)
        }

    H, law = dimcheck.ConceptClass(rows), Law.from_rule(3, rule)
    regret, martingale = law.regret_per_round(H), law.martingale_term_per_round(H)
    assert (3 * regret, 3 * martingale) == under_law(rows, range(4), law)
    chain = dimcheck.regret(H, 3).per_round
    assert regret <= chain.game
    assert regret <= martingale <= min(chain.twice_loss_rademacher.value, chain.finite_class_bound)


def test_ghosts_cannot_be_swapped_with_the_real_past():
    joint = Law.from_rule(2, lambda past: ("x0", past or [0, 1])).with_ghosts()
    assert joint == {((z, z), (ghost, z)): Fraction(1, 4) for z in (0, 1) for ghost in (0, 1)}


@pytest.mark.parametrize("entry", ["hexagon", "thresholds:n=3"])
def test_the_json_has_the_chain_and_the_whole_law(entry, cli):
    document = cli("regret", entry, "--rounds", 4, "--json").json
    steps, chain = document["law"], document["per_round"]

    def rule(past):
        step = steps[0]
        for label in past:
            step = steps[next(each["next"] for each in step["outcomes"] if each["label"] == label)]
        assert step["round"] == len(past) + 1
        return step["instance"], {each["label"]: each["chance"] for each in step["outcomes"]}

    law, H = Law.from_rule(4, rule), dimcheck.load(entry)
    assert str(law.regret_per_round(H)) == chain["game"] == chain["dual_game"]
    assert str(law.martingale_term_per_round(H)) == chain["martingale_term"]
    assert Fraction(document["minimax_regret"]) == 4 * Fraction(chain["game"])
    assert Fraction(chain["twice_loss_rademacher"]) == 2 * Fraction(document["loss_rademacher"])


def test_a_binary_game_too_long_for_a_law_is_still_decided(cli):
    run = cli("regret", "cube:n=2", "--rounds", 30, "--json")
    assert (run.status, run.json["law"]) == (0, None)
    assert Fraction(run.json["per_round"]["martingale_term"]) == Fraction(run.json["minimax_regret"]) / 30


def assert_bounds_hold(rough, exact, H):
    for name, bounds in rough.per_round.quantities.items():
        assert bounds.lower <= exact.per_round.quantities[name].value <= bounds.upper
    if rough.law is not None:
        assert rough.law.regret_per_round(H) == rough.per_round.game.lower
    assert rough.decided == (rough.obstacle is None)
    json.dumps(rough.to_json())


@pytest.mark.parametrize(
    ("module", "name", "limit"),
    [
        (label_game, "MEMO_BYTES", 1),
        (label_game, "MEMO_BYTES", 12_000),
        (partitions, "_MOST_CELLS", 1),
        (partitions, "_MOST_CELLS", 50),
        (payoffs, "_MOST_PATHS", 20),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_no_memory_gives_bounds_that_hold(seed, module, name, limit, monkeypatch):
    H = dimcheck.load(f"noise:m=8,n=4,labels=3,seed={seed}")
    exact = dimcheck.regret(H, 5)
    monkeypatch.setattr(module, name, limit)
    rough = dimcheck.regret(H, 5)
    assert_bounds_hold(rough, exact, H)
    assert "memory" in rough.obstacle


def test_no_time_gives_bounds_that_hold(cli):
    H = dimcheck.load("hexagon")
    assert_bounds_hold(dimcheck.regret(H, 6, timeout=1e-9), dimcheck.regret(H, 6), H)
    run = cli("regret", "noise:m=30,n=9,labels=4", "--rounds", 40, "--timeout", 0.5)
    assert run.status == 3 and run.out.count("undecided, between") == 6 and "worst-case law:" not in run.out


def test_one_round_needs_no_search_however_many_labels():
    result = dimcheck.regret(dimcheck.ConceptClass(np.arange(5000)[:, np.newaxis], as_labels=True), 1)
    assert result.decided and result.per_round.martingale_term == Fraction(4999, 5000)


@pytest.mark.parametrize(
    ("owner", "name", "message"),
    [
        (LabelGame, "value", "differs from the dual"),
        (Law, "regret_per_round", "law failed its check"),
        (Law, "martingale_term_per_round", "chain fails"),
    ],
)
def test_a_disagreement_is_a_fault(owner, name, message, monkeypatch):
    monkeypatch.setattr(owner, name, lambda *arguments: Fraction(1, 7))
    with pytest.raises(dimcheck.InternalFault, match=message):
        dimcheck.regret(THREE, 2)


def test_labels_cannot_drive_the_terminal(cli, tmp_path):
    dimcheck.ConceptClass([["a\x1b[2J"], ["b"], ["c"]], instances=["x\x1b"]).save(tmp_path / "odd.json")
    run = cli("regret", tmp_path / "odd.json", "--rounds", 2)
    assert run.status == 0 and "\x1b" not in run.out and "a\\x1b[2J: 1/3" in run.out


def test_a_partial_class_is_refused_with_advice_that_works(cli):
    command = "regret", "noise:m=5,n=3,holes=0.2", "--rounds", 2
    run = cli(*command)
    assert run.status == 2 and run.err.count("\n") == 1 and "--undefined-as" in run.err
    assert cli(*command, "--undefined-as", "?").status == cli(*command, "--complete-only").status == 0


def coins(rounds, offered=(0, 1)):
    return Law.from_rule(rounds, lambda past: ("x0", offered))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: coins(0), "at least one round"),
        (lambda: coins(1, []), "positive weight"),
        (lambda: coins(1, {0: -1, 1: 2}), "cannot give"),
        (lambda: coins(1, {0: "much"}), "not a rational"),
        (lambda: coins(1, {0: 1 / 3, 1: 2 / 7}), "too many digits"),
        (lambda: coins(2).after(5), "never gives"),
        (lambda: coins(2).after(0, 1), "ends with round 2"),
        (lambda: coins(9).with_ghosts(), "too many to list"),
        (lambda: dimcheck.regret(THREE, 16).law.paths(), "too many to list"),
        (lambda: coins(1).regret_per_round("cube:n=1"), "on a table"),
        (lambda: coins(1).regret_per_round(dimcheck.ConceptClass([[0]], instances="a")), "no instance"),
    ],
)
def test_bad_laws_are_named(call, message):
    with pytest.raises(dimcheck.InputError, match=message):
        call()
