"""What the dimensions share that tell the label 1 from the label 0."""

from typing import Any, cast

import numpy as np

from ..errors import InputError
from ..model.constraints import Condition, Term
from ..model.pattern import Pattern
from ..model.table import Table

_SPELLINGS = ({0, 1}, {-1, 1})


def has_bit(term: Term, bit: int) -> Condition:
    return cast(Condition, term == 1 if bit else term <= 0)


def bits_of(H: Table) -> Any:
    """The cells as 0, 1, or -1 for undefined. These are the codes, but for the order of a column's labels."""
    if ones := getattr(H, "ones", None):
        return ones
    starts_with_one = np.array([own[:1] == (1,) for own in H.labels])
    return H.codes ^ (starts_with_one & (H.codes >= 0))


class Signed(Pattern):
    """The labels are 0 and 1, or else -1 stands for 0 throughout."""

    def check_class(self, H: Any) -> None:
        super().check_class(H)
        labels = set().union(*set(H.labels)) if isinstance(H, Table) else H.listed_labels
        if labels is not None and any(spelling.issuperset(labels) for spelling in _SPELLINGS):
            return
        if isinstance(H, Table) or all(_leaves(H, spelling) for spelling in _SPELLINGS):
            raise InputError(f"{self.name} needs the labels 0 and 1, or -1 and 1, or truth values")


def _leaves(H: Any, labels: set[int]) -> bool:
    """Whether a formula ever gives any other label."""
    from ..runtime.smt import call, satisfiable

    script, _ = H.script()
    label = call("label", *H.instance_space.declare(script, "x"), *H.concept_space.declare(script, "h"))
    script.require(H.terms.defined(label), *(f"(not {H.terms.equals(label, y)})" for y in sorted(labels)))
    return satisfiable(script)
