"""The instances, or the concepts, of a symbolic class: variables with sorts, and a condition.

A point gives a value to each scalar: to `b`, and to `w[0]` and `w[1]`. It is named by exact text, such as
"x=1/2", "w=0110, m=2" or "w=(1, -2), b=0".
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...errors import InputError, Undecided
from ...runtime.deadline import time_limit
from ...runtime.smt import BITS, Model, Root, Script, call, joined, numeral, solve
from .algebraic import Algebraic
from .declarations import read_variables
from .formula import Formula, Value
from .parser import parse_formula
from .smt_terms import Terms, converted, define, literal, parameters, slots
from .sorts import Sort, scalars_in

Point = Mapping[str, Value]

_GUESSES = 200
QUESTION_SECONDS = 20
"""The most time for a question that z3 is asked while a class is read."""


@dataclass(frozen=True)
class Space:
    role: str
    """Either "instance" or "concept"."""
    declared: Mapping[str, Sort]
    where: Formula | None = None
    words_are_labels: bool = False
    """If so, z3 compares whole arrays, so a declared word has no ones outside its length."""

    @classmethod
    def parse(
        cls, role: str, variables: object, where: object = None, constants: Mapping[str, Value] | None = None
    ) -> Space:
        declared, place = read_variables(role, variables, constants or {}), f"{role}_where"
        condition = None if where is None else parse_formula(where, declared, place, constants=constants)
        if condition is not None and condition.sort in ("word", "label"):
            raise InputError(f"{place}: a condition cannot be a word, text or None")
        return cls(role, declared, condition)

    @cached_property
    def scalars(self) -> Mapping[str, Sort]:
        """For each scalar, the sort of its variable."""
        return {entry: sort for name, sort in self.declared.items() for entry in sort.entries(name)}

    @cached_property
    def sorts(self) -> Mapping[str, str]:
        """How each scalar is held: as a real, int, nat, bool or word."""
        return {entry: sort.held_as for entry, sort in self.scalars.items()}

    def __str__(self) -> str:
        variables = " ".join(f"{name}:{sort}" for name, sort in self.declared.items())
        return variables + (f" with {self.where.text}" if self.where else "")

    def name(self, point: Point) -> str:
        def text(name: str, sort: Sort) -> str:
            entries = [sort.text(point[entry]) for entry in sort.entries(name)]
            return f"{name}={sort.nested(entries, lambda own: '(' + ', '.join(own) + ')')}"

        return ", ".join(itertools.starmap(text, self.declared.items()))

    def values(self, point: Point) -> dict[str, Any]:
        """Each variable's value, with tuples for an array and a frozenset for a set."""
        return {
            name: sort.nested([sort.shown(point[entry]) for entry in sort.entries(name)])
            for name, sort in self.declared.items()
        }

    def point(self, given: Any) -> Point:
        """The point with this name, or with these values. Raises InputError if it is not in the space."""
        try:
            if len(entries := self._entries(given)) != len(self.scalars):
                ones = {entry: "1" if sort == "word" else 1 for entry, sort in self.sorts.items()}
                raise ValueError(f"write it like {self.name(ones)[:200]}")
            point = {
                name: sort.value(each, name) for (name, sort), each in zip(self.scalars.items(), entries)
            }
            if not self.admits(point):
                raise ValueError(f"it fails the condition {self.where and self.where.text}")
        except ValueError as error:
            raise InputError(f"the class has no {self.role} {str(given)[:80]!r}: {error}") from None
        return point

    def _entries(self, given: Any) -> list[Any]:
        """What is given for each scalar, in order; or nothing, if the variables do not fit."""
        if isinstance(given, str) and "=" in given:
            before, *parts = re.split(r"(?:^|,)[\s(]*([^\s,=(]+)\s*=", given)
            given = dict(zip(parts[::2], parts[1::2]))
            if before or 2 * len(given) != len(parts):
                return []
        if not isinstance(given, Mapping):
            return scalars_in(given)
        if set(given) != set(self.declared):
            return []
        own = {name: scalars_in(given[name]) for name in self.declared}
        fits = all(len(own[name]) == len(sort.entries(name)) for name, sort in self.declared.items())
        return list(itertools.chain(*own.values())) if fits else []

    def admits(self, point: Point) -> bool:
        """For values that are of their sorts."""
        return self.where is None or bool(self.where(point) != 0)

    def some_point(self) -> Point:
        """Raises InputError if the space is empty."""
        if point := next(filter(self.admits, itertools.islice(self._small_points(), _GUESSES)), None):
            return point
        script = Script()
        self.define(script)
        self.declare(script, "p")
        try:
            with time_limit(QUESTION_SECONDS):
                model = solve(script)
        except Undecided as error:
            raise type(error)(f"cannot tell whether anything meets {self.role}_where: {error}") from None
        if model is None:
            raise InputError(f"{self.role}_where: nothing meets it, so the class has no {self.role}")
        return self.read(model, "p")

    def _small_points(self) -> Iterator[Point]:
        small: dict[str, Sequence[Value]] = {"word": ("", "0", "1"), "set": ("",), "nat": (0, 1, 2)}
        small["bool"] = False, True
        choices = [small.get(s.base) or (s.within or (0, 1, -1))[:3] for s in self.scalars.values()]
        return (dict(zip(self.sorts, values)) for values in itertools.product(*choices))

    def define(self, script: Script, name: str | None = None) -> None:
        """Defines the predicate, by default named for the role, that holds of the space's points."""
        name = name or self.role
        named = slots("v", self.sorts.values())
        conditions = [
            condition
            for index, sort in enumerate(self.scalars.values())
            for condition in _conditions_of(sort, f"v.{index}")
        ]
        if self.where is not None:
            sort = define(script, f"{name}.where", self.where, self.sorts.items())
            conditions.append(converted(call(f"{name}.where", *[term for term, _ in named]), sort, "Bool"))
        body = joined("and", conditions, "true")
        script.commands.append(f"(define-fun {name} {parameters(named)} Bool {body})")

    def declare(self, script: Script, prefix: str, predicate: str | None = None) -> Terms:
        """Declares a point of the space, which must have been defined in the script."""
        terms = tuple([script.declare(*slot) for slot in slots(prefix, self.sorts.values())])
        script.require(call(predicate or self.role, *terms))
        for word in (term for term in terms if self.words_are_labels and script.constants[term] == BITS):
            script.require(f"(forall ((j Int)) (=> (select {word} j) (and (<= 0 j) (< j {word}.len))))")
        return terms

    def numbers(self, terms: Sequence[str]) -> list[str]:
        """A numeric term for each scalar of a point: for a word, its length."""
        ends = itertools.accumulate(1 + (sort == "word") for sort in self.sorts.values())
        return [
            converted(terms[end - 1], "Bool", "Int") if sort == "bool" else terms[end - 1]
            for end, sort in zip(ends, self.sorts.values())
        ]

    def literal(self, point: Point) -> Terms:
        return tuple(term for name, sort in self.sorts.items() for term in literal(point[name], sort))

    def read(self, model: Model, prefix: str) -> Point:
        values = [model[f"{prefix}.{index}"] for index in range(len(self.sorts))]
        return {name: Algebraic(v) if isinstance(v, Root) else v for name, v in zip(self.sorts, values)}


def _conditions_of(sort: Sort, term: str) -> Iterator[str]:
    """What makes an SMT term a value of the sort."""
    low, high = (numeral(end, "Int") for end in (sort.within[0], sort.within[-1])) if sort.within else "00"
    if sort.base == "nat" or sort.held_as == "word":
        yield f"(>= {term}{'.len' * (sort.base != 'nat')} 0)"
    if sort.base == "int" and sort.within:
        yield f"(<= {low} {term} {high})"
    if sort.base == "set":
        yield f"(or (= {term}.len 0) (select {term} (- {term}.len 1)))"  # So that a set has one word.
    if sort.base == "set" and sort.within:
        yield f"(<= (- {term}.len 1) {high})"
        yield from (f"(not (select {term} {place}))" for place in range(sort.within[0]))
