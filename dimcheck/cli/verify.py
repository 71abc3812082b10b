from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import depth_value, jobs_option, json_option, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import session
from dimcheck.errors import Rejected


@click.command("verify")
@class_argument
@click.argument("path", metavar="CERT")
@click.option("--exactly", type=depth_value, metavar="D", help="Require that this depth follows.")
@click.option("--at-least", type=depth_value, metavar="D", help="Require this lower bound.")
@click.option("--at-most", type=depth_value, metavar="D", help="Require this upper bound.")
@click.option("--kind", metavar="K", help="The kind that D is about (default: the certificate's own).")
@jobs_option
@timeout_option
@json_option
def command(
    source: str,
    path: str,
    exactly: int | None,
    at_least: int | None,
    at_most: int | None,
    kind: str | None,
    jobs: int,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Check a certificate or a hand-written tree."""
    with session(timeout, as_json) as run:
        from dimcheck.api.certificates import is_about_numbers, read_document, verify
        from dimcheck.dimensions.rates import RATE_KINDS
        from dimcheck.render.text import certificate_text, class_line
        from dimcheck.structures.claim import value_to_json

        document = read_document(path)
        H = run.load(source, is_about_numbers(document), **reader_options)
        try:
            verified = verify(
                H,
                document,
                kind=kind,
                exactly=exactly,
                at_least=at_least,
                at_most=at_most,
                timeout=None,
                jobs=jobs,
            )
        except Rejected as error:
            rejection = {"class": H.summary(), "verified": False, "reason": str(error)}
            run.emit(lambda: rejection, lambda: f"{class_line(H.summary())}\nrejected")
            raise
        results = [verified.result(name) for name in verified.kinds if name not in RATE_KINDS]
        run.emit(
            lambda: {
                "class": H.summary(),
                "verified": True,
                "results": [result.to_json(with_witness=False) for result in results],
                "claims": [
                    {"kind": c.kind, c.side: value_to_json(c.value), "basis": c.basis}
                    for c in verified.claims
                ],
                "proved_again": list(map(str, verified.proved_again)),
            },
            lambda: certificate_text(H.summary(), verified, results),
        )
        return 0
