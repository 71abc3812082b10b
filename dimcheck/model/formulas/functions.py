"""Lists, sets and the functions of formulas, all written out in steps on scalars. Trusted code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from ...limits import MAX_FORMULA_EXPANSION
from .builder import Builder, Refused

Item = Any
"""A term, a list of items, or a FiniteSet."""
ANY_LENGTH = "a list cannot have any length; fix it with a constant, as in range(n), and `sweep` over n"


class FiniteSet(NamedTuple):
    word: int
    within: range | None


def scalar(item: Item) -> int:
    if isinstance(item, list):
        raise Refused(
            "this needs one value, and has a list; use x[i], dot(w, x) or sum(... for i in range(n))"
        )
    if isinstance(item, FiniteSet):
        raise Refused("this needs one value, and has a set; use x in S")
    return int(item)


def listed(b: Builder, item: Item) -> list[Item]:
    if not isinstance(item, list):
        is_open = isinstance(item, FiniteSet) or b.sort(item) == "word"
        raise Refused(ANY_LENGTH if is_open else "this needs a list")
    b.spend(len(item))
    return item


def whole(b: Builder, item: Item) -> int:
    if not b.is_constant(term := b.integer(scalar(item))):
        raise Refused(ANY_LENGTH)
    return int(b.steps[term].value)


def _in_step(b: Builder, *items: Item) -> list[list[Item]]:
    lists = [listed(b, item) for item in items]
    if len(set(map(len, lists))) > 1:
        raise Refused(f"the lists have different lengths: {' and '.join(str(len(each)) for each in lists)}")
    return list(map(list, zip(*lists)))


def branch(b: Builder, condition: int, then: Item, otherwise: Item) -> Item:
    if isinstance(then, list) and isinstance(otherwise, list):
        return [branch(b, condition, *pair) for pair in _in_step(b, then, otherwise)]
    if isinstance(then, FiniteSet) and isinstance(otherwise, FiniteSet):
        within = then.within if then.within == otherwise.within else None
        return FiniteSet(b.branch(condition, then.word, otherwise.word), within)
    return b.branch(condition, scalar(then), scalar(otherwise))


def equal(b: Builder, left: Item, right: Item) -> int:
    if isinstance(left, list) and isinstance(right, list):
        return b.all(equal(b, *pair) for pair in _in_step(b, left, right))
    if isinstance(left, FiniteSet) and isinstance(right, FiniteSet):
        return b.equal(left.word, right.word)  # A set's word ends with its last member.
    return b.equal(scalar(left), scalar(right))


def contains(b: Builder, container: Item, member: Item) -> int:
    if isinstance(container, FiniteSet):
        return b.apply("bit", "bool", container.word, b.integer(scalar(member)))
    return b.any(equal(b, member, each) for each in listed(b, container))


def entry(b: Builder, container: Item, item: Item) -> Item:
    index = b.integer(scalar(item))
    if not isinstance(container, list):
        if b.sort(scalar(container)) != "word":
            raise Refused("this needs a word or a list")
        return b.number(b.apply("bit", "bool", container, index))
    if b.is_constant(index) or not container:
        if not container or not -len(container) <= (at := b.steps[index].value) < len(container):
            raise Refused(f"the index is outside a list of {len(container)} entries, which count from 0")
        return container[at]
    outside = [b.compare("<", index, b.constant(0)), b.compare("<=", b.constant(len(container)), index)]
    b.hazard(b.any(outside), f"the index is outside 0..{len(container) - 1}")
    return _first(
        b, [b.equal(index, b.constant(at)) for at in range(len(container) - 1)], listed(b, container)
    )


def _first(b: Builder, conditions: Sequence[int], items: Sequence[Item]) -> Item:
    """The item of the first condition that holds, or else the last item."""
    chosen = items[-1]
    for condition, item in reversed(list(zip(conditions, items))):
        chosen = branch(b, condition, item, chosen)
    return chosen


def _operands(b: Builder, items: Sequence[Item]) -> list[int]:
    """Several arguments, or one list."""
    return list(map(scalar, listed(b, items[0]) if len(items) == 1 else items))


def _fold(operation: str, start: int, b: Builder, *items: Item) -> int:
    terms = list(map(b.number, _operands(b, items))) or [b.constant(start)]
    return reduce(partial(b.arithmetic, operation), terms)


def _rivals(b: Builder, items: Sequence[Item], step: int) -> tuple[list[int], Callable[[int, int], int]]:
    if not (terms := _operands(b, items)):
        raise Refused("an empty list has no least or greatest entry")
    return terms, lambda *pair: b.compare("<=", *pair[::step])


def _extreme(step: int, b: Builder, *items: Item) -> int:
    terms, beats = _rivals(b, items, step)
    return reduce(lambda best, term: b.branch(beats(best, term), best, term), terms)


def _place_of_extreme(step: int, b: Builder, *items: Item) -> Item:
    """The first extreme entry is the first that no later one beats."""
    terms, beats = _rivals(b, items, step)
    b.spend(len(terms) ** 2 // 2)
    wins = [b.all(beats(term, later) for later in terms[at + 1 :]) for at, term in enumerate(terms[:-1])]
    return _first(b, wins, [b.constant(at) for at in range(len(terms))])


def dot(b: Builder, left: Item, right: Item) -> Item:
    """A matrix on the left gives a vector."""
    if isinstance(left, list) and left and isinstance(left[0], list):
        return [dot(b, row, right) for row in left]
    return _fold("+", 0, b, [b.arithmetic("*", *map(scalar, pair)) for pair in _in_step(b, left, right)])


def _length(b: Builder, item: Item) -> int:
    if not isinstance(item, FiniteSet):
        return b.constant(len(item)) if isinstance(item, list) else b.apply("len", "int", b.word(item))
    if item.within is None:
        raise Refused("a set[nat] has no len; for at most k members, declare a = nat[k] and write x in a")
    return _fold("+", 0, b, [contains(b, item, b.constant(member)) for member in item.within])


def _range(b: Builder, *items: Item) -> list[int]:
    if (ends := [whole(b, item) for item in items])[2:] == [0]:
        raise Refused("the step of a range cannot be 0")
    b.spend(len(values := range(*ends)[: MAX_FORMULA_EXPANSION + 1]))
    return list(map(b.constant, values))


class Function(NamedTuple):
    build: Callable[..., Item]
    counts: range = range(1, 10_000)
    """How many arguments it takes."""
    neutral: int | None = None
    """The value that stands for an entry which a comprehension's `if` leaves out, if one can."""


