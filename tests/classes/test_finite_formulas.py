"""The table of a finite formula, against Python's own evaluation of the formula."""

import itertools
import random
from fractions import Fraction

import pytest

import dimcheck
from dimcheck import ConceptClass, InputError, Rejected, SymbolicClass, Undecided
from dimcheck.dimensions import BUILT_IN
from dimcheck.model.formulas import listing, tabulation, traces
from dimcheck.testing import assert_depth, assert_mistake_bound, assert_rate

WORDS = ["".join(bits) for length in range(4) for bits in itertools.product("01", repeat=length)]
SUBSETS = [frozenset(s) for size in range(4) for s in itertools.combinations((2, 3, 4), size)]
# A sort, a condition, the values that they leave, and some numbers that can be read off a value.
VARIABLES = [
    ("bool[2]", None, list(itertools.product((0, 1), repeat=2)), ["{}[0]", "{}[1]", "sum({})"]),
    ("-1..2", None, range(-1, 3), ["{}", "{} % 2"]),
    ("nat", "{} < 4", range(4), ["{}", "{} // 2"]),
    ("int", "abs({}) <= 2 and {} != 1", [-2, -1, 0, 2], ["{}", "abs({})"]),
    ("nat[2]", "{}[0] <= {}[1] <= 1", [(0, 0), (0, 1), (1, 1)], ["{}[0]", "{}[1]"]),
    ("real", "{} in (0.5, -1, 2)", [Fraction(1, 2), -1, 2], ["{}", "2 * {}"]),
    ("word", "1 <= len({}) <= 2", WORDS[1:7], ["len({})", "{}.startswith('1')"]),
    ("set[2..4]", None, SUBSETS, ["(2 in {})", "(4 in {})"]),
]
LABELS = {
    "binary": ["0", "1"],
    "multiclass": ["0", "1", "2.5", "-3"],
    "partial": ["0", "1", "None"],
    "text": ["'no'", "'10'", "10", "None"],
}


def random_class(seed, labels):
    """The arguments of a class, and for each side its points."""
    rng, sides, terms = random.Random(seed), [], []
    for names in ("x", "ab"):
        chosen = {name: rng.choice(VARIABLES) for name in names}
        where = " and ".join(own[1].replace("{}", name) for name, own in chosen.items() if own[1])
        points = [dict(zip(names, v)) for v in itertools.product(*[own[2] for own in chosen.values()])]
        sides.append(({name: own[0] for name, own in chosen.items()}, where or None, points))
        terms.append([term.format(name) for name, own in chosen.items() for term in own[3]])
    label = rng.choice(LABELS[labels])
    for y in rng.sample(LABELS[labels] * 2, 4):
        left = f"{rng.choice(terms[0])} + {rng.choice(terms[1])}"
        label = f"{y} if {left} {rng.choice(['<', '==', '>='])} {rng.choice(terms[1])} + 1 else {label}"
    (instance, instance_where, instances), (concept, concept_where, concepts) = sides
    code = compile(label, "label", "eval")
    if len(set(rows := [tuple(eval(code, {**x, **h}) for x in instances) for h in concepts])) < 5:
        return random_class(f"{seed}+", labels)
    H = SymbolicClass(instance, concept, label, instance_where=instance_where, concept_where=concept_where)
    return H, instances, concepts, rows


def in_order_of(H, instances):
    table = H.table()
    columns = [table.column_of[H.name_in_table(x)] for x in instances]
    return {tuple(row[x] for x in columns) for row in table.rows()}


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("listed", ["both", "instances", "concepts"])
def test_the_table_has_exactly_the_labellings(labels, listed, monkeypatch):
    if listed != "both":
        every_point = tabulation.every_point

        def one_side(space, most):
            return every_point(space, most) if space.role == listed[:-1] else None

        monkeypatch.setattr(tabulation, "every_point", one_side)
        monkeypatch.setattr(traces, "every_point", one_side)
        monkeypatch.setattr(traces, "_SAMPLED_SIZES", (0,))
    for seed in range(6 if listed == "both" else 3):
        H, instances, concepts, rows = random_class(f"{labels}{listed}{seed}", labels)
        assert in_order_of(H, instances) == set(rows) and len(H) == len(set(rows))
        assert len(H.instances) == len({*zip(*rows)} if listed == "concepts" else instances)
        assert H.rows() == [tuple(H.label(h, x) for x in H.instances) for h in H.concepts]
        table, space = H.tabulated(), H.concept_space
        for concept in concepts[::3]:
            name = space.name(space.point(concept))
            assert H.rows()[table.row_of[name]] == tuple(H.label(name, x) for x in H.instances)


