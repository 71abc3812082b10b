"""What `regret` returns."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from dimcheck.errors import Undecided
from dimcheck.model.exact import Label
from dimcheck.online.regret.law import Law
from dimcheck.structures.answers import Answer, Bounded

QUANTITIES = ("sequential_rademacher", "fixed_rademacher", "loss_rademacher", "minimax_regret")
LINKS = ("game", "dual_game", "martingale_term", "twice_loss_rademacher")


@dataclass(frozen=True)
class Interval(Bounded):
    """Proved bounds on a fraction."""

    advice = ".value, .lower or .upper"
    lower: Fraction
    upper: Fraction

    @property
    def decided(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> Fraction:
        """Raises Undecided if the bounds differ."""
        if not self.decided:
            raise Undecided(str(self))
        return self.lower

    def scaled(self, factor: Fraction) -> Interval:
        return Interval(self.lower * factor, self.upper * factor)

    def _ends(self) -> tuple[Fraction, Fraction]:
        return self.lower, self.upper

    def __str__(self) -> str:
        return str(self.lower) if self.decided else f"undecided, between {self.lower} and {self.upper}"


def _listed(names: tuple[str, ...], known: dict[str, Interval]) -> dict[str, Any]:
    """An undecided quantity is null, and `bounds` has what is known of it."""
    return {
        **{name: str(known[name]) if name in known and known[name].decided else None for name in names},
        "bounds": {name: {"lower": str(v.lower), "upper": str(v.upper)} for name, v in known.items()},
    }


def finite_class_bound(concepts: int, rounds: int) -> float:
    return math.sqrt(math.log(concepts) / (2 * rounds))


@dataclass(frozen=True)
class Chain(Answer):
    """game = dual_game <= martingale_term <= twice_loss_rademacher, each divided by the number of rounds."""

    advice = ".game, .martingale_term and the like"
    game: Interval
    dual_game: Interval
    martingale_term: Interval
    """Under the worst-case law that is returned. While the game is open, under any that might be."""
    twice_loss_rademacher: Interval
    finite_class_bound: float
    """sqrt(ln K / 2n), rounded. It is above the martingale term, and on either side of the last link."""
    concepts: int = field(repr=False)

    @classmethod
    def of(cls, value: Interval, martingale: Interval, loss: Interval, concepts: int, rounds: int) -> Chain:
        """By the minimax theorem, a bound on either game is one on both."""
        twice = loss.scaled(Fraction(2))
        return cls(value, value, martingale, twice, finite_class_bound(concepts, rounds), concepts)

    @property
    def quantities(self) -> dict[str, Interval]:
        return {name: getattr(self, name) for name in LINKS}

    @property
    def decided(self) -> bool:
        return all(value.decided for value in self.quantities.values())

    def to_json(self) -> dict[str, Any]:
        return {**_listed(LINKS, self.quantities), "finite_class_bound": self.finite_class_bound}


@dataclass(frozen=True)
class Regret(Answer):
    """The complexities of a class over some rounds. Trees are listed breadth first, sign -1 first.

    `minimax_regret` is a total over the rounds, and all else is per round. For a given tree, each
    quantity is that tree's. What does not apply is None.
    """

    advice = ".sequential_rademacher, .minimax_regret and the like"
    rounds: int
    sequential_rademacher: Interval | None
    fixed_rademacher: Interval | None = None
    loss_rademacher: Interval | None = None
    minimax_regret: Interval | None = None
    tree: tuple[str, ...] | None = field(default=None, repr=False)
    """A checked tree that attains the lower bound of `sequential_rademacher`, unless it is too large."""
    sequence: tuple[str, ...] | None = field(default=None, repr=False)
    """A sequence that attains the lower bound of `fixed_rademacher`."""
    loss_tree: tuple[tuple[str, Label], ...] | None = field(default=None, repr=False)
    """Labelled instances on which the loss class attains its lower bound. A binary class's labels are -1 and
    +1, and the tree, relabelled, is `tree`."""
    obstacle: str | None = field(default=None, repr=False)
    per_round: Chain | None = None
    law: Law | None = field(default=None, repr=False, compare=False)
    """A checked law that forces the lower bound of `minimax_regret`, unless it is too large."""

    @property
    def quantities(self) -> dict[str, Interval]:
        return {name: value for name in QUANTITIES if (value := getattr(self, name)) is not None}

    @property
    def decided(self) -> bool:
        links = self.per_round is None or self.per_round.decided
        return links and all(value.decided for value in self.quantities.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "rounds": self.rounds,
            **_listed(QUANTITIES, self.quantities),
            "per_round": None if self.per_round is None else self.per_round.to_json(),
            "tree": self.tree,
            "sequence": self.sequence,
            "loss_tree": self.loss_tree,
            "law": None if self.law is None else self.law.to_json(),
            **({"obstacle": self.obstacle} if self.obstacle else {}),
        }
