"""What is known about one depth."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dimcheck.errors import Undecided
from dimcheck.structures.answers import Bounded
from dimcheck.structures.claim import Claim, Number, value_to_json
from dimcheck.structures.witness import Witness


def _witnessed(*claims: Claim | None) -> Claim | None:
    return next((claim for claim in claims if claim and claim.witness), None)


@dataclass(frozen=True)
class Result(Bounded):
    """Proved bounds on a depth. `upper` is None when no finite bound is known."""

    advice = ".value, .lower or .upper"
    kind: str
    lower: Number
    upper: Number | None
    witness: Witness | None = field(default=None, repr=False)
    """A checked witness of `lower` or, for a kind such as `teaching`, of `upper`."""
    upper_claim: Claim | None = field(default=None, repr=False)
    infinite: bool = False
    obstacle: str | None = field(default=None, repr=False)
    """Why the bounds differ, if they do."""
    lower_claim: Claim | None = field(default=None, repr=False)
    infinite_claim: Claim | None = field(default=None, repr=False)
    about: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The class's summary, where it is at hand."""

    @classmethod
    def from_claims(cls, kind: str, claims: Iterable[Claim], obstacle: str | None = None) -> Result:
        """The strongest bounds that these claims state for a kind."""
        lower: Number = 0
        upper: Number | None = None
        lower_claim, upper_claim, infinite_claim = None, None, None
        for claim in claims:
            if claim.kind != kind:
                continue
            if isinstance(claim.value, str):
                if (claim.side, claim.value) == ("at_least", "infinite"):
                    infinite_claim = claim
            elif claim.side == "at_least" and claim.value >= lower:
                lower, lower_claim = claim.value, claim
            elif claim.side == "at_most" and (
                upper is None or claim.value < upper or (claim.value == upper and claim.witness)
            ):
                upper, upper_claim = claim.value, claim
        witnessed = _witnessed(lower_claim, upper_claim)
        witness = witnessed.witness if witnessed else None
        infinite = infinite_claim is not None
        obstacle = None if infinite or lower == upper else obstacle
        return cls(kind, lower, upper, witness, upper_claim, infinite, obstacle, lower_claim, infinite_claim)

    @property
    def decided(self) -> bool:
        return self.infinite or self.lower == self.upper

    @property
    def witness_claim(self) -> Claim | None:
        """The bound that `witness` proves."""
        return _witnessed(self.lower_claim, self.upper_claim)

    @property
    def value(self) -> Number | float:
        """The depth, which is `math.inf` if it is proved unbounded. Raises Undecided if the bounds differ."""
        if not self.decided:
            raise Undecided(str(self), self)
        return math.inf if self.infinite else self.lower

    @property
    def summary(self) -> str:
        """The bounds as a formula."""
        if self.decided:
            return str(self)
        return (
            f"{self.kind} >= {self.lower}"
            if self.upper is None
            else f"{self.lower} <= {self.kind} <= {self.upper}"
        )

    def settles(self, at_least: Number | None = None, at_most: Number | None = None) -> bool | None:
        """Whether the depth lies in this range; None if the bounds leave that open."""
        lower, upper = self._ends()
        least, most = at_least or 0, math.inf if at_most is None else at_most
        if upper < least or lower > most:
            return False
        return True if least <= lower and upper <= most else None

    def _ends(self) -> tuple[Any, Any]:
        return math.inf if self.infinite else self.lower, math.inf if self.upper is None else self.upper

    def _undecided(self, message: str) -> Undecided:
        return Undecided(message, self)

    def __str__(self) -> str:
        if self.decided:
            return f"{self.kind} = {'unbounded' if self.infinite else self.lower}"
        bounds = f"at least {self.lower}" if self.upper is None else f"between {self.lower} and {self.upper}"
        return f"{self.kind} is undecided, {bounds}"

    def to_json(self, with_witness: bool = True) -> dict[str, Any]:
        document: dict[str, Any] = {
            "kind": self.kind,
            "lower": value_to_json(self.lower),
            "upper": value_to_json(self.upper),
        }
        if self.infinite:
            document["infinite"] = True
        if self.upper_claim is not None:
            document["upper_basis"] = self.upper_claim.basis
        if self.obstacle:
            document["obstacle"] = self.obstacle
        if with_witness and self.witness is not None:
            document["witness"] = self.witness.to_json()
        return document
