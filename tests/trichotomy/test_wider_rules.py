"""The rules on the whole language: each side condition, partial classes, unions, and unbounded kinds."""

import json
import math
import subprocess
import sys

import pytest

import dimcheck
from dimcheck import InputError, Rejected, SymbolicClass
from dimcheck.checker.hints import check_hint
from dimcheck.checker.rates import check_rule
from dimcheck.checker.rules import check_claims
from dimcheck.dimensions.rates import UNBOUNDED_IN_GRAPH_CUBES, UNBOUNDED_IN_SINGLETONS
from dimcheck.trichotomy.unroll import unrolled


def symbolic(instance, concept, label, **more):
    """Variables are written like "x y:nat", and are real by default."""
    sorts = [dict([*f"{v}:real".split(":")][:2] for v in text.split()) for text in (instance, concept)]
    return SymbolicClass(*sorts, label, **more)


def hint(pattern, instance, concept, *labels):
    return {"pattern": pattern, "instance": instance, "concept": concept} | (
        {"labels": labels} if labels else {}
    )


def verified_rates(H):
    result = dimcheck.classify(H)
    dimcheck.verify(H, result.certificate)
    return f"{result.uniform.value} {result.universal.value}"


@pytest.mark.parametrize(
    ("instance", "concept", "label", "expected"),
    [
        ("v:real[4]", "c:0..3 t up:bool", "(v[c] <= t) != up", "log log"),
        ("z", "t:real[3] y:word", "y[(z < t[0]) + 2*(z < t[1] if z < t[0] else z < t[2])]", "log log"),
        (
            "v:real[2]",
            "W:real[2][2] b:real[2] u:real[2]",
            "dot(u, [dot(W[i], v) > b[i] for i in (0, 1)]) > 1",
            "log log",
        ),
        ("v:real[2]", "W:real[2][2]", "argmax(W @ v)", "log log"),
        ("v:bool[2]", "s:bool[2]", "dot(v, s) % 2", "constant constant"),
        ("z", "a:real[4]", "z in a", "constant constant"),
        ("n:int", "A:set[nat]", "'out' if n not in A else 'in'", "linear linear"),
        ("n:nat", "w:word", "w[n + 3] + n", "linear linear"),
        ("n:nat", "A:word", "A if A[n] else 'none'", "constant constant"),
        ("n:nat", "t", "n*n > t", "log constant"),
        ("z", "t:int", "z if z > t else 0", "log constant"),
        ("z", "t", "'high' if z > t else 'low' if z < t else None", "log log"),
        ("m:nat n:nat", "a:nat b:nat", "a*m < b*n", "log log"),
    ],
)
def test_rates_need_no_hint(instance, concept, label, expected):
    assert verified_rates(symbolic(instance, concept, label)) == expected


def test_labels_that_vary_with_the_size_still_give_thresholds_and_no_sparse_top():
    H = symbolic("q:word", "v:word", "v[len(q)] if len(q) < len(v) and v.startswith(q) else 2 + len(v)")
    check_rule(H, {"rule": "no-sparse-top", "depth": 2, "factor": 9})
    result = dimcheck.certify(H, "littlestone").result()
    assert (result.value, result.infinite_claim.evidence["rule"]) == (math.inf, "finite-thresholds")


def test_thresholds_of_every_size_force_mistakes_in_a_game():
    H = symbolic("size:nat x:nat", "own:nat t:nat", "size == own and t < x < own")
    assert unrolled(H, 7).rule == "finite-thresholds"
    assert dimcheck.play(H, "halving", "forcing", rounds=7).mistakes >= 3


