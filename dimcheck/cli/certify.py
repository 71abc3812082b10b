from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import engine_options, json_option, kind_asked, shape_options, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import session
from dimcheck.errors import DimcheckError


@click.command("certify")
@class_argument
@click.option("--kind", metavar="K", help="The kind of depth.")
@shape_options
@click.option("--at-least", type=click.IntRange(min=0), metavar="D", help="Certify only this lower bound.")
@click.option("--at-most", type=click.IntRange(min=0), metavar="D", help="Certify only this upper bound.")
@click.option("-o", "--output", required=True, metavar="CERT", help="The certificate to write.")
@click.option("--resume", metavar="CERT", help="Go on from this certificate's bounds, once verified.")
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
    holds the bounds proved so far and the status is 3.
    """
    asked = kind_asked(kind, shape, indifferent)
    if at_least is not None and at_most is not None:
        raise click.UsageError("give at most one of --at-least and --at-most")
    with session(timeout, as_json) as run:
        from dimcheck.api.certificates import certify, save_unless_weaker
        from dimcheck.render.text import printable, results_text
        from dimcheck.runtime.files import check_writable
        from dimcheck.structures.kinds import kinds_for

        (subject,) = kinds_for([asked], backend)
        check_writable(output, sparing=source)
        H = run.load(source, **reader_options)
        failure: DimcheckError | None = None
        try:
            certificate = certify(
                H,
                subject,
                at_least=at_least,
                at_most=at_most,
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
        kept = save_unless_weaker(H, certificate, output)
        result = certificate.result()
        note = "wrote" if kept is certificate else "kept the stronger bounds already in"
        run.emit(
            lambda: {"class": H.summary(), "results": [result.to_json()], "certificate": output},
            lambda: f"{results_text(H.summary(), [result], as_formulas=True)}\n{note} {printable(output)}",
        )
        if failure:
            raise failure
        return 0
