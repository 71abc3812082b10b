"""What `play` and `weights` return."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from itertools import accumulate
from math import fsum
from typing import Any

from dimcheck.errors import InputError, InternalFault
from dimcheck.model.exact import Label
from dimcheck.online.protocol import Bound
from dimcheck.structures.answers import Answer


@dataclass(frozen=True, slots=True)
class Round:
    number: int
    instance: str
    weights: Mapping[Label | None, float]
    """What the learner made of each label."""
    prediction: Label | None
    label: Label
    expected_loss: float
    """The probability of a mistake."""
    note: str = ""

    @property
    def mistake(self) -> bool:
        return self.prediction != self.label

    def to_json(self) -> dict[str, Any]:
        return {
            "round": self.number,
            "instance": self.instance,
            "weights": [{"label": label, "weight": weight} for label, weight in self.weights.items()],
            "prediction": self.prediction,
            "label": self.label,
            "mistake": self.mistake,
            "expected_loss": self.expected_loss,
            **({"note": self.note} if self.note else {}),
        }


@dataclass(frozen=True)
class Match(Answer):
    """One learner's run. One that stopped early has no regret and no bounds."""

    advice = ".mistakes or .regret"
    in_repr = ("mistakes", "rounds")
    learner: str
    transcript: tuple[Round, ...] = field(repr=False)
    deterministic: bool = field(repr=False)
    best_loss: int | None = None
    """The mistakes of the best concept in hindsight."""
    lower: Bound | None = None
    """What the adversary is proved to force."""
    upper: Bound | None = None
    """What the learner is proved to keep to."""
    stopped: str | None = None
    unrealisable: bool = field(default=False, repr=False)
    fault: InternalFault | None = field(default=None, repr=False, compare=False)
    """The crash that stopped it, if one did."""

    @property
    def rounds(self) -> int:
        return len(self.transcript)

    @property
    def mistakes(self) -> int:
        return sum(played.mistake for played in self.transcript)

    @property
    def curve(self) -> list[int]:
        """The mistakes so far, after each round."""
        return list(accumulate(int(played.mistake) for played in self.transcript))

    @property
    def expected_mistakes(self) -> float:
        """The mean over a randomised learner's draws."""
        return fsum(played.expected_loss for played in self.transcript)

    @property
    def regret(self) -> int | None:
        return None if self.best_loss is None else self.mistakes - self.best_loss

    @property
    def expected_regret(self) -> float | None:
        return None if self.best_loss is None else self.expected_mistakes - self.best_loss

    def totals(self) -> dict[str, Any]:
        names = (
            "learner",
            "rounds",
            "mistakes",
            "expected_mistakes",
            "best_loss",
            "regret",
            "expected_regret",
        )
        return {
            **{name: getattr(self, name) for name in names},
            "lower": self.lower and asdict(self.lower),
            "upper": self.upper and asdict(self.upper),
            **({"stopped": self.stopped} if self.stopped else {}),
        }


@dataclass(frozen=True)
class Play(Answer):
    """Some learners' matches against one adversary. The totals are the first learner's."""

    advice = ".mistakes or .regret"
    adversary: str
    sequence: tuple[str, ...] = field(repr=False)
    matches: tuple[Match, ...]
    game: str = field(default="uniform", repr=False)
    """It is "universal" if the rounds are the first of one infinite sequence, whatever their number."""

    @property
    def instances(self) -> list[str]:
        return [played.instance for played in self.transcript]

    @property
    def curve(self) -> list[int]:
        return self.matches[0].curve

    @property
    def rounds(self) -> int:
        return self.matches[0].rounds

    @property
    def mistakes(self) -> int:
        return self.matches[0].mistakes

    @property
    def expected_mistakes(self) -> float:
        return self.matches[0].expected_mistakes

    @property
    def regret(self) -> int | None:
        return self.matches[0].regret

    @property
    def transcript(self) -> tuple[Round, ...]:
        return self.matches[0].transcript

    @property
    def finished(self) -> bool:
        return not any(match.stopped for match in self.matches)

    def to_json(self) -> dict[str, Any]:
        def curve(match: Match) -> dict[str, Any]:
            return {"curve": match.curve} if self.game == "universal" else {}

        matches = [
            {
                **match.totals(),
                **curve(match),
                "transcript": [played.to_json() for played in match.transcript],
            }
            for match in self.matches
        ]
        top = {**self.matches[0].totals(), "game": self.game, "adversary": self.adversary}
        played = {"instances": self.instances, "curve": self.curve} if self.game == "universal" else {}
        return {**top, **played, "matches": matches}


class Unrealisable(InputError):
    """No concept gives the labels, and a learner needs one to. `play` holds all that was played."""

    def __init__(self, message: str, play: Play | None = None) -> None:
        super().__init__(message)
        self.play = play


@dataclass(frozen=True)
class Weights(Answer):
    """A node of a sequence's trie. Positions count from 1."""

    advice = ".weight, .labels or .shattered"
    d: int
    """The size of the largest subsequence that is shattered from the root."""
    rank: int
    weight: Fraction
    labels: Mapping[Label, Fraction]
    """The weight after each label that a concept gives to the next instance."""
    shattered: tuple[tuple[int, ...], ...] = field(repr=False)
    """The shattered subsequences, the empty one included, the shortest first."""
