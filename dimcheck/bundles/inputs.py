"""The class and a user's definitions as files of a bundle, with the lines of `check.py` that read them."""

from __future__ import annotations

import ast
import csv
import inspect
import io
import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from dimcheck.checker.referee import read_cell
from dimcheck.classes.table import ConceptClass
from dimcheck.clock import check_time
from dimcheck.dimensions.own_patterns import OwnPattern
from dimcheck.errors import InputError, Rejected
from dimcheck.limits import MAX_BUNDLED_CELLS
from dimcheck.model.table import Table
from dimcheck.structures.claim import Claim
from dimcheck.tables.cells import SparseCells


class Input(NamedTuple):
    files: dict[str, str]
    imports: tuple[str, ...] = ()
    code: str = ""
    """For a class, the function that reads it. For a definition, the statement that registers it."""


def _cell(value: object) -> str:
    """Text is put in quotes if it would be read as something else, here or by a spreadsheet."""
    text = "" if value is None else str(value)
    is_plain = not isinstance(value, str) or (text.isprintable() and text[:1] not in "=+-@")
    with suppress(Rejected):
        if is_plain and read_cell(text) == value:
            return text
    return json.dumps(value)


def _name(name: str) -> str:
    return name if name.isdecimal() and str(read_cell(name)) == name else _cell(name)


