"""Whether given instances are shattered."""

import re
from itertools import combinations, permutations

import brute
import pytest

import dimcheck
from dimcheck import ConceptClass
from dimcheck.dimensions.shape import position_count

INTERVALS = 'instance = { x = "real" }\nconcept = { a = "real", b = "real" }\nlabel = "a <= x <= b"\n'


@pytest.mark.parametrize("kind", ["vc", "natarajan", "graph", "ds"])
def test_sets_agree_with_the_definitions(kind):
    for seed in range(0, 40, 2) if kind == "vc" else range(20):
        rows = brute.random_rows(seed, 30, 4)
        H = ConceptClass(rows)
        for size in (1, 2, 3):
            for columns in combinations(reversed(range(len(rows[0]))), size):
                result = dimcheck.shatter(H, columns, kind)
                assert result.shattered == brute.shatters(brute.defined_on(rows, columns), size, kind)
                assert result.missing or result.witness.instances == tuple(f"x{x}" for x in columns)


@pytest.mark.parametrize(
    ("kind", "depth"),
    [
        ("lcl", 2),
        ("lcl", 3),
        ("indifferent-littlestone", 2),
        ("indifferent-shape:1,2", 2),
        ("littlestone", 2),
    ],
)
def test_some_sequence_is_shattered_exactly_when_a_tree_exists(kind, depth):
    count, answers = position_count(brute.shape_of(kind, depth)), set()
    for rows in [*(brute.random_rows(seed, 24, 5) for seed in range(30)), dimcheck.load("cube:n=5").rows()]:
        H, columns = ConceptClass(rows), list(range(len(rows[0])))
        sequences = set(permutations(columns * (1 + (kind == "littlestone")), count))
        answer = any(dimcheck.shatter(H, sequence, kind).shattered for sequence in sorted(sequences))
        assert answer == brute.has_witness(rows, kind, depth), rows
        answers.add(answer)
    assert answers == {True, False}


def test_a_missing_pattern_is_really_missing():
    seen = 0
    for seed in range(0, 80, 4):
        rows = brute.random_rows(seed, 20, 4)
        result = dimcheck.shatter(rows, range(len(rows[0])))
        if not result.shattered and "label" not in result.missing:
            pattern = re.findall(r"(\d) at x(\d)", result.missing)
            assert not any(all(row[int(x)] == int(y) for y, x in pattern) for row in rows)
            seen += 1
    assert seen > 3


def test_order_matters_with_more_labels():
    rows = [[0, 0], [0, 1], [1, 2], [1, 3]]
    assert dimcheck.shatter(rows, ["x0", "x1"]).shattered
    result = dimcheck.shatter(rows, ["x1", "x0"])
    assert result.missing == "no concept has 0 at x1, 1 at x0"
    with pytest.raises(TypeError):
        bool(result)


def test_thousands_of_instances():
    result = dimcheck.shatter("thresholds:n=1500", range(1500))
    assert result.missing == "no concept has 1 at x0, 0 at x1"


def test_the_command(cli):
    yes, no = (
        cli("shatter", "hexagon", "x0", "x1", "--kind", "ds"),
        cli("shatter", "thresholds:n=7", "x1", "x4"),
    )
    assert yes.status == 0 and yes.out.startswith("class: 6 concepts") and "is shattered" in yes.out
    assert no.status == 1 and "no concept has 1 at x1, 0 at x4" in no.out
    run = cli("shatter", "hexagon", "x0", "x1", "--kind", "natarajan", "--json")
    assert run.status == 1 and run.json["shattered"] is False and "mixtures" in run.json["missing"]
    assert cli("shatter", "cube:n=3", "x0", "x1", "x2", "x1", "x2", "--shape", "1,2").status == 0


def test_a_symbolic_class(cli, tmp_path):
    path = tmp_path / "intervals.toml"
    path.write_text(INTERVALS)
    assert cli("shatter", path, "--", "-1", "0.5").status == 0
    assert cli("shatter", path, "1", "2", "--kind", "graph").status == 0
    run = cli("shatter", path, "1", "2", "3", "--kind", "vc")
    assert run.status == 1 and "1 at x=1, 0 at x=2, 1 at x=3" in run.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cube:n=3 x0 x9", "no instance 'x9'"),
        ("cube:n=3 x0 x1 --kind littlestone", "1, 3, 7"),
        ("cube:n=3 x0 --kind branching", "use lcl"),
        ("cube:n=3 x0 x0 --kind ds", "named twice"),
        ("cube:n=3 x0 --kind lcl --shape 1", "either"),
        ("hexagon x0 --kind vc", "binary"),
        ("cube:n=3", "X..."),
    ],
)
def test_bad_input(arguments, cause, cli):
    run = cli("shatter", *arguments.split())
    assert run.status == 2 and cause in run.err
