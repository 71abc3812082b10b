"""A formula's exact values at many points at once. Trusted code."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...clock import check_time
from .formula import OPERATIONS, Formula, Value


class Coded(NamedTuple):
    """An array whose entries are values[code]. An operation is worked out once for each set of operands."""

    values: list[Value]
    codes: Any

    @classmethod
    def of(cls, entries: Iterable[Value], shape: Sequence[int] = (-1,)) -> Coded:
        code_of: dict[Value, int] = {}
        codes = [code_of.setdefault(entry, len(code_of)) for entry in entries]
        return cls(list(code_of), np.array(codes, np.int32).reshape(shape))


def evaluate(formula: Formula, variables: Mapping[str, Coded]) -> Coded:
    """The variables' arrays are broadcast together. No value may be irrational."""
    last_use = {i: at for at, step in enumerate(formula.steps) for i in step.arguments}
    known: dict[int, Coded] = {}
    for at, step in enumerate(formula.steps):
        check_time()
        if step.arguments:
            known[at] = _applied(step.operation, [known[i] for i in step.arguments])
        else:
            known[at] = variables[step.value] if step.operation == "variable" else Coded.of([step.value], ())
        for i in set(step.arguments):
            if last_use[i] == at:
                del known[i]
    return known[len(formula.steps) - 1]


def _applied(operation: str, operands: Sequence[Coded]) -> Coded:
    sizes = [len(operand.values) for operand in operands]
    if operation in ("<", "<=", "=") and math.prod(sizes) > 1024:
        # Ranks compare as their values do.
        rank = {
            value: at
            for at, value in enumerate(sorted({*operands[0].values, *operands[1].values}, key=_quick))
        }
        ranks = [np.array([rank[value] for value in values], np.int32)[codes] for values, codes in operands]
        return Coded([False, True], np.asarray(OPERATIONS[operation](*ranks), np.int32))
    keys = np.zeros((), np.int32 if math.prod(sizes) < 2**31 else np.int64)
    for size, operand in zip(sizes, operands):
        keys = np.asarray(keys * size + operand.codes)
    cases: Iterable[Iterable[Value]] = itertools.product(*[operand.values for operand in operands])
    if math.prod(sizes) > max(keys.size // 16, 64):
        met, places = np.unique(keys, return_inverse=True)
        keys, codes = places.reshape(keys.shape), np.unravel_index(met, sizes)
        cases = zip(*[map(operand.values.__getitem__, own.tolist()) for operand, own in zip(operands, codes)])
    results = Coded.of(itertools.starmap(OPERATIONS[operation], cases))
    return Coded(results.values, results.codes.take(keys))


def _quick(number: Value) -> tuple[int, Value]:
    """A key in the order of the numbers, by which fractions are seldom compared."""
    return (number.numerator << 40) // number.denominator, number


def labels_of(formula: Formula, concepts: Sequence[Mapping[str, Value]], instances: Sequence[Any]) -> Coded:
    """A row for each of the concepts, and a column for each of the instances. Each is a point."""
    variables = {
        name: Coded.of([point[name] for point in points], shape)
        for points, shape in ((concepts, (-1, 1)), (instances, (1, -1)))
        for name in points[0].keys() & formula.variables.keys()
    }
    values, codes = evaluate(formula, variables)
    return Coded(values, np.broadcast_to(codes, (len(concepts), len(instances))))
