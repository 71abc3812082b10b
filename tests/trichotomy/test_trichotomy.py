"""Classifying symbolic classes: the verdicts, each rule's side conditions, certificates and unrolling."""

import random
import re
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest

import dimcheck
from dimcheck import InputError, InternalFault, Rejected, SymbolicClass, Undecided
from dimcheck.checker.formula_rules import BY_FORM
from dimcheck.checker.hints import check_hint
from dimcheck.checker.rates import RULES, check_rule
from dimcheck.dimensions.rates import RATE_KINDS
from dimcheck.online.plans import tree_plan
from dimcheck.online.symbolic_stages import symbolic_plan
from dimcheck.runtime.deadline import time_limit
from dimcheck.solvers.formulas.ledger import FormulaLedger
from dimcheck.solvers.settings import Settings
from dimcheck.structures.witness import Tree
from dimcheck.trichotomy.attempts import first_attempts, searches
from dimcheck.trichotomy.prover import Prover
from dimcheck.trichotomy.unroll import first_fork, unrolled

INSTANCES = Path(__file__).parents[2] / "instances"
OLD_EXAMPLE = Path(__file__).parents[1] / "frozen" / "v1" / "certificates" / "example-3-1.toml"
CONSTANT, LOG, LINEAR = ("constant", "constant"), ("log", "log"), ("linear", "linear")
LOG_CONSTANT, LINEAR_CONSTANT = ("log", "constant"), ("linear", "constant")
# The uniform and universal rates, and whether an infinite ordinary Littlestone tree is proved or denied.
VERDICTS = {
    **dict.fromkeys(["real-singletons", "lines", "affine-functions"], (CONSTANT, False)),
    **dict.fromkeys(["natural-thresholds", "integer-thresholds", "natural-intervals"], (LOG_CONSTANT, False)),
    **dict.fromkeys(["real-thresholds", "real-intervals", "real-rectangles", "real-steps"], (LOG, True)),
    **dict.fromkeys(["real-halfplanes", "real-discs", "natural-halfplanes"], (LOG, True)),
    "disjoint-cubes": (LINEAR_CONSTANT, None),
    "example-3-1": (LINEAR_CONSTANT, True),
    "finite-subsets": (LINEAR, True),
    "example-3-3": (LINEAR, True),
}


def example(name):
    return dimcheck.load(INSTANCES / f"{name}.toml")


def symbolic(instance, concept, label, **more):
    """Variables are written like "x y:nat", and are real by default."""
    sorts = [dict([*f"{v}:real".split(":")][:2] for v in text.split()) for text in (instance, concept)]
    return SymbolicClass(*sorts, label, **more)


def hint(pattern, instance, concept, labels=(0, 1)):
    return {"pattern": pattern, "instance": instance, "concept": concept, "labels": labels}


def rates(H):
    result = dimcheck.classify(H)
    return result.uniform.value, result.universal.value


@pytest.mark.parametrize("name", VERDICTS)
def test_verdicts_are_proved_and_verify(name, cli, tmp_path):
    path, certificate = INSTANCES / f"{name}.toml", tmp_path / "rates.json"
    run = cli("classify", path, "--json", "-o", certificate)
    expected, tree = VERDICTS[name]
    for setting, rate in zip(("uniform", "universal"), expected):
        assert (run.json[setting]["at_least"], run.json[setting]["at_most"]) == (rate, rate)
    assert (run.status, run.json["infinite_littlestone_tree"], run.json["hint_failures"]) == (0, tree, [])
    assert name != "example-3-1" or run.json["infinite_lcll_tree"]
    run = cli("verify", path, certificate)
    assert run.status == 0 and "verified: uniform rate = {}; universal rate = {}".format(*expected) in run.out


