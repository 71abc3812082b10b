"""What is worth trying on a symbolic class: each rule, with each way to look for its evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from dimcheck.checker.formula_rules import BY_FORM, has_finite_sort
from dimcheck.checker.rates import RULE_OF_PATTERN, Evidence, check_rule
from dimcheck.checker.sparse_top import check_size
from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.clock import check_time
from dimcheck.dimensions import kind_named
from dimcheck.dimensions.rates import REFUTED_KINDS
from dimcheck.errors import Rejected, Undecided
from dimcheck.model.formulas.formula import Value
from dimcheck.solvers.ledger import Goal, Ledger
from dimcheck.trichotomy.affine import AffineSearch, outweighing
from dimcheck.trichotomy.matching import Matching

_DEEPEST = 8
_FEW_MAPS, _MANY_MAPS = 3000, 50_000
_CUBES = ("cube", "indifferent-tree", "cubes", "tree")


@dataclass(frozen=True, eq=False)
class Attempt:
    rule: str
    run: Callable[[], Evidence]
    """Returns checked evidence, or raises Rejected."""
    ladder: str
    """The attempts on a ladder get harder, and only the first few that are open get time."""
    is_hint: bool = False
    is_slow: bool = False
    """If so, it sits out the first round."""
    gap: Value = 0
    """How far apart the labels of its pattern must be."""


def first_attempts(H: SymbolicClass, depths: Ledger) -> Iterator[Attempt]:
    """Those that need no search: the formula's form, what is known of the depths, and the hints."""
    yield from (Attempt(rule, partial(checked, H, {"rule": rule}), rule) for rule in BY_FORM)
    for rule, (kind, *_) in REFUTED_KINDS.items():
        yield Attempt(rule, partial(_bounded, depths, rule, kind, 0), kind)
    for number, hint in enumerate(H.hints, 1):
        evidence = {"rule": (rule := RULE_OF_PATTERN[hint.pattern.name]), "hint": hint.to_json()}
        yield Attempt(rule, partial(checked, H, evidence), f"hint {number} ({hint.pattern.name})", True)


def searches(H: SymbolicClass, depths: Ledger) -> Iterator[Attempt]:
    """The quick and the likely come first."""
    reals = [name for name, sort in H.formula.variables.items() if sort == "real"]
    is_dense = all(space.sorts.keys() & reals for space in H.spaces)
    is_linear = H.formula.is_linear
    # Only a word can hold the bits of a cube.
    matched = [*_CUBES, "graph-cubes"] * ("word" in H.concept_space.sorts.values())
    yield from (_matching(H, pattern, _FEW_MAPS) for pattern in matched)
    if is_dense:
        yield _affine(H, "dense", 1)
        yield from [_affine(H, "dense", 1, any_unit=True)] * (not is_linear)
        yield from (_affine(H, "dense", largest) for largest in (None, 3))
    numeric = [*["dense"] * is_dense, *["fractions"] * (not is_linear), "naturals", "stairs", "singletons"]
    for pattern in numeric:
        if pattern == "naturals":
            yield from (_affine(H, pattern, largest) for largest in (1, None, 3))
        yield _matching(H, pattern, _FEW_MAPS)
    yield _affine(H, "singletons", None)
    yield from [_affine(H, "spaced-singletons", largest) for largest in (1, None)] * is_dense
    yield from _refutations(H, depths)
    yield from _sparse_tops(H)
    if not is_linear:
        yield from (_affine(H, "fractions", 1), _affine(H, "singletons", 2, squares=True))
    yield from (_matching(H, pattern, _MANY_MAPS) for pattern in [*matched, *numeric])


def attempts_with_gap(H: SymbolicClass, gap: Value) -> list[Attempt]:
    sizes = (_FEW_MAPS, _MANY_MAPS) * ("word" in H.concept_space.sorts.values())
    return [_matching(H, pattern, most, gap) for most in sizes for pattern in ("cube", "cubes")]


def checked(H: SymbolicClass, evidence: Evidence) -> Evidence:
    check_rule(H, evidence)
    return evidence


