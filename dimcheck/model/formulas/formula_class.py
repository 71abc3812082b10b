"""A concept class given by a formula, and so usually infinite."""

from __future__ import annotations

import copy
import hashlib
import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any, Self

from ...clock import check_time
from ...errors import InputError, Undecided
from ...runtime.smt import Script, call, satisfiable
from ..exact import Label
from .algebraic import Algebraic
from .formula import Value
from .hints import MAX_HINTS, Hint
from .parser import parse_formula
from .smt_terms import define
from .space import Point, Space, label_value

_MAX_LABEL_BITS = 13_000  # Python refuses to print much longer numbers.
_KEYS = ("instance", "concept", "label", "instance_where", "concept_where", "hint")


class FormulaClass:
    """The functions x -> label(x; theta), one for each value theta of the concept's variables.

    `instance` and `concept` give each variable's sort: real, int, nat or word. Each of `hints` is a
    mapping with the keys of a file's [[hint]].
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
    ) -> None:
        self.instance_space = Space.parse("instance", instance, instance_where)
        self.concept_space = Space.parse("concept", concept, concept_where)
        if shared := [name for name in self.instance_space.sorts if name in self.concept_space.sorts]:
            raise InputError(f"concept.{shared[0]}: the instance has a variable of this name too")
        self.sorts = {**self.instance_space.sorts, **self.concept_space.sorts}
        self.formula = parse_formula(label, self.sorts, "label")
        if self.formula.sort == "word":
            raise InputError("label: a label is a number or a truth value, and this is a word")
        if len(listed := list(hints)) > MAX_HINTS:
            raise InputError(f"hint: a class may have at most {MAX_HINTS} hints")
        self.hints = tuple(self.hint(hint, f"hint {number}") for number, hint in enumerate(listed, 1))
        self.instance_space.some_point()
        self.some_concept = self.concept_space.name(self.concept_space.some_point())
        self.reading: Mapping[str, Any] = {}
        self._irrational_labels: list[Algebraic] = []

    @classmethod
    def from_toml(cls, text: str, origin: str) -> Self:
        """The class in a .toml file's text. Errors start with `origin`."""
        try:
            # A decimal stays the text that was typed, which a formula reads exactly.
            document = tomllib.loads(text, parse_float=str)
        except RecursionError:
            raise InputError(f"{origin}: the file is nested too deep") from None
        except ValueError as error:
            raise InputError(f"{origin} is not valid TOML: {error}") from None
        try:
            if unknown := [key for key in document if key not in _KEYS]:
                raise InputError(f"unknown key {unknown[0]!r}; the keys are {', '.join(_KEYS)}")
            if missing := [key for key in _KEYS[:3] if key not in document]:
                raise InputError(f"the key {missing[0]!r} is missing; it must come before any [table]")
            hints = document.pop("hint", [])
            return cls(**document, hints=hints if isinstance(hints, list) else [hints])
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None

    def __repr__(self) -> str:
        return f"<SymbolicClass: {self.formula.text}>"

    def hint(self, document: object, place: str = "hint") -> Hint:
        return Hint.parse(document, self.instance_space, self.concept_space, place)

    @property
    def spaces(self) -> tuple[Space, Space]:
        return self.instance_space, self.concept_space

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the variables and formulas. Spacing and hints are left out."""
        formulas = [self.formula, *[space.where for space in self.spaces]]
        texts = [formula and "".join(formula.text.split()) for formula in formulas]
        content = json.dumps(["symbolic", [sorted(space.sorts.items()) for space in self.spaces], texts])
        return f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"

    def summary(self) -> dict[str, Any]:
        """How the class was read."""
        spaces = {space.role: str(space) for space in self.spaces}
        return {"symbolic": True, **spaces, "label": self.formula.text}

    @cached_property
    def is_binary(self) -> bool:
        """Whether no instance has three labels. Raises Undecided if that takes z3, and z3 cannot tell."""
        if (values := self.formula.values) is not None and len(values) <= 2:
            return True
        script, _ = self.script()
        x = self.instance_space.declare(script, "x")
        labels = [call("label", *x, *self.concept_space.declare(script, f"h{i}")) for i in range(3)]
        script.require(call("distinct", *labels))
        return not satisfiable(script)

    def without_conditions(self) -> Self:
        """The class with no `where`, which contains this one."""
        larger = copy.copy(self)
        larger.instance_space, larger.concept_space = (replace(space, where=None) for space in self.spaces)
        for derived in ("digest", "is_binary"):
            vars(larger).pop(derived, None)
        return larger

    def script(self) -> tuple[Script, str]:
        """A script that defines `instance`, `concept` and `label`; and the SMT sort of a label."""
        script = Script()
        for space in self.spaces:
            space.define(script)
        return script, define(script, "label", self.formula, self.sorts.items())

    def label(self, concept: Any, instance: Any) -> Label:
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
        return label_value(label)

    def _label(self, concept: Point, instance: Point) -> Label:
        check_time()
        return self.label_for(self.formula({**instance, **concept}))

    def label_for(self, value: Value) -> Label:
        """A value as a label: an int, a float that prints exactly, or text. Equal values get equal ones."""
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
