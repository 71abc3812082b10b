"""`dimcheck draw`."""

from __future__ import annotations

from typing import Any

import click

from dimcheck.cli.options import json_option, timeout_option
from dimcheck.cli.reading import reader_options
from dimcheck.cli.session import note, session


@click.command("draw")
@click.argument("evidence", metavar="CERT|CLASS")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .svg, .pdf, .png, .dot or .tex file.")
@click.option("--one-inclusion", is_flag=True, help="Draw the one-inclusion graph of CLASS.")
@click.option("--kind", metavar="KIND", help="Which witness, if there are several.")
@click.option("--class", "source", metavar="CLASS", help="Check a hand-written tree, and fill in its leaves.")
@click.option("--max-leaves", type=int, default=32, metavar="N", help="Cut larger witnesses (default 32).")
@click.option("--points/--no-points", default=None, help="Draw a set as points, or as a table.")
@reader_options
@timeout_option
@json_option
def command(
    evidence: str,
    output: str,
    one_inclusion: bool,
    kind: str | None,
    source: str | None,
    max_leaves: int,
    points: bool | None,
    timeout: float,
    as_json: bool,
    **reading: Any,
) -> int:
    """Draw a witness, or a class's one-inclusion graph.

    CERT is a certificate or a hand-written tree. With --one-inclusion, give a CLASS in its place.
    """
    if reading["constants"] and source is None and not one_inclusion:
        raise click.UsageError("--set needs --class or --one-inclusion; a certificate has its own constants")
    with session(timeout, as_json) as run:
        from dimcheck.api.drawing import drawn_scene, one_inclusion_graph
        from dimcheck.limits import MAX_PICTURE_LEAVES
        from dimcheck.render.text import counted, printable
        from dimcheck.runtime.files import check_writable
        from dimcheck.structures.one_inclusion import OneInclusionGraph
        from dimcheck.structures.witness import Tree

        check_writable(output, source, evidence)
        H = None if source is None else run.load(source, **reading)
        subject = (
            one_inclusion_graph(run.load(evidence, **reading), timeout=None) if one_inclusion else evidence
        )
        shown, scene = drawn_scene(subject, output, kind, H, max_leaves, points)
        facts: dict[str, Any]
        if isinstance(shown, OneInclusionGraph):
            facts = {"concepts": len(shown.concepts), "edges": len(shown.edges)}
            size = f"{counted(len(shown.concepts), 'concept')}, {counted(len(shown.edges), 'edge')}"
        else:
            facts = {"depth": shown.depth, "elided": scene.is_elided}
            count = len(shown.concepts) if isinstance(shown, Tree) else len(shown.as_table()[1])
            noun = "concept" if count == len(shown.concepts) else "row"
            size = f"depth {shown.depth}, {counted(count, noun)}{', elided' * scene.is_elided}"
        run.emit(lambda: {"output": output, **facts}, lambda: printable(f"wrote {output} ({size})"))
        if scene.is_elided and not as_json and max_leaves < len(shown.concepts) <= MAX_PICTURE_LEAVES:
            note(f"--max-leaves {len(shown.concepts)} draws them all")
        return 0
