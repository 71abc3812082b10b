"""The default search for shattered sets, and the checker of its proofs."""

import random
from dataclasses import replace

import brute
import numpy as np
import pytest

import dimcheck
from dimcheck import ConceptClass, Rejected
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.cubes import Cubes, together
from dimcheck.model.fields import unpack
from dimcheck.solvers.accelerators import derived_table, peeling, shattered_sets
from dimcheck.solvers.choice import decide
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import check, pack

SET_KINDS = ("natarajan", "graph", "ds")
ALL_KINDS = (*SET_KINDS, "fat:1/2", "fat:1")
PROVE = Settings(prove=True)


def classes(count):
    for seed in range(count):
        yield brute.random_rows(seed, 45 if seed % 3 else 14, 5)


def decide_every_depth(rows, name):
    """Checks each claim, and that a refutation does not pass for the depth that does exist."""
    H, kind, truth = ConceptClass(rows, as_labels=True), kind_named(name), brute.depth(rows, name)
    claims = [shattered_sets.decide(H, kind, d, PROVE) for d in range(1, kind.counting_bound(H) + 1)]
    check(H, claims)
    for depth, claim in enumerate(claims, 1):
        assert (claim.side, claim.value) == (
            ("at_least", depth) if depth <= truth else ("at_most", depth - 1)
        )
        if claim.side == "at_most" and truth:
            with pytest.raises(Rejected):
                check(H, [replace(claim, value=truth - 1)])
    return {claim.evidence.get("method", claim.basis) for claim in claims}


@pytest.mark.parametrize("name", ALL_KINDS)
def test_agrees_with_brute_force_and_proves_it(name):
    methods = set().union(*(decide_every_depth(rows, name) for rows in classes(90)))
    assert methods - {"blocks"} == {"witness", "peeling" if name == "ds" else "splits"}
    assert "blocks" in methods or name == "fat:1"


@pytest.mark.parametrize("name", SET_KINDS)
def test_many_labels(name):
    for seed in range(4):
        r = random.Random(seed)
        rows = list({tuple(r.randrange(k) for k in (200, 150, 9, 3)) for _ in range(160)})
        decide_every_depth(rows[: 160 if name == "graph" else 60], name)


@pytest.mark.parametrize("name", ALL_KINDS)
def test_answers_stand_when_room_is_short(name, monkeypatch):
    monkeypatch.setattr(derived_table, "_MOST_CELLS", 1)
    monkeypatch.setattr(derived_table, "_MOST_PARTS_TO_PAIR", 2)
    monkeypatch.setattr(shattered_sets, "_MANY_CELLS", 0)
    monkeypatch.setattr(peeling, "_CELLS_AT_ONCE", 1)
    monkeypatch.setattr(shattered_sets, "_CASES_BEFORE_RELATIONS", 0)
    for rows in list(classes(24))[1::2]:
        decide_every_depth(rows, name)


@pytest.mark.parametrize(
    ("entry", "values"), [("hexagon", (1, 2, 2)), ("prefixes:d=3", (1, 1, 1)), ("prefixes:d=7", (1, 1, 1))]
)
def test_known_values(entry, values):
    assert tuple(dimcheck.depth(entry, name).value for name in SET_KINDS) == values


def test_a_graph_stays_sparse(tmp_path):
    path = tmp_path / "path.edges"
    path.write_text("".join(f"{v} {v + 1}\n" for v in range(20_000)))
    H = dimcheck.load(path)
    assert [dimcheck.depth(H, name).value for name in SET_KINDS] == [2, 2, 2]


def test_a_column_with_thousands_of_labels():
    cube = [(x, y, z, 0) for x in (0, 7) for y in (0, 7) for z in (0, 7)]
    H = ConceptClass([*cube, *((10 + i, 0, 0, 0) for i in range(2000))], as_labels=True)
    for name in (*SET_KINDS, "fat:2"):
        claims = [shattered_sets.decide(H, kind_named(name), size, PROVE) for size in (3, 4)]
        check(H, claims)
        assert [(c.side, c.value, c.basis) for c in claims] == [
            ("at_least", 3, "witness"),
            ("at_most", 3, "cases"),
        ]


class Pseudo(Cubes):
    """The sides are "at most a" and "above a"."""

    def separate(self, m, x, low, high):
        m.require(together(low)(x) < together(high)(x))

    def splits(self, labels, common):
        return [np.greater(labels, a).astype(int) for a in labels]


def test_a_new_kind_of_cubes_gets_the_search(monkeypatch):
    monkeypatch.setitem(dimcheck.dimensions.OWN, "pseudo", Pseudo("pseudo"))
    methods = set()
    for rows in list(classes(40))[1::2]:
        H = ConceptClass(rows, as_labels=True)
        certificate = dimcheck.certify(H, "pseudo")
        assert dimcheck.verify(H, certificate).result().value == brute.depth(rows, "fat:1/2")
        methods.add(certificate.claims[-1].evidence.get("method"))
    assert "splits" in methods


def test_no_case_of_a_peeling_can_be_dropped():
    r = random.Random(1)
    H = ConceptClass([[r.randrange(3) for _ in range(8)] for _ in range(40)])
    check(H, [claim := shattered_sets.decide(H, kind_named("ds"), 4, PROVE)])
    cases = np.frombuffer(unpack(claim.evidence, "cases"), "<i4").reshape(-1, 2)
    leaves = np.flatnonzero(np.diff(cases[:, 0], append=0) <= 0)
    assert len(leaves) > 5
    for leaf in leaves[:10]:
        evidence = {**claim.evidence, "cases": pack(np.delete(cases, leaf, axis=0).tobytes())}
        with pytest.raises(Rejected):
            check(H, [replace(claim, evidence=evidence)])


def test_a_rule_serves_only_the_kinds_it_bounds():
    hexagon = dimcheck.load("hexagon")
    star = ConceptClass([[0, 0], [0, 1], [1, 0], [2, 2]])
    assert [brute.depth(star.rows(), name) for name in ("graph", "lcl", "ds")] == [2, 1, 1]
    for H, proved, claimed in ((hexagon, "natarajan", "ds"), (star, "ds", "graph"), (star, "lcl", "graph")):
        check(H, [claim := decide(H, kind_named(proved), 2, PROVE)])
        with pytest.raises(Rejected, match=r"does not apply|do not bound"):
            check(H, [replace(claim, kind=claimed)])


def test_peeling_keeps_lines_apart_when_patterns_die_out():
    cube = [(x, y, z) for x in (0, 4) for y in (0, 1) for z in (0, 2)]
    strays = [(x, y, 1) for x in (0, 4) for y in (0, 2)] + [(x, 0, z) for x in (1, 2, 3) for z in range(4)]
    H = ConceptClass(sorted([*cube, *strays, (1, 2, 0), (2, 2, 0)]))
    case = peeling.PartialSet.empty(H.codes, 3)
    for others in ([False, True, True], [False, True]):
        case = case.choosing(0, np.array(others))
    assert [H.rows()[row] for row in case.rows[case.cells[0] > 0]] == cube
    assert dimcheck.depth(H, "ds").value == 3
