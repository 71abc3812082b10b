"""The language of formulas: its values, its sorts and its errors."""

import random
import re
from fractions import Fraction

import pytest
from fuzz.fuzz_formulas import check
from random_formulas import SPACES, python_value, random_label, random_point

from dimcheck import InputError, SymbolicClass
from dimcheck.model.formulas.grid import labels_of
from dimcheck.model.formulas.label_terms import LabelTerms
from dimcheck.model.formulas.parser import parse_formula
from dimcheck.model.formulas.smt_terms import define
from dimcheck.model.pattern import Pattern
from dimcheck.model.smt import Problem
from dimcheck.runtime.smt import Script, call, solve

SORTS = {"x": "real", "n": "int", "w": "word", "p": "word"}


@pytest.mark.parametrize("seed", range(4))
def test_python_the_evaluators_and_z3_agree(seed):
    r, script, compared = random.Random(seed), Script(), 0
    declared = {name: sort for space in SPACES for name, sort in space.declared.items()}
    sorts = [pair for space in SPACES for pair in space.sorts.items()]
    while compared < 250:
        text, points = random_label(r), [random_point(r, space) for space in SPACES]
        point = points[0] | points[1]
        try:
            formula = parse_formula(text, declared, "test", constants={"k": 3, "ONE": 1})
        except InputError as error:
            assert "division by zero" in str(error) or "degree" in str(error), text
            continue
        is_hazardous = any(hazard(point) for hazard, _ in formula.hazards)
        try:
            assert python_value(text, *points) == formula(point) or is_hazardous, (text, point)
        except (ZeroDivisionError, IndexError):
            assert is_hazardous, (text, point)
        compared += not is_hazardous
        value, terms = formula(point), LabelTerms(formula)
        assert formula.values is None or value in formula.values
        values, codes = labels_of(formula, points[1:], points[:1])
        assert values[codes[0, 0]] == value
        define(script, name := f"f{len(script.constants)}", terms.formula, sorts)
        label = call(name, *[term for space, own in zip(SPACES, points) for term in space.literal(own)])
        others = {0, 1, -1, "cat", "dog", "1", None} - {value}
        wrong = [terms.equals(label, other) for other in others if other is not None or terms.is_partial]
        is_right = f"(and {terms.equals(label, value)} (not {call('or', *wrong)}))"
        script.require(call("=", script.declare(f"{name}.agrees", "Bool"), is_right))
    assert solve(script) == dict.fromkeys(script.constants, True)


