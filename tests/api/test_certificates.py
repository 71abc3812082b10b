"""Certificates: altered ones are rejected, and stronger ones are never lost."""

import json
import random

import pytest

import dimcheck
from dimcheck.api.certificate_file import CertificateFile
from dimcheck.dimensions import kind_named
from dimcheck.errors import OutOfTime
from dimcheck.model.fields import unpack
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.accelerators import trees
from dimcheck.solvers.choice import TREE_KINDS
from dimcheck.structures.claim import pack


def certified(entry, kind, **options):
    H = dimcheck.load(entry)
    return H, dimcheck.certify(H, kind, **{"backend": "search", **options}).to_json()


def rejects(H, document, match=None):
    with pytest.raises(dimcheck.Rejected, match=match):
        dimcheck.verify(H, document)


@pytest.mark.parametrize("kind", [*TREE_KINDS, "branching"])
def test_any_changed_label_or_leaf_is_rejected(kind):
    H, document = certified("intervals:n=7", kind)
    witness = document["claims"][0]["witness"]
    for index in range(len(witness["labels"])):
        witness["labels"][index] ^= 1
        rejects(H, document)
        witness["labels"][index] ^= 1
    witness["concepts"][0] = witness["concepts"][1]
    rejects(H, document, "fail a condition")
    witness["concepts"][0] = "nobody"
    rejects(H, document, "no instance or concept 'nobody'")


def test_a_plain_tree_does_not_pass_for_an_indifferent_one():
    H, document = certified("cube:n=3", "littlestone")
    claim = document["claims"][0]
    claim["kind"] = "indifferent-littlestone"
    rejects(H, document, "not the true one")
    witness = claim["witness"]
    witness["indifferent"] = True
    witness["rows"] = [[H.label(h, x) for x in witness["instances"]] for h in witness["concepts"]]
    rejects(H, document, "each of its instances once")


def test_an_order_that_runs_against_the_tree_is_rejected():
    H, document = certified("thresholds:n=7", "branching")
    witness = document["claims"][0]["witness"]
    witness["order"].reverse()
    witness["rows"] = [row[::-1] for row in witness["rows"]]
    rejects(H, document, "differ before")


def test_a_relation_needs_its_source():
    H, document = certified("sparse:n=16,k=3", "indifferent-littlestone", backend="auto")
    _, source, relation = document["claims"]
    assert (source["kind"], relation["basis"]) == ("littlestone", "relation")
    dimcheck.verify(H, document, exactly=3)
    rejects(H, {**document, "claims": [relation]}, "from the earlier claims about littlestone")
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
        {"version": 3},
        {"claims": []},
        {"claims": [{"kind": "lcl", "at_most": 10**9, "basis": "counting"}]},
        {"claims": [{"kind": "lcl", "at_most": 1, "basis": "unrecorded"}]},
        {"claims": [{"kind": "lcl", "at_most": 1, "basis": "cases", "evidence": {}}]},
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
    H, asked, quickly = dimcheck.load("intervals:n=12"), [], trees.decide_quickly
    start = dimcheck.certify(H, "littlestone", at_least=5)
    monkeypatch.setattr(trees, "decide_quickly", lambda *a: asked.append(a[2]) or quickly(*a))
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


def test_too_many_claims_or_entries_are_refused(tmp_path):
    H, path = dimcheck.load("cube:n=2"), tmp_path / "c.json"
    with pytest.raises(dimcheck.InputError, match="5,000 claims"):
        dimcheck.verify(H, with_claims(H, *[{"kind": "lcl", "at_most": 2, "basis": "counting"}] * 5001))
    path.write_text('{"claims": [' + "{}," * 5_000_000 + "{}]}")
    with pytest.raises(dimcheck.InputError, match="memory for its entries"):
        dimcheck.verify(H, path)


def test_a_large_witness_obeys_the_deadline():
    H, kind = dimcheck.load("cube:n=1"), kind_named("ds")
    small, large = (kind.witness(H, 1, H.instances, H.concepts * copies) for copies in (1, 5000))
    with time_limit(None) as deadline:
        deadline.cancel()
        kind.check_witness(H, 1, small)
        with pytest.raises(OutOfTime):
            kind.check_witness(H, 1, large)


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


def test_packed_evidence_is_unpacked_up_to_a_limit(monkeypatch):
    data = random.Random(0).randbytes(100_000)
    monkeypatch.setattr("dimcheck.model.fields.MAX_PROOF_BYTES", len(data))
    assert unpack({"proof": pack(data)}, "proof") == data
    with pytest.raises(dimcheck.InputError, match="unpacks to more than"):
        unpack({"proof": pack(data + b"!")}, "proof")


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


@pytest.mark.parametrize("kind", ["shape:2,1", "indifferent-shape:1,1"])
def test_a_whole_tree_proves_no_depth_past_the_end_of_its_shape(kind):
    H, document = certified("cube:n=3", kind)
    rejects(H, with_claims(H, document["claims"][0] | {"at_least": 3}), "no class has a value above 2")


def test_a_witness_that_no_rule_checked_is_not_handed_out():
    H, document = certified("cube:n=2", "lcl")
    forged = document["claims"][0]["witness"] | {"concepts": ["nobody"] * 4}
    claim = {"kind": "lcl", "at_least": 0, "basis": "counting", "witness": forged}
    assert dimcheck.verify(H, with_claims(H, claim)).result().witness is None
