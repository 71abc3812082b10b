"""Certificates and trees of format 1 still verify, with all their claims, and no command loses any.

A frozen sample CLASS--WHAT belongs to the class file CLASS.* beside it. The samples never change.
"""

import json
import shutil
from pathlib import Path

import pytest

import dimcheck
from dimcheck import Certificate
from dimcheck.api import migration
from dimcheck.errors import OutOfTime
from dimcheck.runtime.deadline import time_limit

FROZEN = Path(__file__).parents[1] / "frozen" / "v1"
FOLDER = FROZEN / "certificates"
SAMPLES = dict(line.split(": ") for line in (FOLDER / "claims.txt").read_text().splitlines())
INTERVALS = FOLDER / "intervals.csv"
BRANCHING = FOLDER / "intervals--branching.json"


def class_of(name):
    (path,) = FOLDER.glob(f"{name.split('--')[0]}.*")
    return path


def claims_in(name):
    return json.loads((FOLDER / name).read_text())["claims"] if name.endswith(".json") else []


def searched(name):
    return [claim for claim in claims_in(name) if claim["basis"] in ("cases", "drat")]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_frozen_sample_verifies_and_says_what_was_proved_again(name):
    verified = dimcheck.verify(class_of(name), FOLDER / name)
    assert ", ".join(map(str, verified.claims)) == SAMPLES[name].replace(">= infinite", "= unbounded")
    assert list(map(str, verified.proved_again)) == [f"{c['kind']} <= {c['at_most']}" for c in searched(name)]
    assert verified.version == 2
    if verified.proved_again:
        renewed = dimcheck.verify(class_of(name), verified.to_json())
        assert renewed.to_json() == verified.to_json() and not renewed.proved_again


def test_the_samples_cover_every_basis():
    bases = {claim["basis"] for name in SAMPLES for claim in claims_in(name)}
    assert bases == {"witness", "counting", "relation", "cases", "drat", "z3", "rule"}


@pytest.mark.parametrize(
    ("name", "again"),
    [
        ("intervals--curve.json", ["littlestone <= 4", "lcl <= 2", "mistakes:5 <= 3"]),
        ("partial--ds-drat.json", ["ds <= 2"]),
        ("real-intervals--vc.json", []),
    ],
)
def test_the_command_says_what_was_proved_again(name, again, cli):
    assert cli("verify", class_of(name), FOLDER / name, "--json").json["proved_again"] == again
    lines = cli("verify", class_of(name), FOLDER / name).out.splitlines()
    assert [line.split(",")[0].strip() for line in lines if "made anew" in line] == again


@pytest.mark.parametrize("name", [name for name in SAMPLES if searched(name) and name != "far--pairs.json"])
def test_a_false_claim_is_rejected(name):
    H, document = dimcheck.load(class_of(name)), json.loads((FOLDER / name).read_text())
    for claim in searched(name):
        value = dimcheck.depth(H, claim["kind"]).value
        with pytest.raises(
            dimcheck.Rejected, match=f"{claim['kind']} <= {value - 1} fails: there is a witness"
        ):
            dimcheck.verify(H, document | {"claims": [claim | {"at_most": value - 1}]})
        lower = {"at_least" if key == "at_most" else key: part for key, part in claim.items()}
        for false in (lower | {"at_least": value + 1}, lower | {"at_least": "infinite"}):
            with pytest.raises(dimcheck.Rejected):
                dimcheck.verify(H, document | {"claims": [false]})


def test_a_retired_proof_about_a_game_is_rejected():
    claim = {"kind": "bandit-littlestone", "at_most": 1, "basis": "drat"}
    with pytest.raises(dimcheck.Rejected, match="no search proves"):
        dimcheck.verify("hexagon", dimcheck.certify("hexagon").to_json() | {"claims": [claim]})


