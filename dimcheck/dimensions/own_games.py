"""A user's function as a game."""

import math
from collections.abc import Callable
from fractions import Fraction
from numbers import Rational
from typing import Any

from ..errors import InputError
from ..model.fields import DEPTH_LIMIT
from ..model.game import Game, Parts, Space, Value, simplest
from ..model.table import Table
from .own_code import Own, explained, fault

_OPTIONS = ("choose", "total", "monotone", "at_most")
_TOO_LONG = 10**999


def own_game(name: str, function: Callable[..., Any], **options: Any) -> Game:
    """The game whose rule is `function(parts, value)`.

    `choose=min` takes the least over the instances, and `total=True` refuses undefined cells. With
    `monotone=True` and `at_most=f`, the user vouches that the rule never falls when a value rises, and that
    no version space of n concepts is worth more than f(n). Search and checker both rely on that.
    """
    if unknown := [option for option in options if option not in _OPTIONS]:
        raise InputError(f"a game has no option {unknown[0]!r}; the options are {', '.join(_OPTIONS)}")
    return OwnGame(name, function, **options)


class OwnGame(Own, Game):
    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        choose: Any = max,
        total: bool = False,
        monotone: bool = False,
        at_most: Any = None,
    ) -> None:
        self.name, self.function, self.at_most = name, function, at_most
        self.choose, self.needs_total, self.is_monotone = choose, total, monotone
        if not callable(function):
            raise InputError(f"the game {name} needs a function of (parts, value)")
        if choose not in (min, max):
            raise fault(self.name, function, "choose must be the function min or max")
        if not (callable(at_most) if monotone else at_most is None):
            raise fault(
                self.name, function, "monotone=True goes with a bound, such as at_most=lambda n: n - 1"
            )
        self.__doc__ = function.__doc__

    def rule(self, parts: Parts, value: Callable[[Space], Value]) -> Value | None:
        # An error of `value` is raised even if the function catches it, as its result would then be wrong.
        errors: list[BaseException] = []

        def watched(space: Space) -> Value:
            try:
                return value(space)
            except BaseException as error:
                errors.append(error)
                raise

        try:
            result = self.function(parts, watched)
        except (Exception, SystemExit) as error:
            errors.append(error)
        if errors:
            raise explained(self.name, self.function, errors[0]) from None
        return None if result is None else self._exact(self.function, result)

    def most(self, concepts: int, labels: list[int]) -> Value:
        try:
            result = self.at_most(concepts)
        except (Exception, SystemExit) as error:
            raise explained(self.name, self.at_most, error) from None
        return self._exact(self.at_most, result)

    def counting_bound(self, H: Table) -> float:
        return bound if (bound := super().counting_bound(H)) < DEPTH_LIMIT else math.inf

    def _exact(self, function: Any, result: Any) -> Value:
        if type(result) in (int, Fraction) and 0 <= result.numerator < _TOO_LONG > result.denominator:
            return simplest(result)
        if not isinstance(result, Rational):
            advice = "it must be an int, or a fractions.Fraction such as Fraction(a + b, 2)"
            raise fault(self.name, function, f"the result is a {type(result).__name__}; {advice}")
        number = Fraction(int(result.numerator), int(result.denominator))
        if max(abs(number.numerator), number.denominator) >= _TOO_LONG:
            raise fault(self.name, function, "the result has more than 999 digits")
        if number < 0:
            raise fault(self.name, function, f"the result is {result}, and a value is never negative")
        return simplest(number)
