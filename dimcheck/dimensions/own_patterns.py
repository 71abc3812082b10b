"""A user's pattern: a function `state(m, d)`, run once for each size and recorded."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, count
from numbers import Number
from typing import Any

import numpy as np

from ..clock import check_time
from ..errors import InputError, Undecided
from ..limits import MAX_OWN_CONDITIONS, MAX_OWN_SIZE
from ..model.constraints import Concept, Condition, Term, TooLarge
from ..model.exact import decimal_in, exact_value
from ..model.fields import Document
from ..model.pattern import MAX_UNKNOWNS
from ..model.table import Table
from .embedding import concept_images, contains, sides_in
from .own_code import Own, fault, users_errors
from .recorded import Recorded, shuffles

_FIRST_SIZES = range(1, 5)
_PROBED_CONDITIONS = 2000
_PROBED_SIZES = range(4, 65)
_MOST_MATCHED_CONCEPTS = 128
_MOST_LOOSE_SIZES = 3  # On a formula, where nothing else would end the search.
_HINT = (
    "; compare labels with == != < <= > >=, as in h(x) >= g(x) + 1, "
    "and join comparisons in brackets with & and |"
)


class _Sameness(int):
    """Whether two unknowns are the same unknown. Python may use that, but it is no condition."""


class _Unknown:
    def __eq__(self, other: object) -> Any:
        return _Sameness(self is other)

    def __ne__(self, other: object) -> Any:
        return _Sameness(self is not other)

    __hash__ = object.__hash__


class _Instance(_Unknown):
    def __init__(self, number: int) -> None:
        self.number = number


class _Term(Term):
    """Constants are summed exactly, so that h(x) + 0.1 + 0.2 is h(x) + 0.3."""

    def __add__(self, constant: Any) -> Any:
        if not isinstance(constant, Number):
            return NotImplemented
        exact = int(constant) if isinstance(constant, int) else Fraction(str(constant))
        return _Term((*self.side[:2], self.side[2] + exact))

    __radd__ = __add__

    def __sub__(self, constant: Any) -> Any:
        return self + -Fraction(str(constant)) if isinstance(constant, Number) else NotImplemented


class _Concept(_Unknown, Concept):
    def __call__(self, instance: int) -> Term:
        return _Term((self.numbers, instance, 0))


def _listed(given: Iterable[Any]) -> Iterator[Any]:
    """Conditions may come one by one, or in lists and generators."""
    for each in given:
        yield from each if isinstance(each, Iterable) else [each]


class Builder:
    """The `m` that a user's function gets."""

    def __init__(self) -> None:
        self._record: Document = {"instances": [], "concepts": 0, "conditions": []}
        self._instance_count = self._comparisons = 0
        self._has_required = self._compares_order = False

    def _make_room(self, count: int) -> None:
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"a number of instances or concepts is a whole number, not {count!r}")
        if self._instance_count + self._record["concepts"] + count > MAX_UNKNOWNS:
            raise TooLarge(f"the pattern has more than {MAX_UNKNOWNS:,} instances and concepts")

    def instances(self, count: int) -> list[Any]:
        """Unknown instances that all differ. Those of separate calls may coincide."""
        self._make_room(count)
        self._record["instances"].append(int(count))
        self._instance_count += int(count)
        return list(map(_Instance, range(self._instance_count - count, self._instance_count)))

    def instance(self) -> Any:
        return self.instances(1)[0]

    def concepts(self, count: int) -> list[Any]:
        """Unknown concepts, which may coincide. `h(x)` is the label of the concept h at the instance x."""
        self._make_room(count)
        self._record["concepts"] += int(count)
        return [_Concept((h,)) for h in range(self._record["concepts"] - count, self._record["concepts"])]

    def concept(self) -> Any:
        return self.concepts(1)[0]

    def any_of(self, *conditions: Any) -> Condition:
        return Condition("|", tuple(_listed(conditions)))

    def all_of(self, *conditions: Any) -> Condition:
        return Condition("&", tuple(_listed(conditions)))

    def require(self, *conditions: Any) -> None:
        self._has_required = True
        self._record["conditions"] += self._joined("&", _listed(conditions))[1:]

    def _joined(self, word: str, conditions: Iterable[Any]) -> list[Any]:
        """Flat, as a long chain of `|` may be nested deeper than Python can follow."""
        parts, waiting = [], list(conditions)[::-1]
        while waiting:
            part = waiting.pop()
            if isinstance(part, Condition) and part.relation == word:
                waiting += part.parts[::-1]
            elif part is not (word == "&"):
                parts.append(self._recorded(part))
        return [word, *parts]

    def _recorded(self, condition: Any) -> list[Any]:
        if isinstance(condition, bool | np.bool_):
            return ["&" if condition else "|"]
        if isinstance(condition, _Sameness):
            raise InputError(
                "m.require takes comparisons of labels; the instances of one m.instances(k) all differ, "
                "and concepts differ where h(x) != g(x)"
            )
        if not isinstance(condition, Condition):
            raise InputError("m.require takes comparisons of labels, such as h(x) != g(x) or h(x) == 1")
        if condition.relation in ("&", "|"):
            return self._joined(condition.relation, condition.parts)
        self._comparisons += 1
        self._compares_order |= condition.relation[0] == "<"
        if self._comparisons > MAX_OWN_CONDITIONS:
            raise TooLarge(f"the pattern has more than {MAX_OWN_CONDITIONS:,} comparisons")
        if not self._comparisons % 4096:
            check_time()
        if any(group and not isinstance(x, _Instance) for group, x, _ in condition.parts):
            raise InputError("a concept is called with one of m.instances(...), as in h(x)")
        sides = (
            [group[0], x.number, _constant(c)] if group else [None, 0, _constant(c)]
            for group, x, c in condition.parts
        )
        return [condition.relation, *sides]


