"""Sparse tops, whose absence rules out an infinite indifferent Littlestone tree. Trusted code.

A point's size adds up its integers' absolute values and its words' lengths, so finitely many points lie
below any size. With bound(s) = factor * (1 + s), a sparse top is an indifferent Littlestone tree where

- each instance is larger than bound(the sizes of the instances before it), and
- each leaf's concept is larger than bound(the sizes of all the instances, and of all leaves' labels on them).

An infinite indifferent tree can be thinned to one. Below each node lie infinitely many instances, so the
top's nodes can be picked late enough and large enough, one after another. Then go down from each leaf to
a node that comes after all of them. Its infinitely many concepts agree on the top's instances, so the
labels are fixed before a large one is picked.
"""

from __future__ import annotations

from collections.abc import Iterable

from ..dimensions import kind_named
from ..model.formulas.formula_class import FormulaClass
from ..model.smt import Problem
from ..runtime.smt import Script, joined


def sparse_top(H: FormulaClass, depth: int, factor: int) -> Script:
    """Satisfiable if the class, whose variables are integers and words, has a sparse top of this depth.

    Labels from a finite set are left out of the sum, which can only admit more tops.
    """
    problem = Problem(H, kind_named("indifferent-littlestone"), depth, break_symmetry=False)
    script, theory = problem.script, problem.theory

    def size(numbers: Iterable[str]) -> str:
        return joined("+", [f"(abs {number})" for number in numbers], "0")

    def exceeds(own: str, earlier: list[str]) -> str:
        return f"(> {own} (* {factor} {joined('+', ['1', *earlier], '')}))"

    sizes: list[str] = []
    for instance in problem.instances:
        own = size(H.instance_space.numbers(instance))
        script.require(exceeds(own, sizes))
        sizes.append(own)
    if not H.formula.has_finite_range:
        sizes += [size([theory.label(h, x)]) for h in problem.concepts for x in problem.instances]
    total = script.declare("total", "Real" if theory.label_sort == "Real" else "Int")
    script.require(f"(>= {total} {joined('+', sizes, '0')})")
    script.require(*[exceeds(size(H.concept_space.numbers(h)), [total]) for h in problem.concepts])
    return script