# For each rule and reason: a class that fails just that condition, and then one that differs only there.
FORMS = {
    ("sign-patterns", "uses a word"): ("x:nat", "a:word", "a[x]", "a[0] < x"),
    ("sign-patterns", "// or %"): ("x", "a", "floor(a*x) % 2", "floor(a)*x > floor(x) % 2"),
    ("sign-patterns", "finitely many"): ("x", "a", "a/(1 + x*x)", "a/(1 + x*x) > 1"),
    ("linear-integers", "uses a word"): ("x:nat", "a:word", "a[x]", "a[0] + len(a) < x"),
    ("linear-integers", "or divides"): ("x:nat y:nat", "a:nat", "x/(y + a + 1) > 1", "x/(y + 1) > a"),
    ("linear-integers", "multiplies"): ("x:nat y:nat", "a:nat b:nat", "a*x < b*y", "a*b < x*y"),
    ("linear-integers", "rounds"): ("x:nat", "a", "floor(x + a) % 2", "(x + floor(a)) % 2"),
    ("linear-integers", "compares"): ("x:nat y:nat", "a", "x/(y + 1) > a", "x/3 + y > a"),
    ("linear-integers", "own value"): ("x:nat", "a b:int", "a if x > b else 0", "b if x > a else 0"),
    ("finite-concepts", "sort of S"): ("x:nat", "S:set[nat] T:set[0..40]", "x in S", "x in T"),
}


@pytest.mark.parametrize(("rule", "problem"), FORMS)
def test_a_rule_about_the_form_needs_each_condition(rule, problem):
    instance, concept, failing, passing = FORMS[rule, problem]
    check_rule(symbolic(instance, concept, passing), {"rule": rule})
    with pytest.raises(Rejected, match=problem):
        check_rule(symbolic(instance, concept, failing), {"rule": rule})


def top(*counted, **more):
    return {"rule": "no-sparse-top", "depth": 2, "factor": 5, "counted": list(counted), **more}


SIZED = symbolic("x:nat", "w:word m:nat", "w[x] if x < m else m + 2", concept_where="len(w) == 2*m")
SIZED_CUBES = symbolic("x:nat", "w:word m:nat", "w[x] if x == m else m + 2", concept_where="len(w) == m*m")


@pytest.mark.parametrize(
    ("H", "evidence", "problem"),
    [
        (symbolic("x:nat", "w:word m:nat", "w[x]", concept_where="m == 0"), top("x", "m"), "determine w"),
        (symbolic("x:nat", "w:word", "w[x]"), top("w"), "determine x"),
        (symbolic("x:nat", "S:set[nat]", "x in S"), top("x"), "determine S"),
        (symbolic("x", "a", "x > a", instance_where="0 < x < 1"), top("x", "a"), "count a real"),
        (symbolic("x n:nat", "a m:nat", "x > a"), top("n", "m"), "determine x"),
        (SIZED_CUBES, top("x", "m", without_where=True), "determine w"),
        (SIZED, top("x", "m"), "there is a sparse top"),
    ],
)
def test_a_size_must_leave_finitely_many_points_below_it(H, evidence, problem):
    with pytest.raises(Rejected, match=problem):
        check_rule(H, evidence)


def test_a_size_may_leave_out_what_is_finite_or_determined():
    check_rule(SIZED_CUBES, top("x", "m"))
    H = symbolic("x:nat on:bool", "a m:nat j:1..3 unused", "on and x > a + j", concept_where="a == m/2")
    check_rule(H, top("x", "m"))


S_T, I_J, I_W = ({"x": "s"}, {"a": "t"}), ({"x": "i"}, {"a": "j"}), ({"x": "i"}, {"a": "w"})
NODE = {"p": "p", "k": "k", "i": "i"}, {"w": "w"}
ON_PATH = "w[len(p) + i] if w.startswith(p) and len(p) < len(w) else "
BROKEN = {
    "outside its range": (symbolic("x:nat", "a:0..999", "x >= a"), hint("naturals", *I_J)),
    "outside its range ": (
        symbolic("x:nat", "a:set[0..999]", "x in a"),
        hint("cube", {"x": "i"}, {"a": "w + '1'"}),
    ),
    "does not end in 1": (symbolic("x:nat", "a:set[nat]", "x in a"), hint("cube", *I_W)),
    "neither 0 nor 1": (symbolic("x", "a s:bool", "x > a"), hint("dense", {"x": "s"}, {"a": "t", "s": "2"})),
    "not the pattern's": (symbolic("x", "a", "1 if x > a else None"), hint("dense", *S_T)),
    "not the pattern's ": (symbolic("x", "a", "'on' if x > a else None"), hint("dense", *S_T, 1, "on")),
    "not the pattern's  ": (symbolic("x", "a", "'1' if x > a else 0"), hint("dense", *S_T, 0, 1)),
    "not the pattern's   ": (symbolic("x", "a", "a if x > a else 0"), hint("dense", *S_T)),
    "not the pattern's    ": (
        symbolic("x:nat", "a:word", "None if a[x] else 0"),
        hint("graph-cubes", *I_W),
    ),
    "not the pattern's     ": (symbolic("x:nat", "a:word", "a"), hint("graph-cubes", *I_W)),
    "undefined at": (symbolic("x:nat", "a:word", "a[x] if x < len(a) else None"), hint("cube", *I_W)),
    "undefined at ": (
        symbolic("p:word k:nat i:nat", "w:word", ON_PATH + "None"),
        hint("indifferent-tree", *NODE),
    ),
}


