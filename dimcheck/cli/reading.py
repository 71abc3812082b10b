"""The CLASS argument and the reader's options."""

from __future__ import annotations

import click

from dimcheck.cli.options import stacked

reader_options = stacked(
    click.option("--format", metavar="FORMAT", help="csv, tsv, json, npy, edges, sets or toml."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option("--names/--no-names", default=None, help="Whether the first column holds names."),
    click.option(
        "--concepts",
        type=click.Choice(["rows", "columns"], case_sensitive=False),
        default="rows",
        help="Where a table has its concepts (default rows).",
    ),
    click.option("--open", is_flag=True, help="A graph's open neighbourhoods, not the closed ones."),
    click.option("--ignore-weights", is_flag=True, help="Drop what follows an edge's two vertices."),
    click.option("--threshold", type=float, metavar="T", help="Cells are scores: 1 from T up, else 0."),
    click.option("--as-labels", is_flag=True, help="Take every value as a label, however it looks."),
    click.option("--undefined", multiple=True, metavar="TEXT", help="Another mark for undefined cells."),
    click.option("--delimiter", metavar="CHAR", help="What separates cells: a character, tab or space."),
    click.option("--skip", type=click.IntRange(min=0), metavar="N", help="Ignore the first N lines."),
    click.option("--encoding", metavar="NAME", help="The text encoding (default UTF-8)."),
)

class_argument = stacked(click.argument("source", metavar="CLASS"), reader_options)
"""Gives a command `source`, and keyword arguments that it passes on to `Session.load`."""
