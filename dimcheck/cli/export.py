"""`dimcheck export`."""

from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import json_option, kind_asked, shape_options, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import session


@click.command("export")
@class_argument
@click.option("--kind", metavar="KIND", help="The kind of depth.")
@shape_options
@click.option("--depth", type=int, metavar="D", help="The depth to ask for (with --shape, its length).")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .cnf or .smt2 file.")
@timeout_option
@json_option
def command(
    source: str,
    kind: str | None,
    shape: str | None,
    indifferent: bool,
    depth: int | None,
    output: str,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Write the constraint problem, for any other solver.

    It is satisfiable exactly when the depth is at least D or, for a kind such as teaching, at most D.
    """
    from dimcheck.api.exporting import export, statement
    from dimcheck.api.sources import needs_numbers
    from dimcheck.dimensions import kind_named
    from dimcheck.render.text import class_line, printable
    from dimcheck.runtime.files import check_writable

    wanted = kind_named(kind_asked(kind, shape, indifferent))
    asked = wanted.largest if depth is None else depth
    if asked == float("inf"):
        raise click.UsageError("Missing option '--depth'.")
    with session(timeout, as_json) as run:
        check_writable(output, source)
        H = run.load(source, needs_numbers([wanted]), **reader_options)
        export(H, wanted, asked, output, timeout=None)
        line = printable(f"wrote {output}: satisfiable exactly when {statement(wanted, asked)}")
        run.emit(
            lambda: {"class": H.summary(), "kind": wanted.name, "depth": asked, "file": output},
            lambda: f"{class_line(H.summary())}\n{line}",
        )
        return 0