def test_a_new_proof_is_checked_like_any_other(monkeypatch):
    false_hope = dimcheck.certify(INTERVALS, "lcl", backend="sat").claims[-1].to_json() | {
        "kind": "littlestone"
    }
    monkeypatch.setattr(migration, "decide", lambda *a: migration.Claim.from_json(false_hope))
    with pytest.raises(dimcheck.Rejected, match="LRAT"):
        dimcheck.verify(INTERVALS, FOLDER / "intervals--littlestone.json")


def test_one_of_another_class_is_rejected_and_not_added_to(cli, tmp_path):
    path = Path(shutil.copy(BRANCHING, tmp_path))
    assert "another class" in cli("verify", "intervals:n=7", path).err
    assert cli("certify", "intervals:n=7", "--kind", "lcl", "-o", path).status == 2
    assert path.read_bytes() == BRANCHING.read_bytes()


def test_each_format_has_only_its_own_hash():
    old, new = json.loads(BRANCHING.read_text()), dimcheck.verify(INTERVALS, BRANCHING).to_json()
    for document in (old | {"version": 2}, new | {"version": 1}):
        with pytest.raises(dimcheck.Rejected, match="another class"):
            dimcheck.verify(INTERVALS, document)


def assert_nothing_is_lost(class_file, path, original):
    now = dimcheck.verify(class_file, path)
    assert Certificate.load(path).version == 2
    for claim in Certificate.load(original).claims:
        assert any(kept.implies(claim) for kept in now.claims), claim
    return now


@pytest.fixture
def no_time_to_prove_again(monkeypatch):
    """A function that runs a command, whose deadline passes once it starts to prove something again."""

    def run(command, *arguments):
        def expire(*arguments):
            deadline.cancel()
            raise OutOfTime("time ran out")

        with time_limit(None) as deadline, monkeypatch.context() as patch:
            patch.setattr(migration, "decide", expire)
            return command(*arguments)

    return run


ADDITIONS = [
    ("intervals--curve.json", "certify --kind star"),
    ("intervals--curve.json", "certify --kind branching"),
    ("intervals--curve.json", "certify --kind littlestone --at-least 1 --backend sat"),
    ("intervals--ds.json", "classify"),
    ("partial--graph-drat.json", "certify --kind graph"),
    ("real-intervals--vc.json", "classify"),
]


@pytest.mark.parametrize(("name", "line"), ADDITIONS)
@pytest.mark.parametrize("has_time", [True, False])
def test_adding_to_a_file_loses_nothing(
    name, line, has_time, cli, no_time_to_prove_again, tmp_path, monkeypatch
):
    monkeypatch.setattr("dimcheck.api.certificate_file._GLANCE_SECONDS", 60)
    path, (command, *options) = shutil.copy(FOLDER / name, tmp_path), line.split()
    arguments = command, class_of(name), *options, "-o", path
    run = cli(*arguments) if has_time else no_time_to_prove_again(cli, *arguments)
    assert run.status in ((0,) if has_time else (0, 3)) and "dropped" not in run.err
    now = assert_nothing_is_lost(class_of(name), path, FOLDER / name)
    assert bool(now.proved_again) == (not has_time and bool(searched(name)))


def test_a_false_claim_leaves_the_file_and_the_rest_stays(cli, tmp_path):
    document, path = json.loads(BRANCHING.read_text()), tmp_path / "c.json"
    document["claims"][-1]["at_most"] = 3
    path.write_text(json.dumps(document))
    assert (
        cli("certify", INTERVALS, "--kind", "branching", "--resume", path, "-o", tmp_path / "d.json").status
        == 1
    )
    assert (
        "failed its check: branching <= 3" in cli("certify", INTERVALS, "--kind", "branching", "-o", path).err
    )
    assert_nothing_is_lost(INTERVALS, path, BRANCHING)


def test_resuming_keeps_the_witnesses_even_with_no_time(cli, no_time_to_prove_again, tmp_path):
    line = "certify", INTERVALS, "--kind", "branching", "--resume", BRANCHING, "-o", tmp_path / "c.json"
    assert no_time_to_prove_again(cli, *line).status == 3
    assert dimcheck.verify(INTERVALS, line[-1]).result().summary == "4 <= branching <= 5"
    assert cli(*line).status == 0
    now = assert_nothing_is_lost(INTERVALS, line[-1], BRANCHING)
    assert now.result().witness == Certificate.load(BRANCHING).result().witness and not now.proved_again


