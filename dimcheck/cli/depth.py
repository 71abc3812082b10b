from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import engine_options, json_option, kinds_asked, shape_options, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import UNDECIDED, session


@click.command("depth")
@class_argument
@click.option("--kind", "kinds", multiple=True, metavar="K", help="Repeatable. Default: the five tree kinds.")
@shape_options
@engine_options
@timeout_option
@json_option
def command(
    source: str,
    kinds: tuple[str, ...],
    shape: str | None,
    indifferent: bool,
    backend: str,
    jobs: int,
    scheduler: str | None,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Exact depths, each with a checked witness.

    The kinds are littlestone, lcl, lcll, indifferent-littlestone, indifferent-lcll, branching, vc,
    natarajan, graph, ds, fat:G, star, teaching and bandit-littlestone.
    """
    with session(timeout, as_json) as run:
        from dimcheck.api.depths import depths_and_fault
        from dimcheck.api.sources import needs_numbers
        from dimcheck.render.tree_text import results_text
        from dimcheck.solvers.choice import TREE_KINDS, kinds_for
        from dimcheck.solvers.settings import Settings

        wanted = kinds_for(kinds_asked(kinds, shape, indifferent) or TREE_KINDS, backend)
        H = run.load(source, needs_numbers(wanted), **reader_options)
        by_kind, fault = depths_and_fault(H, wanted, Settings(backend, False, jobs, scheduler))
        results = list(by_kind.values())
        run.emit(
            lambda: {"class": H.summary(), "results": [result.to_json() for result in results]},
            lambda: results_text(H.summary(), results),
        )
        if fault:
            raise fault
        return 0 if all(result.decided for result in results) else UNDECIDED
