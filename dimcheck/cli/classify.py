"""dimcheck classify"""

from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.certify import note_rejections
from dimcheck.cli.options import jobs_option, json_option, scheduler_option, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import UNDECIDED, session


@click.command("classify")
@class_argument
@click.option("-o", "--output", metavar="CERT", help="Write a certificate of what was proved.")
@click.option("--plot", metavar="FILE", help="Draw a finite class's mistake curve (.png, .svg or .pdf).")
@jobs_option
@scheduler_option
@timeout_option
@json_option
def command(
    source: str,
    output: str | None,
    plot: str | None,
    jobs: int,
    scheduler: str | None,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Constant, log or linear mistakes, with proof.

    For a finite class, also the exact minimax mistake curve M(T).
    """
    with session(timeout, as_json) as run:
        from dimcheck.api.certificate_file import CertificateFile
        from dimcheck.api.classification import classify
        from dimcheck.render.classification import classification_text
        from dimcheck.render.curve import plot_curve
        from dimcheck.render.plots import check_plot
        from dimcheck.runtime.files import check_writable
        from dimcheck.trichotomy.finite import FiniteClassification

        if output is not None:
            check_writable(output, source)
        if plot is not None:
            check_plot(plot, source, output)
        H = run.load(source, **reader_options)
        if plot is not None:
            H.table_for("--plot")
        file = None if output is None else CertificateFile(H, output)
        result = run.despite_faults(
            lambda: classify(H, prove=file is not None, timeout=None, jobs=jobs, scheduler=scheduler)
        )
        if file is not None:
            with run.saving():
                file.add(result.certificate)
            note_rejections(file)
        run.emit_about(H, result, lambda: classification_text(result))
        if plot is not None and isinstance(result, FiniteClassification):
            with run.saving():
                plot_curve(result, plot)
        return 0 if result.decided else UNDECIDED