def test_with_no_time_to_prove_it_again_it_is_neither_verified_nor_rejected(cli, no_time_to_prove_again):
    run = no_time_to_prove_again(cli, "verify", INTERVALS, BRANCHING)
    assert (run.status, run.out) == (3, "")


def test_drawing_and_playing_need_no_new_proof(cli, no_time_to_prove_again, tmp_path):
    tree = Certificate.load(BRANCHING).result().witness
    dimcheck.draw(tree, tmp_path / "expected.svg")
    assert no_time_to_prove_again(cli, "draw", BRANCHING, "-o", tmp_path / "t.svg").status == 0
    assert (tmp_path / "t.svg").read_text() == (tmp_path / "expected.svg").read_text()
    line = "play", INTERVALS, "--learner", "halving", "--tree", BRANCHING, "--json"
    match = no_time_to_prove_again(cli, *line).json
    assert match["mistakes"] == 4 and match["rounds"] == len(tree.order)
    assert "another class" in cli("play", "intervals:n=7", *line[2:]).err


@pytest.mark.parametrize("kind", ["littlestone", "natarajan", "branching"])
def test_a_witness_with_rounded_labels_verifies(kind, cli, tmp_path):
    source, original = FROZEN / "rounded" / "class.csv", FROZEN / "rounded" / f"{kind}.json"
    assert dimcheck.verify(source, original).result().value == 2
    path = shutil.copy(original, tmp_path)
    assert cli("certify", source, "--kind", "star", "-o", path).status == 0
    assert_nothing_is_lost(source, path, original)
    rows = dimcheck.load(source).rows()
    other = dimcheck.ConceptClass({h: (0.25 if a != 1 else a, b) for h, (a, b) in zip("fghkl", rows)}, "ab")
    with pytest.raises(dimcheck.Rejected, match="label that is not the true one"):
        dimcheck.verify(other, original)


LONG = "0.1234567890123456789"
# As both versions that wrote format 1 computed them.
FIRST_HASHES = {
    "96d733e1c79bb2e4caa409c51d3d8806e19b4638f423f80077fc38f9f51beba5": f"{LONG},0\n0.5,1\n-3,1\n",
    "9b45cc86590482697e871030dbd73031ade8789bbd60f3bc646592f6efd98368": (
        f"7,-{LONG}\n{LONG},*\n1{LONG},0\n2,-1\n"
    ),
    "105b02fcb8c931b42faa364026918c9e565cae8b1d4062c80694252e0ea2d5da": f"1/3,0\n{LONG},1\n0.25,0\nzz,1\n",
    "7af6a70373fa9f3f99843907235237be52e80b34b91b89ddd0171b200b1404c5": "".join(
        f"{j}.00000000000000000{j % 9 + 1},{j % 2}\n" for j in range(200)
    ),
}


@pytest.mark.parametrize("digest", FIRST_HASHES, ids=lambda digest: digest[:8])
def test_a_class_with_long_decimals_keeps_its_first_hash(digest, tmp_path):
    (tmp_path / "class.csv").write_text(FIRST_HASHES[digest])
    H = dimcheck.load(tmp_path / "class.csv", header=False, names=False, as_labels=True)
    claims = [{"kind": "lcl", "at_most": 2, "basis": "counting"}]
    document = json.loads(BRANCHING.read_text()) | {"class_hash": f"sha256:{digest}", "claims": claims}
    assert dimcheck.verify(H, document).class_hash == H.digest


@pytest.mark.parametrize("line", (FROZEN.parent / "v2" / "claims.txt").read_text().splitlines())
def test_a_sample_of_format_2_verifies(line):
    (name, claims), folder = line.split(": "), FROZEN.parent / "v2"
    (source,) = folder.glob(f"{name.split('--')[0]}.*")
    assert ", ".join(map(str, dimcheck.verify(source, folder / name).claims)) == claims