def _is_awkward(H: SymbolicClass) -> bool:
    """Whether it has a condition that is not linear. z3 is often faster without one."""
    return any(space.where and not space.where.is_linear for space in H.spaces)


def _affine(H: SymbolicClass, pattern: str, largest: int | None, **options: bool) -> Attempt:
    search = cache(partial(AffineSearch, H, pattern, largest, **options))
    return Attempt(RULE_OF_PATTERN[pattern], lambda: search()(), f"affine {pattern}")


def _matching(H: SymbolicClass, pattern: str, most: int, gap: Value = 0) -> Attempt:
    search = cache(partial(Matching, H, pattern, most, gap))
    ladder = f"matching {pattern} {gap}"
    return Attempt(RULE_OF_PATTERN[pattern], lambda: search()(), ladder, is_slow=most > _FEW_MAPS, gap=gap)


def _refutations(H: SymbolicClass, depths: Ledger) -> Iterator[Attempt]:
    for rule, kind in ((rule, kind) for rule, kinds in REFUTED_KINDS.items() for kind in kinds):
        for depth in range(2, _DEEPEST + 1) if _is_awkward(H) else ():
            evidence = {"rule": rule, "kind": kind, "depth": depth, "without_where": True}
            yield Attempt(rule, partial(checked, H, evidence), f"{kind} without where", is_slow=depth > 3)
        yield Attempt(rule, partial(_bounded, depths, rule, kind, _DEEPEST), kind)


def _bounded(depths: Ledger, rule: str, name: str, deepest: int) -> Evidence:
    """Evidence that rests on any finite bound on a kind. The ledger climbs until it has one."""
    kind = kind_named(name)
    while (known := depths.result(kind)).upper is None:
        if known.lower >= deepest:
            raise Rejected(f"{name} is at least {known.lower}")
        depths.pursue([goal := Goal(kind, known.lower + 1)])
        if not goal.is_met(known := depths.result(kind)):
            check_time()
            raise depths.death or Undecided(str(known.obstacle))
    return {"rule": rule, "kind": name, "depth": known.upper + 1, "from": name}


def _sparse_tops(H: SymbolicClass) -> Iterator[Attempt]:
    """A size counts the label's own variables or, if that is another choice, few of the concept's."""
    own = [v for s in H.spaces for v in s.sorts if v in H.formula.variables and not has_finite_sort(s, v)]
    fewest = cache(partial(_fewest_counted, H))

    def run(depth: int, is_least: bool, more: dict[str, Any]) -> Evidence:
        if is_least and fewest() == own:
            raise Rejected("no smaller size will do")
        counted = fewest() if is_least else own
        details = {"depth": depth, "factor": outweighing(H), "counted": counted}
        return checked(H, {"rule": "no-sparse-top", **details, **more})

    ways: list[tuple[bool, dict[str, Any]]] = [(False, {"without_where": True})] * _is_awkward(H)
    ways += [(True, {})] * any(space.where for space in H.spaces) + [(False, {})]
    for depth in (2, 3, 4):
        for way in ways:
            yield Attempt("no-sparse-top", partial(run, depth, *way), f"sparse top {way}", is_slow=depth > 2)


def _fewest_counted(H: SymbolicClass) -> list[str]:
    """Of the concept's scalars, words go first: a label more often gives away a number than a length.

    An instance keeps all that it can, as z3 is then much faster.
    """
    kept: list[str] = []
    for space in H.spaces:
        bound = space.where.variables if space.where else {}
        counted = [v for v, sort in space.sorts.items() if sort != "real" and not has_finite_sort(space, v)]
        counted = [v for v in counted if v in bound or v in H.formula.variables]
        spare = [v for v in counted if v in bound and space is H.concept_space]
        for scalar in sorted(spare, key=lambda v: space.sorts[v] != "word"):
            with suppress(Rejected):
                check_size(H, space, fewer := [v for v in counted if v != scalar])
                counted = fewer
        kept += counted
    return kept
