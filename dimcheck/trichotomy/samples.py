"""A few points of each pattern, on which a guess is tried before z3 is asked."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.model.formulas.formula import Value
from dimcheck.model.formulas.hints import Hint, Pattern, hint_document, pattern_named
from dimcheck.model.formulas.space import Point, Space

_INSTANCES = 8
_CONCEPTS_PER_BIT = 3


class Column(NamedTuple):
    """One of a pattern's instances, and some of its concepts, each with the bit that it gives that."""

    instance: Point
    concepts: Sequence[tuple[Point, bool]]


def column_at(pattern: Pattern, instance: Point, concepts: Sequence[Point]) -> Column:
    pairs = [(h, {**instance, **{f"{name}_": value for name, value in h.items()}}) for h in concepts]
    return Column(instance, [(h, pattern.bit(both)) for h, both in pairs if pattern.applies(both)])


@cache
def columns_of(name: str) -> list[Column]:
    """Each has both bits, the bit 0 first. They are the same in every run."""
    pattern, chance, columns = pattern_named(name), random.Random(0), list[Column]()
    instances, concepts = (_points(space, chance) for space in (pattern.instances, pattern.concepts))
    for instance in instances:
        given = column_at(pattern, instance, chance.sample(concepts, len(concepts))).concepts
        sides = [[each for each in given if each[1] == bit][:_CONCEPTS_PER_BIT] for bit in (0, 1)]
        if all(sides):
            columns.append(Column(instance, [sides[0][0], *sides[1], *sides[0][1:]]))
        if len(columns) == _INSTANCES:
            break
    return columns


def _points(space: Space, chance: random.Random) -> list[Point]:
    words = ["".join(bits) for length in range(4) for bits in product("01", repeat=length)]
    words += ["".join(chance.choices("01", k=length)) for length in (4, 5, 6, 6, 6, 6, 9, 10) * 5]
    values: Mapping[str, Sequence[Value]] = {"word": words, "real": [Fraction(n, 16) for n in range(1, 16)]}
    choices = [values.get(sort, (0, 1, 2, 3, 4, 5, 6, 9)) for sort in space.sorts.values()]
    points = list(filter(space.admits, (dict(zip(space.sorts, each)) for each in product(*choices))))
    return chance.sample(points, len(points))


def hint_from(H: SymbolicClass, pattern: Pattern, texts: Mapping[str, str]) -> Hint:
    """The hint with these formulas. It states its labels if they are the same at all the samples."""
    bare = H.hint(hint_document(pattern, H.spaces, texts, ()))
    seen: list[set[Value]] = [set(), set()]
    for instance, concepts in columns_of(pattern.name):
        x = {scalar: image(instance) for scalar, image in bare.instance.items()}
        for concept, bit in concepts:
            seen[bit].add(H.formula(x | {scalar: image(concept) for scalar, image in bare.concept.items()}))
    if pattern.is_one_sided or any(len(labels) > 1 or None in labels for labels in seen):
        return bare
    written = [repr(y) if isinstance(y, str) else str(y + 0) for (y,) in seen]
    return H.hint(hint_document(pattern, H.spaces, texts, written))
