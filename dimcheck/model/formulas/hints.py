"""The patterns that prove lower bounds, and hints: claims that a class contains one. Trusted code."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any

from ...errors import InputError
from .formula import Formula, Value
from .parser import parse_formula
from .space import Space


@dataclass(frozen=True)
class Pattern:
    """A partial binary class: where `applies` holds, the concept gives the instance the label `bit`.

    Those two formulas write the concept's arguments with a trailing underscore.
    """

    name: str
    instances: Space
    concepts: Space
    applies: Formula
    bit: Formula

    @property
    def is_one_sided(self) -> bool:
        """If so, the bit 1 stands for any labels but that of the bit 0."""
        return self.name == "graph-cubes"

    @property
    def arguments(self) -> list[tuple[str, str]]:
        return [*self.instances.sorts.items(), *[(f"{n}_", s) for n, s in self.concepts.sorts.items()]]


_FRACTION = ({"p": "int", "q": "int"}, "0 < p < q")
_APART = "d == d_ and i != j_"
_CUBES = (
    ({"d": "nat", "i": "nat"}, "i < d"),
    ({"d": "nat", "w": "word"}, "len(w) == d and d >= 1"),
    "d == d_",
    "w_[i] == 1",
)
_TREE = (
    ({"p": "word", "k": "nat", "i": "nat"}, "len(p) == k*(k+1)//2 and i <= k"),
    ({"w": "word", "m": "nat"}, "len(w) == m*(m+1)//2 and m >= 1"),
    "w_.startswith(p) and len(p) < len(w_)",
    "w_[len(p) + i] == 1",
)
_PATTERNS: Mapping[str, tuple[Any, ...]] = {
    "dense": (({"s": "real"}, "0 < s < 1"), ({"t": "real"}, "0 < t < 1"), "s != t_", "s > t_"),
    "fractions": (_FRACTION, _FRACTION, "p*q_ != p_*q", "p*q_ > p_*q"),
    "stairs": (({"d": "nat", "i": "nat"}, "i < d"), ({"d": "nat", "j": "nat"}, "j < d"), _APART, "i > j_"),
    "naturals": (({"i": "nat"}, None), ({"j": "nat"}, None), "True", "i >= j_"),
    "cubes": _CUBES,
    "graph-cubes": _CUBES,
    "cube": (({"i": "nat"}, None), ({"w": "word"}, None), "i < len(w_)", "w_[i] == 1"),
    "indifferent-tree": _TREE,
    "tree": _TREE,
    "singletons": (({"i": "nat"}, None), ({"j": "nat"}, None), "True", "i == j_"),
    "spaced-singletons": (
        ({"s": "real", "e": "real"}, "0 < e < s < 1 - e"),
        ({"t": "real", "e": "real"}, "0 < e < t < 1 - e"),
        "e == e_ and (s == t_ or s >= t_ + e or s <= t_ - e)",
        "s == t_",
    ),
}
_KEYS = ("pattern", "instance", "concept")
MAX_HINTS = 32


@cache
def pattern_named(name: str) -> Pattern:
    instance, concept, *formulas = _PATTERNS[name]
    sorts = instance[0] | {f"{argument}_": sort for argument, sort in concept[0].items()}
    applies, bit = (parse_formula(text, sorts, name) for text in formulas)
    return Pattern(name, Space.parse("instance", *instance), Space.parse("concept", *concept), applies, bit)


@dataclass(frozen=True)
class Hint:
    """A formula for each of the class's scalars, and the labels that stand for the bits 0 and 1.

    If it states no labels, each instance may have its own two.
    Reading a hint checks only its form. `checker.hints` checks all that it has to satisfy.
    """

    pattern: Pattern
    instance: Mapping[str, Formula]
    concept: Mapping[str, Formula]
    labels: tuple[Formula, ...]
    spaces: tuple[Space, Space]

    @classmethod
    def parse(
        cls,
        document: object,
        instances: Space,
        concepts: Space,
        place: str,
        constants: Mapping[str, Value] | None = None,
        is_text: Callable[[object], bool] = lambda label: False,
    ) -> Hint:
        """`is_text` knows the class's text labels, which need no quotes of their own."""
        if not isinstance(document, Mapping) or {*document, "labels"} != {*_KEYS, "labels"}:
            raise InputError(
                f"{place}: a hint has exactly the keys {', '.join(_KEYS)} and, if it likes, labels"
            )
        if not isinstance(name := document["pattern"], str) or name not in _PATTERNS:
            raise InputError(f"{place}: unknown pattern {name!r}; the patterns are {', '.join(_PATTERNS)}")
        pattern = pattern_named(name)
        sorts = {**pattern.instances.sorts, **pattern.concepts.sorts}
        known = {name: value for name, value in (constants or {}).items() if name not in sorts}

        def formula(given: object, where: str) -> Formula:
            text = str(given) if isinstance(given, int | float | Decimal | Fraction | None) else given
            return parse_formula(text, sorts, where, builds_words=True, constants=known)

        def entries(given: object, shape: tuple[int, ...], where: str, is_word: bool) -> list[Formula]:
            if not shape:
                if (parsed := formula(given, where)).sort == "label" or is_word != (parsed.sort == "word"):
                    raise InputError(f"{where}: this must be a {'word' if is_word else 'number'}")
                return [parsed]
            if isinstance(given, str) and given.lstrip().startswith("["):
                length = formula(f"len({given})", where)
                given = [f"{given}[{at}]" for at in range(0 if length.variables else length({}))]
            if not isinstance(given, list | tuple) or len(given) != shape[0]:
                raise InputError(f"{where}: give a list of {shape[0]} entries")
            parts = (entries(each, shape[1:], f"{where}[{at}]", is_word) for at, each in enumerate(given))
            return list(chain(*parts))

        def images(space: Space) -> dict[str, Formula]:
            given, where = document[space.role], f"{place}, {space.role}"
            items = given.items() if isinstance(given, Mapping) else ()
            texts = {unicodedata.normalize("NFKC", str(variable)): text for variable, text in items}
            if set(texts) != set(space.declared):
                raise InputError(f"{where}: give one formula for each of {', '.join(space.declared)}")
            parts = (
                entries(texts[v], sort.shape, f"{where}.{v}", sort.held_as == "word")
                for v, sort in space.declared.items()
            )
            return dict(zip(space.scalars, chain(*parts), strict=True))

        labels = document.get("labels", ())
        if "labels" in document and pattern.is_one_sided:
            raise InputError(f"{place}, labels: the pattern {name} takes none")
        if "labels" in document and not (isinstance(labels, list | tuple) and len(labels) == 2):
            raise InputError(f"{place}, labels: give two labels, like [0, 1]")
        parsed = tuple(formula(repr(y) if is_text(y) else y, f"{place}, labels") for y in labels)
        if any(step.operation == "constant" and step.value is None for y in parsed for step in y.steps):
            raise InputError(f"{place}, labels: None is undefined, and so is no label")
        return cls(pattern, images(instances), images(concepts), parsed, (instances, concepts))

    def to_json(self) -> dict[str, Any]:
        texts = {scalar: image.text for scalar, image in {**self.instance, **self.concept}.items()}
        return hint_document(self.pattern, self.spaces, texts, [label.text for label in self.labels])


def hint_document(
    pattern: Pattern, spaces: Sequence[Space], texts: Mapping[str, str], labels: Sequence[str]
) -> dict[str, Any]:
    """A hint as a file has it, from the text of each scalar's formula."""
    images = {
        space.role: {
            name: sort.nested([texts[scalar] for scalar in sort.entries(name)], list)
            for name, sort in space.declared.items()
        }
        for space in spaces
    }
    return {"pattern": pattern.name, **images, **({"labels": list(labels)} if labels else {})}
