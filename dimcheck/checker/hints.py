"""Checks that a hint really embeds its pattern in a class. Each condition is one query that must be unsat."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from ..errors import Rejected, Undecided
from ..model.formulas.formula import Formula
from ..model.formulas.formula_class import FormulaClass
from ..model.formulas.hints import Hint
from ..model.formulas.label_terms import LabelTerms
from ..model.formulas.parser import parse_formula
from ..model.formulas.smt_terms import Terms, converted, define
from ..model.formulas.space import Point, Space
from ..runtime.deadline import time_share
from ..runtime.smt import Script, call, numeral, satisfiable, solve

_EXAMPLE_SECONDS = 1.0
_SMT_SORTS = {"real": "Real", "bool": "Bool"}
# A sequence is played with the concepts that are defined on all of it. For the other patterns `applies`
# covers enough of those: their sequences are finite or, if dense, leave concepts between their instances.
_DEFINED_THROUGHOUT = ("cube", "indifferent-tree")
_NODES = Space.parse("node", {"u": "word", "n": "nat"}, "len(u) == n*(n+1)//2")
_OFF_PATH = {"p": "word", "u": "word", "w": "word", "v": "word"}
_BELOW_A_LATER_NODE = parse_formula(
    "len(p) <= len(u) and not u.startswith(p) and w.startswith(u) and v.startswith(u)",
    _OFF_PATH,
    "indifferent-tree",
)


class Counterexample(Rejected):
    """A hint fails. `points` holds the pattern's instance "x" and concept "h" that show it, where known."""

    def __init__(self, problem: str, points: Mapping[str, Point]) -> None:
        super().__init__(problem)
        self.points = points


def check_hint(H: FormulaClass, hint: Hint) -> None:
    """Raises Rejected with the condition that fails, or Undecided if z3 cannot tell."""
    if any(label.variables for label in hint.labels):
        raise Rejected("its labels must be constants")
    if hint.labels and hint.labels[0]({}) == hint.labels[1]({}):
        raise Rejected("its two labels are equal")
    script, _ = H.script()
    instances = _Map(script, hint.pattern.instances, H.instance_space, hint.instance)
    concepts = _Map(script, hint.pattern.concepts, H.concept_space, hint.concept)
    instances.check(script, "x")
    concepts.check(script, "h")
    _check_labels(script.copy(), hint, H.terms, instances, concepts)
    if H.is_partial and hint.pattern.name in _DEFINED_THROUGHOUT:
        _check_defined(script.copy(), H.terms, instances, concepts)
    if hint.pattern.name == "indifferent-tree":
        _check_agreement(script.copy(), instances, concepts)


class _Map:
    """One half of a hint: from the pattern's instances, or concepts, to the class's."""

    def __init__(self, script: Script, source: Space, target: Space, images: Mapping[str, Formula]) -> None:
        self.source = replace(source, words_are_labels=target.words_are_labels)
        self._target, self._images, self._name = target, images, f"map.{target.role}"
        for variable, image in images.items():
            if foreign := [name for name in image.variables if name not in source.sorts]:
                raise Rejected(
                    f"the formula for {variable} mentions {foreign[0]}, "
                    f"and {target.role} formulas may mention only {', '.join(source.sorts)}"
                )
        source.define(script, self._name)
        self._sorts = [
            define(script, f"{self._name}.{index}", images[variable], source.sorts.items())
            for index, variable in enumerate(target.sorts)
        ]

    def declare(self, script: Script, name: str) -> Terms:
        """Any one of the pattern's points."""
        return self.source.declare(script, name, self._name)

    def image(self, point: Terms) -> Terms:
        terms: list[str] = []
        for index, sort in enumerate(self._target.sorts.values()):
            term = call(f"{self._name}.{index}", *point)
            if sort == "word":
                terms += [term, call(f"{self._name}.{index}.len", *point)]
            else:
                terms.append(converted(term, self._sorts[index], _SMT_SORTS.get(sort, "Int")))
        return tuple(terms)

    def check(self, script: Script, name: str) -> None:
        """Every image lies in its sort and meets the class's condition."""
        script = script.copy()
        point = self.declare(script, name)
        image, shown = self.image(point), {name: self.source}
        numbers = self._target.numbers(image)
        for index, (variable, sort) in enumerate(self._target.sorts.items()):
            formula = self._images[variable]
            for step in formula.steps:
                if step.operation == "zeros":
                    query = script.copy()
                    define(query, "length", formula.part(step.arguments[0]), self.source.sorts.items())
                    _refute(
                        query, f"(< {call('length', *point)} 0)", f"{variable} has a negative length", shown
                    )
            if sort in ("int", "nat") and formula.sort == "real":
                whole = call("is_int", call(f"{self._name}.{index}", *point))
                _refute(script, f"(not {whole})", f"{variable} is not an integer", shown)
            if sort == "nat":
                _refute(script, f"(< {numbers[index]} 0)", f"{variable} is negative", shown)
            if sort == "bool" and formula.sort != "bool":
                ends = [numeral(bit, self._sorts[index]) for bit in (0, 1)]
                neither = call("distinct", call(f"{self._name}.{index}", *point), *ends)
                _refute(script, neither, f"{variable} is neither 0 nor 1", shown)
        if limited := [v for v, sort in self._target.declared.items() if sort.within or sort.base == "set"]:
            replace(self._target, where=None).define(script, "sorts")
            problem = f"{' or '.join(limited)} is outside its range, or is a set whose word does not end in 1"
            _refute(script, f"(not {call('sorts', *image)})", problem, shown)
        if self._target.where is not None:
            role = self._target.role
            _refute(script, f"(not {call(role, *image)})", f"{role}_where does not hold", shown)


