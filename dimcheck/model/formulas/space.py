"""The instances, or the concepts, of a symbolic class: variables with sorts, and a condition.

A point is named by exact text, such as "x=1/2" or "w=0110, m=2".
"""

from __future__ import annotations

import itertools
import keyword
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ...errors import InputError, Undecided
from ...limits import MAX_WORD_LENGTH
from ...runtime.deadline import time_limit
from ...runtime.smt import Model, Root, Script, call, joined, solve
from .algebraic import Algebraic, algebraic_named
from .formula import Formula, Value, simplest
from .parser import parse_formula
from .smt_terms import Terms, converted, define, literal, parameters, slots

Point = Mapping[str, Value]

SORTS = ("real", "int", "nat", "word")
MAX_VARIABLES = 64
_NUMBER = re.compile(r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)", re.ASCII)
_RUN = re.compile(r"([01])\{(\d{1,7})\}", re.ASCII)
_LONG_RUN = re.compile(r"0{24,}|1{24,}")
_GUESSES = 200
_EMPTINESS_SECONDS = 20


@dataclass(frozen=True)
class Space:
    role: str
    """Either "instance" or "concept"."""
    sorts: Mapping[str, str]
    where: Formula | None = None

    @classmethod
    def parse(cls, role: str, variables: object, where: object = None) -> Space:
        if not isinstance(variables, Mapping) or not 0 < len(variables) <= MAX_VARIABLES:
            raise InputError(f'{role}: give 1 to {MAX_VARIABLES} variables with sorts, like {{ x = "real" }}')
        sorts: dict[str, str] = {}
        for given, sort in variables.items():
            name = unicodedata.normalize("NFKC", str(given))  # As Python reads names in a formula.
            if not name.isidentifier() or keyword.iskeyword(name) or name in sorts:
                raise InputError(f"{role}: {given!r} cannot be the name of a variable")
            sorts[name] = sort.strip().lower() if isinstance(sort, str) else ""
            if sorts[name] not in SORTS:
                raise InputError(f"{role}.{name}: unknown sort {sort!r}; the sorts are {', '.join(SORTS)}")
        condition = None if where is None else parse_formula(where, sorts, f"{role}_where")
        if condition is not None and condition.sort == "word":
            raise InputError(f"{role}_where: a condition cannot be a word")
        return cls(role, sorts, condition)

    def __str__(self) -> str:
        variables = " ".join(f"{name}:{sort}" for name, sort in self.sorts.items())
        return variables + (f" with {self.where.text}" if self.where else "")

    def name(self, point: Point) -> str:
        return ", ".join(f"{variable}={_value_text(point[variable])}" for variable in self.sorts)

    def point(self, given: Any) -> Point:
        """The point with this name, or with these values. Raises InputError if it is not in the space."""
        try:
            values = self._values(given)
            point = {name: _value(values[name], sort, name) for name, sort in self.sorts.items()}
            if self.where is not None and self.where(point) == 0:
                raise ValueError(f"it fails the condition {self.where.text}")
        except ValueError as error:
            raise InputError(f"the class has no {self.role} {str(given)[:80]!r}: {error}") from None
        return point

    def _values(self, given: Any) -> Mapping[Any, Any]:
        if isinstance(given, str):
            parts = given.strip().split(",")
            if parts[0].startswith("(") and parts[-1].endswith(")"):
                parts = given.strip()[1:-1].split(",")
            named = [part.partition("=") for part in parts if "=" in part]
            given = {name.strip(): value for name, _, value in named} if named else parts
            if len(given) != len(parts):
                given = {}
        elif hasattr(given, "tolist"):
            given = given.tolist()
        if not isinstance(given, Mapping):
            listed = given if isinstance(given, Sequence) else [given]
            given = dict(zip(self.sorts, listed)) if len(listed) == len(self.sorts) else {}
        if set(given) != set(self.sorts):
            raise ValueError(f"write it like {self.name(dict.fromkeys(self.sorts, 1))}")
        values: Mapping[Any, Any] = given
        return values

    def some_point(self) -> Point:
        """Raises InputError if the space is empty."""
        for point in itertools.islice(self._small_points(), _GUESSES):
            if self.where is None or self.where(point) != 0:
                return point
        script = Script()
        self.define(script)
        self.declare(script, "p")
        try:
            with time_limit(_EMPTINESS_SECONDS):
                model = solve(script)
        except Undecided as error:
            raise type(error)(f"cannot tell whether anything meets {self.role}_where: {error}") from None
        if model is None:
            raise InputError(f"{self.role}_where: nothing meets it, so the class has no {self.role}")
        return self.read(model, "p")

    def _small_points(self) -> Iterator[Point]:
        small = {"word": ("", "0", "1"), "nat": (0, 1, 2)}
        choices: list[Sequence[Value]] = [small.get(sort, (0, 1, -1)) for sort in self.sorts.values()]
        return (dict(zip(self.sorts, values)) for values in itertools.product(*choices))

    def define(self, script: Script, name: str | None = None) -> None:
        """Defines the predicate, by default named for the role, that holds of the space's points."""
        name = name or self.role
        named = slots("v", self.sorts.values())
        conditions = [f"(>= {term} 0)" for term in self.unsigned([term for term, _ in named])]
        if self.where is not None:
            sort = define(script, f"{name}.where", self.where, self.sorts.items())
            conditions.append(converted(call(f"{name}.where", *[term for term, _ in named]), sort, "Bool"))
        body = joined("and", conditions, "true")
        script.commands.append(f"(define-fun {name} {parameters(named)} Bool {body})")

    def declare(self, script: Script, prefix: str, predicate: str | None = None) -> Terms:
        """Declares a point of the space, which must have been defined in the script."""
        terms = tuple([script.declare(*slot) for slot in slots(prefix, self.sorts.values())])
        script.require(call(predicate or self.role, *terms))
        return terms

    def numbers(self, terms: Sequence[str]) -> list[str]:
        """A numeric term for each variable of a point: for a word, its length."""
        ends = itertools.accumulate(1 + (sort == "word") for sort in self.sorts.values())
        return [terms[end - 1] for end in ends]

    def unsigned(self, terms: Sequence[str]) -> list[str]:
        return [t for t, sort in zip(self.numbers(terms), self.sorts.values()) if sort in ("nat", "word")]

    def literal(self, point: Point) -> Terms:
        return tuple(term for name, sort in self.sorts.items() for term in literal(point[name], sort))

    def read(self, model: Model, prefix: str) -> Point:
        values = [model[f"{prefix}.{index}"] for index in range(len(self.sorts))]
        return {name: Algebraic(v) if isinstance(v, Root) else v for name, v in zip(self.sorts, values)}


