"""Sparse tops, whose absence rules out an infinite indifferent Littlestone tree. Trusted code.

A point's size adds up the absolute values of some of its integers and the lengths of some of its words.
They must be chosen so that, as far as the label can tell, finitely many points lie below any size.
With bound(s) = factor * (1 + s), a sparse top is an indifferent Littlestone tree where

- each instance is larger than bound(the sizes of the instances before it), and
- each leaf's concept is larger than bound(the sizes of all the instances, and of all leaves' labels on them).

An infinite indifferent tree can be thinned to one. Below each node lie infinitely many instances that the
label tells apart, so the top's nodes can be picked late enough and large enough, one after another. Then go
down from each leaf to a node that comes after all of them. Its infinitely many concepts agree on the top's
instances, so the labels are fixed before a large one is picked. That is so whatever a label's size is.
In a partial class the tree's concepts are defined on all its instances, and so are the top's.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..dimensions import kind_named
from ..errors import Rejected
from ..model.formulas.formula_class import FormulaClass
from ..model.formulas.smt_terms import Terms
from ..model.formulas.space import Space
from ..model.smt import Problem
from ..runtime.smt import Script, call, joined, satisfiable
from .formula_rules import has_finite_sort


def check_size(H: FormulaClass, space: Space, counted: Collection[str]) -> None:
    """Finitely many values of the label's variables lie below any size.

    That is so if the counted numbers determine each of the others, or its length, or it has a finite sort.
    """
    if any(space.sorts.get(scalar) == "real" for scalar in counted):
        raise Rejected("a size cannot count a real variable")
    rest = {v for v in space.sorts if v in H.formula.variables and not has_finite_sort(space, v)} - {*counted}
    if not rest:
        return
    space.define(script := Script())
    pairs = dict(zip(space.sorts, zip(*[space.numbers(space.declare(script, name)) for name in "ab"])))
    script.require(*[call("=", *pair) for scalar, pair in pairs.items() if scalar in counted])
    script.require(joined("or", [call("distinct", *pairs[scalar]) for scalar in sorted(rest)], ""))
    if satisfiable(script):
        raise Rejected(f"the {space.role}'s size does not determine {', '.join(sorted(rest))}")


def sparse_top(H: FormulaClass, depth: int, factor: int, counted: Collection[str]) -> Script:
    """Satisfiable if the class has a sparse top of this depth, with sizes that count these scalars.

    Labels from a finite set are left out of the sum, which can only admit more tops.
    """
    problem = Problem(H, kind_named("indifferent-littlestone"), depth, break_symmetry=False)
    script, theory = problem.script, problem.theory

    def size(numbers: Iterable[str]) -> str:
        return joined("+", [f"(abs {number})" for number in numbers], "0")

    def size_in(space: Space, point: Terms) -> str:
        return size(number for scalar, number in zip(space.sorts, space.numbers(point)) if scalar in counted)

    def exceeds(own: str, earlier: list[str]) -> str:
        return f"(> {own} (* {factor} {joined('+', ['1', *earlier], '')}))"

    sizes: list[str] = []
    for instance in problem.instances:
        own = size_in(H.instance_space, instance)
        script.require(exceeds(own, sizes))
        sizes.append(own)
    if not H.formula.has_finite_range:
        labels = [theory.label(h, x) for h in problem.concepts for x in problem.instances]
        if H.terms.has_words:
            labels = [f"(ite ((_ is word) {y}) (to_real (length {y})) (code {y}))" for y in labels]
        sizes += [size([label]) for label in labels]
    total = script.declare("total", "Real" if theory.label_sort in ("Real", "Label") else "Int")
    script.require(f"(>= {total} {joined('+', sizes, '0')})")
    script.require(*[exceeds(size_in(H.concept_space, h), [total]) for h in problem.concepts])
    return script
