from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from dimcheck.cli.options import (
    ListsKinds,
    depth_value,
    engine_options,
    json_option,
    kind_asked,
    shape_options,
    timeout_option,
)
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import note, session
from dimcheck.errors import DimcheckError

if TYPE_CHECKING:
    from dimcheck.api.certificate_file import CertificateFile
    from dimcheck.structures.result import Result


@click.command("certify", cls=ListsKinds)
@class_argument
@click.option("--kind", metavar="K", help="The kind of depth, or all.")
@shape_options
@click.option("--at-least", type=depth_value, metavar="D", help="Certify only this lower bound.")
@click.option("--at-most", type=depth_value, metavar="D", help="Certify only this upper bound.")
@click.option("-o", "--output", required=True, metavar="CERT", help="The certificate to write or add to.")
@click.option("--resume", metavar="CERT", help="Also go on from this certificate's bounds.")
@click.option("--no-check", is_flag=True, help="Leave the replay of the proof to `verify`.")
@engine_options
@timeout_option
@json_option
def command(
    source: str,
    kind: str | None,
    shape: str | None,
    indifferent: bool,
    at_least: int | None,
    at_most: int | None,
    output: str,
    resume: str | None,
    no_check: bool,
    backend: str,
    jobs: int,
    scheduler: str | None,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Write a certificate of a depth, or of one bound.

    If the bound is false, the certificate proves the opposite and the status is 1. If time runs out, it
    holds the bounds proved so far and the status is 3. Run the command again to go on from them.
    """
    asked = kind_asked(kind, shape, indifferent)
    if at_least is not None and at_most is not None:
        raise click.UsageError("give at most one of --at-least and --at-most")
    with session(timeout, as_json) as run:
        from dimcheck.api.certificate_file import CertificateFile
        from dimcheck.api.certificates import certify
        from dimcheck.api.selection import Selection
        from dimcheck.cli import several
        from dimcheck.render.text import printable
        from dimcheck.runtime.files import check_writable

        selection = Selection.of(asked, backend)
        check_writable(output, source)
        H = run.load(source, selection.needs_numbers, **reader_options)
        kinds, left_out = selection.for_class(H)
        file = CertificateFile(H, output, jobs=jobs)
        failure: DimcheckError | None = None
        try:
            certificate = certify(
                H,
                asked,
                at_least=at_least,
                at_most=at_most,
                output=file,
                resume=resume,
                check=not no_check,
                backend=backend,
                timeout=None,
                jobs=jobs,
                scheduler=scheduler,
            )
        except DimcheckError as error:
            if error.certificate is None:
                raise
            certificate, failure = error.certificate, error
        results = [certificate.result(each.name) for each in kinds]
        saved = None if file.written is None else output
        lines = [several.text(H, results, left_out, selection.has_all, as_formulas=True)]
        if file.written is not None:
            is_kept = any(_held_more(file, result, at_least, at_most) for result in results)
            lines.append(
                printable(f"{'kept the stronger bounds already in' if is_kept else 'wrote'} {output}")
            )
        run.emit(
            lambda: {**several.document(H, results, left_out), "certificate": saved},
            lambda: "\n".join(lines),
        )
        note_rejections(file)
        if failure:
            raise failure
        return 0


def _held_more(file: CertificateFile, result: Result, at_least: int | None, at_most: int | None) -> bool:
    """Whether the file held a stronger bound than this run asked for or, if it asked for none, proved."""
    claims = [claim for claim in file.at_first if claim not in file.rejected]
    before = result.from_claims(result.kind, claims)
    least, most = (
        (result.lower, result.upper) if at_least is None and at_most is None else (at_least, at_most)
    )
    is_higher = least is not None and before.lower > least
    return is_higher or (most is not None and before.upper is not None and before.upper < most)


def note_rejections(file: CertificateFile) -> None:
    if file.rejected and file.written is not None:
        note(f"dropped from the certificate what failed its check: {', '.join(map(str, file.rejected))}")
