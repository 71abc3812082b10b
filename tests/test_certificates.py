"""Certificates: altered ones are rejected, and stronger ones are never lost."""

import copy
import json
import random

import brute
import numpy as np
import pytest
from dimcheck.checker.witnesses import check_witness

import dimcheck
from dimcheck.api.certificate_file import CertificateFile
from dimcheck.checker import block_cases, cases
from dimcheck.dimensions import kind_named
from dimcheck.errors import OutOfTime
from dimcheck.model.fields import unpack
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.accelerators import search
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.solvers.settings import Settings
from dimcheck.structures.claim import Claim, pack
from dimcheck.structures.witness import build_set

PROOFS = [
    ("intervals:n=12", "littlestone"),
    ("intervals:n=7", "lcl"),
    ("paley:p=41", "lcl"),
    ("noise:m=60,n=7,labels=3,seed=1", "lcl"),
    ("noise:m=130,n=6,labels=3,seed=0", "lcll"),
    ("sparse:n=12,k=3", "lcll"),
    ("paley:p=19", "indifferent-littlestone"),
    ("sparse:n=6,k=2", "branching"),
]


def certified(entry, kind, **options):
    H = dimcheck.load(entry)
    return H, dimcheck.certify(H, kind, **{"backend": "search", **options}).to_json()


def rejects(H, document, match=None):
    with pytest.raises(dimcheck.Rejected, match=match):
        dimcheck.verify(H, document)


def numbers(evidence, key):
    return np.frombuffer(unpack(evidence, key), "<i4").tolist()


def packed(values):
    return pack(np.array(values, "<i4").tobytes())


@pytest.mark.parametrize("backend", ["search", "sat"])
@pytest.mark.parametrize("kind", [*TREE_KINDS, "branching", "natarajan", "graph", "ds"])
def test_a_bound_moved_by_one_is_rejected(kind, backend):
    H, document = certified("intervals:n=5", kind, backend=backend)
    for index, claim in enumerate(document["claims"]):
        side, step = ("at_least", 1) if "at_least" in claim else ("at_most", -1)
        altered = copy.deepcopy(document)
        altered["claims"][index][side] += step
        rejects(H, altered)


@pytest.mark.parametrize("kind", [*TREE_KINDS, "branching"])
def test_any_changed_label_or_leaf_is_rejected(kind):
    H, document = certified("intervals:n=7", kind)
    witness = document["claims"][0]["witness"]
    for index in range(len(witness["labels"])):
        witness["labels"][index] ^= 1
        rejects(H, document)
        witness["labels"][index] ^= 1
    witness["concepts"][0] = witness["concepts"][1]
    rejects(H, document, "does not follow the path")
    witness["concepts"][0] = "nobody"
    rejects(H, document, "no instance or concept 'nobody'")


def test_a_plain_tree_does_not_pass_for_an_indifferent_one():
    H, document = certified("cube:n=3", "littlestone")
    claim = document["claims"][0]
    claim["kind"] = "indifferent-littlestone"
    rejects(H, document, "does not fit")
    witness = claim["witness"]
    witness["indifferent"] = True
    witness["rows"] = [[H.label(h, x) for x in witness["instances"]] for h in witness["concepts"]]
    rejects(H, document, "which comes earlier")


def test_an_order_that_runs_against_the_tree_is_rejected():
    H, document = certified("thresholds:n=7", "branching")
    witness = document["claims"][0]["witness"]
    witness["order"].reverse()
    witness["rows"] = [row[::-1] for row in witness["rows"]]
    rejects(H, document, "which comes earlier")


