"""A user's function as a game. Whatever goes wrong in it becomes one line that says where."""

import inspect
import math
from collections.abc import Callable
from fractions import Fraction
from numbers import Rational
from traceback import walk_tb
from typing import Any

from ..errors import InputError, Rejected, Undecided
from ..model.game import Game, Parts, Space, Value, simplest
from ..model.table import Table

_OPTIONS = ("choose", "total", "monotone", "at_most")
_TOO_LONG = 10**999
_TOO_DEEP = 2**20  # For a claim.


def own_game(name: str, function: Callable[..., Any], **options: Any) -> Game:
    """The game whose rule is `function(parts, value)`.

    `choose=min` takes the least over the instances, and `total=True` refuses undefined cells. With
    `monotone=True` and `at_most=f`, the user vouches that the rule never falls when a value rises, and that
    no version space of n concepts is worth more than f(n). Search and checker both rely on that.
    """
    if unknown := [option for option in options if option not in _OPTIONS]:
        raise InputError(f"a game has no option {unknown[0]!r}; the options are {', '.join(_OPTIONS)}")
    return OwnGame(name, function, **options)


class OwnGame(Game):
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
            raise self._fault(function, "choose must be the function min or max")
        if not (callable(at_most) if monotone else at_most is None):
            raise self._fault(function, "monotone=True goes with a bound, such as at_most=lambda n: n - 1")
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
            raise self._explained(self.function, errors[0]) from None
        return None if result is None else self._exact(self.function, result)

    def most(self, concepts: int, labels: list[int]) -> Value:
        try:
            result = self.at_most(concepts)
        except (Exception, SystemExit) as error:
            raise self._explained(self.at_most, error) from None
        return self._exact(self.at_most, result)

    def counting_bound(self, H: Table) -> float:
        return bound if (bound := super().counting_bound(H)) < _TOO_DEEP else math.inf

    def _exact(self, function: Any, result: Any) -> Value:
        if type(result) in (int, Fraction) and 0 <= result.numerator < _TOO_LONG > result.denominator:
            return simplest(result)
        if not isinstance(result, Rational):
            advice = "it must be an int, or a fractions.Fraction such as Fraction(a + b, 2)"
            raise self._fault(function, f"the result is a {type(result).__name__}; {advice}")
        number = Fraction(int(result.numerator), int(result.denominator))
        if max(abs(number.numerator), number.denominator) >= _TOO_LONG:
            raise self._fault(function, "the result has more than 999 digits")
        if number < 0:
            raise self._fault(function, f"the result is {result}, and a value is never negative")
        return simplest(number)

    def _explained(self, function: Any, error: BaseException) -> BaseException:
        if isinstance(error, Undecided | Rejected | MemoryError):
            return error
        problem = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return self._fault(function, " ".join(problem.split()), error)

    def _fault(self, function: Any, problem: str, error: BaseException | None = None) -> InputError:
        """Names the last line that ran in the function's own file, or else the function's first line."""
        inner = inspect.unwrap(getattr(function, "func", function))  # Inside a partial, or a decorator.
        if (code := getattr(inner, "__code__", None)) is None:
            return InputError(f"the game {self.name}: {problem}")
        steps = walk_tb(error.__traceback__ if error else None)
        lines = [
            code.co_firstlineno,
            *(n for frame, n in steps if frame.f_code.co_filename == code.co_filename),
        ]
        return InputError(f"{code.co_filename}, line {lines[-1]}: the game {self.name}: {problem}")