@pytest.mark.parametrize("labels", LABELS)
def test_every_kind_has_the_value_of_the_table_and_a_certificate(labels):
    H, _, _, rows = random_class(f"kinds of {labels}", labels)
    expected = dimcheck.depths(ConceptClass(rows, as_labels=True), "all")
    again = random_class(f"kinds of {labels}", labels)[0]
    verified = dimcheck.verify(again, dimcheck.certify(H, "all").to_json())
    assert expected["littlestone"].value > 0 and verified.class_hash == H.digest
    assert {kind: verified.result(kind).value for kind in expected} == {
        k: r.value for k, r in expected.items()
    }
    for kind in ("littlestone", "natarajan"):
        assert dimcheck.depth(H, kind, backend="smt").value == expected[kind].value


@pytest.mark.parametrize("labels", [(0, 1), (0, 1, 2), (0, 1, None)])
def test_no_built_in_kind_counts_equal_columns(labels):
    rng = random.Random(1)
    kinds = [
        "all",
        *(name.partition(":")[0] + ":1" for name in BUILT_IN if ":" in name and "shape" not in name),
    ]
    for _ in range(3):
        rows = [[rng.choice(labels) for _ in range(3)] for _ in range(7)]
        once, twice = (dimcheck.depths([row * copies for row in rows], kinds) for copies in (1, 2))
        assert {kind: once[kind].value for kind in once} == {kind: twice[kind].value for kind in twice}


@pytest.mark.parametrize(
    ("instance", "concept", "label", "where", "shape"),
    [
        ({"x": "bool[3]"}, {"w": "real[3]", "b": "real"}, "dot(w, x) >= b", {}, (104, 8)),
        ({"x": "real"}, {"a": "1..4"}, "x >= a", {}, (4, 5)),
        ({"x": "real"}, {"a": "1..3"}, "x * x == a", {}, (3, 4)),
        ({"x": "nat"}, {"k": "2..4"}, "x % k == 0", {}, (3, 6)),
        ({"x": "1..3"}, {"a": "real"}, "x * 1000 < a < x * 1000 + 0.001", {}, (4, 3)),
        ({"x": "0..2"}, {"w": "word"}, "w[40 * x]", {}, (8, 3)),
        ({"x": "1..10000000000"}, {"a": "bool"}, "x % 2 == a", {}, (2, 2)),
        ({"x": "set[nat]"}, {"a": "0..1"}, "a in x", {}, (2, 4)),
        ({"x": "int"}, {"a": "nat"}, "x >= a", {"instance_where": "x * x < 10"}, (5, 7)),
    ],
)
def test_one_side_may_be_infinite(instance, concept, label, where, shape):
    H = SymbolicClass(instance, concept, label, **where)
    assert (len(H), len(H.instances)) == shape


@pytest.mark.parametrize(
    ("instance", "concept", "label", "where", "reason"),
    [
        ({"x": "real"}, {"a": "real"}, "x >= a", {}, "too many to list"),
        ({"x": "nat"}, {"a": "nat"}, "x >= a", {"instance_where": "x != 3"}, "too many to list"),
        ({"x": "real"}, {"a": "nat"}, "x >= a", {"instance_where": "x == 0 or 1 <= x <= 2"}, "too many"),
        ({"x": "word"}, {"a": "nat"}, "x[a]", {"instance_where": "len(x) % 2 == 0"}, "too many to list"),
        ({"x": "bool[8]"}, {"w": "real[8]"}, "dot(w, x) > 0", {}, "more than 5,000 labellings"),
        ({"x": "1..2"}, {"a": "real"}, "a * x", {"concept_where": "0 < a < 1"}, "more than 100 labels"),
        ({"x": "bool"}, {"a": "real"}, "a * x", {"concept_where": "a * a == 2"}, "irrational"),
    ],
)
def test_a_class_without_a_table_says_why(instance, concept, label, where, reason):
    H = SymbolicClass(instance, concept, label, **where)
    with pytest.raises(InputError, match=reason):
        H.table()
    assert H and "concepts" not in H.summary()


@pytest.mark.parametrize("test", ["x / 3 < a", "x / 3 <= a", "x / 3 == a", "(x > 9) >= a - x % 5"])
def test_a_comparison_of_many_values(test):
    H = SymbolicClass({"x": "-20..70"}, {"a": "-9..30"}, test)
    code = compile(test, "label", "eval")
    rows = {tuple(eval(code, {"x": Fraction(x), "a": a}) for x in range(-20, 71)) for a in range(-9, 31)}
    assert H.rows() == sorted(rows)


