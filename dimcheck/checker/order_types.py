"""The rule "order-types": z3, which is trusted, finds that no d points of the plane get a few labellings.

Take the inequalities whose polynomials have no other test in them. Let each be a combination of 1 and the
same two functions of the instance. With those as coordinates, each is a halfplane. A witness has finitely
many concepts, so the halfplanes and then the points can be moved a little, until no point is on a boundary
and no three are on a line. Number the points from a corner of their hull, and then by their angle round it.

The variable t.i.j.k says that the points i < j < k turn left. So all t.0.j.k hold. A projective map takes
this order to the order from left to right, so for four points the turns ijk, ijl, ikl, jkl change at most
once (Felsner and Weil, Discrete Applied Mathematics 109, 2001). By Cramer's rule, the signs of jkl, -ikl,
ijl, -ijk split the four into two sets whose hulls meet, and no halfplane does that.

In the label, each of those inequalities is replaced by any outcomes that obey this. The rest of the label
stays as it is, and the `where` conditions are dropped.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from ..errors import Rejected
from ..model.formulas.formula import Formula, Step
from ..model.formulas.formula_class import FormulaClass
from ..model.formulas.label_terms import LabelTerms
from ..model.formulas.smt_terms import define, parameters
from ..runtime.smt import Script, call, joined, satisfiable
from .envelope import Statement
from .labellings import listed_labellings
from .polynomials import Polynomial, Polynomials, matrix_rank

MOST_CONDITIONS = 500_000


def check(H: Any, claim: Statement, earlier: object) -> None:
    labellings = listed_labellings(H, claim)
    if satisfiable(Halfplanes(H).with_labellings(claim.size(), labellings)):
        raise Rejected("the points of some order type may get all of these labellings")


class Halfplanes:
    """Raises Rejected unless the label's inequalities are halfplanes of one plane."""

    def __init__(self, H: FormulaClass) -> None:
        self._H, p = H.without_conditions(), Polynomials(H)
        steps, features = list(p.steps), list[Polynomial]([{(): 1}])
        for index, (operation, _, operands, *_) in enumerate(p.steps):
            if p.is_test(index) and operation != "=" and all(p.plain[each] for each in operands):
                if (polynomial := p.difference(operands)) is None:
                    raise Rejected("a test is too long to write out")
                features += p.matrix(polynomial).values()
                steps[index] = Step("variable", "bool", (), str(index))
        if matrix_rank(features) > 3:
            raise Rejected("the label's inequalities are not halfplanes of one plane")
        self.label = Formula.ending_at("", tuple(steps), len(steps) - 1)
        self.tests = [name for name in self.label.variables if name not in H.sorts]

    def with_labellings(self, size: int, labellings: Sequence[str]) -> Script:
        """Unsatisfiable only if no instances get each labelling from a concept. 0 is the first label."""
        if math.comb(size, 4) * (1 + len(self.tests) * len(labellings)) > MOST_CONDITIONS:
            raise Rejected(f"the rule takes up to {MOST_CONDITIONS:,} conditions")
        H, script, terms = self._H, order_type(size), LabelTerms(self.label)
        for space in H.spaces:
            space.define(script)
        define(script, "label", terms.formula, [*H.sorts.items(), *[(test, "bool") for test in self.tests]])
        instances = [H.instance_space.declare(script, f"x{i}") for i in range(size)]
        labels = H.listed_labels or ()
        for number, bits in enumerate(labellings):
            h = H.concept_space.declare(script, f"h{number}")
            sides = [[script.declare(f"s{number}.{t}.{i}", "Bool") for i in range(size)] for t in self.tests]
            script.require(*[call("halfplane", *own) for own in sides])
            for x, bit, *outcomes in zip(instances, bits, *sides):
                script.require(terms.equals(call("label", *x, *h, *outcomes), labels[int(bit)]))
        return script


def order_type(size: int) -> Script:
    """Declares the turns of so many points, and defines `halfplane`, which takes a truth value for each."""
    script, uncut = Script(), []
    turn = {at: script.declare(f"t.{at[0]}.{at[1]}.{at[2]}", "Bool") for at in combinations(range(size), 3)}
    script.require(*[name for (first, _, _), name in turn.items() if first == 0])
    for four in combinations(range(size), 4):
        turns = [turn[three] for three in combinations(four, 3)]
        script.require(*[f"(or (= {a} {b}) (= {b} {c}))" for a, b, c in combinations(turns, 3)])
        agrees = [f"({relation} s{i} {t})" for i, t, relation in zip(four, turns[::-1], ("=", "xor") * 2)]
        uncut.append(call("not", call("=", *agrees)))
    signature = parameters((f"s{i}", "Bool") for i in range(size))
    script.commands.append(f"(define-fun halfplane {signature} Bool {joined('and', uncut, 'true')})")
    script.heavy = size > 6
    return script
