"""The CNF encodings and the SAT back end."""

import hashlib
import random
import threading
from itertools import product

import brute
import numpy as np
import pytest
from pysat.solvers import Glucose42

import dimcheck
from dimcheck import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.model.clauses import Clauses
from dimcheck.model.counters import at_least
from dimcheck.solvers import sat
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import check

SHAPES = ("indifferent-shape:2,1", "indifferent-shape:1,2")


def sat_depth(rows, kind):
    return dimcheck.depth(ConceptClass(rows), kind, backend="sat").value


def drawn(seed, height, width, labels=2, holes=0.0):
    r = random.Random(seed)
    rows = (
        [None if r.random() < holes else r.randrange(labels) for _ in range(width)] for _ in range(height)
    )
    return list(dict.fromkeys(map(tuple, rows)))


@pytest.mark.parametrize("kind", ["littlestone", "lcl", "branching", "natarajan", "graph", "ds", *SHAPES])
def test_agrees_when_concepts_share_patterns(kind):
    for seed, (labels, holes) in enumerate(product((2, 3, 5), (0, 0.2))):
        rows = drawn(seed, 36, 6 if labels == 2 else 4, labels, holes)
        assert len(rows) >= 24
        assert sat_depth(rows, kind) == brute.depth(rows, kind), rows


def test_implied_clauses_of_indifference_lose_no_tree():
    """The cut of a planted tree has nothing to spare, and any changed cell may or may not break it."""
    answers = set()
    for seed in range(12):
        r = random.Random(seed)
        rows = [[r.randrange(3) for _ in range(7)] for _ in range(8)]
        for fork, leaf in product(range(1, 8), range(8)):
            height = 4 - fork.bit_length()
            if (leaf + 8) >> height == fork:
                rows[leaf][: fork - 1] = rows[(fork << height) - 8][: fork - 1]
                rows[leaf][fork - 1] = leaf >> (height - 1) & 1
        assert sat_depth(rows, "indifferent-littlestone") == 3
        rows[r.randrange(8)][r.randrange(7)] = r.choice((3, None))
        found = dimcheck.depth(rows, "indifferent-littlestone", backend="smt").value
        assert sat_depth(rows, "indifferent-littlestone") == found
        answers.add(found)
    assert answers == {2, 3}


@pytest.mark.parametrize("flip", list(product((0, 1), repeat=3)))
def test_the_edge_order_of_an_indifferent_tree_is_free(flip):
    rows = np.array([[1, 0, 1], [1, 1, 0], [0, 0, 1], [0, 1, 1]]) ^ flip
    assert sat_depth(rows, "indifferent-littlestone") == 2


@pytest.mark.parametrize("rows", [["00", "01", "12", "13"], ["00", "10", "21", "31"]])
def test_a_multiclass_block_may_ask_in_either_order(rows):
    assert sat_depth(map(list, rows), "lcl") == 2


def test_branching_needs_leaves_defined_throughout():
    assert sat_depth([[0, 0, None], [0, 1, None], [1, 0, 0], [1, 0, 1]], "branching") == 1


@pytest.mark.parametrize("count", range(7))
def test_counter_and_ladder_mean_what_they_say(count):
    counter, ladder = Clauses(1000), Clauses(1000)
    at_least(counter, counter.variables(5), count)
    groups = (np.arange(5) >= count).astype(int)
    ladder.at_most_one(ladder.variables(5), groups)
    with Glucose42(counter) as counts, Glucose42(ladder) as climbs:
        for bits in product((0, 1), repeat=5):
            literals = [v if bit else -v for v, bit in enumerate(bits, 1)]
            assert counts.solve(literals) == (sum(bits) >= count)
            assert climbs.solve(literals) == (max(sum(bits[:count]), sum(bits[count:])) <= 1)


def test_a_tiny_query_starts_no_process_on_any_thread(monkeypatch):
    monkeypatch.setattr(sat, "run_in_child", None)
    found = [sat_depth(drawn(0, 12, 5), "littlestone")]
    thread = threading.Thread(target=lambda: found.append(sat_depth(drawn(0, 12, 5), "littlestone")))
    thread.start()
    thread.join()
    assert found == [brute.depth(drawn(0, 12, 5), "littlestone")] * 2


def test_the_plain_formula_refutes_an_indifferent_tree_in_a_child():
    H = dimcheck.load("sparse:n=16,k=3")
    claim = sat.decide(H, kind_named("indifferent-littlestone"), 4, Settings("sat", prove=True))
    assert (claim.side, claim.value, claim.evidence["plain"]) == ("at_most", 3, True)
    check(H, [claim])


def test_time_running_out_is_no_answer():
    result = dimcheck.depth(drawn(1, 300, 40), "lcl", backend="sat", timeout=1)
    assert result.lower < result.upper == 8


def test_an_oversized_formula_is_undecided():
    H = dimcheck.load("cube:n=14")
    with pytest.raises(dimcheck.Undecided, match=r"over the limit of [\d,]+ clauses"):
        sat.decide(H, kind_named("littlestone"), 14, Settings("sat"))


def encoding_hash(name):
    """Stored proofs fit only the very formulas that they were made for, and this is a hash of some."""

    def table(height, width, labels):
        cells = hashlib.shake_128(b"table").digest(height * width)
        holes = 0 if kind.needs_total else 8
        return np.array([None if c < holes else c % labels for c in cells]).reshape(height, width).tolist()

    digest, kind = hashlib.sha256(), kind_named(name)
    questions = {(12, 5, 2): 1, (20, 8, 3): 2, (70, 30, 2): 3, (40, 16, 6): 2, (90, 32, 2): 4}
    variants = [{}, *getattr(kind, "relaxations", ())]
    for (sizes, size), options, implied in product(questions.items(), variants, (False, True)):
        if size <= min(kind.largest, kind.counting_bound(H := ConceptClass(table(*sizes)))):
            kind.clauses(cnf := Clauses(10**7), H, size, {**options, "implied": implied})
            digest.update(np.concatenate(cnf.blocks).astype("<i4").tobytes())
    return digest.hexdigest()[:16]


RELEASED_ENCODINGS = {
    "littlestone": "cd7896ea20411801",
    "lcl": "9cfecfc59cb3f56d",
    "lcll": "d0a4668337d4ef09",
    "shape:2,1": "40ecc0c5e4c47476",
    "indifferent-littlestone": "3ab1599132266339",
    "indifferent-lcll": "c7d8276120f1f145",
    "indifferent-shape:2,1": "e2a05fc0e28ee50a",
    "branching": "24649c042b5a63be",
    "mistakes:3": "46c0b42a8e9d43d0",
    "natarajan": "638eca7a19ab5099",
    "graph": "fae4e77626f3e47d",
    "ds": "4c24f7de2487ba25",
    "star": "ab200e60a905b0f5",
    "teaching": "1b6521d116547317",
    "fat:1": "28e83205c74eb6b6",
}


@pytest.mark.parametrize("name", RELEASED_ENCODINGS)
def test_a_released_encoding_never_changes(name):
    """To change one, raise ENCODING and retire the old version in the migration. Do not just edit a hash."""
    assert encoding_hash(name) == RELEASED_ENCODINGS[name]