def test_a_proof_about_the_table_fits_every_class_with_its_hash():
    def of(instance):
        return SymbolicClass(instance, {"a": "0..5", "b": "0..3"}, "x + 2 * y >= a and y != b")

    H, swapped = of({"x": "0..2", "y": "0..1"}), of({"y": "0..1", "x": "0..2"})
    assert H.digest == swapped.digest and H.rows() == swapped.rows()
    certificate = dimcheck.certify(H, "star", backend="sat").to_json()
    assert certificate["claims"][-1]["basis"] == "lrat"
    assert dimcheck.verify(swapped, certificate).result("star").decided


@pytest.mark.parametrize(("module", "question"), [(traces, "solutions"), (listing, "satisfiable")])
def test_no_table_rests_on_a_question_that_z3_left_open(module, question, monkeypatch):
    def fresh():
        return SymbolicClass({"x": "nat"}, {"a": "real"}, "x >= a", instance_where="x < 3")

    def give_up(*_):
        raise Undecided("z3 gave up")

    certificate, H = dimcheck.certify(fresh(), "teaching").to_json(), fresh()
    with monkeypatch.context() as patched:
        patched.setattr(module, question, give_up)
        with pytest.raises(Undecided, match="z3 gave up while making the formula's table"):
            dimcheck.depth(H, "teaching")
        with pytest.raises(Undecided):
            dimcheck.verify(H, certificate)
        assert dimcheck.depth(H, "littlestone").value == 2 and "concepts" not in H.summary()
    assert dimcheck.verify(H, certificate).result("teaching").value == 2


def test_a_pattern_that_counts_instances_does_not_use_merged_columns():
    H = SymbolicClass({"x": "real"}, {"a": "1..2"}, "x >= a")

    @dimcheck.dimension("ones")
    def ones(m, d):
        (h,) = m.concepts(1)
        m.require(*[h(x) == 1 for x in m.instances(d)])

    assert_depth(H, "ones", at_least=5)
    for kinds, backend in ((["ones", "teaching"], "auto"), (["ones"], "sat")):
        with pytest.raises(InputError, match="ask for it by itself"):
            dimcheck.depths(H, kinds, backend=backend)
    on_the_table = dimcheck.certify(H.table(), "ones", backend="sat")
    assert on_the_table.result("ones").value == 2 and H.table().summary()["equal instances merged"]
    with pytest.raises(Rejected, match="merged"):
        dimcheck.verify(H, on_the_table.to_json() | {"class_hash": H.digest})


def test_users_assertions_take_a_partial_formula_with_text_labels():
    label = "'up' if x[0] + x[1] > t + 0.5 else 'down' if x[0] + x[1] < t - 0.5 else None"
    H = SymbolicClass({"x": "(0..1)[2]"}, {"t": "real"}, label)
    assert_depth(H, "littlestone", 1)
    assert_rate(H, "constant")
    assert_mistake_bound(H, "soa", 1)
    with pytest.raises(AssertionError, match="soa makes 1"):
        assert_mistake_bound(H, "soa", 0, [(0, 0), (1, 1)])
    with pytest.raises(InputError, match="needs `sequence`"):
        assert_mistake_bound(SymbolicClass({"x": "real[2]"}, {"t": "0..1"}, label), "soa", 1)


def test_a_plainly_infinite_class_asks_z3_nothing(monkeypatch):
    H = SymbolicClass({"x": "real"}, {"a": "real", "b": "real"}, "a <= x <= b", concept_where="a <= b")
    monkeypatch.setattr("dimcheck.runtime.smt._run", lambda query: pytest.fail("z3 was asked"))
    assert H.stand_in() is None


def test_a_word_is_no_number(tmp_path):
    H = SymbolicClass({"x": "bool"}, {"a": "0..2"}, "'10' if a == 0 else 10 if a == 1 and x else '1'")

    @dimcheck.dimension("tens")
    def tens(m, d):
        m.require(*[m.concepts(1)[0](x) == 10 for x in m.instances(d)])

    assert [dimcheck.depth(H, "tens", backend=backend).value for backend in ("auto", "smt")] == [1, 1]
    with pytest.raises(InputError, match="numbers"):
        dimcheck.depth(H, "pseudo")
    for name in ("words.csv", "words.json"):
        H.save(tmp_path / name)
        assert dimcheck.load(tmp_path / name).rows() == H.rows()


def test_concepts_have_small_names():
    H = SymbolicClass({"x": "1..3"}, {"a": "int", "w": "word"}, "x >= a or w[x]")
    assert len(H) == 8 and "a=0, w=''" in H.concepts and max(map(len, H.concepts)) <= len("a=4, w=0110")


def test_restriction_lists_every_labelling_of_prefixes():
    H = SymbolicClass({"p": "word"}, {"w": "word"}, "w.startswith(p) and len(w) > 9")
    assert len(H.restrict(WORDS[1:])) == 9
