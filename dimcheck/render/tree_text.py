"""Witnesses as plain text. A tree comes out as the outline that `verify` and `draw` read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dimcheck.model.exact import Label
from dimcheck.render.text import class_line, counted, printable, result_line
from dimcheck.structures.result import Result
from dimcheck.structures.witness import ConceptSets, ShatteredSet, Tree, Witness

_NEEDS_QUOTES = re.compile(r"""^$|^[\s"'`#]|^[-*]\s|\s$|\s#|[=,→]|->|^(kind|order)\s*:""", re.IGNORECASE)
_LOOKS_LIKE_A_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


def results_text(summary: Mapping[str, Any], results: Sequence[Result], as_formulas: bool = False) -> str:
    """The results, and then each small witness as a tree."""
    lines = [class_line(summary), *(result_line(result, as_formulas) for result in results)]
    most_leaves = 16 if len(results) == 1 else 8
    for result in results:
        if result.lower and result.witness is not None and len(result.witness.concepts) <= most_leaves:
            proved = (
                result.upper_claim
                if result.upper_claim and result.upper_claim.witness
                else result.lower_claim
            )
            lines += ["", f"{proved}:", witness_text(result.witness)]
    return "\n".join(lines)


def witness_text(witness: Witness, max_leaves: int = 16) -> str:
    """A line for each exit of each node, or a shattered set's rows.

    Of a witness with more than `max_leaves` concepts, only the first few are shown.
    """
    total = len(witness.concepts)
    shown = total if total <= max_leaves else max(1, max_leaves // 4)
    lines = list(_tree_lines(witness, shown) if isinstance(witness, Tree) else _set_lines(witness, shown))
    if shown < total:
        lines.append(f"... and {counted(total - shown, 'more concept')}")
    return "\n".join(lines)


def _word(value: Label, force_quotes: bool = False) -> str:
    """The text as typed, within quotes if the outline would misread it."""
    text = printable(value)
    if not force_quotes and not _NEEDS_QUOTES.search(text):
        return text
    quote = min("\"'`", key=text.count)
    return quote + text.replace(quote, quote * 2) + quote


def _label(label: Label) -> str:
    return _word(label, isinstance(label, str) and bool(_LOOKS_LIKE_A_NUMBER.fullmatch(label)))


def _tree_lines(tree: Tree, shown: int) -> Iterator[str]:
    if not tree.shape:
        yield f"-> {_word(tree.concepts[0])}"
        return
    if tree.indifferent:
        yield "indifferent"
    if tree.order is not None:
        more = ["..."] * (shown < len(tree.concepts) and len(tree.order) > 4 * shown)
        yield f"order: {', '.join([*map(_word, tree.order[: 4 * shown] if more else tree.order), *more])}"
    for leaf in range(shown):
        vertex, height = len(tree.concepts) + leaf, tree.levels
        for depth, size in enumerate(tree.shape):
            height -= size
            if leaf % (1 << height) == 0:
                steps = [vertex >> up for up in reversed(range(height, height + size))]
                path = ", ".join(
                    f"{_word(tree.instance_at(step >> 1))} = {_label(tree.label_into(step))}"
                    for step in steps
                )
                yield "  " * depth + path + ("" if height else f" -> {_word(tree.concepts[leaf])}")


def table_of(witness: ShatteredSet | ConceptSets) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
    """The headings, and each concept's row."""
    if isinstance(witness, ConceptSets):
        return ["instances"], [["{" + ", ".join(instances) + "}"] for instances in witness.sets]
    return witness.instances, [["*" if label is None else label for label in row] for row in witness.rows]


def _set_lines(witness: ShatteredSet | ConceptSets, shown: int) -> Iterator[str]:
    headings, rows = table_of(witness)
    table = [("concept", *headings), *((name, *row) for name, row in zip(witness.concepts[:shown], rows))]
    yield from aligned([[printable(cell) for cell in row] for row in table])


def aligned(rows: list[list[str]]) -> Iterator[str]:
    """The rows with each column padded to its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()