@pytest.mark.parametrize(
    ("name", "letters"),
    [
        ("real-singletons", {"bounded-trees": "A"}),
        ("real-steps", {"bounded-lcl": "B", "dense-thresholds": "F"}),
        ("natural-thresholds", {"sign-patterns": "C", "linear-integers": "D", "natural-thresholds": "G"}),
        ("example-3-1", {"no-sparse-top": "E", "finite-cubes": "H", "lcll-tree": "K"}),
        ("finite-subsets", {"infinite-cube": "I"}),
        ("example-3-3", {"indifferent-lcll-tree": "J"}),
    ],
)
def test_a_certificate_with_letters_verifies_and_is_told_in_names(name, letters, cli, tmp_path):
    source = OLD_EXAMPLE if name == "example-3-1" else INSTANCES / f"{name}.toml"
    result, path = dimcheck.classify(source), tmp_path / "old.json"
    assert set(letters) <= set(result.rules)
    result.certificate.save(path)
    for rule, letter in letters.items():
        path.write_text(path.read_text().replace(f'"rule": "{rule}"', f'"rule": "{letter}"'))
    run = cli("verify", source, path)
    assert run.status == 0 and all(f"by the rule {rule}," in run.out for rule in letters)


def test_a_map_too_long_to_write_is_no_input_error():
    result = dimcheck.classify(symbolic("x:nat", "a:nat", "x*1e-200 >= a*1e200"), timeout=1)
    assert "log" in result.uniform.possible and result.universal.value == "constant"


@pytest.mark.parametrize(
    "name",
    [name for name in VERDICTS if not example(name).hints and "word" not in example(name).sorts.values()],
)
def test_renaming_shifting_and_rescaling_keep_the_verdict(name):
    H, r = example(name), random.Random(name)
    moved = {}
    for variable, sort in H.sorts.items():
        scale = r.choice(["3", "0.1", "-7", "1000", "1/3"] if sort == "real" else "2379")
        moved[variable] = f"({r.choice([1, -5, 1000])} + new_{variable}*{scale})"

    def changed(formula):
        return formula and re.sub(r"[a-z]+", lambda word: moved.get(word[0], word[0]), formula.text)

    sorts = [{f"new_{v}": sort for v, sort in reversed(space.sorts.items())} for space in H.spaces]
    G = SymbolicClass(*sorts, changed(H.formula), concept_where=changed(H.concept_space.where))
    assert rates(G) == VERDICTS[name][0]


@pytest.mark.parametrize(
    ("instance", "concept", "label", "expected"),
    [
        ("x", "a b", "0 if b < x or not x >= a else 1", LOG),
        ("x", "a", "max(0, x - a)", CONSTANT),
        ("x", "a b c", "a*x**2 + b*x + c", CONSTANT),
        ("x", "a b", "x == a or x == b", CONSTANT),
        ("x:int", "a:int", "(x + a) % 5", CONSTANT),
        ("x:nat", "a:nat", "x // 10 >= a + 55", LOG_CONSTANT),
        ("x:nat", "a:nat", "3*x - 10**12 >= a", LOG_CONSTANT),
        ("x:int y:int", "a:int b:int", "x <= a and y <= b", LOG_CONSTANT),
        ("x:int", "a:int b:int", "(x > a) + (x > b)", LOG_CONSTANT),
        ("p:word", "w:word", "len(p) < len(w)", LOG_CONSTANT),
        ("x y z", "a b c d", "a*x + b*y + c*z >= d", LOG),
        ("x y", "a b r", "abs(x - a) + abs(y - b) < r", LOG),
        ("x y", "a b", "(x - a)**2 + (y - b)**2 <= 2", LOG),
        ("x y", "a b", "(x - a)**2 + (y - b)**2 <= 1000000", LOG),
        ("x", "a b c d", "a <= x <= b or c <= x <= d", LOG),
    ],
)
def test_other_classes(instance, concept, label, expected):
    assert rates(symbolic(instance, concept, label)) == expected


def test_an_open_gap_is_reported_as_a_range(cli, tmp_path):
    path = tmp_path / "mixed.toml"
    path.write_text(
        'instance = { x = "nat" }\nconcept = { a = "real", b = "real" }\nlabel = "b if x >= a else 0"'
    )
    run = cli("classify", path)
    assert run.status == 3 and "universal rate is undecided, between constant and log" in run.out
    assert "missing for at least log: a pattern; if there is one, give a [[hint]] for dense or" in run.out
    assert "missing for at most constant" in run.out and "depends on a real of the concept" in run.out
    result = dimcheck.classify(path)
    assert not any("missing" in reason for reason in result.uniform.reasons)
    with pytest.raises(Undecided):
        _ = result.universal.value
    with pytest.raises(TypeError):
        bool(result)


