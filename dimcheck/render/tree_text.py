"""Witnesses as plain text. A tree comes out as the outline that `verify` and `draw` read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dimcheck.model.exact import Label
from dimcheck.render.grids import aligned, excerpt
from dimcheck.render.text import class_line, counted, printable, result_lines
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Tree, Witness, with_tuples
from dimcheck.tables.point_names import GROUP

_MOST_WITNESSES = 6
_NEEDS_QUOTES = re.compile(
    r"""^$|^[\s"'`#]|^[-*]\s|\s$|\s#|[=,→]|->|^(kind|order)\s*:|^[({][^)}]*$""", re.IGNORECASE
)
_LOOKS_LIKE_A_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


def results_text(summary: Mapping[str, Any], results: Sequence[Result], as_formulas: bool = False) -> str:
    """The results and then, if they are few, their witnesses. Of several, only small ones are shown."""
    lines = [class_line(summary), *result_lines(results, summary, as_formulas)]
    witnessed = [(result, result.witness) for result in results if result.lower and result.witness]
    if len(witnessed) > _MOST_WITNESSES:
        return "\n".join([*lines, "To see a witness, ask for its kind alone."])
    for result, witness in witnessed:
        if isinstance(witness, Tree):
            is_shown = len(witness.concepts) <= (16 if len(results) == 1 else 8)
        else:
            is_shown = len(results) == 1 or len(witness.as_table()[1]) <= 8
        if is_shown:
            lines += ["", f"{result.witness_claim}:", witness_text(witness)]
    return "\n".join(lines)


def witness_text(witness: Witness, max_leaves: int = 16) -> str:
    """A line for each exit of each node of a tree, and a table for any other witness.

    Of one with more than `max_leaves` leaves or rows, only the first few are shown.
    """
    witness, legend = with_tuples(witness)
    if not isinstance(witness, Tree):
        rows, rest = excerpt(*witness.as_table(), max_leaves)
        return "\n".join([*legend, *aligned(rows), *[f"... {rest}"] * bool(rest)])
    total = len(witness.concepts)
    shown = total if total <= max_leaves else max(1, max_leaves // 4)
    lines = [*legend, *_tree_lines(witness, shown)]
    if shown < total:
        lines.append(f"... and {counted(total - shown, 'more concept')}")
    return "\n".join(lines)


def _word(value: Label, force_quotes: bool = False) -> str:
    """The text as typed, within quotes if the outline would misread it."""
    text = printable(value)
    if not force_quotes and (not _NEEDS_QUOTES.search(text) or re.fullmatch(GROUP, text)):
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
