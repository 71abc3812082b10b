"""A concept class given by a formula, and so usually infinite."""

from __future__ import annotations

import copy
import hashlib
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any, Self

from ...clock import check_time
from ...errors import InputError, Undecided
from ...runtime.deadline import time_limit
from ...runtime.smt import Script, call, satisfiable, solve
from ..exact import Label
from .algebraic import Algebraic
from .builder import Refused
from .declarations import read_constants
from .formula import Formula, Value
from .hints import MAX_HINTS, Hint
from .label_terms import LabelTerms
from .parser import QUOTED, parse_formula
from .smt_terms import Lengths, define
from .sorts import NUMBER, Sort
from .space import QUESTION_SECONDS, Point, Space
from .union import from_parts

_MAX_LABEL_BITS = 13_000  # Python refuses to print much longer numbers.
_SPACING = re.compile(rf"({QUOTED})|\s+")  # Inside quotes, it is part of a label.
_KEYS = ("instance", "concept", "label", "instance_where", "concept_where", "hint", "part")


class FormulaClass:
    """The functions x -> label(x; theta), one for each value theta of the concept's variables.

    `instance` and `concept` give each variable's sort, such as real, 1..n or bool[n]. Sorts and formulas
    may use the numbers in `constants`. Each of `hints` is a mapping with the keys of a file's [[hint]].
    """

    def __init__(
        self,
        instance: Mapping[str, str],
        concept: Mapping[str, str],
        label: str,
        *,
        instance_where: str | None = None,
        concept_where: str | None = None,
        hints: Iterable[Mapping[str, Any]] = (),
        constants: Mapping[str, Any] | None = None,
    ) -> None:
        self.constants = read_constants(constants or {})
        self.instance_space = Space.parse("instance", instance, instance_where, self.constants)
        self.concept_space = Space.parse("concept", concept, concept_where, self.constants)
        if shared := [name for name in self.instance_space.declared if name in self.concept_space.declared]:
            raise InputError(f"concept.{shared[0]}: the instance has a variable of this name too")
        self.sorts = {**self.instance_space.sorts, **self.concept_space.sorts}
        declared = {**self.instance_space.declared, **self.concept_space.declared}
        self.formula = parse_formula(label, declared, "label", constants=self.constants)
        try:
            self.terms = LabelTerms(self.formula)
        except Refused as problem:
            raise InputError(f"label: with codes for its text and None, {problem}") from None
        if self.terms.has_words:
            self.instance_space, self.concept_space = (replace(s, words_are_labels=True) for s in self.spaces)
        if len(listed := list(hints)) > MAX_HINTS:
            raise InputError(f"hint: a class may have at most {MAX_HINTS} hints")
        self.hints = tuple(self.hint(hint, f"hint {number}") for number, hint in enumerate(listed, 1))
        self.instance_space.some_point()
        self.some_concept = self.concept_space.name(self.concept_space.some_point())
        for formula in filter(None, [*[space.where for space in self.spaces], self.formula]):
            for hazard in formula.hazards:
                self._rule_out(*hazard)
        self.reading: Mapping[str, Any] = {}
        self._irrational_labels: list[Algebraic] = []

    @classmethod
    def from_toml(cls, text: str, origin: str, constants: Mapping[str, Any] | None = None) -> Self:
        """The class in a .toml file's text. `constants` overrides its own. Errors start with `origin`."""
        try:
            # A decimal stays the text that was typed, which a formula reads exactly.
            document = tomllib.loads(text, parse_float=str)
        except RecursionError:
            raise InputError(f"{origin}: the file is nested too deep") from None
        except ValueError as error:
            raise InputError(f"{origin} is not valid TOML: {error}{_culprit(text, error)}") from None
        try:
            own = {key: document.pop(key) for key in list(document) if key not in _KEYS}
            if unknown := [key for key, value in own.items() if not NUMBER.match(str(value))]:
                keys = f"the keys are {', '.join(_KEYS)}, and any other is a constant, which is a number"
                raise InputError(f"unknown key {unknown[0]!r}; {keys}")
            if unknown := [name for name in constants or () if name not in own]:
                raise InputError(f"there is no constant {unknown[0]!r}; it has {', '.join(own) or 'none'}")
            if "part" in document:
                union: Self = from_parts(cls, document, {**own, **(constants or {})})
                return union
            if missing := [key for key in _KEYS[:3] if key not in document]:
                raise InputError(f"the key {missing[0]!r} is missing; it must come before any [table]")
            hints = document.pop("hint", [])
            hints = hints if isinstance(hints, list) else [hints]
            return cls(**document, hints=hints, constants={**own, **(constants or {})})
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None

    def _rule_out(self, hazard: Formula, problem: str) -> None:
        """Refuses the class unless its conditions keep a formula from a value that Python has none for."""
        if hazard.values == frozenset({False}):
            return
        script = Script()
        define(script, "hazard", hazard, self.sorts.items())
        for space in self.spaces:
            space.define(script)
        script.require(
            call("hazard", *[t for space in self.spaces for t in space.declare(script, space.role)])
        )
        try:
            with time_limit(QUESTION_SECONDS):
                model = solve(script)
        except Undecided as error:
            raise type(error)(f"{problem}, as far as z3 can tell: {error}") from None
        if model is not None:
            spaces = [space for space in self.spaces if space.sorts.keys() & hazard.variables.keys()]
            point = ", ".join(space.name(space.read(model, space.role))[:80] for space in spaces)
            conditions = " or ".join(f"{space.role}_where" for space in spaces)
            raise InputError(f"{problem} at {point}; rule that out in {conditions}, or with an `if`")

    def __repr__(self) -> str:
        return f"<SymbolicClass: {self.formula.text}>"

    def hint(self, document: object, place: str = "hint") -> Hint:
        return Hint.parse(document, *self.spaces, place, self.constants, self.terms.is_text)

    @property
    def spaces(self) -> tuple[Space, Space]:
        return self.instance_space, self.concept_space

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the variables, formulas and constants. Spacing and hints are left out."""
        formulas = [self.formula, *[space.where for space in self.spaces]]
        texts = [formula and _SPACING.sub(r"\1", formula.text) for formula in formulas]
        sorts = [sorted((name, str(sort)) for name, sort in space.declared.items()) for space in self.spaces]
        constants = sorted(f"{name}={value}" for name, value in self.constants.items())
        content = json.dumps(["symbolic", sorts, texts, *constants])
        return f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"

    def summary(self) -> dict[str, Any]:
        """How the class was read."""
        spaces = {space.role: str(space) for space in self.spaces}
        constants = ", ".join(f"{name} = {value}" for name, value in self.constants.items())
        stated = {"constants": constants} if constants else {}
        return {"symbolic": True, **stated, **spaces, "label": self.formula.text}

    @property
    def is_partial(self) -> bool:
        """Whether the formula has the label None, which is undefined."""
        return self.terms.is_partial

    @cached_property
    def listed_labels(self) -> list[Value] | None:
        """A short list that holds the value of every defined label, if the formula's form shows one."""
        values = self.formula.values
        return None if values is None else sorted(values - {None}, key=lambda y: (isinstance(y, str), y))

    @cached_property
    def is_binary(self) -> bool:
        """Whether no instance has three labels. Raises Undecided if that takes z3, and z3 cannot tell."""
        if self.listed_labels is not None and len(self.listed_labels) <= 2:
            return True
        script, _ = self.script()
        x = self.instance_space.declare(script, "x")
        labels = [call("label", *x, *self.concept_space.declare(script, f"h{i}")) for i in range(3)]
        script.require(call("distinct", *labels), *map(self.terms.defined, labels))
        # With short words z3 soon finds three labels, where it may give up on the whole question.
        has_words = "word" in self.sorts.values()
        return not ((has_words and satisfiable(script.with_short_words(4))) or satisfiable(script))

    def without_conditions(self) -> Self:
        """The class with no `where`, which contains this one. Its variables keep their ranges."""
        instances, concepts = (replace(space, where=None) for space in self.spaces)
        return self._changed(instance_space=instances, concept_space=concepts)

    def with_label(self, label: Formula) -> Self:
        return self._changed(formula=label, terms=LabelTerms(label))

    def _changed(self, **parts: Any) -> Self:
        other = copy.copy(self)
        for name in [
            name for name in vars(other) if isinstance(getattr(type(self), name, 0), cached_property)
        ]:
            delattr(other, name)
        vars(other).update(parts)
        return other

    def script(self, short: Lengths | None = None) -> tuple[Script, str]:
        """A script that defines `instance`, `concept` and `label`; and the SMT sort of a label.

        `terms` says what a label's term stands for.
        """
        script = Script()
        for space in self.spaces:
            space.define(script)
        return script, define(script, "label", self.terms.formula, self.sorts.items(), short)

    def label(self, concept: Any, instance: Any) -> Label | None:
        """Each of the two is a name, a value, or a tuple or mapping of values."""
        return self._label(self.concept_space.point(concept), self.instance_space.point(instance))

    def labels_at(self, concepts: Sequence[str], instances: Sequence[str]) -> list[Label | None]:
        """The label of the i-th concept at the i-th instance. A name outside the class is a KeyError."""
        concept, instance = _Points(self.concept_space), _Points(self.instance_space)
        return [self._label(concept[h], instance[x]) for h, x in zip(concepts, instances)]

    def are_different(self, instances: Sequence[str]) -> bool:
        """One point has many names, such as x=1/2 and x=0.5."""
        points = _Points(self.instance_space)
        return all(one != other for one, other in combinations([points[x] for x in instances], 2))

    def value_of(self, label: Label) -> Value:
        """The exact value of a label, or of a typed one such as 0.1, 1/3 or True. Words and text stay."""
        is_word = self.terms.has_words and isinstance(label, str) and not label.strip("01")
        if is_word or self.terms.is_text(label):
            return label
        with suppress(ValueError):
            return Sort("real").value(label, "a label")
        raise InputError(f"the class has no label {str(label)[:80]!r}")

    def _label(self, concept: Point, instance: Point) -> Label | None:
        check_time()
        value = self.formula({**instance, **concept})
        return None if value is None else self.label_for(value)

    def label_for(self, value: Value) -> Label:
        """A defined value as an int, a float that prints exactly, or text. Equal values get equal labels."""
        if isinstance(value, str):
            return value
        if isinstance(value, Algebraic):
            # A root has many polynomials, so the first spelling that was met stands for its value.
            if value not in self._irrational_labels:
                self._irrational_labels.append(value)
            return str(self._irrational_labels[self._irrational_labels.index(value)])
        if value.numerator.bit_length() + value.denominator.bit_length() > _MAX_LABEL_BITS:
            raise Undecided("a label has too many digits to write down")
        if value.denominator == 1:
            return int(value)
        is_exact = abs(value) < 2**53 and float(value) == value == Fraction(repr(float(value)))
        return float(value) if is_exact else str(value)


class _Points(dict[str, Point]):
    """The points of a space by name, each read once while there is room. Long words take much of it."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._room = 256 if "word" in space.sorts.values() else 2**16

    def __missing__(self, name: str) -> Point:
        if len(self) >= self._room:
            self.clear()
        try:
            return self.setdefault(name, self._space.point(name))
        except InputError:
            raise KeyError(name) from None


def _culprit(text: str, error: ValueError) -> str:
    """The text at the fault. Pasting brings in curly quotes and spaces that look like the plain ones."""
    if not (at := re.search(r"line (\d+), column (\d+)\)$", str(error))):
        return ""
    rest = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :].rstrip()
    odd = "" if rest[:1].isascii() else unicodedata.name(rest[0], "").lower()
    return f", at {rest[:20]!r}" * bool(rest) + f", which starts with a {odd}" * bool(odd)