def test_a_grid_holds_the_value_at_each_pair():
    r = random.Random(0)
    declared = {name: sort for space in SPACES for name, sort in space.declared.items()}
    for text in ("dot(x, w) + j * n", "u if n in S else 'cat' if s else None", "k"):
        formula = parse_formula(text, declared, "test", constants={"k": 3})
        instances, concepts = ([random_point(r, space) for _ in range(60)] for space in SPACES)
        values, codes = labels_of(formula, concepts, instances)
        assert [[values[code] for code in row] for row in codes] == [
            [formula(x | h) for x in instances] for h in concepts
        ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("x // 0.5", -3),
        ("x % -0.75", Fraction(-1, 2)),
        ("1e-2 * 1_0.0 + 2**-1", Fraction(3, 5)),
        ("[1, 2, 3][-1] + sum([n, 5][i - 1] if i else 0 for i in range(3))", 10),
        ("argmax(n, 2, 1) + 10 * argmin([3, n, 2])", 10),
        ("'#1' if w[n*(n + 1)/2 - 1] else 'no'  # it's bit 2", "#1"),
        ("w[-1] + w[3] + w[n]", 1),
        ("x  # one\n + 1  # two", Fraction(-1, 4)),
        (" + ".join(["n"] * 500), 1000),
    ],
)
def test_exact_values(text, value):
    assert parse_formula(text, SORTS, "test")({"x": Fraction(-5, 4), "n": 2, "w": "101"}) == value


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("sin(a*x) > 0", "sin is outside the language: .*from_functions"),
        ("math.sqrt(x) > a", "square both sides"),
        ("sum(x for i in range(floor(a)))", "cannot have any length.*sweep"),
        ("[1, 2][floor(a)]", "the index is outside 0..1 at a="),
        ("[x, a][2]", "outside a list of 2"),
        ("(x > a, x < a)", "needs one value, and has a list"),
        ("dot([x], [a, a])", "different lengths: 1 and 2"),
        ("max(i for i in range(3) if x > i)", "only in sum, prod, any and all"),
        ("max([])", "empty list"),
        ("'yes' == x", "text and None can only be labels"),
        ("'-1' if x > a else '+1'", "without quotes"),
        ("sum(x for i in range(10**30))", "over the limit"),
        ("sum(0 for i in range(999) for j in range(999) if 0)", "over the limit"),
        ("argmax([x + i for i in range(5000)])", "over the limit"),
        ("sum(i for i, j in range(3))", "does not fit"),
        ("x / a", "label, column 1, at 'x / a': the divisor is 0 at a=0"),
        ("1 + x % (2 - 2)", "column 5, at 'x % .2 - 2.': division by zero"),
        ("x >= b", "column 6, at 'b': unknown name"),
        ("x.real", "not allowed"),
        ("(lambda: 1)()", "only calls allowed"),
        ("[x for x in a]", "needs a list"),
        ("x is a", "the comparisons are"),
        ("x ^ a", "the operators are"),
        ("2 ** x", "constant whole number"),
        ("(x**8)**8", "degree"),
        ("9**9**9", "exponent"),
        ("1e999999999", "digits"),
        ("b'yes'", "a literal is a number"),
        ("len(zeros(3))", "only calls allowed"),
        ("x[0]", "needs a word"),
        ("x >=", "label, column 4: invalid syntax"),
        ("", "empty"),
        ("(" * 500 + "x" + ")" * 500, "nested"),
        ("-" * 5000 + "x", "nested"),
        ("not " * 150 + "x", "nested"),
        ("x+" * 9000 + "x", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_formula_gets_one_line(label, message, tmp_path, cli):
    path = tmp_path / "bad.toml"
    path.write_text(f'instance = {{ x = "real" }}\nconcept = {{ a = "real" }}\nlabel = "{label}"\n')
    run = cli("classify", path)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert "bad.toml: label" in run.err and re.search(message, run.err)
    check(label.encode())


def test_nothing_in_a_file_is_run(tmp_path):
    marker = tmp_path / "ran"
    with pytest.raises(InputError):
        SymbolicClass({"x": "int"}, {"a": "int"}, f"open({str(marker)!r}, 'w').write('')")
    assert not marker.exists()


@pytest.mark.parametrize(
    ("sort", "message"),
    [
        ("nat -> bool", "cannot be a function.*from_functions"),
        ("list[real]", "cannot have any length"),
        ("real[]", "cannot have any length"),
        ("set[real]", "write x in a"),
        ("[0, 1]", "use real and a condition"),
        ("0.0..1.0", "holds integers"),
        ("float", "the sorts are"),
        ("real[m]", "unknown name; the names here are n"),
        ("real[n/2]", "must be a whole number"),
        ("real[n - 3]", "1 or more"),
        ("n..1", "is empty"),
        ("set[-1..1]", "from 0"),
        ("real[10**9][10**9]", "limit of 4,096"),
    ],
)
def test_a_sort_outside_the_language_names_the_nearest_way(sort, message):
    with pytest.raises(InputError, match=f"^concept.*{message}"):
        SymbolicClass({"x": "real"}, {"a": sort}, "x > 0", constants={"n": 3})


@pytest.mark.parametrize(
    ("sort", "name", "spellings", "outside"),
    [
        ("Real[N]", "(1, -1/2)", ["1, -0.5", "[1,-1/2]", (1, -0.5), [[1, -0.5]]], ["(1, 2, 3)", "1"]),
        ("bool[N, 1]", "((1), (0))", ["True, false", [[True], [False]]], ["2, 0"]),
        ("(1..N)[N]", "(2, 1)", [(2, 1)], [(0, 1), (3, 1), (1.5, 1)]),
        ("-1..N-1", "-1", [-1], [2]),
        ("set[nat]", "{0, 2}", ["{2,0}", {0, 2}], ["{-1}", "101"]),
        ("set[1..N][2]", "({}, {2})", [(set(), {2})], ["{0}, {}", "{3}, {}"]),
    ],
)
def test_a_point_has_one_name(sort, name, spellings, outside):
    space = SymbolicClass({"x": sort}, {"a": "real"}, "a > 0", constants={"N": 2}).instance_space
    for given in (*spellings, name, f"x = {name}", {"x": spellings[-1]}):
        assert space.name(space.point(given)) == f"x={name}"
    for given in outside:
        with pytest.raises(InputError, match="has no instance"):
            space.point(given)


@pytest.mark.parametrize(
    ("sort", "count"), [("bool[2]", 4), ("-1..1", 3), ("set[1..2]", 4), ("(1..2)[2]", 4)]
)
def test_z3_sees_each_value_of_a_sort_once(sort, count):
    H = SymbolicClass({"x": sort}, {"a": "real"}, "a > 0")
    assert [
        solve(Problem(H, _Different("different"), size).script) is None for size in (count, count + 1)
    ] == [False, True]


class _Different(Pattern):
    def state(self, m, size):
        m.instances(size)


def test_constants_are_exact_and_part_of_the_hash():
    text = 'g = 0.1\nq = "1/3"\ninstance = { x = "real" }\nconcept = { a = "real" }\nlabel = "g + q"'
    H, other = (SymbolicClass.from_toml(text, "a.toml", own) for own in (None, {"g": "2/3"}))
    assert (H.label(0, 0), other.label(0, 0)) == ("13/30", 1) and H.digest != other.digest
    assert SymbolicClass.from_toml(text, "a.toml", {"g": Fraction(1, 10)}).digest == H.digest
    for constants, message in [
        ({"h": 1}, "no constant 'h'; it has g, q"),
        ({"g": "big"}, "must be a number"),
    ]:
        with pytest.raises(InputError, match=message):
            SymbolicClass.from_toml(text, "a.toml", constants)
    with pytest.raises(InputError, match="a constant has this name too"):
        SymbolicClass.from_toml("x = 1\n" + text, "a.toml")


def test_an_escaped_quote_does_not_hide_a_comment():
    H = SymbolicClass({"x": "int"}, {"a": "int"}, "'don\\'t' if x > a else 1  # it's low\n + 1")
    assert [H.label(0, x) for x in (1, 0)] == ["don't", 2]


def test_a_label_whose_code_is_too_long_is_refused():
    with pytest.raises(InputError, match="at most 300 digits"):
        SymbolicClass({"x": "int"}, {"a": "int"}, f"{'9' * 300} if x > a else None")
