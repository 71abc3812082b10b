from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import json_option, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import session


@click.command("bundle")
@class_argument
@click.argument("path", metavar="CERT")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="The folder to make.")
@click.option("--kind", metavar="K", help="Take only this kind's claims (default: all).")
@timeout_option
@json_option
def command(
    source: str,
    path: str,
    output: str,
    kind: str | None,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Write a folder that a referee can check without dimcheck."""
    with session(timeout, as_json) as run:
        from dimcheck.api.bundling import bundle
        from dimcheck.api.certificates import is_about_numbers, read_document
        from dimcheck.render.text import class_line, printable

        document = read_document(path)
        H = run.load(source, is_about_numbers(document), **reader_options)
        written = bundle(H, document, output, kind=kind, timeout=None)
        lines = [
            f"verified: {'; '.join(written.claims)}",
            *(
                f"{claim} was proved again, as the file's proof has a retired form"
                for claim in written.proved_again
            ),
            f"wrote {output}; `python check.py` there runs {written.lines:,} lines of code",
        ]
        run.emit(
            lambda: {"class": H.summary(), "folder": output, **written._asdict()},
            lambda: "\n".join([class_line(H.summary()), *map(printable, lines)]),
        )
        return 0