def _constant(given: Any) -> int | str | list[int]:
    """A whole number, a word, or a fraction's two parts. A float is the decimal that was typed."""
    value = given.item() if isinstance(given, np.generic) else given
    if isinstance(value, int):
        return int(value)
    if not isinstance(value, str | Number):
        raise InputError(f"a label is compared with another label, a number or a word, not with {value!r}")
    number = exact_value(value) if isinstance(value, str) else Fraction(str(value))
    if number is None:
        return str(value)
    return number.numerator if number.denominator == 1 else [number.numerator, number.denominator]


def _width(record: Document) -> int:
    """The most instances that must all differ."""
    return int(max(record["instances"], default=0))


class OwnPattern(Own, Recorded):
    """The value is the largest size at which the conditions can be met."""

    def __init__(
        self, name: str, function: Callable[[Builder, int], object], monotone: bool, total: bool = False
    ) -> None:
        super().__init__(name, {})
        self.function, self._is_declared_monotone, self.needs_total = function, monotone, total
        self._has_required = self._compares_order = False

    @property
    def needs_numbers(self) -> bool:
        """The first size of a pattern on pairs has no conditions, so the second counts too."""
        self.record(1), self.record(2)
        return self._compares_order

    def check_class(self, H: Any) -> None:
        super().check_class(H)
        if not any(self.record(size) and self._has_required for size in _FIRST_SIZES):
            raise fault(self.name, self.function, "the function never calls m.require")

    def __call__(self, m: Builder, size: int) -> object:
        """One definition may use another."""
        return self.function(m, size)

    def record(self, size: int) -> Any:
        if str(size) not in self.records:
            if size > MAX_OWN_SIZE:
                raise TooLarge(f"{self.name} is followed up to size {MAX_OWN_SIZE:,}")
            with users_errors(self.name, self.function, _HINT):
                if self.function(m := Builder(), size) is not None:
                    raise InputError("the function returns a value; pass each condition to m.require")
            self._has_required |= m._has_required
            self._compares_order |= m._compares_order
            self.records[str(size)] = m._record | {"concepts": max(1, m._record["concepts"])}
        return self.records[str(size)]

    def state(self, m: Any, size: int) -> None:
        record = self.record(size)
        if "symmetries" not in record:
            total, ends = sum(record["instances"]), list(accumulate(record["instances"], initial=0))
            groups = map(range, ends, ends[1:])
            found = (
                [concept_images(record, record, each) for each in shuffles(total, g)] if len(g) > 1 else []
                for g in groups
            )
            record["symmetries"] = [[] if None in images else images for images in found]
        super().state(m, size)

    def _first_steps(self) -> Iterator[tuple[Document, Document]]:
        """Each of the first sizes, with the one before."""
        spent = 0
        for size in range(2, _PROBED_SIZES.stop):
            yield self.record(size), self.record(size - 1)
            spent += str(self.record(size)["conditions"]).count("'") // 2
            if spent > _PROBED_CONDITIONS and size in _PROBED_SIZES:
                break

    @cached_property
    def is_monotone(self) -> bool:
        """Whether the user says, or the first sizes show, that each size contains the one before."""
        return self._is_declared_monotone or all(contains(*step) for step in self._first_steps())

    def _is_monotone_at(self, size: int) -> bool:
        """The step from a refuted size is looked at too, unless it has too many concepts to match."""
        if self._is_declared_monotone or self.record(size)["concepts"] > _MOST_MATCHED_CONCEPTS:
            return self.is_monotone
        return self.is_monotone and contains(self.record(size + 1), self.record(size))

    @cached_property
    def _never_narrows(self) -> bool:
        return all(_width(large) >= _width(small) for large, small in self._first_steps())

    def _refuse_quoted_numbers(self, H: Any, size: int) -> None:
        sides = sides_in(["&", *self.record(size)["conditions"]])
        for word in {constant for _, _, constant in sides if isinstance(constant, str)}:
            if decimal_in(word) is not None and not any(word in own for own in getattr(H, "labels", ())):
                raise InputError(f"{self.name}: no label is the text {word!r}; write numbers without quotes")

    def sizes_to_refute(self, H: Any, size: int) -> Iterator[int]:
        # This records the size here, and not on a solver's thread, where what it prints is not caught.
        self._refuse_quoted_numbers(H, size)
        yield size
        room, loose = len(H.instances) if isinstance(H, Table) else None, 0
        last = max(room or 0, size + len(_PROBED_SIZES))
        for larger in () if self._is_monotone_at(size) else count(size + 1):
            if room is not None and _width(self.record(larger)) > room:
                if self._never_narrows:
                    return
            elif not contains(self.record(larger), self.record(larger - 1)):
                loose += 1
                yield larger
            if loose > max(room or 0, _MOST_LOOSE_SIZES) or larger > last:
                raise Undecided(
                    f"{self.name} has no witness of size {size}, but a larger one need not contain that; "
                    "if it always does, define the dimension with monotone=True"
                )
