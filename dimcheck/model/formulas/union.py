"""Unions of classes that are given by formulas. Trusted code.

A union is an ordinary class. Its concept has one more variable, a range, that says which part it is from.
Conversely, a class is the union of those in which one such variable is a constant.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Container, Mapping, Sequence
from typing import Any

from ...errors import InputError
from .formula import Value
from .parser import syntax_of
from .sorts import Sort

MAX_PARTS = 16
_PART_KEYS = ("concept", "label", "concept_where", "hint")


def from_parts(cls: Any, document: Mapping[str, Any], constants: Mapping[str, Any]) -> Any:
    """The class of a file that has a [[part]] for each part. They share its instances and constants."""
    if own := [key for key in _PART_KEYS if key in document]:
        raise InputError(f"in a file with parts, {own[0]!r} belongs in a [[part]]")
    if "instance" not in document:
        raise InputError("the key 'instance' is missing; it must come before any [[part]]")
    listed, classes = document["part"], []
    if not isinstance(listed, list) or not 0 < len(listed) <= MAX_PARTS:
        raise InputError(f"part: give 1 to {MAX_PARTS} tables, each headed [[part]]")
    for number, part in enumerate(listed, 1):
        if not isinstance(part, dict) or not {*_PART_KEYS[:2]} <= part.keys() <= {*_PART_KEYS}:
            raise InputError(f"part {number}: it has concept and label, and may have concept_where and hint")
        hints = part.pop("hint", [])
        shared = {key: value for key, value in document.items() if key != "part"}
        try:
            hints = hints if isinstance(hints, list) else [hints]
            classes.append(cls(**shared, **part, hints=hints, constants=constants))
        except InputError as error:
            raise InputError(f"part {number}: {error}") from None
    return united(classes)


def united(classes: Sequence[Any]) -> Any:
    """The concepts of all these classes. Parts share a name where it has the same sort or value in each."""
    first, space = classes[0], classes[0].instance_space
    if len(classes) > MAX_PARTS:
        raise InputError(f"a union of symbolic classes may have at most {MAX_PARTS} parts")
    for H in classes:
        if _instances(H) != _instances(first):
            found = f"one has {space}, and another {H.instance_space}"
            raise InputError(f"a union needs the same instances in every class: {found}")
    taken = {name for H in classes for name in (*H.concept_space.declared, *H.constants)}
    formulas = [each for H in classes for each in (H.formula, *[own.where for own in H.spaces]) if each]
    taken |= {name.id for each in formulas for name in _names(each.text)} | {*space.declared}
    taken.add(selector := _fresh("part", taken))
    meanings: dict[str, Sort | Value] = {selector: Sort("int", range(1, len(classes) + 1))}
    labels, conditions, hints = [], [], []
    for number, H in enumerate(classes, 1):
        new = {}
        for name, meaning in {**H.concept_space.declared, **H.constants}.items():
            new[name] = name if meanings.get(name, meaning) == meaning else _fresh(f"{name}_{number}", taken)
            meanings[new[name]] = meaning
            taken.add(new[name])
        labels.append(_renamed(H.formula.text, new))
        conditions.append(H.concept_space.where and _renamed(H.concept_space.where.text, new))
        hints += [(number, new, hint) for hint in H.hints]
    sorts = {name: sort for name, sort in meanings.items() if isinstance(sort, Sort)}

    def by_part(texts: Sequence[str | None]) -> str:
        *tested, last = [f"({text or True})" for text in texts]
        return "".join(f"{text} if {selector} == {n} else " for n, text in enumerate(tested, 1)) + last

    def moved(number: int, new: Mapping[str, str], hint: Any) -> dict[str, Any]:
        arguments = {*hint.pattern.instances.sorts, *hint.pattern.concepts.sorts}
        constants = {old: name for old, name in new.items() if name not in sorts and old not in arguments}
        document = _renamed(hint.to_json(), constants) | {"pattern": hint.pattern.name}
        images = {name: _any_value(sort) for name, sort in sorts.items()} | {selector: number}
        return {**document, "concept": images | {new[v]: text for v, text in document["concept"].items()}}

    return type(first)(
        {name: str(sort) for name, sort in space.declared.items()},
        {name: str(sort) for name, sort in sorts.items()},
        by_part(labels),
        instance_where=space.where and space.where.text,
        concept_where=by_part(conditions) if any(conditions) else None,
        hints=list(itertools.starmap(moved, hints)),
        constants={name: value for name, value in meanings.items() if name not in sorts},
    )


def values_of(sort: Sort) -> Sequence[int]:
    """The values of a variable that can tell parts apart; none for any other."""
    values = range(2) if sort.base == "bool" else sort.base == "int" and sort.within
    return values if values and not sort.shape and len(values[: MAX_PARTS + 1]) <= MAX_PARTS else ()


def parts_of(H: Any, variable: str) -> list[Any]:
    """For each value of one of the concept's variables, the class in which that is a constant."""
    if variable not in H.concept_space.declared or not values_of(H.concept_space.declared[variable]):
        raise InputError(f"{variable:.40} is no variable of the concept with at most {MAX_PARTS} values")
    sorts = [{name: str(sort) for name, sort in s.declared.items() if name != variable} for s in H.spaces]
    conditions = {f"{space.role}_where": space.where and space.where.text for space in H.spaces}
    return [
        type(H)(*sorts, H.formula.text, **conditions, constants={**H.constants, variable: value})
        for value in values_of(H.concept_space.declared[variable])
    ]


def _instances(H: Any) -> object:
    """The steps of a condition hold the values of its constants, and no spacing."""
    space = H.instance_space
    return dict(space.declared), space.where and space.where.steps


def _names(text: str) -> list[ast.Name]:
    """Those that are not called, from right to left."""
    nodes = list(ast.walk(syntax_of(text)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in called)
    return sorted(names, key=lambda name: -name.col_offset)


def _fresh(name: str, taken: Container[str]) -> str:
    return next(each for n in itertools.count() if (each := name + "_" * n) not in taken)


def _renamed(given: Any, new: Mapping[str, str]) -> Any:
    """A formula's text, or lists and mappings of them."""
    if isinstance(given, str):
        source = bytearray(given.encode())
        for name in _names(given):
            source[name.col_offset : name.end_col_offset] = new.get(name.id, name.id).encode()
        return source.decode()
    if isinstance(given, list):
        return [_renamed(each, new) for each in given]
    return {key: _renamed(each, new) for key, each in given.items()}


def _any_value(sort: Sort) -> Any:
    text = "''" if sort.held_as == "word" else str(sort.within[0] if sort.within else 0)
    return sort.nested([text] * len(sort.entries("")), list)