def test_no_time_proves_nothing():
    H = example("real-thresholds")
    result = dimcheck.classify(H, timeout=1e-9)
    assert result.uniform.possible == ("constant", "log", "linear")
    dimcheck.verify(H, result.certificate)


@pytest.mark.parametrize(
    ("name", "agnostic", "process"),
    [("natural-thresholds", True, True), ("real-thresholds", True, False), ("real-steps", False, False)],
)
def test_consequences_need_countability(name, agnostic, process):
    text = " ".join(dimcheck.classify(example(name)).consequences)
    assert ("Theorem 2.9 of arXiv:2605.30479" in text, "known process" in text) == (agnostic, process)


S_T, I_J = ({"x": "s"}, {"a": "t"}), ({"x": "i"}, {"a": "j"})
NODE = {"p": "p", "k": "k", "i": "i"}, {"w": "w", "m": "m"}
# Each hint meets every condition but one, and all but the last would give a false verdict.
BROKEN = {
    "labels are equal": (symbolic("x", "a", "1"), hint("dense", *S_T, [1, True])),
    "labels are equal ": (symbolic("x", "a", "1/2"), hint("dense", *S_T, [0.5, "1/2"])),
    "must be constants": (symbolic("x", "a", "a"), hint("dense", *S_T, ["t", "t + 1 - (s > t)"])),
    "x mentions t": (symbolic("x", "a", "x > 0"), hint("dense", {"x": "s - t"}, {"a": "0"})),
    "a mentions s": (symbolic("x", "a", "a > 0"), hint("dense", {"x": "0"}, {"a": "s - t"})),
    "x is not an integer": (symbolic("x:int", "a", "x > a"), hint("dense", *S_T)),
    "a is not an integer": (symbolic("x", "a:nat", "x > a"), hint("dense", *S_T)),
    "x is negative": (
        symbolic("x:nat", "a:int", "x < 0 and x < a"),
        hint("naturals", {"x": "-1 - i"}, {"a": "-j"}),
    ),
    "negative length": (
        symbolic("x:word", "a:int", "len(x) < 0 and len(x) < a"),
        hint("naturals", {"x": "zeros(-1 - i)"}, {"a": "-j"}),
    ),
    "instance_where": (symbolic("x:nat", "a:nat", "x >= a", instance_where="x < 99"), hint("naturals", *I_J)),
    "concept_where": (symbolic("x:nat", "a:nat", "x >= a", concept_where="a < 99"), hint("naturals", *I_J)),
    "label is not the pattern's": (symbolic("x:nat", "a:nat", "min(x, 10**6) >= a"), hint("naturals", *I_J)),
    "label is not the pattern's ": (
        symbolic("x:nat", "a:word", "a[x] if x < 99 else 0"),
        hint("cubes", {"x": "i"}, {"a": "w"}),
    ),
    "label is not the pattern's  ": (
        example("disjoint-cubes"),
        hint("cube", {"n": "i + 1", "i": "i"}, {"w": "w"}),
    ),
    "disagree off its path": (example("example-3-1"), hint("indifferent-tree", *NODE)),
    "label is not the pattern's   ": (example("example-3-3"), hint("tree", *NODE, [1, 0])),
}


@pytest.mark.parametrize("problem", BROKEN)
def test_a_hint_that_breaks_one_condition_is_refused(problem):
    H, document = BROKEN[problem]
    with pytest.raises(Rejected, match=problem.strip()):
        check_hint(H, H.hint(document))


@pytest.mark.parametrize("key", ["where", "assume", "s"])
def test_a_hint_cannot_narrow_its_ranges(key):
    with pytest.raises(InputError, match="exactly the keys"):
        symbolic("x", "a", "x > a", hints=[{**hint("dense", *S_T), key: "0 < s < 0"}])