def _check_labels(script: Script, hint: Hint, terms: LabelTerms, instances: _Map, concepts: _Map) -> None:
    pattern = hint.pattern
    define(script, "applies", pattern.applies, pattern.arguments)
    define(script, "bit", pattern.bit, pattern.arguments)
    x, h = instances.declare(script, "x"), concepts.declare(script, "h")
    script.require(call("applies", *x, *h))
    actual = call("label", *instances.image(x), *concepts.image(h))
    shown, bit = {"x": pattern.instances, "h": pattern.concepts}, call("bit", *x, *h)
    if hint.labels:
        wanted = [terms.equals(actual, label({})) for label in hint.labels]
        agrees = call("ite", bit, wanted[1], wanted[0])
    else:
        # At one instance, two concepts have the same label exactly if they have the same bit.
        g, shown["g"] = concepts.declare(script, "g"), pattern.concepts
        script.require(call("applies", *x, *g))
        same = call("=", actual, call("label", *instances.image(x), *concepts.image(g)))
        alike = call("=", same, call("=", bit, call("bit", *x, *g)))
        agrees = call("and", terms.defined(actual), call("or", bit, alike) if pattern.is_one_sided else alike)
    _refute(script, f"(not {agrees})", "the label is not the pattern's", shown)


def _check_defined(script: Script, terms: LabelTerms, instances: _Map, concepts: _Map) -> None:
    x, h = instances.declare(script, "x"), concepts.declare(script, "h")
    defined = terms.defined(call("label", *instances.image(x), *concepts.image(h)))
    shown = {"x": instances.source, "h": concepts.source}
    _refute(script, f"(not {defined})", "a concept is undefined at one of the pattern's instances", shown)


def _check_agreement(script: Script, instances: _Map, concepts: _Map) -> None:
    """The concepts below a node u agree at every node p that is no deeper and is off u's path."""
    _NODES.define(script)
    define(script, "later", _BELOW_A_LATER_NODE, _OFF_PATH.items())
    x, u = instances.declare(script, "x"), _NODES.declare(script, "u")
    pair = [concepts.declare(script, name) for name in ("h", "g")]
    script.require(call("later", *[term for point in (x, u, *pair) for term in point[:2]]))
    labels = [call("label", *instances.image(x), *concepts.image(h)) for h in pair]
    shown = {"x": instances.source, "u": _NODES, "h": concepts.source, "g": concepts.source}
    _refute(script, call("distinct", *labels), "two concepts below a node u disagree off its path", shown)


def _refute(script: Script, failure: str, problem: str, shown: Mapping[str, Space]) -> None:
    query = script.copy()
    query.require(failure)
    if not satisfiable(query):
        return
    points: dict[str, Point] = {}
    with suppress(Undecided), time_share(0.5, _EXAMPLE_SECONDS):
        if (model := solve(query)) is not None:
            points = {name: space.read(model, name) for name, space in shown.items()}
    example = "; ".join(shown[name].name(point)[:80] for name, point in points.items())
    raise Counterexample(f"{problem} at {example}" if example else problem, points)
