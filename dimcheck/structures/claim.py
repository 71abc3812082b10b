"""One bound on one dimension, with what it rests on."""

from __future__ import annotations

import base64
import math
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import field as attribute
from itertools import starmap
from typing import Any, TypeAlias

from dimcheck.checker.cases.walk import runner
from dimcheck.checker.envelope import read_bound
from dimcheck.checker.rules import check_claims
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.rates import RATES
from dimcheck.errors import InputError
from dimcheck.model.dimension import Dimension
from dimcheck.model.fields import Document, field
from dimcheck.runtime.display import Shown
from dimcheck.runtime.progress import report
from dimcheck.structures.witness import Tree, Witness, witness_from_json

Number: TypeAlias = int | Any
"""An int or, for some games, a Fraction."""

_ORDER = {"infinite": math.inf, **{rate: index for index, rate in enumerate(RATES)}}

UNRECORDED = "unrecorded"
"""The basis of a solver's refutation that left no proof. It never enters a certificate."""


def pack(data: bytes) -> str:
    """Bulky evidence as JSON text: zlib, then base64."""
    return base64.b64encode(zlib.compress(data, 1)).decode()


def value_to_json(value: Any) -> Any:
    """A fraction is written as text, such as "13/8"."""
    return value if value is None or isinstance(value, int | str) else str(value)


def value_from_json(value: int | str) -> Number | str:
    if isinstance(value, int) or not re.fullmatch(r"\d{1,999}/[1-9]\d{0,999}", value):
        return value
    from fractions import Fraction

    return Fraction(value)


@dataclass(frozen=True)
class Claim(Shown):
    """The dimension `kind` is "at_least", or "at_most", `value`.

    For symbolic classes `value` may also be "infinite", and `kind` may be "uniform" or "universal"
    with a rate as its `value`.
    """

    kind: str
    side: str
    value: Number | str
    basis: str
    witness: Witness | None = attribute(default=None, repr=False)
    evidence: Mapping[str, Any] = attribute(default_factory=dict, repr=False)
    """JSON data whose meaning depends on the basis."""
    definition: str | None = attribute(default=None, repr=False)
    """For a user's dimension, the hash of its constraints."""

    @classmethod
    def about(cls, kind: Dimension, side: str, value: Number, basis: str, **evidence: Any) -> Claim:
        return cls(kind.name, side, value, basis, None, evidence, kind.fingerprint(side, value))

    @classmethod
    def found(cls, kind: Dimension, size: int, witness: Witness | Document) -> Claim:
        """There is this witness of this size. It is not yet checked."""
        typed = witness_from_json(witness) if isinstance(witness, dict) else witness
        side = kind.witness_side
        return cls(kind.name, side, size, "witness", typed, {}, kind.fingerprint(side, size))

    @classmethod
    def refuted(cls, kind: Dimension, size: int, basis: str, **evidence: Any) -> Claim:
        """There is no witness of this size."""
        side, value = ("at_most", size - 1) if kind.witness_side == "at_least" else ("at_least", size + 1)
        return cls.about(kind, side, value, basis, **evidence)

    def implies(self, other: Claim) -> bool:
        if (self.kind, self.side) != (other.kind, other.side):
            return False
        mine, theirs = (_ORDER.get(v, 0) if isinstance(v, str) else v for v in (self.value, other.value))
        return mine >= theirs if self.side == "at_least" else mine <= theirs

    def __str__(self) -> str:
        if self.value == "infinite" and self.side == "at_least":
            return f"{self.kind} = unbounded"
        return f"{self.kind} {'>=' if self.side == 'at_least' else '<='} {self.value}"

    def to_json(self) -> Document:
        parts = {
            "definition": self.definition,
            "witness": self.witness and self.witness.to_json(),
            "evidence": dict(self.evidence),
        }
        stated = {key: part for key, part in parts.items() if part}
        return {"kind": self.kind, self.side: value_to_json(self.value), "basis": self.basis, **stated}

    @classmethod
    def from_json(cls, document: Document) -> Claim:
        """Checks its form only. Its kind may be that of a plug-in which is not loaded."""
        kind, (side, value) = field(document, "kind", str), read_bound(document)
        with suppress(InputError):
            kind = kind_named(kind).name
        return cls(
            kind,
            side,
            value_from_json(value),
            basis := field(document, "basis", str),
            # No other rule would check a witness, so none is kept for it.
            witness_from_json(field(document, "witness", dict)) if basis == "witness" else None,
            field(document, "evidence", dict) if "evidence" in document else {},
            field(document, "definition", str) if "definition" in document else None,
        )


def check(H: Any, claims: Iterable[Claim], jobs: int = 1) -> None:
    """Hands the claims to the trusted checker, which raises Rejected unless all hold."""

    def announced(index: int, claim: Claim) -> Document:
        if index:  # One small witness is worth checking even if it arrives at the deadline.
            check_time()
        if claim.witness is None:
            report(f"checking {claim}")
        return claim.to_json()

    def run(walk: Any) -> None:
        from dimcheck.runtime.walks import run_walk

        run_walk(walk, jobs)

    token = runner.set(run)
    try:
        check_claims(H, starmap(announced, enumerate(claims)))
    finally:
        runner.reset(token)


def check_tree(H: Any, tree: Tree) -> None:
    """Checks a tree as what its shape, indifference and order make it."""
    blocks = f"shape:{','.join(map(str, tree.shape))}" if max(tree.shape, default=1) > 1 else "littlestone"
    kind = kind_named("indifferent-" * tree.indifferent + blocks if tree.order is None else "branching")
    check(H, [Claim.found(kind, len(tree.shape), tree)])