def test_a_refused_hint_is_reported_and_changes_nothing():
    result = dimcheck.classify(symbolic("x:int", "a:int", "x > a", hints=[hint("dense", *S_T)]))
    assert (result.uniform.value, result.universal.value) == LOG_CONSTANT
    assert result.hint_failures[0].startswith("hint 1 (dense) is refused: x is not an integer at s=")


def test_a_hint_need_not_be_affine():
    curved = hint("dense", {"x": "s"}, {"a": "t*t"}, ["-1/3", 2.5])
    assert rates(symbolic("x", "a", "2.5 if x*x > a else -1/3", hints=[curved])) == LOG


TOP = {"rule": "no-sparse-top", "depth": 2, "factor": 5}


@pytest.mark.parametrize(
    ("H", "evidence"),
    [
        (example("real-thresholds"), {"rule": "bounded-trees", "kind": "littlestone", "depth": 3}),
        (example("real-thresholds"), {"rule": "bounded-trees", "kind": "branching", "depth": 3}),
        (example("real-thresholds"), {"rule": "bounded-trees", "kind": "lcl", "depth": 2}),
        (example("real-intervals"), {"rule": "bounded-lcl", "kind": "lcl", "depth": 2}),
        (example("finite-subsets"), {"rule": "sign-patterns"}),
        (symbolic("x", "a", "a*x % 2 < 1"), {"rule": "sign-patterns"}),
        (symbolic("x:nat", "a:nat", "a*x // 7 > 3"), {"rule": "sign-patterns"}),
        (example("affine-functions"), {"rule": "sign-patterns"}),
        (example("real-thresholds"), {"rule": "linear-integers"}),
        (example("finite-subsets"), {"rule": "linear-integers"}),
        (example("natural-halfplanes"), {"rule": "linear-integers"}),
        (symbolic("x", "a", "x > a", instance_where="0 < x < 1"), TOP),
        (example("natural-halfplanes"), TOP),
        (example("finite-subsets"), TOP),
        (symbolic("x:nat", "a:word", "a[x] * 10**9 * x"), TOP),
        (example("natural-thresholds"), {"rule": "dense-thresholds", "hint": hint("naturals", *I_J)}),
        (example("example-3-1"), {"rule": "indifferent-lcll-tree", "hint": hint("tree", *NODE)}),
    ],
)
def test_a_rule_is_refused_where_its_condition_fails(H, evidence):
    with pytest.raises(Rejected), time_limit(30):
        check_rule(H, evidence)


def test_no_two_rules_contradict_each_other_on_random_formulas():
    r, used = random.Random(3), set()

    def side():
        return " + ".join(r.sample(["x", "2*x", "a", "-a", "b", "x % 2", "1", "min(x, b)", "abs(a)"], 2))

    for _ in range(12):
        x, a, b = (r.choice(["real", "real", "int", "nat", "int"]) for _ in "xab")
        tests = [f"{side()} {r.choice(['<', '<=', '=='])} {side()}" for _ in "12"]
        label = r.choice(["{}", "{} and {}", "{} or {}", "b if {} else 0"]).format(*tests)
        where = r.choice([None, None, "x < 3"])
        H = symbolic(
            f"x:{x}", f"a:{a} b:{b}", label.replace("%", "%" if x != "real" else "*"), instance_where=where
        )
        prover = Prover(H, depths := FormulaLedger(H, Settings()))
        for attempt in [*first_attempts(H, depths), *searches(H, depths)]:
            if not attempt.is_slow and RULES[attempt.rule].settings and "branching" not in attempt.ladder:
                with suppress(Rejected, Undecided), time_limit(0.3):
                    prover.proved.append(attempt.run())
        assert all(map(prover.bounds, RATE_KINDS))
        used |= {evidence["rule"] for evidence in prover.proved}
    assert used >= {*list(RULES)[:7], "finite-thresholds"}


