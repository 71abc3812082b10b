"""The SMT back end: z3 on the first-order encoding, for tables and symbolic classes alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.encodings.first_order import TreeProblem
from dimcheck.errors import Undecided
from dimcheck.model.formulas.algebraic import Algebraic
from dimcheck.runtime.deadline import time_share
from dimcheck.runtime.smt import Model, Root, Script, call, numeral, solve
from dimcheck.solvers.engine import Settings
from dimcheck.structures.claim import UNRECORDED, Claim
from dimcheck.structures.kinds import Kind
from dimcheck.structures.shape import Shape
from dimcheck.structures.witness import Tree

_ROUNDING_SECONDS = 2.0


def decide(H: ConceptClass | SymbolicClass, kind: Kind, depth: int, settings: Settings) -> Claim:
    """Whether there is a tree of this depth. Only on a symbolic class is z3's word a basis for "no"."""
    tree = _find(TreeProblem(H, kind, depth))
    if tree is None:
        return Claim.refuted(kind.name, depth, "z3" if isinstance(H, SymbolicClass) else UNRECORDED)
    return Claim.found(kind.name, tree)


def tree_through(H: SymbolicClass, instances: Sequence[Any], kind: Kind, shape: Shape) -> Tree | None:
    """A tree of this kind and shape with these instances at its positions, not yet checked; or None.

    Unlike `SymbolicClass.restrict`, it serves classes with infinitely many labels.
    """
    depth = len(shape) if kind.shape(len(shape)) == shape else sum(shape)
    problem = TreeProblem(H, kind, depth, break_symmetry=False)
    for terms, instance in zip(problem.instances, instances, strict=True):
        values = H.instance_space.literal(H.instance_space.point(instance))
        problem.script.require(*[call("=", *pair) for pair in zip(terms, values)])
    return _find(problem)


def _find(problem: TreeProblem) -> Tree | None:
    model = rational_model(problem.script)
    return None if model is None else problem.tree(model)


def rational_model(script: Script) -> Model | None:
    """A model with nearby fractions for irrational values where they do, as those are checked without z3."""
    if (model := solve(script)) is None:
        return None
    script, tried = script.copy(), set()
    with suppress(Undecided), time_share(0.5, _ROUNDING_SECONDS):
        while names := [name for name, v in model.items() if isinstance(v, Root) and name not in tried]:
            tried.add(name := names[0])
            below = math.floor(Algebraic(model[name]) * 1024)
            for nearby in (Fraction(below, 1024), Fraction(below + 1, 1024)):
                trial = script.copy()
                trial.require(f"(= {name} {numeral(nearby, 'Real')})")
                if (better := solve(trial)) is not None:
                    script, model = trial, better
                    break
    return model
