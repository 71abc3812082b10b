"""From what a user names to a class."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import cell_label
from dimcheck.formats.constants import Constants, SharedConstants, named_values
from dimcheck.formats.options import Options
from dimcheck.formats.registry import FORMATS, format_named, format_of
from dimcheck.runtime.deadline import time_limit

if TYPE_CHECKING:
    from dimcheck.classes.catalogue import Entry
    from dimcheck.classes.symbolic import SymbolicClass
    from dimcheck.classes.table import ConceptClass
    from dimcheck.runtime.files import PathLike


def load(
    source: PathLike,
    *,
    constants: Constants = None,
    format: str | None = None,
    header: bool | None = None,
    names: bool | None = None,
    comments: bool | None = None,
    concepts: str = "rows",
    open: bool = False,
    threshold: float | str | None = None,
    as_labels: bool = False,
    as_numbers: bool = False,
    undefined: Iterable[Any] | str | float = (),
    blank: str | float | None = None,
    drop: Iterable[Any] | str | int = (),
    delimiter: str | None = None,
    skip: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    ignore_weights: bool = False,
    bipartite: bool = False,
    undirected: bool = False,
    undefined_as: str | float | None = None,
    complete_only: bool = False,
    dual: bool = False,
    timeout: float | None = None,
) -> ConceptClass | SymbolicClass:
    """The class in a file, on standard input (`-`), or of a catalogue entry. docs/formats.md has the rules.

    constants: other values for the constants of a .toml file, such as {"n": 3}.
    format: such as csv or edges; by default the extension's. A file that states its own overrules both.
    header, names: whether the file's first row and first column hold names; None judges from the table.
    comments: whether a line such as `# f,0,1` is a comment, or a concept with the name `# f`.
    concepts: "columns" for a table with a column per concept.
    open: a graph's open neighbourhoods, in place of the closed ones.
    threshold: cells are scores, to be read as 1 from this value up and as 0 below it.
    as_labels: take values as labels although they look like scores, totals or slips of the pen.
    as_numbers: the labels are real numbers, so many fractions are no slip. The other checks stay.
    undefined: further values that mark an undefined cell.
    blank: the label that an empty cell stands for, in place of undefined.
    drop: the names of rows and columns to leave out.
    delimiter, skip, encoding: what separates cells, how many lines to pass over, and the text's encoding.
    sheet: which sheet of a workbook to read.
    ignore_weights: drop what follows the two vertices on an edge's line.
    bipartite: an edge's two ends are different vertices, even if they have the same name.
    undirected: read the arcs of a directed graph as edges.
    undefined_as: the label that every undefined cell gets. Text means what it would in a cell.
    complete_only: leave out the concepts that have an undefined cell.
    dual: exchange concepts and instances, once all else is done.

    >>> load("intervals:n=7")
    <ConceptClass: 29 concepts, 7 instances>
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError("load takes a file's name or a catalogue entry; ConceptClass takes rows")
    arguments = locals()
    options = Options.checked(**{name: arguments[name] for name in Options._fields})
    if complete_only and undefined_as is not None:
        raise InputError("give either --undefined-as or --complete-only")
    constants = constants if isinstance(constants, SharedConstants) else named_values(constants)
    with time_limit(timeout):
        H = (
            _file_class(source, format, options, constants)
            if names_file(source)
            else _catalogue_class(str(source), format, options, constants)
        )
        if undefined_as is not None:
            typed = cell_label(undefined_as) if isinstance(undefined_as, str) else None
            H = H.table_for("--undefined-as").with_undefined_as(undefined_as if typed is None else typed)
        if complete_only:
            H = H.table_for("--complete-only").complete_only()
        return H.table_for("--dual").dual() if dual else H


def _is_file(name: str) -> bool:
    path = os.path.expanduser(name) if "\0" not in name else ""
    return os.path.exists(path) and not os.path.isdir(path)


def names_file(source: PathLike) -> bool:
    """Whether this is a file or standard input. Any other text is taken for a catalogue entry."""
    return not isinstance(source, str) or source == "-" or _is_file(source)


def _refuse_constants(constants: Mapping[str, Any], subject: str) -> None:
    if constants and not isinstance(constants, SharedConstants):
        raise InputError(f"--set changes a constant of a .toml file, and does not apply to {subject}")


def _refuse_unheeded(options: Options, heeded: Iterable[str], subject: str) -> None:
    for field, default in Options._field_defaults.items():
        value = getattr(options, field)
        if field not in (*heeded, "format") and value != default and value is not False:
            raise InputError(f"--{field.replace('_', '-')} does not apply to {subject}")


def entry_named(source: str, constants: Mapping[str, Any], format: str | None = None) -> Entry:
    """The catalogue entry, for text that names no file."""
    from dimcheck.classes.catalogue import is_entry, parse_entry

    if not is_entry(source):
        if os.path.isdir(source):
            raise InputError(f"{source!r} is a folder; name a file in it")
        if format or any(mark in source.partition(":")[0] for mark in "./") or "\\" in source:
            raise InputError(f"there is no file {source!r}")
    entry = parse_entry(source)
    _refuse_constants(constants, f"a catalogue entry; write {entry.family.usage}")
    return entry


def _catalogue_class(
    source: str, format: str | None, options: Options, constants: Mapping[str, Any]
) -> ConceptClass:
    entry = entry_named(source, constants, format)
    _refuse_unheeded(options, (), "a catalogue entry")
    return entry.build()


def holds_table(source: PathLike, format: str | None = None) -> bool:
    """Whether this names a file of cells, and not a graph, a set system, a formula or a catalogue entry."""
    name = format_named(source, format) if source == "-" or _is_file(os.fspath(source)) else None
    return name is not None and "as_numbers" in FORMATS[name].options


def options_for_each(sources: Iterable[str], given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each source gets the options that its format has. One that no format has goes to all, to be refused."""

    def heeded(source: str) -> Iterable[str]:
        if not names_file(source):
            return ()
        name = format_named(source, given["format"])
        return Options._fields if name is None else (*FORMATS[name].options, "format")

    own = {source: set(heeded(source)) for source in sources}
    used, defaults = set().union(*own.values()), {**Options._field_defaults, "format": None}
    return {
        source: {**given, **{key: defaults[key] for key in given.keys() & used - keys}}
        for source, keys in own.items()
    }


def _file_class(
    source: PathLike, format: str | None, options: Options, constants: Mapping[str, Any]
) -> ConceptClass | SymbolicClass:
    from dimcheck.classes.table import ConceptClass
    from dimcheck.formats.grid import Grid
    from dimcheck.formats.settling import settled
    from dimcheck.formats.source import decoded, errors_about, origin_of, read_bytes

    with errors_about(source):
        named = format_named(source, format)
        data = read_bytes(source)
        options = options._replace(format=format_of(data, named))
        reader = FORMATS[options.format]
        _refuse_unheeded(options, reader.options, f"the format {options.format}")
        content = data if reader.is_binary else decoded(data, options.encoding)
        del data
        if reader.module:
            _refuse_constants(constants, f"the format {options.format}")
            found = import_module(f"dimcheck.formats.{reader.module}").read(content, options)
            del content
            return ConceptClass.from_cells(*(settled(found, options) if isinstance(found, Grid) else found))
    from dimcheck.classes.symbolic import SymbolicClass

    own = constants.taken_by(str(content)) if isinstance(constants, SharedConstants) else constants
    return SymbolicClass.from_toml(str(content), origin_of(source), own)