@pytest.mark.parametrize(("entry", "kind"), PROOFS)
def test_a_dropped_case_and_a_cut_proof_are_rejected(entry, kind):
    H, document = certified(entry, kind)
    evidence = document["claims"][-1]["evidence"]
    listed, lemmas = numbers(evidence, "cases"), numbers(evidence, "lemmas")
    assert listed or lemmas
    if listed:
        second_root = next(i for i in range(2, len(listed), 2) if listed[i] == 0)
        alterations = [
            {"cases": packed(listed[second_root:])},
            {"cases": packed(listed[: len(listed) // 4 * 2])},
        ]
    else:
        starts = [0]
        while starts[-1] < len(lemmas):
            starts.append(starts[-1] + 2 + 2 * lemmas[starts[-1]] + 2 * lemmas[starts[-1] + 1])
        alterations = [{"lemmas": packed(lemmas[:end])} for end in (starts[-2], starts[len(starts) // 2], 0)]
    for alteration in alterations:
        document["claims"][-1]["evidence"] = {**evidence, **alteration}
        rejects(H, document, "missing|left open")


def test_no_proof_from_a_neighbouring_class_refutes_a_true_depth():
    """Real proofs, whole or padded with cases, against a class with one more concept and a deeper tree."""
    tried = 0
    for seed in range(300):
        rows, r = brute.random_rows(seed, most_concepts=18), random.Random(seed)
        H = dimcheck.ConceptClass(rows)
        for kind in map(kind_named, [*TREE_KINDS, "branching"]):
            depth = brute.depth(rows, kind.name)
            weaker = dimcheck.ConceptClass(rows[:-1] or rows)
            if not depth or len(weaker) < 2 ** sum(kind.shape(depth)):
                continue
            claim = search.decide(weaker, kind, depth, Settings("search", prove=True))
            evidence = dict(claim.evidence) or {"version": 1, "reduced": bool(seed % 2), "lemmas": packed([])}
            padding = [n for x in r.sample(range(len(rows[0])), len(rows[0])) for n in (0, x)]
            for listed in (evidence.get("cases", packed([])), packed(padding)):
                tried += claim.side == "at_most"
                with pytest.raises((dimcheck.Rejected, dimcheck.InputError)):
                    cases.check_refutation(H, kind, depth, {**evidence, "cases": listed})
    assert tried > 50


def test_close_pairs_certify_and_cannot_be_borrowed():
    H, document = certified("noise:m=80,n=30,seed=1", "indifferent-lcll", at_most=2)
    claim = Claim.refuted("indifferent-lcll", 3, "cases", version=1, pairs=True)
    cases.check_refutation(H, kind_named(claim.kind), 3, claim.evidence)
    dimcheck.verify(H, document, at_most=2)
    with pytest.raises(dimcheck.Rejected):
        cases.check_refutation(
            dimcheck.load("example_3_3:depth=3"), kind_named(claim.kind), 3, claim.evidence
        )


def test_a_relation_needs_its_source():
    H, document = certified("sparse:n=16,k=3", "indifferent-littlestone", backend="auto")
    _, source, relation = document["claims"]
    assert (source["kind"], relation["basis"]) == ("littlestone", "relation")
    dimcheck.verify(H, document, exactly=3)
    rejects(H, {**document, "claims": [relation]}, "no earlier claim")
    rejects(H, {**document, "claims": [source, {**relation, "at_most": 2}]}, "does not follow")
    rejects(
        H, {**document, "claims": [source, {**relation, "kind": "graph", "at_most": 2}]}, "does not follow"
    )


def test_a_certificate_of_another_class_is_rejected(cli, tmp_path):
    cli("certify", "thresholds:n=7", "--kind", "lcl", "-o", tmp_path / "c.json")
    run = cli("verify", "thresholds:n=8", tmp_path / "c.json")
    assert run.status == 1
    assert "another class (concepts 8 there and 9 here" in run.err


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"claims": []},
        {"claims": [{"kind": "lcl", "at_most": 10**9, "basis": "counting"}]},
        {"claims": [{"kind": "lcl", "at_most": 1, "basis": "unrecorded"}]},
        {"claims": [{"kind": "lcl", "at_most": 1, "basis": "cases", "evidence": {"version": 1}}]},
        {"claims": [{"kind": "lcl", "at_least": 1, "basis": "witness"}]},
        {"claims": [{"kind": "lcl", "at_least": 60, "basis": "witness", "witness": {"shape": [60]}}]},
        {"claims": [{"kind": "depth", "at_most": 1, "basis": "counting"}]},
    ],
)
def test_a_malformed_certificate_is_bad_input(change, cli, tmp_path):
    _, document = certified("thresholds:n=7", "lcl")
    (tmp_path / "c.json").write_text(json.dumps({**document, **change}))
    run = cli("verify", "thresholds:n=7", tmp_path / "c.json")
    assert (run.status, run.err.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("claim", "status", "follows"),
    [
        (["--at-least", 3], 0, ["--at-least", 3]),
        (["--at-least", 5], 1, ["--at-most", 4]),
        (["--at-most", 4], 0, ["--at-most", 4]),
        (["--at-most", 2], 1, ["--at-least", 3]),
        (["--at-least", 0], 0, ["--at-least", 0]),
        (["--at-least", 10**12], 1, ["--at-most", 4]),
        ([], 0, ["--exactly", 4]),
    ],
)
def test_one_claim_or_its_opposite_is_certified(claim, status, follows, cli, tmp_path):
    path = tmp_path / "c.json"
    assert cli("certify", "intervals:n=7", "--kind", "littlestone", *claim, "-o", path).status == status
    assert cli("verify", "intervals:n=7", path, *follows).status == 0
    assert cli("verify", "intervals:n=7", path, "--exactly", 5).status == 1


def test_a_stronger_certificate_is_not_replaced(cli, tmp_path):
    path, command = tmp_path / "c.json", ("certify", "intervals:n=12", "--kind", "littlestone")
    cli(*command, "-o", path)
    before = path.read_bytes()
    assert "kept the stronger" in cli(*command, "--at-least", 2, "-o", path).out
    assert path.read_bytes() == before


def test_bounds_from_two_runs_are_joined(cli, tmp_path):
    path, command = tmp_path / "c.json", ("certify", "intervals:n=12", "--kind", "littlestone")
    cli(*command, "--at-most", 5, "-o", path)
    cli(*command, "--at-least", 5, "-o", path)
    assert cli("verify", "intervals:n=12", path, "--exactly", 5).status == 0


def test_a_false_stronger_certificate_is_replaced(cli, tmp_path):
    path, (_, document) = tmp_path / "c.json", certified("intervals:n=12", "littlestone")
    document["claims"][-1]["at_most"] = 4
    path.write_text(json.dumps(document))
    cli("certify", "intervals:n=12", "--kind", "littlestone", "-o", path)
    assert cli("verify", "intervals:n=12", path, "--exactly", 5).status == 0


def test_resuming_asks_only_what_is_open(monkeypatch):
    H, asked, quickly = dimcheck.load("intervals:n=12"), [], search.decide_quickly
    start = dimcheck.certify(H, "littlestone", at_least=5)
    monkeypatch.setattr(search, "decide_quickly", lambda *a: asked.append(a[2]) or quickly(*a))
    dimcheck.verify(H, dimcheck.certify(H, "littlestone", resume=start), exactly=5)
    assert asked == [6]
    forged = start.to_json()
    forged["claims"][-1]["at_most"] = 5
    with pytest.raises(dimcheck.Rejected):
        dimcheck.certify(H, "littlestone", resume=forged)


def test_a_time_out_leaves_a_certificate_of_the_bounds(cli, tmp_path):
    path, entry = tmp_path / "c.json", "noise:m=3000,n=150,seed=1"
    assert cli("certify", entry, "--kind", "lcl", "--timeout", 1.5, "-o", path).status == 3
    (result,) = cli("verify", entry, path, "--json").json["results"]
    assert result["lower"] < result["upper"]


def test_the_class_file_is_never_overwritten(cli, tmp_path):
    path = tmp_path / "class.json"
    path.write_text("[[0], [1]]")
    assert cli("certify", path, "--kind", "lcl", "-o", path).status == 2
    assert path.read_text() == "[[0], [1]]"


def with_claims(H, *claims):
    return {**dimcheck.certify(H, "lcl", at_least=0).to_json(), "claims": list(claims)}


@pytest.mark.parametrize(
    ("listed", "lemmas", "problem"),
    [
        ([0, 0] * 3, [], "listed twice"),
        ([n for depth in range(9) for n in (depth, 0)], [], "impossible depth"),
        ([], [n for x in range(5) for n in (2, 0, x, 0, x, 0)], "more than 3 lemmas"),
    ],
)
def test_a_padded_case_analysis_is_refused(listed, lemmas, problem, monkeypatch):
    monkeypatch.setattr(block_cases, "_MOST_LEMMAS", 3)
    H = dimcheck.load("cube:n=5")
    evidence = {"version": 1, "reduced": False, "cases": packed(listed), "lemmas": packed(lemmas)}
    claim = {"kind": "shape:2,1", "at_most": 1, "basis": "cases", "evidence": evidence}
    with pytest.raises(dimcheck.InputError, match=problem):
        dimcheck.verify(H, with_claims(H, claim))


@pytest.mark.parametrize("kind", ["lcl", "branching"])
def test_a_class_too_large_for_the_checker_is_undecided(kind):
    H = dimcheck.ConceptClass(np.arange(50_000)[:, None] >> np.arange(2))
    evidence = {"version": 1, "reduced": False, "cases": packed([]), "lemmas": packed([])}
    with pytest.raises(dimcheck.Undecided, match="too many concepts times labels"):
        cases.check_refutation(H, kind_named(kind), 2, evidence)


def test_too_many_claims_or_entries_are_refused(tmp_path):
    H, path = dimcheck.load("cube:n=2"), tmp_path / "c.json"
    with pytest.raises(dimcheck.InputError, match="5,000 claims"):
        dimcheck.verify(H, with_claims(H, *[{"kind": "lcl", "at_most": 2, "basis": "counting"}] * 5001))
    path.write_text('{"claims": [' + "{}," * 5_000_000 + "{}]}")
    with pytest.raises(dimcheck.InputError, match="memory for its entries"):
        dimcheck.verify(H, path)


def test_a_large_witness_obeys_the_deadline():
    H, kind = dimcheck.load("cube:n=1"), kind_named("ds")
    small, large = (build_set(H, H.instances, H.concepts * copies) for copies in (1, 5000))
    with time_limit(None) as deadline:
        deadline.cancel()
        check_witness(H, kind, small)
        with pytest.raises(OutOfTime):
            check_witness(H, kind, large)


def test_a_false_stronger_certificate_is_replaced_even_when_time_is_up(tmp_path, monkeypatch):
    monkeypatch.setattr("dimcheck.api.certificate_file._LAST_GLANCE_SECONDS", 60)
    path, (H, document) = tmp_path / "c.json", certified("intervals:n=5", "littlestone")
    true = dimcheck.verify(H, document)
    document["claims"][-1]["at_most"] -= 1
    path.write_text(json.dumps(document))
    with time_limit(None) as deadline:
        deadline.cancel()
        CertificateFile(H, path).add(true)
    assert dimcheck.verify(H, path) == true


def test_packed_evidence_is_unpacked_up_to_a_limit():
    data = random.Random(0).randbytes(100_000)
    assert unpack({"proof": pack(data)}, "proof", len(data)) == data
    with pytest.raises(dimcheck.InputError, match="unpacks to more than"):
        unpack({"proof": pack(data)}, "proof", len(data) - 1)


def test_the_hint_about_another_class_stays_short():
    H, document = certified("cube:n=2", "lcl")
    with pytest.raises(dimcheck.Rejected) as rejection:
        dimcheck.verify(H, {**document, "class_hash": "", "class": {"a" * 999: 1, "b": "?" * 999}})
    assert len(str(rejection.value)) < 300


def test_verify_does_not_ignore_a_kind(cli, tmp_path):
    path = tmp_path / "c.json"
    cli("certify", "cube:n=2", "--kind", "lcl", "-o", path)
    runs = [cli("verify", "cube:n=2", path, "--kind", kind) for kind in ("lcl", "littlestone", "nonsense")]
    assert [run.status for run in runs] == [0, 1, 2]


@pytest.mark.parametrize("depth", [1.5, "2", -1])
def test_a_depth_is_a_whole_number(depth):
    with pytest.raises(dimcheck.InputError, match="whole number"):
        dimcheck.certify("cube:n=3", "lcl", at_least=depth)