def _csv(rows: Iterator[Sequence[str]]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    for row in rows:
        check_time()
        writer.writerow(row)
    return text.getvalue()


def _full_table(H: ConceptClass) -> Iterator[Sequence[str]]:
    yield ["concept", *map(_name, H.instances)]
    spelt = {labels: [*map(_cell, labels), ""] for labels in set(H.labels)}
    columns = [spelt[labels] for labels in H.labels]
    for concept, codes in zip(H.concepts, H.codes):
        yield [_name(concept), *map(list.__getitem__, columns, codes.tolist())]


def _ones(H: ConceptClass, cells: SparseCells) -> Iterator[Sequence[str]]:
    yield ["each concept, then the instances that it labels 1", *(names := list(map(_name, H.instances)))]
    for concept, ones in zip(H.concepts, np.split(cells.members, cells.starts[1:-1])):
        yield [_name(concept), *map(names.__getitem__, ones.tolist())]


def is_listed_by_ones(H: ConceptClass) -> bool:
    return isinstance(H.cells, SparseCells) and len(H) * len(H.instances) > MAX_BUNDLED_CELLS


def _formula_inputs(H: Any, claims: Sequence[Claim]) -> Iterator[Input]:
    """A referee need not read the code that makes a table, if the claims do without one."""
    from dimcheck.checker.tabulated import ONLY_FOR_TABLES

    forms = [("formula_class", "FormulaClass")] * all(claim.basis not in ONLY_FOR_TABLES for claim in claims)
    for module, name in (*forms, ("tabulation", "TabulatingClass")):
        reader = f'lambda at: {name}.from_toml((at / "class.toml").read_text("utf-8"), "class.toml")'
        yield Input({"class.toml": _toml(H)}, (f"model.formulas.{module} import {name}",), reader)


def class_inputs(H: Any, claims: Sequence[Claim]) -> Iterable[Input]:
    """The bundle takes the first of these with which its check passes."""
    return [_table_input(H)] if isinstance(H, ConceptClass) else _formula_inputs(H, claims)


def _table_input(H: ConceptClass) -> Input:
    if isinstance(H.cells, SparseCells) and is_listed_by_ones(H):
        return Input(
            {"class.csv": _csv(_ones(H, H.cells))}, ("checker.sparse_file import read_ones",), "read_ones"
        )
    return Input({"class.csv": _csv(_full_table(H))})


def _toml(H: Any) -> str:
    from dimcheck.model.formulas.formula_class import _KEYS

    if taken := [name for name in H.constants if name in _KEYS]:
        raise InputError(f"a bundle holds the class as a file, where a constant cannot be named {taken[0]!r}")

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

    def key(name: str) -> str:
        return name if name.isascii() else quoted(name)

    lines = [f"{key(name)} = {y if type(y) is int else quoted(str(y))}" for name, y in H.constants.items()]
    for space in H.spaces:
        variables = (f'{key(name)} = "{sort}"' for name, sort in space.declared.items())
        lines.append(f"{space.role} = {{ {', '.join(variables)} }}")
        lines += [f"{space.role}_where = {quoted(space.where.text)}"] if space.where else []
    return "\n".join([*lines, f"label = {quoted(H.formula.text)}\n"])


def as_proved(H: Any, claims: Sequence[Claim]) -> Any:
    """The form of the class that these claims' clauses or counts are about."""
    needs_table = not isinstance(H, Table) and any(c.basis in ("lrat", "counting") for c in claims)
    table = H.stand_in(is_needed=True) if needs_table else None
    return H if table is None else table


def sizes_used(H: Any, kind: OwnPattern, claims: Sequence[Claim]) -> dict[int, list[int]]:
    """Each size that the claims rest on, with the larger ones that must be refuted along with it."""
    used: dict[int, list[int]] = {}
    for claim in claims:
        if claim.kind == kind.name and claim.side == "at_most":
            size, *larger = kind.sizes_to_refute(as_proved(H, [claim]), int(claim.value) + 1)
            used |= {each: [] for each in larger} | {size: larger}
        elif claim.kind == kind.name and claim.value:
            used.setdefault(int(claim.value), [])
    return dict(sorted(used.items()))


def definition_input(H: Any, kind: Any, claims: Sequence[Claim], number: int) -> Input:
    """A pattern goes in as its constraints, and a game as the source of its rule."""
    own = "dimensions import OWN"
    if not isinstance(kind, OwnPattern):
        file = f"game{number}.py"
        options = f"choose={kind.choose.__name__}, total={bool(kind.needs_total)}"
        source = f"{rule_source(kind)}\n\nRULE, OPTIONS = {kind.function.__name__}, dict({options})\n"
        if kind.is_monotone:
            bounds = [str(kind.most(n, []) if n > 1 else 0) for n in range(len(H) + 1)]
            source += "# The author says that the rule is monotone, and n concepts worth at most BOUNDS[n].\n"
            source += f"from fractions import Fraction\nBOUNDS = {bounds}\n"
            source += "OPTIONS.update(monotone=True, at_most=lambda n: Fraction(BOUNDS[n]))\n"
        code = f"game = runpy.run_path(str(folder / {file!r}))\n"
        code += f"OWN[{kind.name!r}] = own_game({kind.name!r}, game['RULE'], **game['OPTIONS'])"
        return Input({file: source}, (own, "dimensions.own_games import own_game"), code)
    records = {}
    sizes: dict[int, list[int]] = {1: [], 2: []} | sizes_used(H, kind, claims)
    for size, larger in sizes.items():
        kind.model(size)  # This finds its symmetries.
        records[size] = kind.record(size) | {"larger": larger}
    file = f"constraints{number}.json"
    code = f"OWN[{kind.name!r}] = Recorded({kind.name!r}, json.loads((folder / {file!r}).read_bytes()))"
    return Input({file: json.dumps(records) + "\n"}, (own, "dimensions.recorded import Recorded"), code)


def rule_source(kind: Any) -> str:
    """The function without its decorators, after whatever it uses of its module."""
    parts: dict[str, str] = {}

    def names_in(code: CodeType) -> set[str]:
        inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
        return set(code.co_names).union(*inner)

    def add(name: str, value: Any) -> None:
        if name in parts:
            return
        if isinstance(value, FunctionType) and value.__globals__ is kind.function.__globals__:
            parts[name] = ""
            used = {
                key: value.__globals__[key] for key in names_in(value.__code__) & value.__globals__.keys()
            }
            for pair in sorted((used | dict(inspect.getclosurevars(value).nonlocals)).items()):
                add(*pair)
            text = textwrap.dedent(inspect.getsource(value))
            statement = ast.parse(text).body[0]
            is_own = value is kind.function or not getattr(statement, "decorator_list", True)
            if not (isinstance(statement, ast.FunctionDef) and is_own and name == value.__name__):
                raise OSError(f"{name} is not a plain def")
            del parts[name]
            parts[name] = "\n" + "".join(text.splitlines(keepends=True)[statement.lineno - 1 :])
        elif isinstance(value, ModuleType):
            parts[name] = f"import {value.__name__} as {name}"
        elif callable(value):
            parts[name] = f"from {value.__module__} import {value.__name__} as {name}"
        else:
            parts[name] = (
                "from fractions import Fraction\n" * ("Fraction" in repr(value)) + f"{name} = {value!r}"
            )

    try:
        add(kind.function.__name__, kind.function)
    except (OSError, SyntaxError, AttributeError) as error:
        raise InputError(
            f"a bundle holds the source of {kind.name}, so define it in a file ({error})"
        ) from None
    return "\n".join(parts.values()).lstrip()
