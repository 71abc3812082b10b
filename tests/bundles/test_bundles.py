"""Bundles check with numpy alone, and fail once they are altered."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import dimcheck
from dimcheck import ConceptClass
from dimcheck.checker.clausal import proof_files
from dimcheck.checker.envelope import read_claim
from dimcheck.checker.formula_proofs import FORMULA_PROOFS
from dimcheck.checker.referee import check_bundle
from dimcheck.checker.rules import RULES
from dimcheck.checker.sparse_file import read_ones
from dimcheck.dimensions import kind_named
from dimcheck.model.sparse import SparseTable
from dimcheck.solvers import sat
from dimcheck.solvers.accelerators.tasks import Outcome
from dimcheck.solvers.settings import Settings

ROOT = Path(__file__).parents[2]
NOISE = "noise:m=40,n=5,labels=3,seed=1"
PLUGIN = '''import dimcheck
from fractions import Fraction

HALF = Fraction(1, 2)

def mean(values):
    return sum(values) * HALF

@dimcheck.dimension("my-threshold")
def my_threshold(m, d):
    """Each concept steps up at its own instance."""
    xs = m.instances(d)
    for i, h in enumerate(m.concepts(d)):
        m.require(*[h(x) == (i <= j) for j, x in enumerate(xs)])

@dimcheck.game("my-randomized")
def my_randomized(parts, value):
    return HALF + mean(value(part) for part in parts.values())

@dimcheck.game("my-littlestone", monotone=True, at_most=lambda n: n.bit_length() - 1)
def my_littlestone(parts, value):
    return 1 + min(map(value, parts.values()))
'''
LINE = 'instance = { x = "real" }\nconcept = { a = "real", b = "real" }\n'
FORMULAS = {
    "sides": 'n = 2\ninstance = { x = "real[n]" }\nconcept = { w = "real[n]" }\n'
    """label = '"é, up" if dot(w, x) > 0 else "down"'""",
    "roots": f'{LINE}label = "x * x == a * x + b"',
    "bands": f'{LINE}label = "a <= x <= b"',
    "rays": f'{LINE}concept_where = "a > 0"\nlabel = "a * x > b"',
    "points": f'{LINE}concept_where = "a != 0"\nlabel = "a * x == b"',
    "ramps": f'{LINE}label = "max(0, a * x + b)"',
    "margins": 'n = 2\ngap = 0.25\ninstance = { x = "real" }\nconcept = { t = "1..n" }\n'
    """label = '"up" if x > t + gap else "down" if x < t - gap else None'""",
}
# The rule, then a class and the options of `certify` that lead to it.
CASES = [
    ("witness", "intervals:n=6", "indifferent-lcll", "--at-least", 1),
    ("counting", "thresholds:n=7", "littlestone"),
    ("relation", "sparse:n=6,k=2", "littlestone"),
    ("lrat", "intervals:n=6", "vc", "--backend", "sat"),
    ("lrat", "thresholds:n=6", "star"),
    ("lrat", "thresholds:n=6", "teaching"),
    ("lrat", "warmuth", "compression"),
    ("core", "thresholds:n=6", "teaching", "--backend", "search"),
    ("core", "warmuth", "recursive-teaching", "--backend", "search"),
    ("core", "cube:n=4", "no-clash-teaching", "--backend", "search"),
    ("lrat", "sparse:n=5,k=2", "my-threshold"),
    ("values", "hexagon", "bandit-littlestone"),
    ("values", "intervals:n=4", "my-randomized"),
    ("values", "sparse:n=6,k=2", "my-littlestone"),
    ("cases/blocks", "sparse:n=6,k=2", "littlestone"),
    ("cases/blocks", NOISE, "lcl"),
    ("cases/sequences", "sparse:n=7,k=2", "branching", "--backend", "search"),
    ("cases/sequences", "sparse:n=7,k=2", "indifferent-littlestone"),
    ("cases/pairs", ROOT / "tests/frozen/v1/certificates/far.csv", "indifferent-littlestone", "--at-most", 3),
    ("cases/blocks", "paley:p=101", "vc"),
    ("cases/sequences", "parities:n=6", "indifferent-littlestone", "--backend", "search"),
    ("cases/alike", "intervals:n=14", "mistakes:8"),
    ("cases/splits", NOISE, "natarajan"),
    ("cases/splits", NOISE, "fat:1"),
    ("cases/peeling", NOISE, "ds"),
    ("cases/steps", "thresholds:n=6", "star", "--backend", "search"),
    ("cases/dual", "intervals:n=9", "dual-vc", "--backend", "search"),
    ("cases/cube-trees", "prefixes:d=3", "dsl", "--backend", "search"),
    ("cases/subtrees", "sparse:n=7,k=2", "branching", "--at-least", 1),
    ("cases/cores", NOISE, "ds", "--at-least", 1),
    ("structure/factors", "product.csv", "ds"),
    ("structure/changes", "intervals:n=40", "natarajan"),
    ("structure/boxes", "rectangles:k=7", "natarajan"),
    ("structure/signs", "halfspaces:n=4", "natarajan"),
    ("z3", ROOT / "instances/real-intervals.toml", "vc"),
    ("rule", ROOT / "instances/real-thresholds.toml", "littlestone"),
    ("rank", "sides.toml", "vc"),
    ("rank/equations", "roots.toml", "littlestone"),
    ("labellings", "bands.toml", "vc", "--at-least", 2),
    ("order-types", "sides.toml", "vc", "--at-least", 1),
    ("alternation", "bands.toml", "natarajan", "--at-least", 1),
    ("scaled-rank", "rays.toml", "vc", "--at-least", 1),
    ("scaled-rank/equations", "points.toml", "littlestone", "--at-least", 1),
    ("convex", "sides.toml", "natarajan", "--at-least", 1),
    ("convex/levels", "ramps.toml", "pseudo", "--at-least", 1),
]
# Whether a search leans on these rules depends on how fast it is.
BY_HAND = {
    "cases/cores": ("ds", 3, {"method": "cores", "version": 2, "order": [0, 1, 2, 3, 4]}),
    "cases/subtrees": ("branching", 2, {"method": "subtrees", "version": 2}),
    "relation": ("branching", 2, {"from": "littlestone"}),
    "labellings": ("vc", 2, {"labellings": ["101"]}),
    "order-types": ("vc", 3, {"labellings": [f"{bits:04b}" for bits in range(8)]}),
    "alternation": ("natarajan", 2, {}),
    "scaled-rank": ("vc", 1, {}),
    "scaled-rank/equations": ("littlestone", 1, {"method": "equations"}),
    "convex": ("natarajan", 2, {}),
    "convex/levels": ("pseudo", 2, {"method": "levels"}),
}


@pytest.fixture(scope="session")
def referee(tmp_path_factory):
    """Runs a bundle in a Python that sees no packages but numpy and, for a formula, z3."""
    paths = {}
    for package in ("numpy", "z3"):
        home, paths[package] = Path(find_spec(package).origin).parent, tmp_path_factory.mktemp(package)
        for part in home.parent.glob(f"{package}*"):
            shutil.copytree(part, paths[package] / part.name, copy_function=_link)

    def run(folder):
        visible = [str(paths[name]) for name in ("numpy", "z3")[: 1 + Path(folder, "class.toml").exists()]]
        start = f"import runpy, sys; sys.path += {visible}; runpy.run_path(sys.argv[1], run_name='__main__')"
        command = [sys.executable, "-I", "-S", "-c", start, f"{folder}/check.py"]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def _link(source, target):
    try:
        Path(target).hardlink_to(source)
    except OSError:
        shutil.copy2(source, target)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(PLUGIN)
    for name, text in FORMULAS.items():
        Path(f"{name}.toml").write_text(text, "utf-8")


def fails_with(referee, name, change):
    file = Path("b", name)
    before = file.read_text()
    after = change(before)
    assert after != before
    file.write_text(after)
    run = referee("b")
    file.write_text(before)
    return run.returncode == 1 and run.stdout.startswith("NOT VERIFIED")


def stronger(rule):
    def change(text):
        document = json.loads(text)
        claim = next(claim for claim in document["claims"] if claim["basis"] == rule.partition("/")[0])
        side = "at_least" if "at_least" in claim else "at_most"
        if rule == "rule":
            claim["evidence"]["hint"]["labels"].reverse()
        else:
            claim[side] = (claim[side] if isinstance(claim[side], int) else 2) + (side == "at_least" or -1)
        return json.dumps(document)

    return change


def test_every_proof_rule_has_a_case():
    assert {rule for rule, *_ in CASES} == {*RULES, *FORMULA_PROOFS}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[2]}")
def test_a_bundle_checks_alone_until_it_is_altered(case, cli, referee, monkeypatch):
    rule, source, *options = case
    if rule == "structure/factors":
        dimcheck.product("intervals:n=12", "intervals:n=5").save(source)
    if rule == "cases/pairs":  # The search would settle so small a class first.
        monkeypatch.setattr("dimcheck.solvers.accelerators.trees.first_look", lambda *_: Outcome(None))
    assert cli("certify", source, "--plugin", "own.py", "--kind", *options, "-o", "c.json").status == 0
    if rule in BY_HAND:
        document = json.loads(Path("c.json").read_text())
        claim = dict(zip(("kind", "at_most", "evidence"), BY_HAND[rule]), basis=rule.partition("/")[0])
        Path("c.json").write_text(json.dumps(document | {"claims": [*document["claims"], claim]}))
    made = cli("bundle", source, "c.json", "--plugin", "own.py", "-o", "b", "--json")
    assert made.status == 0, made.err
    claims = json.loads(Path("b/certificate.json").read_text())["claims"]
    assert rule in {"/".join(filter(None, [c["basis"], c.get("evidence", {}).get("method")])) for c in claims}
    run = referee("b")
    assert (run.returncode, run.stdout) == (0, f"verified: {'; '.join(made.json['claims'])}\n"), run.stderr
    assert fails_with(referee, "certificate.json", stronger(rule))
    if Path("b/class.toml").exists():
        assert fails_with(referee, "class.toml", lambda text: text.replace('"real', '"int'))
        text = Path("b/README.md").read_text()
        assert "littlestone is unbounded" in text if rule == "rule" else f"proof rule `{rule}`" in text
        assert ("is an equation" in text) == rule.endswith("/equations") and "tabulation" not in text
        return
    assert fails_with(referee, "class.csv", lambda text: text[:-2] + "7\n")
    assert cli("verify", "b/class.csv", "b/certificate.json", "--plugin", "own.py").status in (0, 2)
    if rule == "lrat":
        assert fails_with(referee, "proof1.lrat", lambda text: text.replace(" 0\n", " 1 0\n", 1))
        assert fails_with(referee, "proof1.cnf", lambda text: text + "1 0\n")
    lines = [line for file in Path("b").rglob("*.py") for line in file.read_text().splitlines()]
    assert len(lines) == made.json["lines"]
    # A relation or a product rests on a second proof, and symmetries need a check of their own.
    is_nested = rule in ("relation", "structure/factors")
    is_longer = is_nested or Path("b/trusted/checker/cases/symmetries.py").exists()
    assert sum(map(bool, lines)) < (1200 if is_longer else 1000)
    for file in Path("b/trusted").rglob("*/*.py"):
        assert (
            file.read_bytes() == (Path(dimcheck.__file__).parent / file.relative_to("b/trusted")).read_bytes()
        )


@pytest.mark.parametrize(("rule", "kind"), [("counting", "littlestone"), ("lrat", "star")])
def test_a_formula_with_changed_constants_is_proved_on_its_table(rule, kind, cli, referee):
    H = "margins.toml", "--set", "n=4", "--set", "gap=1/3"
    assert cli("certify", *H, "--kind", kind, "--backend", "sat", "-o", "c.json").status == 0
    assert cli("bundle", "margins.toml", "c.json", "-o", "b").status == 1
    assert cli("bundle", *H, "c.json", "-o", "b").status == 0
    run = referee("b")
    assert run.returncode == 0 and f"{kind} >= 2" in run.stdout and f"{kind} <= 2" in run.stdout
    assert "a proof is about their table" in Path("b/README.md").read_text()
    assert fails_with(referee, "certificate.json", stronger(rule))
    assert fails_with(referee, "class.toml", lambda text: text.replace("1/3", "1/4"))


def test_a_bundle_on_a_table_has_nothing_that_it_does_not_need():
    dimcheck.bundle("intervals:n=4", dimcheck.certify("intervals:n=4", "vc"), "b")
    assert not [file for file in Path("b").rglob("*") if "formula" in file.name or file.stem == "cubes"]


def test_a_table_that_no_claim_needs_is_left_out(referee):
    H = dimcheck.load("margins.toml")
    dimcheck.bundle(H, dimcheck.certify(H, "littlestone", backend="smt"), "b")
    assert referee("b").returncode == 0 and not list(Path("b").rglob("tabulat*"))


def test_a_constant_that_no_file_can_hold():
    H = dimcheck.SymbolicClass({"x": "real"}, {"a": "real"}, "x >= a + part", constants={"part": 1})
    with pytest.raises(dimcheck.InputError, match="cannot be named 'part'"):
        dimcheck.bundle(H, dimcheck.certify(H, "vc"), "b")


def test_the_claim_and_the_definition_stand_in_plain_words(cli):
    for kind in ("teaching", "my-threshold"):
        cli("certify", "thresholds:n=3", "--plugin", "own.py", "--kind", kind, "-o", "c.json")
    cli("bundle", "thresholds:n=3", "c.json", "--plugin", "own.py", "-o", "b")
    text = Path("b/README.md").read_text()
    for part in ("teaching is at most 2", "A teaching set of a concept", "steps up", "h1(x0) == 0"):
        assert part in text
    assert not any("import dimcheck" in file.read_text() for file in Path("b").rglob("*.py"))
    assert cli("bundle", "thresholds:n=3", "c.json", "--kind", "teaching", "-o", "b").status == 0
    assert "my-threshold" not in Path("b/README.md").read_text() and not list(Path("b").glob("constraints*"))


def test_changed_constraints_or_a_false_symmetry_fail(cli, referee):
    cli("certify", "sparse:n=5,k=2", "--plugin", "own.py", "--kind", "my-threshold", "-o", "c.json")
    cli("bundle", "sparse:n=5,k=2", "c.json", "--plugin", "own.py", "-o", "b")
    assert fails_with(referee, "constraints1.json", lambda text: text.replace('"=="', '"<="'))
    claimed = '"symmetries": [[[0, 1, 2], [0, 1, 2]]]'
    assert fails_with(referee, "constraints1.json", lambda text: text.replace('"symmetries": [[]]', claimed))


def test_names_and_labels_stay_text(referee):
    labels = [
        "=1+1",
        "1",
        1,
        "",
        'a,\n"b"',
        "1/3",
        "1.00000000000000000001",
        0.5,
        -2,
        "01",
        "null",
        "é",
        None,
    ]
    rows = {f"={i}" if i % 2 else f"{i}.50": [label, labels[i // 2]] for i, label in enumerate(labels)}
    H = ConceptClass({**rows, "twin": rows["0.50"]}, instances=["@x", "7"], as_labels=True)
    document = dimcheck.certify(H, "littlestone").to_json()
    dimcheck.bundle(H, json.loads(json.dumps(document).replace('"0.50"', '"twin"')), "b")
    assert referee("b").returncode == 0
    assert not any(mark in Path("b/class.csv").read_text() for mark in (",=", "\n=", ",@"))


@pytest.mark.parametrize("most_cells", [2**22, 1])
def test_a_graph(most_cells, referee, monkeypatch):
    for module in ("tables.coded_table", "bundles.inputs"):
        monkeypatch.setattr(f"dimcheck.{module}.MAX_BUNDLED_CELLS", most_cells)
    Path("g.edges").write_text(
        (ROOT / "instances/petersen.edges").read_text() + "".join(f"{v} 99\n" for v in range(10))
    )
    H = dimcheck.load("g.edges")
    dimcheck.bundle(H, dimcheck.certify(H, "vc"), "b")
    assert referee("b").returncode == 0
    assert fails_with(referee, "class.csv", lambda text: text[: text.rindex(",")] + ",0\n")


def test_a_repeated_row_cannot_raise_the_teaching_dimension(tmp_path, capsys):
    Path("class.csv").write_text("ones,x,y\ng,x\nh,x\n")
    claim = {"kind": "teaching", "at_least": 1, "basis": "lrat"}
    H = SparseTable([0, 1, 2], [0, 0], ["x", "y"], ["g", "h"])
    claim["evidence"] = dict(sat.decide(H, kind_named("teaching"), 0, Settings(prove=True)).evidence)
    for name, content in proof_files(H, [read_claim(claim)]):
        Path(name).write_bytes(content)
    Path("certificate.json").write_text(json.dumps({"class_hash": H.digest, "claims": [claim]}))
    assert check_bundle(tmp_path, read_ones) == 1 and "two concepts are equal" in capsys.readouterr().out


def test_a_decimal_is_not_rounded(referee):
    H = ConceptClass([[0.1, 0], [0.1, 1]], as_labels=True)
    dimcheck.bundle(H, dimcheck.certify(H, "vc"), "b")
    assert fails_with(referee, "class.csv", lambda text: text.replace("0.1", "0.10000000000000000001", 1))


def test_a_game_on_one_concept(cli):
    Path("one.json").write_text("[[0, 1]]")
    cli("certify", "one.json", "--plugin", "own.py", "--kind", "my-littlestone", "-o", "c.json")
    assert cli("bundle", "one.json", "c.json", "--plugin", "own.py", "-o", "b").status == 0


def test_a_certificate_of_format_1_is_proved_again(cli, referee):
    frozen = ROOT / "tests/frozen/v1/certificates"
    run = cli("bundle", frozen / "sparse.csv", frozen / "sparse--lcl-drat.json", "-o", "b")
    assert "lcl <= 2 was proved again" in run.out and referee("b").returncode == 0
    assert [str(read_claim(c)) for c in json.loads(Path("b/certificate.json").read_text())["claims"]] == [
        "lcl >= 2",
        "lcl <= 2",
    ]


def test_nothing_is_written_for_a_false_claim_or_over_other_files(cli):
    cli("certify", "intervals:n=6", "--kind", "vc", "--backend", "sat", "-o", "c.json")
    Path("false.json").write_text(stronger("lrat")(Path("c.json").read_text()))
    assert cli("bundle", "intervals:n=6", "false.json", "-o", "b").status == 1
    assert cli("bundle", "intervals:n=5", "c.json", "-o", "b").status == 1
    written = sorted(path.name for path in Path().iterdir() if path.suffix != ".toml")
    assert written == ["c.json", "false.json", "own.py"]
    assert [cli("bundle", "intervals:n=6", "c.json", "-o", "b").status for _ in range(2)] == [0, 0]
    Path("b/README.md").write_text("My own notes.")
    for output in ("b", ".", "own.py", "no/such/folder"):
        assert cli("bundle", "intervals:n=6", "c.json", "-o", output).status == 2
    assert Path("b/README.md").read_text() == "My own notes."


@pytest.mark.parametrize(("choose", "word"), [("min", "least"), ("max", "highest")])
def test_a_referee_reads_a_games_rule_and_which_instance_counts(cli, tmp_path, monkeypatch, choose, word):
    monkeypatch.chdir(tmp_path)
    rule = "def rule(parts, value):\n    return 1 + max(map(value, parts.values()))\n"
    (tmp_path / "g.py").write_text(f"import dimcheck\n@dimcheck.game('g', choose={choose})\n{rule}")
    cli("certify", "thresholds:n=3", "--plugin", "g.py", "--kind", "g", "-o", "g.json")
    cli("bundle", "thresholds:n=3", "g.json", "--plugin", "g.py", "-o", "folder")
    text = (tmp_path / "folder" / "README.md").read_text()
    assert f"the {word} result" in text and "return 1 + max(map(value, parts.values()))" in text