_ONE = range(1, 2)
FUNCTIONS = {
    "abs": Function(lambda b, x: _extreme(-1, b, b.number(scalar(x)), b.negated(x)), _ONE),
    "floor": Function(lambda b, x: b.floor(scalar(x)), _ONE),
    "ceil": Function(lambda b, x: b.negated(b.floor(b.negated(scalar(x)))), _ONE),
    "min": Function(partial(_extreme, 1)),
    "max": Function(partial(_extreme, -1)),
    "argmin": Function(partial(_place_of_extreme, 1)),
    "argmax": Function(partial(_place_of_extreme, -1)),
    "sum": Function(partial(_fold, "+", 0), neutral=0),
    "prod": Function(partial(_fold, "*", 1), neutral=1),
    "any": Function(lambda b, *items: b.any(_operands(b, items)), neutral=False),
    "all": Function(lambda b, *items: b.all(_operands(b, items)), neutral=True),
    "dot": Function(dot, range(2, 3)),
    "len": Function(_length, _ONE),
    "range": Function(_range, range(1, 4)),
    "zip": Function(_in_step),
    "enumerate": Function(lambda b, x: [[b.constant(i), each] for i, each in enumerate(listed(b, x))], _ONE),
}
ZEROS = Function(lambda b, n: b.apply("zeros", "word", b.integer(scalar(n))), _ONE)

# For a function that stays outside the language, the nearest way.
_NEAREST = {
    "sqrt norm hypot dist": "square both sides, as in sum((x[i] - c[i])**2 for i in range(n)) <= r**2",
    "sign sgn": "write the comparison, as in 1 if dot(w, x) >= 0 else -1",
    "relu": "write max(0, ...)",
    "int bool float": "a truth value already counts as 0 or 1, and floor(x) rounds down",
    "xor parity": "write a != b, or sum(...) % 2",
    "sin cos tan tanh exp log log2 sigmoid softmax": (
        "no solver decides such functions exactly. An increasing one may be dropped from both sides of a "
        "comparison, or from a whole label unless the kind has a scale, as fat:G has. Otherwise make a table "
        "in Python, with dimcheck.from_functions(functions, domain)"
    ),
}


def unknown_function(name: str) -> Refused:
    for names, advice in _NEAREST.items():
        if name.lower() in names.split():
            return Refused(f"{name} is outside the language: {advice}")
    return Refused(f"the only calls allowed are {', '.join(FUNCTIONS)} and .startswith(p)")
