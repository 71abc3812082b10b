"""The default search for natarajan, graph and ds, and the checker of its proofs."""

import random
import zlib
from dataclasses import replace

import brute
import numpy as np
import pytest
from dimcheck.checker.claims import check_claims
from dimcheck.encodings import peeling, reductions

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected
from dimcheck.dimensions import kind_named
from dimcheck.model.fields import unpack
from dimcheck.solvers.accelerators import shattered_sets
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim, pack

SET_KINDS = ("natarajan", "graph", "ds")
PROVE = Settings(prove=True)


def classes(count):
    for seed in range(count):
        yield brute.random_rows(seed, 45 if seed % 3 else 14, 5)


def decide_every_depth(rows, name):
    """Checks each claim, and that a refutation does not pass for the depth that does exist."""
    H, kind, truth = ConceptClass(rows), KINDS[name], brute.depth(rows, name)
    claims = [shattered_sets.decide(H, kind, d, PROVE) for d in range(1, kind.counting_bound(H) + 1)]
    check_claims(H, claims)
    for depth, claim in enumerate(claims, 1):
        assert (claim.side, claim.value) == (
            ("at_least", depth) if depth <= truth else ("at_most", depth - 1)
        )
        if claim.side == "at_most" and truth:
            with pytest.raises(Rejected):
                check_claims(H, [replace(claim, value=truth - 1)])
    return {claim.evidence.get("method", claim.basis) for claim in claims}


@pytest.mark.parametrize("name", SET_KINDS)
def test_agrees_with_brute_force_and_proves_it(name):
    methods = set().union(*(decide_every_depth(rows, name) for rows in classes(90)))
    assert methods == {"witness", "lcl", "peeling" if name == "ds" else "derived"}


@pytest.mark.parametrize("name", SET_KINDS)
def test_many_labels(name):
    for seed in range(4):
        r = random.Random(seed)
        rows = list({tuple(r.randrange(k) for k in (200, 150, 9, 3)) for _ in range(160)})
        decide_every_depth(rows[: 160 if name == "graph" else 60], name)


@pytest.mark.parametrize("name", SET_KINDS)
def test_answers_stand_when_room_is_short(name, monkeypatch):
    monkeypatch.setattr(reductions, "_MOST_CELLS", 1)
    monkeypatch.setattr(reductions, "_MOST_LABELS_TO_PAIR", 2)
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


@pytest.fixture(scope="module")
def peeled():
    r = random.Random(1)
    H = ConceptClass([[r.randrange(3) for _ in range(8)] for _ in range(40)])
    claim = shattered_sets.decide(H, kind_named("ds"), 4, PROVE)
    return H, claim, unpack(claim.evidence, "columns")


def test_no_case_can_be_dropped_or_added(peeled):
    H, claim, columns = peeled
    check_claims(H, [claim])
    end = b"\xff" * 4
    cases = [i for i in range(0, len(columns) - 4, 4) if columns[i : i + 4] != end == columns[i + 4 : i + 8]]
    assert len(cases) > 5
    for altered in (end, columns[:-4], columns + end, *(columns[:i] + columns[i + 8 :] for i in cases[:8])):
        with pytest.raises(Rejected):
            check_claims(H, [replace(claim, evidence={**claim.evidence, "columns": pack(altered)})])


@pytest.mark.parametrize(
    "evidence",
    [
        {},
        {"version": 2},
        {"method": "guess"},
        {"method": "peeling"},
        {"method": "peeling", "columns": pack(b"abc")},
    ],
)
def test_malformed_evidence_is_bad_input(peeled, evidence):
    with pytest.raises(InputError):
        check_claims(peeled[0], [replace(peeled[1], evidence={"version": 1, **evidence})])


def test_the_steps_that_stored_proofs_rely_on_never_change(peeled):
    H, _, columns = peeled
    derived = [reductions.reduce_to_vc(H, KINDS[name], 4).derived.digest[7:19] for name in SET_KINDS[:2]]
    assert (derived, zlib.crc32(columns)) == (["3ed1c49788da", "c430de81414a"], 1968866650)


def test_a_method_serves_only_the_kinds_it_bounds():
    hexagon = dimcheck.load("hexagon")
    natarajan = shattered_sets.decide(hexagon, kind_named("natarajan"), 2, PROVE)
    star = ConceptClass([[0, 0], [0, 1], [1, 0], [2, 2]])
    assert [brute.depth(star.rows(), name) for name in ("graph", "lcl", "ds")] == [2, 1, 1]
    no_block = shattered_sets.engine.decide(star, kind_named("lcl"), 2, replace(PROVE, backend="search"))
    for H, claim in (
        (hexagon, replace(natarajan, kind="ds")),
        (star, replace(shattered_sets.decide(star, kind_named("ds"), 2, PROVE), kind="graph")),
        (star, Claim.refuted("graph", 2, "cases", version=1, method="lcl", lcl=dict(no_block.evidence))),
    ):
        with pytest.raises(Rejected, match="does not bound"):
            check_claims(H, [claim])


def test_peeling_keeps_lines_apart_when_patterns_die_out():
    cube = [(x, y, z) for x in (0, 4) for y in (0, 1) for z in (0, 2)]
    strays = [(x, y, 1) for x in (0, 4) for y in (0, 2)] + [(x, 0, z) for x in (1, 2, 3) for z in range(4)]
    H = ConceptClass(sorted([*cube, *strays, (1, 2, 0), (2, 2, 0)]))
    prospect = peeling.Prospect.at_start(H, 3)
    for others in ([False, True, True], [False, True]):
        prospect = prospect.choosing(0, np.array(others))
    assert [H.rows()[row] for row in prospect.rows[prospect.cells[0] > 0]] == cube
    assert dimcheck.depth(H, "ds").value == 3
