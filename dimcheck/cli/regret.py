"""dimcheck regret"""

from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import json_option, timeout_option
from dimcheck.cli.reading import class_argument
from dimcheck.cli.session import UNDECIDED, session

_SIGNS = {"+": 1, "+1": 1, "1": 1, "-": -1, "-1": -1}


def _listed(text: str) -> list[str]:
    import csv

    from dimcheck.tables.point_names import entries

    if text.startswith("(") and (tuples := entries(f"({text})")) != [f"({text})"]:
        return tuples
    return [cell.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for cell in row]


@click.command("regret")
@class_argument
@click.option("--rounds", type=int, metavar="T", help="The number of rounds.")
@click.option("--values", is_flag=True, help="Labels are rational numbers, not signs.")
@click.option("--tree", metavar="X,X,...", help="One tree's instances, breadth first, sign -1 first.")
@click.option("--signs", metavar="+,-,...", help="With --tree: each node's label, for the loss class.")
@timeout_option
@json_option
def command(
    source: str,
    rounds: int | None,
    values: bool,
    tree: str | None,
    signs: str | None,
    timeout: float,
    as_json: bool,
    **reader_options: Any,
) -> int:
    """Minimax regret, its dual game and Rademacher complexities, as exact fractions."""
    if rounds is None and tree is None:
        raise click.UsageError("give --rounds, or one tree with --tree")
    with session(timeout, as_json) as run:
        from dimcheck.api.regrets import regret
        from dimcheck.render.regret_text import regret_text

        H = run.load(source, values, **reader_options)
        nodes = None if tree is None else _listed(tree)
        labels = None if signs is None else [_SIGNS.get(sign, 0) for sign in _listed(signs)]
        result = run.despite_faults(
            lambda: regret(H, rounds, values=values, tree=nodes, signs=labels, timeout=None)
        )
        run.emit_about(H, result, lambda: regret_text(result))
        return 0 if result.decided else UNDECIDED