@pytest.mark.parametrize("problem", BROKEN)
def test_a_hint_that_breaks_one_condition_of_a_sort_or_a_label_is_refused(problem):
    H, document = BROKEN[problem]
    with pytest.raises(Rejected, match=problem.strip()):
        check_hint(H, H.hint(document))


def test_a_partial_class_has_the_trees_that_are_defined():
    H = symbolic("p:word k:nat i:nat", "w:word", ON_PATH + "None")
    check_hint(H, H.hint(hint("tree", *NODE)))
    with pytest.raises(InputError, match="None is undefined"):
        H.hint(hint("tree", *NODE, 0, "None"))
    H = symbolic("x", "t", "1 if x > t + 1 else 0 if x < t - 1 else None", instance_where="0 <= x <= 5")
    result = dimcheck.classify(H)
    assert result.uniform.value == "constant" and "agnostic" not in "".join(result.consequences)


SETS = symbolic("x:nat", "S:set[nat]", "3 if x in S else 0")
INTERVALS = symbolic("x", "a b", "a < x < b", instance_where="0 < x < 1")
NAMED_SETS = symbolic("x:nat", "w:word", "w if w[x] else 'out'")


@pytest.mark.parametrize(
    ("H", "unbounded", "finite"),
    [
        (SETS, "littlestone lcl lcll vc natarajan graph pseudo star eluder fat:3/2", {"fat:2": 0}),
        (INTERVALS, "threshold eluder star", {"graph": 2}),
        (symbolic("x:int", "a:int", "x > a"), "threshold eluder", {"star": 2}),
        (NAMED_SETS, "graph star", {"natarajan": 1}),
    ],
)
def test_a_pattern_makes_just_its_kinds_unbounded(H, unbounded, finite):
    certificate = dimcheck.verify(H, dimcheck.certify(H, [*unbounded.split(), *finite], timeout=30))
    for name in unbounded.split():
        result = certificate.result(name)
        assert result.value == math.inf and result.witness and result.lower >= 2
    assert {name: certificate.result(name).value for name in finite} == finite
    evidence = certificate.result(unbounded.split()[-1]).infinite_claim.evidence
    for name in finite:
        with pytest.raises(Rejected, match="not what the rule"):
            check_claims(H, [{"kind": name, "at_least": "infinite", "basis": "rule", "evidence": evidence}])


def test_what_is_called_unbounded_in_the_weaker_patterns_grows_with_them():
    def named_sets(n):
        return [[code + 1 if code >> x & 1 else 0 for x in range(n)] for code in range(2**n)]

    for small, large, names in [
        ("singletons:n=3", "singletons:n=5", UNBOUNDED_IN_SINGLETONS),
        (named_sets(2), named_sets(4), UNBOUNDED_IN_GRAPH_CUBES),
    ]:
        few, many = dimcheck.depths(small, names), dimcheck.depths(large, names)
        assert all(few[name].value < many[name].value for name in names)


@pytest.mark.parametrize(
    "change",
    [{"depth": 1}, {"from": "vc"}, {"rule": "bounded-trees"}, {"kind": "littlestone", "from": "littlestone"}],
)
def test_a_rate_rests_on_a_bound_by_rank_only_as_far_as_that_goes(change):
    H = symbolic("x", "a b", "b*x if x > a else 0")
    claims = dimcheck.classify(H).certificate.to_json()["claims"]
    rate = next(claim for claim in claims if (claim["kind"], claim.get("at_most")) == ("uniform", "log"))
    assert (claims[0]["kind"], claims[0]["basis"]) == ("lcl", "rank") and check_claims(H, [claims[0], rate])
    with pytest.raises(Rejected, match="no earlier claim"):
        check_claims(H, [rate])
    with pytest.raises(Rejected):
        check_claims(H, [claims[0], {**rate, "evidence": rate["evidence"] | change}])


