"""The rule "labellings": z3, which is trusted, finds that no d instances get all of a few labellings.

With two labels, a shattered set gets every labelling, in whatever order it is listed. So the instances may be
sorted by their first variable. Often one labelling is enough: two intervals never give five points 1 0 1 0 1.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ..errors import Rejected
from ..model.fields import items
from ..model.formulas.formula_class import FormulaClass
from ..runtime.smt import Script, call, satisfiable
from .envelope import Statement

MOST_LABELS = 20_000


def check(H: Any, claim: Statement, earlier: object) -> None:
    labellings = listed_labellings(H, claim)
    if satisfiable(with_labellings(H, claim.size(), labellings)):
        raise Rejected("some instances get all of these labellings")


def listed_labellings(H: Any, claim: Statement) -> Sequence[str]:
    if not (isinstance(H, FormulaClass) and len(H.listed_labels or ()) == 2):
        raise Rejected("the rule is for a formula with two labels")
    size, labellings = claim.size(), items(claim.evidence, "labellings", str)
    if not 0 < size * len(labellings) <= MOST_LABELS:
        raise Rejected(f"the rule takes 1 to {MOST_LABELS:,} labels")
    if any(len(bits) != size or bits.strip("01") for bits in labellings):
        raise Rejected(f"a labelling must be {size} bits")
    return labellings


def with_labellings(H: FormulaClass, size: int, labellings: Sequence[str]) -> Script:
    """Satisfiable if sorted instances x0, x1, ... get each labelling from a concept. 0 is the first label."""
    (script, _), labels = H.script(), H.listed_labels or ()
    instances = [H.instance_space.declare(script, f"x{i}") for i in range(size)]
    firsts = [H.instance_space.numbers(x)[0] for x in instances]
    script.require(*[call("<=", *pair) for pair in pairwise(firsts)])
    for number, bits in enumerate(labellings):
        h = H.concept_space.declare(script, f"h{number}")
        for x, bit in zip(instances, bits):
            script.require(H.terms.equals(call("label", *x, *h), labels[int(bit)]))
    return script
