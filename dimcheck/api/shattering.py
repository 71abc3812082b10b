"""Whether given instances are shattered."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from dimcheck.api.sources import Source, as_class, needs_numbers
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError, InternalFault, Rejected
from dimcheck.model.dimension import Dimension
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.solvers.accelerators.shattering import size_with, witness_on
from dimcheck.structures.answers import Answer
from dimcheck.structures.claim import check
from dimcheck.structures.missing import Missing, Need
from dimcheck.structures.witness import Witness
from dimcheck.tables.point_names import Tuples


@dataclass(frozen=True)
class Shattering(Answer):
    """The answer for some instances: a checked `witness`, or what is `missing`."""

    advice = ".shattered"
    in_repr = ("shattered",)
    kind: str
    instances: tuple[str, ...]
    witness: Witness | None = field(repr=False)
    missing: str | None
    missing_pattern: tuple[Need, ...] = field(default=(), repr=False)
    """The conditions that `missing` names. No concept meets them all."""
    about: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The class's summary."""

    @property
    def shattered(self) -> bool:
        return self.witness is not None

    def __str__(self) -> str:
        verdict = "shattered" if self.shattered else f"not shattered: {self.missing}"
        tuples = Tuples.for_names(self.instances)
        variables = f" as {tuples.heading}" * bool(tuples.variables)
        return f"{self.kind}: ({', '.join(map(tuples.shown, self.instances))}){variables} is {verdict}"

    def to_json(self) -> dict[str, Any]:
        lack = {"missing": self.missing, "missing_pattern": [need._asdict() for need in self.missing_pattern]}
        answer = lack if self.witness is None else {"witness": self.witness.to_json()}
        return {"kind": self.kind, "instances": list(self.instances), "shattered": self.shattered, **answer}


def shatter(
    H: Source,
    instances: Iterable[Any],
    kind: str | Dimension = "lcl",
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Shattering:
    """Whether the class has a witness of this kind on these very instances.

    For a tree kind they fill the tree's nodes breadth first: any number for `lcl`, 1, 3, 7, ... for
    `littlestone`, and 1, 5, 29, ... for `lcll`. For the other kinds they are a set.

    >>> shatter([[0, 0], [0, 1], [1, 2], [1, 3]], ["x0", "x1"]).shattered
    True
    >>> print(shatter([[0, 0], [0, 1], [1, 1]], ["x0", "x1"]))
    lcl: (x0, x1) is not shattered: no concept has 1 at x0, 0 at x1
    """
    kind = cast(Dimension, kind_named(kind))
    given = [instances] if isinstance(instances, str) else list(instances)
    if not given:
        raise InputError("name at least one instance")
    with time_limit(timeout):
        size = size_with(kind, len(given))
        source = as_class(H, needs_numbers([kind]))
        if isinstance(source, ConceptClass):
            names = tuple(source.instances[source.instance_index(x)] for x in given)
        else:
            names = tuple(source.instance_space.name(source.instance_space.point(x)) for x in given)
        answer = witness_on(source, kind, size, names)
        if isinstance(answer, Missing):
            return Shattering(kind.name, names, None, str(answer), answer.pattern, source.summary())
        try:
            check(source, [answer])
        except Rejected as error:
            raise InternalFault(f"a {kind.name} witness failed its check: {error}") from None
    return Shattering(kind.name, names, answer.witness, None, about=source.summary())
