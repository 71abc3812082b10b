"""Random patterns: the witness check, the clauses and the first-order form against a brute force."""

import operator
import random
from collections import Counter
from fractions import Fraction
from functools import reduce
from itertools import product

import pytest
from solving import witness_by_clauses

from dimcheck import ConceptClass, InputError, Rejected, SymbolicClass
from dimcheck.dimensions.cubes import together
from dimcheck.model.constraints import Condition, Model
from dimcheck.model.pattern import Pattern
from dimcheck.model.smt import Problem
from dimcheck.runtime.smt import solve

OPERATORS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
OPERATORS |= {">": operator.gt, ">=": operator.ge}
NUMBERS = (-1, 0, 1, 2, 0.5, 0.1, -0.4, "1/3", "-2/3", "0.10000000000000000001")
WORDS = ("red", "blue", "2/4", "01")
SHIFTS = (1, -1, Fraction(1, 2), Fraction(-2, 5), Fraction(1, 3))


def worth(label):
    return label if label is None or label in WORDS else Fraction(str(label))


class Drawn(Pattern):
    """Its conditions are plain tuples, which `state` and `holds` read separately.

    A side is a constant, or else (concepts, instance, shift).
    """

    def __init__(self, r, labels, is_plain):
        super().__init__("drawn")
        self.r, self.labels, self.is_plain = r, labels, is_plain
        self.has_numbers = not is_plain and not set(labels) & set(WORDS)
        self.groups = [(r.randint(1, 2), r.random() < 0.6), (r.randint(0, 1), True)]
        self.width, self.height = sum(size for size, _ in self.groups), r.randint(1, 3)
        self.conditions = [self.condition(2) for _ in range(r.randint(1, 4))]

    def side(self, x):
        r = self.r
        shift = r.choice(SHIFTS) if self.has_numbers and r.random() < 0.3 else 0
        return r.choices(range(self.height), k=r.choice((1, 1, 1, 2, 3))), x, shift

    def condition(self, depth):
        r = self.r
        if depth and r.random() < 0.4:
            return r.choice("||&"), *(
                self.condition(depth - 1) for _ in range(r.choice((0, 1, 2, 2, 2, 2, 3)))
            )
        x, z = r.choices(range(self.width), k=2)
        sides = [self.side(x), self.side(x if self.is_plain else z)]
        sign = r.choice(list(OPERATORS) if self.has_numbers else ["==", "!="])
        if not self.is_plain and r.random() < 0.3:
            sides[r.randrange(2)] = worth(r.choice([*self.labels, 7] + ["red"] * (sign in ("==", "!="))))
        return sign, *sides

    def state(self, m, size):
        xs = [x for count, different in self.groups for x in m.instances(count, different)]
        hs = m.concepts(self.height)

        def term(side):
            if not isinstance(side, tuple):
                return side
            labels = together(hs[h] for h in side[0])(xs[side[1]])
            return labels + side[2] if side[2] else labels

        def stated(sign, *parts):
            if sign in OPERATORS:
                return OPERATORS[sign](*map(term, parts))
            parts = [stated(*part) for part in parts]
            join = operator.or_ if sign == "|" else operator.and_
            return reduce(join, parts) if len(parts) > 1 else Condition(sign, tuple(parts))

        for condition in self.conditions:
            m.require(stated(*condition))

    def holds(self, rows, xs):
        """For these rows of exact values as the concepts, and these columns as the instances."""

        def values(side):
            if not isinstance(side, tuple):
                return {side}
            found = {rows[h][xs[side[1]]] for h in side[0]}
            return {y + side[2] for y in found} if side[2] and None not in found else found

        def is_true(sign, *parts):
            if sign not in OPERATORS:
                return (any if sign == "|" else all)(is_true(*part) for part in parts)
            left, right = map(values, parts)
            if None in left | right or (sign in ("==", "!=") and len(left) + len(right) > 2):
                return False
            return all(OPERATORS[sign](a, b) for a, b in product(left, right))

        count, must_differ = self.groups[0]
        if must_differ and len(set(xs[:count])) < count:
            return False
        return all(is_true(*condition) for condition in self.conditions)


def is_accepted(H, kind, witness):
    try:
        kind.check_witness(H, 1, witness)
    except Rejected:
        return False
    return True


def agree_on(H, kind, concepts, instances):
    """Asserts that the check, and z3, agree with the brute force, and returns whether there is a witness."""
    rows = {h: [worth(y) for y in H.labels_at([h] * len(instances), instances)] for h in concepts}
    choices = product(
        product(concepts, repeat=kind.height), product(range(len(instances)), repeat=kind.width)
    )
    sorted_out = {True: [], False: []}
    for hs, xs in choices:
        sorted_out[kind.holds([rows[h] for h in hs], xs)].append((hs, [instances[x] for x in xs]))
    for expected, found in sorted_out.items():
        for hs, xs in kind.r.sample(found, min(len(found), 6)):
            assert is_accepted(H, kind, kind.witness(H, 1, xs, hs)) == expected, (kind.conditions, hs, xs)
    problem = Problem(H, kind, 1)
    solution = solve(problem.script)
    assert (solution is not None) == bool(sorted_out[True]), (rows, kind.conditions)
    assert solution is None or is_accepted(H, kind, problem.witness(solution))
    return solution is not None


