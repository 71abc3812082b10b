"""The CLASS argument and the reader's options."""

from __future__ import annotations

import click

from dimcheck.cli.options import stacked

dual_option = click.option("--dual", is_flag=True, help="Exchange the class's concepts and instances.")
set_option = click.option(
    "--set", "constants", multiple=True, metavar="NAME=VALUE", help="Change a constant of a .toml file."
)
reader_options = stacked(
    set_option,
    dual_option,
    click.option("--format", metavar="FORMAT", help="Such as csv or edges (default: by the extension)."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option("--names/--no-names", default=None, help="Whether the first column holds names."),
    click.option("--comments/--no-comments", default=None, help="Whether `# f,0,1` is a comment."),
    click.option(
        "--concepts",
        type=click.Choice(["rows", "columns"], case_sensitive=False),
        default="rows",
        help="Where a table has its concepts (default rows).",
    ),
    click.option("--open", is_flag=True, help="A graph's open neighbourhoods, not the closed ones."),
    click.option("--ignore-weights", is_flag=True, help="Drop what follows an edge's two vertices."),
    click.option("--bipartite", is_flag=True, help="An edge's two ends are numbered separately."),
    click.option("--undirected", is_flag=True, help="Read a directed graph's arcs as edges."),
    click.option("--threshold", metavar="T", help="Cells are scores: 1 from T up, else 0."),
    click.option("--as-labels", is_flag=True, help="Take every value as a label, however it looks."),
    click.option("--undefined", multiple=True, metavar="TEXT", help="Another mark for undefined cells."),
    click.option("--blank", metavar="LABEL", help="What an empty cell stands for, such as 0."),
    click.option("--undefined-as", metavar="LABEL", help="Give every undefined cell this label, such as ?."),
    click.option("--complete-only", is_flag=True, help="Leave out the concepts with an undefined cell."),
    click.option("--drop", multiple=True, metavar="NAME", help="Leave out this row or column."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read."),
    click.option("--delimiter", metavar="CHAR", help="What separates cells: a character, tab or space."),
    click.option("--skip", type=click.IntRange(min=0), metavar="N", help="Ignore the first N lines."),
    click.option("--encoding", metavar="NAME", help="The text encoding (default UTF-8)."),
)

class_argument = stacked(click.argument("source", metavar="CLASS"), reader_options)
"""Gives a command `source`, and keyword arguments that it passes on to `Session.load`."""
