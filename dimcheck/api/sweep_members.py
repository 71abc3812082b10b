"""The classes of a sweep: a catalogue family's, a class file's, or those that a user's function returns."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from dimcheck.api.sources import as_class
from dimcheck.classes.catalogue import Entry
from dimcheck.classes.loading import entry_named, names_file
from dimcheck.errors import DimcheckError, InputError
from dimcheck.formats.cell_text import cell_label
from dimcheck.formats.constants import Constants, named_values, stated_in
from dimcheck.formats.registry import format_named
from dimcheck.formats.source import decoded, errors_about, origin_of, read_bytes
from dimcheck.runtime.deadline import whole_time
from dimcheck.runtime.faults import crash_as_death
from dimcheck.runtime.files import PathLike

MAX_SWEEP_ROWS = 10_000
_JSON_KEYS = ("class", "results", "not_applicable", "reason", "certificate")
_SIZE = r"\d{1,18}(?:\.\d{1,9}|/[1-9]\d{0,17})?"
_RANGE = re.compile(rf"\s*(-?{_SIZE})\s*\.{{2,3}}\s*(-?{_SIZE})\s*(?::\s*({_SIZE})\s*)?")

Family: TypeAlias = "PathLike | Callable[..., Any]"
Over: TypeAlias = "str | Mapping[str, Iterable[Any]]"


class Members(NamedTuple):
    family: str
    parameter: str
    makers: dict[Any, Callable[[], Any]]
    """For each value, what builds its class."""
    maker_at: Callable[[str], tuple[Any, Callable[[], Any]]] | None = None
    """The same for any value as it is written, if the family is one that a later run can recognise."""
    constants: Mapping[str, str] | None = None
    """For a class file, the other constants that were set."""
    definition: str | None = None
    """For a class file, a hash of all that decides its classes."""


def members_of(family: Family, over: Over, as_numbers: bool, constants: Constants = None) -> Members:
    if not (isinstance(family, str | os.PathLike) or callable(family)):
        raise InputError(
            "sweep takes a catalogue entry, a .toml file, or a function from a parameter to a class"
        )
    fixed = named_values(constants)
    entry = None if callable(family) or names_file(family) else entry_named(str(family), fixed)
    name, values = _parameter_and_values(over)
    if entry is not None:
        name = entry.family.parameter(name).name
        maker_at = partial(_entry_maker, entry, name)
        return Members(str(entry), name, dict(map(maker_at, values)), maker_at)
    if name in _JSON_KEYS:
        raise InputError(f"a row of a sweep has a {name!r} of its own, so call the parameter otherwise")
    if not callable(family):
        return _file_members(family, name, values, fixed)
    if fixed:
        raise InputError("constants are those of a .toml file; give a function its other values itself")
    if isinstance(over, str):
        values = [cell_label(value) if isinstance(value, str) else value for value in values]
    plain = [value.item() if getattr(value, "shape", None) == () else value for value in values]
    try:
        makers = {value: _maker(family, name, value, as_numbers) for value in plain}
    except TypeError:
        raise InputError(
            f"the values of {name} name the rows, so they must be hashable, as tuples are"
        ) from None
    return Members(getattr(family, "__name__", "function"), name, makers)


def _file_members(source: PathLike, name: str, values: list[Any], fixed: Mapping[str, Any]) -> Members:
    """The file is read once, so that an edit during the run cannot mix two families."""
    from dimcheck.classes.symbolic import SymbolicClass
    from dimcheck.model.formulas.declarations import read_constants

    with errors_about(source):
        if format_named(source) != "toml" and os.path.splitext(source)[1]:
            raise InputError("sweep goes over a constant of a .toml file; `compare` takes several tables")
        text = decoded(read_bytes(source))
    if name in fixed:
        raise InputError(f"give {name} to either --over or --set")
    stated, others = stated_in(text), {key: str(value) for key, value in read_constants(fixed).items()}

    def maker_at(written: Any) -> tuple[Any, Callable[[], Any]]:
        (value,) = read_constants({name: written}).values()
        return value, partial(SymbolicClass.from_toml, text, origin_of(source), {**others, name: value})

    makers = dict(map(maker_at, values))
    if not stated.keys() >= {name, *others}:
        next(iter(makers.values()))()  # This says what the file lacks.
    deciding = {key: str(value) for key, value in (stated | others).items() if key not in (name, "hint")}
    definition = hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()
    return Members(os.fspath(source), name, makers, maker_at, others, f"sha256:{definition}")


def _entry_maker(family: Entry, name: str, written: Any) -> tuple[Any, Callable[[], Any]]:
    entry = family.with_value(name, written)
    entry.arguments()
    return entry.values[name], partial(_built, entry)


def _built(entry: Entry) -> Any:
    with crash_as_death():
        return entry.build()


def _maker(function: Any, name: str, value: Any, as_numbers: bool) -> Callable[[], Any]:
    """The value goes to the parameter of its name or, if the function has none, to the first."""
    from inspect import signature

    call = partial(function, value)
    with suppress(TypeError, ValueError):
        signature(function).bind(**{name: value})
        call = partial(function, **{name: value})
    return partial(_returned, call, f"{name} = {value}", as_numbers)


@whole_time()  # A user's code cannot be stopped at the end of a share, which would only waste its work.
def _returned(call: Callable[[], Any], where: str, as_numbers: bool) -> Any:
    """Only the function's own InputError says that there is no such class. A slip must not skip a row."""
    try:
        source = call()
    except DimcheckError:
        raise
    except Exception as error:
        error.add_note(f"in the sweep's function, at {where}")
        raise
    try:
        return as_class(source, as_numbers)
    except InputError as error:
        if isinstance(source, str):
            raise
        raise NoClass(f"the function gives no class at {where}: {error}") from None


class NoClass(InputError):
    """A function returned something else."""


def _parameter_and_values(over: Over) -> tuple[str, list[Any]]:
    if isinstance(over, str):
        name, equals, listed = over.partition("=")
        over = {name.strip(): _values(listed)} if equals and "=" not in listed else {}
    if not isinstance(over, Mapping) or len(over) != 1:
        raise InputError("sweep over one parameter, as in n=1..32, n=4..64:4 or n=2,4,8")
    ((name, given),) = over.items()
    if not isinstance(given, Iterable):
        raise InputError(f"give the values of {name} as a list or a range")
    values = list(islice(given, MAX_SWEEP_ROWS + 1))
    if not 0 < len(values) <= MAX_SWEEP_ROWS:
        raise InputError(f"a sweep has from 1 to {MAX_SWEEP_ROWS:,} values")
    return name, values


def _values(listed: str) -> Iterator[int | str]:
    for item in filter(str.strip, listed.split(",")):
        if not (match := _RANGE.fullmatch(item)):
            yield item
            continue
        first, last, step = Fraction(match[1]), Fraction(match[2]), Fraction(match[3] or 1)
        if first > last:
            raise InputError(f"the range {item.strip()} is empty; write the smaller end first")
        if not step or not (match[3] or first.denominator == last.denominator == 1):
            raise InputError(f"the range {item.strip()} needs a step above 0, as in 0..1:1/4")
        for count in range((last - first) // step + 1):
            top, bottom = (value := first + count * step).as_integer_ratio()
            yield top if bottom == 1 else str(value if "/" in item else Decimal(top) / bottom)