def test_a_contradiction_is_an_internal_fault(monkeypatch):
    monkeypatch.setitem(BY_FORM, "sign-patterns", lambda H: None)
    with pytest.raises(InternalFault, match="contradict"):
        dimcheck.classify(symbolic("x:nat", "a:word", "a[x]", hints=[hint("cube", {"x": "i"}, {"a": "w"})]))


@pytest.mark.parametrize(
    ("name", "kind", "old", "new"),
    [
        ("natural-thresholds", None, '"uniform", "at_least"', '"universal", "at_least"'),
        ("natural-thresholds", None, '"uniform", "at_least": "log"', '"uniform", "at_least": "linear"'),
        (
            "natural-thresholds",
            None,
            '"universal", "at_most": "constant"',
            '"uniform", "at_most": "constant"',
        ),
        ("natural-thresholds", None, '"rule": "natural-thresholds"', '"rule": "dense-thresholds"'),
        ("natural-thresholds", None, '"basis": "rule"', '"basis": "counting"'),
        ("natural-thresholds", None, '"basis": "rule"', '"basis": "z3"'),
        ("real-singletons", None, '"depth": 2', '"depth": 1'),
        ("finite-subsets", None, '"x": "i"', '"x": "i + 1"'),
        ("finite-subsets", None, '"x": "i"', '"x": "exit()"'),
        ("real-thresholds", "littlestone", '"littlestone", "at_least": "inf', '"lcl", "at_least": "inf'),
        ("real-intervals", "lcl", '"at_most": 2', '"at_most": 1'),
        ("real-intervals", "lcl", '"at_least": 2', '"at_least": 3'),
        ("real-intervals", "lcl", '"z3"', '"counting"'),
        ("real-intervals", "lcl", '"z3"', '"relation", "evidence": {"from": "littlestone"}'),
        ("real-steps", "lcl", '"lcl"', '"vc"'),
    ],
)
def test_an_altered_certificate_is_rejected(name, kind, old, new, tmp_path):
    H, path = example(name), tmp_path / "altered.json"
    (dimcheck.certify(H, kind) if kind else dimcheck.classify(H).certificate).save(path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(Rejected):
        dimcheck.verify(H, path)


@pytest.mark.parametrize(
    ("name", "forks"),
    [
        *[(name, 3) for name in ("real-steps", "natural-intervals", "natural-halfplanes")],
        *[(name, 7) for name in ("disjoint-cubes", "finite-subsets", "example-3-1", "example-3-3")],
        ("real-singletons", 1),
        ("affine-functions", 2),
    ],
)
def test_unrolling_forces_a_mistake_at_every_fork(name, forks):
    H = example(name)
    found = unrolled(H, 7)
    is_tree = isinstance(found, Tree)
    plan = tree_plan(found, "") if is_tree else symbolic_plan(H, found)
    assert plan.forks == forks and len(plan.sequence) <= 7 and first_fork(H).shape == (1,)
    for leaf, path in enumerate(product((0, 1), repeat=forks)):
        row = [H.label(found.concepts[leaf] if is_tree else found.concept(path), x) for x in plan.sequence]
        for level in range(forks):
            turn, labels = plan.turn(path[:level]), plan.labels(path[:level])
            assert row[turn] == labels[path[level]] != labels[1 - path[level]]
            since = plan.turn(path[: level - 1]) + 1 if level else 0
            assert row[since:turn] == [plan.settled(path[:level], at) for at in range(since, turn)]


def test_a_class_without_a_fork_can_still_be_played():
    H = SymbolicClass({"x": "real"}, {"a": "real"}, "x + 0 * a > 0")
    assert dimcheck.play(H, "halving", "forcing", rounds=3).mistakes == 0
    with pytest.raises(InputError, match="two labels"):
        dimcheck.play(H, "halving", "coin")


def test_a_long_cube_is_unrolled_without_its_leaves():
    H, path = example("example-3-3"), random.Random(0).choices((0, 1), k=200)
    cube = unrolled(H, 200)
    assert RULES[cube.rule].rate == "linear"
    assert H.labels_at([cube.concept(path)] * 200, list(map(cube.instance, range(200)))) == path
