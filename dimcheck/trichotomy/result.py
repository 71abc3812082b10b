"""What `classify` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dimcheck.dimensions.rates import RATES
from dimcheck.errors import InternalFault, Undecided
from dimcheck.structures.answers import Answer, Bounded
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.claim import Claim


@dataclass(frozen=True)
class Rate(Bounded):
    """Proved bounds on how mistakes grow with the number of rounds: constant, log or linear."""

    advice = ".value, .at_least or .at_most"
    scale = RATES
    setting: str
    """Either "uniform" or "universal"."""
    at_least: str
    at_most: str
    reasons: tuple[str, ...] = field(default=(), repr=False)
    """A sentence for each bound that needs one, and for each that is missing."""

    @classmethod
    def from_claims(cls, setting: str, claims: Sequence[Claim]) -> Rate:
        """The best bounds that the claims state."""
        own = [(claim.side, RATES.index(str(claim.value))) for claim in claims if claim.kind == setting]
        least = max([rate for side, rate in own if side == "at_least"], default=0)
        most = min([rate for side, rate in own if side == "at_most"], default=2)
        return cls(setting, RATES[least], RATES[most])

    @property
    def decided(self) -> bool:
        return self.at_least == self.at_most

    @property
    def value(self) -> str:
        """The rate. Raises Undecided if the bounds differ."""
        if not self.decided:
            raise Undecided(str(self))
        return self.at_least

    @property
    def possible(self) -> tuple[str, ...]:
        return RATES[RATES.index(self.at_least) : RATES.index(self.at_most) + 1]

    def _ends(self) -> tuple[str, str]:
        return self.at_least, self.at_most

    def __str__(self) -> str:
        if self.decided:
            return f"{self.setting} rate = {self.at_least}"
        return f"{self.setting} rate is undecided, between {self.at_least} and {self.at_most}"

    def to_json(self) -> dict[str, Any]:
        return {"at_least": self.at_least, "at_most": self.at_most, "reasons": list(self.reasons)}


@dataclass(frozen=True, kw_only=True)
class Classification(Answer):
    """A class's place in both trichotomies."""

    advice = ".uniform and .universal"
    uniform: Rate
    universal: Rate
    infinite_littlestone_tree: bool | None
    """Whether there is an infinite ordinary Littlestone tree; None if that is not known."""
    infinite_lcll_tree: bool | None
    """The same for an ordinary LCLL tree."""
    consequences: tuple[str, ...] = field(repr=False)
    certificate: Certificate = field(repr=False)
    rules: tuple[str, ...] = ()
    """The names of the rules that were proved."""
    hint_failures: tuple[str, ...] = field(default=(), repr=False)
    """Why each hint that was not accepted was not."""
    obstacle: str | None = field(default=None, repr=False)
    """Why the bounds differ, if they do."""
    fault: InternalFault | None = field(default=None, repr=False, compare=False)
    """The fault that stopped the work, if one did."""

    @property
    def decided(self) -> bool:
        return self.uniform.decided and self.universal.decided

    def __str__(self) -> str:
        return f"{self.uniform}; {self.universal}"

    def to_json(self) -> dict[str, Any]:
        return {
            "uniform": self.uniform.to_json(),
            "universal": self.universal.to_json(),
            "infinite_littlestone_tree": self.infinite_littlestone_tree,
            "infinite_lcll_tree": self.infinite_lcll_tree,
            "consequences": list(self.consequences),
            "rules": list(self.rules),
            "hint_failures": list(self.hint_failures),
            **({"obstacle": self.obstacle} if self.obstacle else {}),
        }
