"""How classes, results and witnesses show themselves in a notebook."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from dimcheck.classes.table import ConceptClass
from dimcheck.render.placement import lay_out
from dimcheck.render.svg import to_svg
from dimcheck.render.text import class_line, printable, result_line
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Witness

_MOST_CONCEPTS = 32
_MOST_INSTANCES = 24


def markup(shown: ConceptClass | Result | Witness) -> str:
    if isinstance(shown, ConceptClass):
        return class_html(shown)
    return result_html(shown) if isinstance(shown, Result) else witness_svg(shown)


def witness_svg(witness: Witness) -> str:
    return to_svg(lay_out(witness))


def result_html(result: Result) -> str:
    picture = witness_svg(result.witness) if result.witness is not None and result.witness.depth else ""
    return _section(result_line(result), picture)


def class_html(H: ConceptClass) -> str:
    """The top left corner of the table. It reads no other cell, so a huge class shows at once."""
    concepts, instances = H.concepts[:_MOST_CONCEPTS], H.instances[:_MOST_INSTANCES]
    more = ["\N{HORIZONTAL ELLIPSIS}"] * (len(instances) < len(H.instances))
    rows = [_cells("th", ["", *instances, *more])]
    for concept in concepts:
        labels = H.labels_at([concept] * len(instances), instances)
        rows.append(_cells("th", [concept]) + _cells("td", ["*" if y is None else y for y in labels] + more))
    if len(concepts) < len(H):
        rows.append(_cells("th", ["\N{VERTICAL ELLIPSIS}"]))
    return _section(class_line(H.summary()), f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")


def _cells(tag: str, values: Iterable[object]) -> str:
    return "".join(f"<{tag}>{escape(printable(value))}</{tag}>" for value in values)


def _section(heading: str, body: str) -> str:
    # The classes keep MathJax away from names with dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(heading)}</p>{body}</div>'
