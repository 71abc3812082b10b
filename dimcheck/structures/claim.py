"""One bound on one depth, with what it rests on."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from dimcheck.structures.kinds import kind_named
from dimcheck.structures.witness import Witness

Side = Literal["at_least", "at_most"]

RATES = ("constant", "log", "linear")
_ORDER = {"infinite": math.inf, **{rate: index for index, rate in enumerate(RATES)}}

UNRECORDED = "unrecorded"
"""The basis of an engine's refutation that left no proof. It never enters a certificate."""


@dataclass(frozen=True)
class Claim:
    """The depth of `kind` is at least, or at most, `value`.

    For symbolic classes `value` may also be "infinite", and `kind` may be "uniform" or "universal"
    with a rate as its `value`.
    """

    kind: str
    side: Side
    value: int | str
    basis: str
    witness: Witness | None = None
    evidence: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """JSON data whose meaning depends on the basis."""

    @classmethod
    def found(cls, kind: str, witness: Witness) -> Claim:
        return cls(kind, "at_least", kind_named(kind).depth_of(witness), "witness", witness)

    @classmethod
    def refuted(cls, kind: str, depth: int, basis: str, **evidence: Any) -> Claim:
        """There is no witness of this depth."""
        return cls(kind, "at_most", depth - 1, basis, None, evidence)

    def implies(self, other: Claim) -> bool:
        if (self.kind, self.side) != (other.kind, other.side):
            return False
        mine, theirs = (_ORDER.get(v, 0) if isinstance(v, str) else v for v in (self.value, other.value))
        return mine >= theirs if self.side == "at_least" else mine <= theirs

    def __str__(self) -> str:
        return f"{self.kind} {'>=' if self.side == 'at_least' else '<='} {self.value}"
