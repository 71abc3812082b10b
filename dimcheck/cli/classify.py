"""dimcheck classify"""

from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import jobs_option, json_option, scheduler_option, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import UNDECIDED, session


@click.command("classify")
@class_argument
@click.option("-o", "--output", metavar="CERT", help="Write a certificate of what was proved.")
@jobs_option
@scheduler_option
@timeout_option
@json_option
def command(
    source: str,
    output: str | None,
    jobs: int,
    scheduler: str | None,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Prove whether mistakes stay constant, grow like log T, or grow linearly."""
    with session(timeout, as_json) as run:
        from dimcheck.api.classification import classify
        from dimcheck.render.classification import classification_text
        from dimcheck.render.text import class_line

        H = run.load(source, **reader_options)
        result = classify(H, timeout=None, jobs=jobs, scheduler=scheduler)
        run.emit(
            lambda: {"class": H.summary(), **result.to_json()},
            lambda: f"{class_line(H.summary())}\n{classification_text(result)}",
        )
        if output is not None:
            result.certificate.save(output)
        return 0 if result.decided else UNDECIDED
