"""Whether given instances are shattered."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dimcheck.api.sources import Source, as_class
from dimcheck.checker.witnesses import check_witness
from dimcheck.classes.cells import DenseCells
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError, InternalFault, Rejected
from dimcheck.limits import MAX_TREE_FORKS_PER_PATH
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.solvers.accelerators import shattered_sets
from dimcheck.solvers.accelerators.given_instances import tree_on
from dimcheck.solvers.engine import Settings
from dimcheck.structures.answers import Answer
from dimcheck.structures.kinds import Kind, kind_named
from dimcheck.structures.shape import Shape, position_count
from dimcheck.structures.witness import Witness, build_set
from dimcheck.structures.witness_json import witness_to_json

if TYPE_CHECKING:
    from dimcheck.classes.symbolic import SymbolicClass

_LACKING = {
    "natarajan": "no two rows that differ everywhere have all their mixtures",
    "graph": "no row has every pattern of agreeing and disagreeing with it",
    "ds": "removing the rows that lack a neighbour at some instance leaves none",
}


@dataclass(frozen=True)
class Shattering(Answer):
    """The answer for some instances: a checked `witness`, or what is `missing`."""

    advice = ".shattered"
    kind: str
    instances: tuple[str, ...]
    witness: Witness | None = field(repr=False)
    missing: str | None

    @property
    def shattered(self) -> bool:
        return self.witness is not None

    def __str__(self) -> str:
        verdict = "shattered" if self.shattered else f"not shattered: {self.missing}"
        return f"{self.kind}: ({', '.join(self.instances)}) is {verdict}"

    def to_json(self) -> dict[str, Any]:
        answer = (
            {"missing": self.missing} if self.witness is None else {"witness": witness_to_json(self.witness)}
        )
        return {"kind": self.kind, "instances": list(self.instances), "shattered": self.shattered, **answer}


def shatter(
    H: Source, instances: Iterable[Any], kind: str | Kind = "lcl", *, timeout: float | None = DEFAULT_TIMEOUT
) -> Shattering:
    """Whether the class has a witness of this kind on these very instances.

    For a tree kind they fill the tree's nodes breadth first: any number for `lcl`, 1, 3, 7, ... for
    `littlestone`, and 1, 5, 29, ... for `lcll`. For the other kinds they are a set.

    >>> shatter([[0, 0], [0, 1], [1, 2], [1, 3]], ["x0", "x1"]).shattered
    True
    >>> print(shatter([[0, 0], [0, 1], [1, 1]], ["x0", "x1"]))
    lcl: (x0, x1) is not shattered: no concept has 1 at x0, 0 at x1
    """
    kind = kind_named(kind)
    given = [instances] if isinstance(instances, str) else list(instances)
    if kind.family == "branching":
        raise InputError(f"{kind.name} does not say when given instances are shattered; use lcl")
    if not given:
        raise InputError("name at least one instance")
    shape = _shape_with(kind, len(given))
    with time_limit(timeout):
        source = as_class(H)
        kind.check_labels(lambda: source.is_binary)
        if isinstance(source, ConceptClass):
            names = tuple(source.instances[source.instance_index(x)] for x in given)
        else:
            names = tuple(source.instance_space.name(source.instance_space.point(x)) for x in given)
        if (kind.family == "set" or kind.name == "vc") and len(set(names)) < len(names):
            raise InputError(f"{kind.name} is about sets, and {max(names, key=names.count)} is named twice")
        answer = _witness_on(source, names, kind, shape)
        if isinstance(answer, str):
            return Shattering(kind.name, names, None, answer)
        try:
            check_witness(source, kind, answer)
        except Rejected as error:
            raise InternalFault(f"a {kind.name} witness failed its check: {error}") from None
    return Shattering(kind.name, names, answer, None)


def _witness_on(
    H: ConceptClass | SymbolicClass, names: Sequence[str], kind: Kind, shape: Shape
) -> Witness | str:
    """The witness, or what is missing."""
    if not isinstance(H, ConceptClass):
        if kind.family == "tree" and not H.formula.has_finite_range:
            from dimcheck.solvers.smt import tree_through

            return tree_through(H, names, kind, shape) or "z3 finds that no concepts fill such a tree"
        H = H.restrict(names, timeout=None)
    columns = [H.column_of[name] for name in names]
    return _set_on(H, columns, kind) if kind.family == "set" else tree_on(H, columns, shape, kind.indifferent)


def _shape_with(kind: Kind, count: int) -> Shape:
    """The kind's shape that has this many positions."""
    if kind.deepest is None and kind.shape(2) == (2,):
        return (count,)
    counts = []
    for depth in range(1, (kind.deepest or MAX_TREE_FORKS_PER_PATH) + 1):
        counts.append(position_count(kind.shape(depth)))
        if counts[-1] == count:
            return kind.shape(depth)
    examples = ", ".join(map(str, counts[:4])) + ", ..." * (len(counts) > 4)
    raise InputError(f"the nodes of a {kind.name} tree hold {examples} instances, and {count} are named")


def _set_on(H: ConceptClass, columns: Sequence[int], kind: Kind) -> Witness | str:
    """Subsets of a shattered set are shattered, so the shortest start that is not explains a failure."""
    names = [H.instances[column] for column in columns]
    for size in range(1, len(columns) + 1):
        start = columns[:size]
        labels = [H.labels[column] for column in start]
        part = ConceptClass.from_cells(DenseCells(H.cells.columns(start)), labels, names[:size], H.concepts)
        if part.is_binary:
            tree = tree_on(part, range(size), (size,), indifferent=False)
            if isinstance(tree, str):
                return tree
            concepts = tree.concepts
        elif len(part) >> size and (found := shattered_sets.decide(part, kind, size, Settings()).witness):
            concepts = found.concepts
        else:
            rows = int((part.codes >= 0).all(axis=1).sum())
            return (
                f"on {', '.join(names[:size])} the class has {rows} different rows, and {_LACKING[kind.name]}"
            )
    if kind.name == "ds":
        return build_set(H, names, concepts)
    return shattered_sets.cube_witness(H, names, concepts)
