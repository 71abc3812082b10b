"""`dimcheck sweep`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from dimcheck.cli.options import engine_options, json_option, kinds_asked, shape_options, timeout_option
from dimcheck.cli.session import UNDECIDED, note, session

if TYPE_CHECKING:
    from dimcheck.workbench.sweep_table import Sweep, SweepRow


@click.command("sweep")
@click.argument("entry")
@click.option("--over", required=True, metavar="NAME=VALUES", help="Such as n=1..32, n=4..64:4 or n=2,4,8.")
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help="Default: the five tree kinds.")
@shape_options
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("-o", "--output", metavar="FILE", help="Also add to a .csv or .json file, or plot.")
@click.option("--plot", metavar="FILE", help="Also plot to a .png, .svg or .pdf file.")
@engine_options
@timeout_option
@json_option
def command(
    entry: str,
    over: str,
    kinds: tuple[str, ...],
    shape: str | None,
    indifferent: bool,
    as_csv: bool,
    output: str | None,
    plot: str | None,
    timeout: float,
    as_json: bool,
    **engine: Any,
) -> int:
    """Tabulate a catalogue family's depths over a range, row by row.

    An undecided depth shows as LOWER..UPPER, and a kind that does not apply as -. A finite table proves
    nothing about a rate; classify does.
    """
    if as_csv and as_json:
        raise click.UsageError("choose --csv or --json")
    if output and not output.lower().endswith((".csv", ".json", ".png", ".svg", ".pdf")):
        raise click.UsageError(f"cannot write {output}: the name must end in .csv, .json, .png, .svg or .pdf")
    with session(timeout, as_json) as run:
        from dimcheck.api.sweeping import Sweeper
        from dimcheck.render.plots import check_plot
        from dimcheck.render.sweeps import plot_sweep, sweep_line, sweep_notes
        from dimcheck.solvers.choice import TREE_KINDS
        from dimcheck.solvers.settings import Settings

        table = output if output and output.lower().endswith((".csv", ".json")) else None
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
        sweeper = Sweeper(entry, over, wanted, Settings(**engine), table)
        result = sweeper.run(None if as_json else print_row)
        with run.saving():
            sweeper.save()
        if as_json:
            run.emit(result.to_json, str)
        for line in sweep_notes(result):
            note(line)
        for path in plots if result.rows else ():
            with run.saving():
                plot_sweep(result, path)
        if result.fault is not None:
            raise result.fault
        return 0 if result.decided else UNDECIDED
