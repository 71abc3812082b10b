"""Reading what a class declares: its constants, and its variables with their sorts. Trusted code."""

from __future__ import annotations

import keyword
import math
import re
import unicodedata
from collections.abc import Container, Mapping

from ...errors import InputError
from ...limits import MAX_FORMULA_SCALARS, MAX_WORD_LENGTH
from .formula import Value
from .parser import parse_formula
from .sorts import NUMBER, SCALARS, Sort

MAX_VARIABLES = 64
_MOST_AXES = 8
_ARRAY = re.compile(r"(set\s*\[[^][]*\]|[^][]*)((?:\s*\[[^][]+\])*)", re.IGNORECASE)
# For a sort that stays outside the language, the nearest way.
_NEAREST = {
    r"->|→|=>|func|lambda|callable": (
        "a variable cannot be a function. On n points, a function is a vector such as bool[n] or real[n]; "
        "or make a table in Python with dimcheck.from_functions"
    ),
    r"list|seq|\[\s*(\.\.\.)?\s*\]|\*$": (
        "a list cannot have any length. Fix the length with a constant, as in real[n], and `sweep` over n; "
        "a word is a list of bits of any length"
    ),
    r"^set": "the members of a set are nat, or a range. For k reals, declare a = real[k] and write x in a",
    r"^[\[(].*,|\d\.\d": "a range such as 1..n holds integers. For an interval, use real and a condition",
}


def _name(given: object, taken: Container[str], place: str, what: str) -> str:
    name = unicodedata.normalize("NFKC", str(given))  # As Python reads names in a formula.
    if not name.isidentifier() or keyword.iskeyword(name) or name in taken:
        raise InputError(f"{place}{given!r} cannot be the name of a {what}")
    return name


def read_constants(given: Mapping[str, object]) -> dict[str, Value]:
    constants: dict[str, Value] = {}
    for key, value in given.items():
        if not NUMBER.fullmatch(text := str(value).strip().replace("_", "")):
            raise InputError(
                f"the constant {key} must be a number, such as 3, 0.25 or 1/3, not {text[:40]!r}"
            )
        number = Sort("real").value(text[:4000], key)
        constants[_name(key, constants, "", "constant")] = parse_formula(str(number), {}, str(key))({})
    return constants


def read_variables(role: str, given: object, constants: Mapping[str, Value]) -> dict[str, Sort]:
    if not isinstance(given, Mapping) or not 0 < len(given) <= MAX_VARIABLES:
        raise InputError(f'{role}: give 1 to {MAX_VARIABLES} variables with sorts, like {{ x = "real" }}')
    declared: dict[str, Sort] = {}
    for key, sort in given.items():
        if (name := _name(key, declared, f"{role}: ", "variable")) in constants:
            raise InputError(f"{role}.{name}: a constant has this name too")
        declared[name] = _sort(sort, constants, f"{role}.{name}")
    if sum(math.prod(sort.shape) for sort in declared.values()) > MAX_FORMULA_SCALARS:
        raise InputError(f"{role}: its variables have more than the limit of {MAX_FORMULA_SCALARS:,} entries")
    return declared


def _sort(given: object, constants: Mapping[str, Value], place: str) -> Sort:
    def whole(text: str) -> int:
        try:
            formula = parse_formula(text, {}, place, constants=constants)
        except InputError as error:
            advice = ". A size is fixed: give it as a constant, such as n = 3, and `sweep` over that"
            raise InputError(f"{error}{advice}") from None
        if formula.sort != "int":
            raise InputError(f"{place}: {text.strip()} must be a whole number, and is {formula({})}")
        return int(formula({}))

    def span(text: str) -> range | None:
        low, dots, high = text.partition("..")
        if low.count("(") > low.count(")") and high.endswith(")"):  # As in (1..n)[3].
            low, high = low[1:], high[:-1]
        if not dots or "." in low + high:
            return None
        if not (within := range(whole(low), whole(high) + 1)):
            raise InputError(f"{place}: the range {within.start}..{within.stop - 1} is empty")
        return within

    text = given.strip() if isinstance(given, str) and len(given) <= 500 else ""
    if match := _ARRAY.fullmatch(text):
        base, sizes = match[1].strip(), re.findall(r"[^][,\s][^][,]*", match[2])
        is_set = base.lower().startswith("set") and base.endswith("]")
        inner = base.partition("[")[2][:-1].strip() if is_set else base
        within = span(inner)
        if within or inner.lower() in (("nat",) if is_set else SCALARS):
            shape = tuple(map(whole, sizes))
            if min(shape, default=1) < 1 or len(shape) > _MOST_AXES:
                raise InputError(f"{place}: an array has up to {_MOST_AXES} sizes, each of them 1 or more")
            if is_set and within and not 0 <= within[0] <= within[-1] < MAX_WORD_LENGTH:
                raise InputError(f"{place}: the members of a set are from 0 to {MAX_WORD_LENGTH - 1:,}")
            return Sort("set" if is_set else "int" if within else inner.lower(), within, shape)
    nearest = (advice for mark, advice in _NEAREST.items() if re.search(mark, text.lower()))
    known = f"the sorts are {', '.join(SCALARS)}, a range such as 1..n, set[nat], and arrays such as real[n]"
    raise InputError(f"{place}: unknown sort {given!r:.60}; {next(nearest, known)}")