UNION = """
instance = { n = "nat", i = "nat" }

[[part]]
concept = { a = "real" }
label = "n >= a"

[[part]]
concept = { a = "real", b = "real" }
label = "a*i + b"

[[part]]
concept = { w = "word" }
label = "w[i] if len(w) == n else 0"
"""


def test_a_union_has_the_worst_rates_of_its_parts(cli, tmp_path):
    (source := tmp_path / "union.toml").write_text(UNION)
    run = cli("classify", source, "--json", "-o", certificate := tmp_path / "rates.json")
    assert (run.status, run.json["rules"][-2:]) == (0, ["finite-cubes", "union"])
    assert (run.json["uniform"]["at_least"], run.json["universal"]["at_most"]) == ("linear", "constant")
    assert cli("bundle", source, certificate, "-o", tmp_path / "bundle").status == 0
    check = subprocess.run([sys.executable, tmp_path / "bundle" / "check.py"], capture_output=True, text=True)
    assert check.returncode == 0 and "universal <= constant" in check.stdout


@pytest.fixture(scope="module")
def united():
    H = dimcheck.union(symbolic("x:nat", "a", "x >= a"), symbolic("x:nat", "a b", "a*x + b"))
    result = dimcheck.classify(H)
    assert (result.universal.value, result.infinite_littlestone_tree) == ("constant", False)
    (claim,) = [claim for claim in result.certificate.claims if claim.value == "constant"]
    return H, claim.to_json()


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda e: {"parts": e["parts"][:1]}, "has 2 parts"),
        (lambda e: {"parts": [e["parts"][0], []]}, "nothing keeps the universal rate of part 2"),
        (lambda e: {"parts": e["parts"][:1] * 2}, "multiplies"),
        (lambda e: {"setting": "uniform"}, "nothing keeps the uniform rate of part 1"),
        (lambda e: {"rate": "log"}, "not what the rule"),
        (lambda e: {"variable": "a"}, "at most 16 values"),
        (lambda e: {"variable": "x"}, "no variable of the concept"),
    ],
)
def test_a_union_needs_a_proof_for_each_part(united, change, problem):
    H, claim = united
    assert check_claims(H, [json.loads(json.dumps(claim))])
    with pytest.raises(Rejected, match=problem):
        check_claims(H, [{**claim, "evidence": claim["evidence"] | change(claim["evidence"])}])


def test_a_union_keeps_its_parts_names_conditions_and_hints_apart():
    curved = hint("dense", {"x": "s"}, {"a": "c*t*t*t"}, 0, 1)
    parts = [
        symbolic("x", "a:nat", "x == a + c", concept_where="a > 0", constants={"c": 1}),
        symbolic("x", "a", "c*x**3 > a", constants={"c": 7}, hints=[curved]),
    ]
    H = dimcheck.union(*parts)
    assert [H.label({"part": 1, "a": 2, "a_2": 0}, x) for x in (3, 9)] == [1, 0]
    assert [H.label({"part": 2, "a": 0, "a_2": 8}, x) for x in (1, 2)] == [0, 1]
    check_hint(H, H.hints[0])
    with pytest.raises(InputError, match="fails the condition"):
        H.label({"part": 1, "a": 0, "a_2": 0}, 0)
    with pytest.raises(InputError, match="same instances"):
        dimcheck.union(parts[0], symbolic("x:nat", "a", "x > a"))


@pytest.mark.parametrize("name", ["a", "θ\N{COMBINING CIRCUMFLEX ACCENT}"])
@pytest.mark.parametrize("text", [r"'don\'t know'", "'''don't know'''", '"don\'t know"'])
def test_a_union_renames_a_variable_wherever_python_reads_it(name, text):
    first = dimcheck.SymbolicClass({"x": "real"}, {name: "bool"}, "'yes'")
    second = dimcheck.SymbolicClass({"x": "real"}, {name: "real"}, f"{text} if x > {name} else 'no'")
    H = dimcheck.union(first, second)
    assert [H.label((2, 0, 5), x) for x in (4, 6)] == ["no", "don't know"]