@pytest.mark.parametrize("holes", [0, 0.3])
@pytest.mark.parametrize("sort", ["plain", "words", "numbers"])
def test_on_tables(sort, holes, seeds=range(40)):
    answers = Counter()
    for seed in seeds:
        r = random.Random(f"{sort} {holes} {seed}")
        labels = r.sample(NUMBERS if sort == "numbers" else NUMBERS + WORDS * 2, r.randint(2, 4))
        width, height = r.randint(1, 3), r.choice((1, 2, 3, 4, 5, 9))
        rows = [
            [None if r.random() < holes else r.choice(labels) for _ in range(width)] for _ in range(height)
        ]
        H, kind = ConceptClass(rows, as_labels=True), Drawn(r, labels, sort == "plain")
        answers[exists := agree_on(H, kind, H.concepts, H.instances)] += 1
        witness = witness_by_clauses(H, kind, 1)
        assert (witness is not None) == exists, (rows, kind.conditions)
        assert witness is None or is_accepted(H, kind, witness)
    assert min(answers[True], answers[False]) >= 5


FORMULAS = [
    "x >= a",
    "2 if x == a else -1",
    "x*a - 1",
    "(x - a)/3",
    "0.1 if x > a else a/2",
    "x/3 if a else 1",
]


@pytest.mark.parametrize("label", FORMULAS)
@pytest.mark.parametrize("sort", ["nat", "real"])
def test_on_formulas(label, sort, seeds=range(12)):
    where = {
        f"{role}_where": f"{v} == 0 or {v} == 1 or {v} == 2"
        for role, v in (("instance", "x"), ("concept", "a"))
    }
    H, answers = SymbolicClass({"x": sort}, {"a": sort}, label, **where), set()
    labels = list(dict.fromkeys(H.label(a, x) for a, x in product(range(3), repeat=2)))
    for seed in seeds:
        kind = Drawn(random.Random(f"{label} {sort} {seed}"), labels, is_plain=seed % 4 == 0)
        answers.add(agree_on(H, kind, [f"a={a}" for a in range(3)], [f"x={x}" for x in range(3)]))
    assert answers == {True, False}


class Different(Pattern):
    def state(self, m, size):
        m.instances(size), m.concepts(1)


@pytest.mark.parametrize(
    ("instance", "where", "count"),
    [({"x": "word"}, "len(x) <= 1", 3), ({"x": "real", "y": "nat"}, "x*x == 2 and y < 2", 4)],
)
def test_instances_of_a_formula_differ_as_points_and_not_as_terms(instance, where, count):
    H, kind = SymbolicClass(instance, {"a": "nat"}, "a", instance_where=where), Different("different")
    problem = Problem(H, kind, count)
    kind.check_witness(H, count, problem.witness(solve(problem.script)))
    assert solve(Problem(H, kind, count + 1).script) is None


@pytest.mark.parametrize(
    "names",
    [("x=1/2", "x=0.5"), ("x=2", "2"), ("x=root2(1 0 -2)", "x=root3(1 0 -2 0)"), ("x=1", "x=root2(1 0 -1)")],
)
def test_two_names_of_one_point_are_one_instance(names):
    H, kind = SymbolicClass({"x": "real"}, {"a": "nat"}, "a"), Different("different")
    with pytest.raises(Rejected, match="repeats an instance"):
        kind.check_witness(H, 2, kind.witness(H, 2, names, ["a=0"]))


class Positive(Pattern):
    def state(self, m, size):
        (x,), (h,) = m.instances(1), m.concepts(1)
        m.require(h(x) > 0)


def test_a_word_has_no_order_on_any_route():
    H, kind = ConceptClass([["red"], [0]], as_labels=True), Positive("positive")
    for route in (
        lambda: kind.check_witness(H, 1, kind.witness(H, 1, H.instances, H.concepts[:1])),
        lambda: witness_by_clauses(H, kind, 1),
        lambda: Problem(H, kind, 1),
    ):
        with pytest.raises(InputError, match="'red' is not one"):
            route()


def test_a_condition_is_no_truth_value():
    (h,) = Model(1).concepts(1)
    for misuse in (lambda: 0 < h(0) < 2, lambda: h(0) == 1 or h(0) == 2, lambda: not h(0)):
        with pytest.raises(InputError, match="not a truth value"):
            misuse()
