"""`dimcheck compare`."""

from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import (
    ListsKinds,
    engine_options,
    json_option,
    kinds_asked,
    kinds_options,
    timeout_option,
)
from dimcheck.cli.reading import reader_options
from dimcheck.cli.session import UNDECIDED, note, session


@click.command("compare", cls=ListsKinds)
@click.argument("sources", metavar="CLASS...", nargs=-1, required=True)
@kinds_options
@click.option("-o", "--output", metavar="FILE", help="Also write the table to a .csv, .md or .tex file.")
@reader_options
@engine_options
@timeout_option
@json_option
def command(
    sources: tuple[str, ...],
    kinds: tuple[str, ...],
    shape: str | None,
    indifferent: bool,
    output: str | None,
    backend: str,
    jobs: int,
    scheduler: str | None,
    timeout: float,
    as_json: bool,
    constants: tuple[str, ...],
    **reading: Any,
) -> int:
    """Tabulate several classes against several dimensions.

    An undecided depth shows as LOWER..UPPER, and a kind that does not apply as n/a. An option for reading
    goes to each class whose format has it, and --set to each that has the constant.
    """
    with session(timeout, as_json) as run:
        from dimcheck.api.comparing import CORNER, compared
        from dimcheck.api.selection import Selection
        from dimcheck.api.table_file import TableFile
        from dimcheck.classes.loading import options_for_each
        from dimcheck.formats.constants import SharedConstants
        from dimcheck.solvers.choice import TREE_KINDS
        from dimcheck.solvers.settings import Settings

        selection = Selection.of(kinds_asked(kinds, shape, indifferent) or TREE_KINDS, backend)
        file = None if output is None else TableFile(output, CORNER, *sources)
        shared = SharedConstants(constants)
        classes = {
            source: run.load(source, selection.needs_numbers, constants=shared, **options)
            for source, options in options_for_each(sources, reading).items()
        }
        shared.check_all_taken()
        result = compared(classes, selection, Settings(backend, False, jobs, scheduler))
        run.emit(result.to_json, result.__str__)
        if file is not None:
            with run.saving():
                file.write(result.table(), result.decided)
        for line in () if as_json else result.notes():
            note(line)
        if result.fault is not None:
            raise result.fault
        return 0 if result.decided else UNDECIDED
