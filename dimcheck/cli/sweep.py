"""`dimcheck sweep`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from dimcheck.cli.options import (
    ListsKinds,
    engine_options,
    json_option,
    kinds_asked,
    kinds_options,
    timeout_option,
)
from dimcheck.cli.reading import dual_option, set_option
from dimcheck.cli.session import UNDECIDED, note, session

if TYPE_CHECKING:
    from dimcheck.workbench.sweep_table import Sweep, SweepRow

_TABLES = (".csv", ".json", ".md", ".tex")


@click.command("sweep", cls=ListsKinds)
@click.argument("entry", metavar="ENTRY|FILE.toml")
@click.option("--over", required=True, metavar="NAME=VALUES", help="Such as n=1..32, n=4..64:4 or n=2,4,8.")
@kinds_options
@set_option
@dual_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("-o", "--output", metavar="FILE", help="Also add to .csv or .json, write .md or .tex, or plot.")
@click.option("--plot", metavar="FILE", help="Also plot to a .png, .svg or .pdf file.")
@click.option(
    "--certificates", metavar="FOLDER", help="Write a certificate for each row, and go on from them."
)
@engine_options
@timeout_option
@json_option
def command(
    entry: str,
    over: str,
    kinds: tuple[str, ...],
    shape: str | None,
    indifferent: bool,
    constants: tuple[str, ...],
    dual: bool,
    as_csv: bool,
    output: str | None,
    plot: str | None,
    certificates: str | None,
    timeout: float,
    as_json: bool,
    **engine: Any,
) -> int:
    """Tabulate depths over a parameter or a constant, row by row.

    An undecided depth shows as LOWER..UPPER, and a kind that does not apply as -. A finite table proves
    nothing about a rate; classify does.
    """
    if as_csv and as_json:
        raise click.UsageError("choose --csv or --json")
    if output and not output.lower().endswith(endings := (*_TABLES, ".png", ".svg", ".pdf")):
        raise click.UsageError(
            f"cannot write {output}: the name must end in {', '.join(endings[:-1])} or .pdf"
        )
    with session(timeout, as_json) as run:
        from dimcheck.api.sweeping import Sweeper
        from dimcheck.render.plots import check_plot
        from dimcheck.render.sweeps import (
            depth_table,
            plot_sweep,
            sweep_line,
            sweep_meanings,
            sweep_notes,
            verifying_command,
        )
        from dimcheck.solvers.choice import TREE_KINDS
        from dimcheck.solvers.settings import Settings

        table = output if output and output.lower().endswith(_TABLES) else None
        plots = [path for path in (plot, output) if path and path is not table]
        for path in plots:
            check_plot(path)
            import_module("matplotlib.figure")  # Slow, so it must not wait until after the deadline.
        started = False

        def print_row(headings: Sweep, row: SweepRow) -> None:
            nonlocal started
            if not started:
                run.print(sweep_line(headings, None, as_csv) + "\n")
            started = True
            run.print(sweep_line(headings, row, as_csv) + "\n")
            if run.output_error is not None and not (table or plots):
                run.close()  # Nobody would get the other rows.

        wanted = kinds_asked(kinds, shape, indifferent) or TREE_KINDS
        sweeper = Sweeper(entry, over, wanted, Settings(**engine), table, dual, constants, certificates)
        # So many columns fit a terminal only if the table is turned, which needs all its rows.
        is_at_end = as_json or (sweeper.selection.has_all and not as_csv)
        result = sweeper.run(None if is_at_end else print_row)
        with run.saving():
            sweeper.save()
        if is_at_end:
            run.emit(result.to_json, lambda: depth_table(result).text())
        for line in (*sweep_notes(result), *(() if as_json or as_csv else sweep_meanings(result))):
            note(line)
        if not as_json and (check := verifying_command(result)):
            note(f"wrote the certificates to {certificates}; check one with: {check}")
        for path in plots if result.rows else ():
            with run.saving():
                plot_sweep(result, path)
        if result.fault is not None:
            raise result.fault
        return 0 if result.decided else UNDECIDED