def label_value(label: object) -> Value:
    """The exact value of a typed label, such as 0.1, 1/3 or True. Raises InputError for other text."""
    try:
        return _value({"true": 1, "false": 0}.get(str(label).lower(), label), "real", "a label")
    except ValueError as error:
        raise InputError(f"the class has no label {str(label)[:80]!r}: {error}") from None


def _value_text(value: Value) -> str:
    if isinstance(value, str):
        return _LONG_RUN.sub(lambda run: f"{run[0][0]}{{{len(run[0])}}}", value) or "''"
    return str(int(value) if isinstance(value, bool) else value)


def _value(given: Any, sort: str, name: str) -> Value:
    # Going through text reads a float as the decimal that was typed.
    text = (given if isinstance(given, str) else _value_text(given)).strip()
    if sort == "word":
        text = text.strip("'\"")
        if len(text) + sum(int(count) for _, count in _RUN.findall(text)) > 2 * MAX_WORD_LENGTH:
            raise ValueError(f"{name} is too long")
        if _RUN.sub("", text).strip("01"):
            raise ValueError(f"{name} must be a word of 0 and 1")
        return _RUN.sub(lambda run: run[1] * int(run[2]), text)
    if sort == "real" and text.startswith("root"):
        return algebraic_named(text)
    number = Fraction(text) if len(text) <= 4000 and _NUMBER.fullmatch(text) else None
    if number is None or (sort != "real" and number.denominator != 1) or (sort == "nat" and number < 0):
        wanted = {"real": "a number", "int": "an integer", "nat": "a natural number"}[sort]
        raise ValueError(f"{name} must be {wanted}")
    return simplest(number)
