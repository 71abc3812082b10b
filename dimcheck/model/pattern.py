"""The first general form: the largest size at which some instances and concepts meet a model's conditions."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from ..clock import check_time
from ..errors import Rejected
from .constraints import Condition, Model, Side, TooLarge
from .dimension import Dimension
from .fields import Document, items
from .table import Table

MAX_UNKNOWNS = 2**18
Names = Sequence[str]
BY_COUNTING_LABELLINGS = ("rank", "scaled-rank", "labellings", "order-types")
"""The rules for a kind whose witness of size d gives d instances 2^d labellings."""


class Pattern(Dimension):
    rules: tuple[str, ...] = ("lrat", "z3")

    def state(self, m: Model, size: int) -> None:
        """Declares the unknowns and their conditions, for a size of 1 or more."""
        raise NotImplementedError

    def model(self, size: int, is_binary: bool = False, room: int = MAX_UNKNOWNS) -> Model:
        if size > MAX_UNKNOWNS:
            raise TooLarge(f"a witness of size {size:,} is over the size limit")
        m = Model(room, is_binary)
        self.state(m, size) if size else m.concepts(1)
        return m

    def witness(self, H: Any, size: int, instances: Names, concepts: Names, order: Any = None) -> Document:
        """Values for the unknowns, with the labels that a reader needs to see."""
        rows = _labels(H, concepts, instances, *np.indices((len(concepts), len(instances)), sparse=True))
        return {"instances": list(instances), "concepts": list(concepts), "rows": rows}

    def check_witness(self, H: Any, size: int, witness: Document) -> None:
        instances, concepts = items(witness, "instances", str), items(witness, "concepts", str)
        if size > self.largest:
            raise Rejected(f"no class has a value above {self.largest}")
        try:
            m = self.model(size, room=len(instances) + len(concepts))
        except TooLarge:
            raise Rejected("its witness is too small") from None
        if (m.instance_count, m.concept_count) != (len(instances), len(concepts)):
            raise Rejected(f"its witness needs {m.instance_count} instances and {m.concept_count} concepts")
        if not all(H.are_different([instances[x] for x in group]) for group in m.different):
            raise Rejected("its witness repeats an instance")
        sides = {side: 0 for comparison in m.comparisons() for side in comparison.parts}
        asked = np.repeat(np.array([x for _, x, _ in sides], np.intp), [len(side[0]) for side in sides] or 0)
        askers = np.fromiter(chain.from_iterable(side[0] for side in sides), np.intp)
        found = iter(_labels(H, concepts, instances, askers, asked))
        labels = {side: set(islice(found, len(side[0]))) for side in sides}
        for condition in m.requirements:
            if not _holds(H, condition, labels):
                at = [instances[x] for each in condition.comparisons() for hs, x, _ in each.parts if hs]
                raise Rejected(f"the concepts of its witness fail a condition at {', '.join(at[:1])}")
        if witness != self.witness(H, size, instances, concepts, witness.get("order")):
            raise Rejected("its witness states a shape or a label that is not the true one")

    def clauses(self, cnf: Any, H: Any, size: int, options: Document) -> Callable[[Any], Document]:
        """Adds clauses that a witness can satisfy. Returns what reads one off a satisfying assignment."""
        m = self.model(size, H.is_binary)
        if all(comparison.is_plain for comparison in m.comparisons()):
            from .cnf import Encoding
        else:
            from .cnf_values import ValueEncoding as Encoding
        encoding = Encoding(cnf, H, m)
        if options.get("implied"):
            self.add_implied_clauses(encoding)
        return lambda truth: self.witness(H, size, *encoding.read(truth))

    def add_implied_clauses(self, encoding: Any) -> None:
        """Clauses that every witness satisfies anyway, and that speed a solver up. Each needs an argument."""


def _labels(H: Any, concepts: Names, instances: Names, h: Any, x: Any) -> Any:
    """The labels of concepts[h] at instances[x], as nested lists. The two arrays broadcast."""
    if not isinstance(H, Table):
        cells = np.broadcast(h, x)
        pairs = [(concepts[i], instances[j]) for i, j in cells]
        labels = H.labels_at([name for name, _ in pairs], [name for _, name in pairs])
        return np.array(labels, object).reshape(cells.shape).tolist()
    rows = np.array([H.row_of[name] for name in concepts], np.intp)
    columns = np.array([H.column_of[name] for name in instances], np.intp)
    labels, zeros = [], {}
    for column in dict.fromkeys(columns.tolist()):
        zeros[column] = len(labels) + 1  # The code -1 comes just before the code 0.
        labels += [None, *H.labels[column]]
    if rows.size * columns.size > 2**16:
        check_time()
    places = np.array([zeros[column] for column in columns.tolist()], np.intp)[x]
    return np.array(labels, object)[places + H.codes_at(rows[h], columns[x])].tolist()


def _holds(H: Any, condition: Condition, labels: dict[Side, set[Any]]) -> bool:
    if condition.relation in ("&", "|"):
        verdicts = (_holds(H, part, labels) for part in condition.parts)
        return all(verdicts) if condition.relation == "&" else any(verdicts)
    left, right = labels[condition.parts[0]], labels[condition.parts[1]]
    if None in left or None in right:
        return False
    if condition.is_plain:
        return len(left) == len(right) == 1 and (left == right) == (condition.relation == "==")
    from .values import values_compare

    return values_compare(H, condition, left, right)
