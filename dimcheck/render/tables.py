"""Classes against dimensions, as text, CSV, Markdown, LaTeX or HTML. `compare` and `sweep` share it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dimcheck.formats.cell_text import name_text
from dimcheck.render import html
from dimcheck.render.grids import left_out
from dimcheck.render.latex import escaped, font_setup
from dimcheck.render.text import printable
from dimcheck.structures.result import Result

SIZES = ("concepts", "instances")
NOT_APPLICABLE, NOT_REACHED = "n/a", "?"
_KEY = {
    r"[\d/]+\.\.[\d/]+": "a..b is undecided, between a and b",
    r"[\d/]+\.\.": "a.. is undecided, at least a",
    NOT_APPLICABLE: "n/a is not defined for the class",
    r"\?": "? was not reached",
}
_MOST_KINDS_ACROSS = 8
_TEX_START = r"""% A table by dimcheck. Compile this file, or \input it in a document.
\ifx\documentclass\usepackage\long\def\dimcheckstart#1\dimchecktable{}\def\dimcheckend{}
\else\def\dimcheckstart{}\def\dimchecktable{\begin{document}}\def\dimcheckend{\end{document}}\fi
\dimcheckstart
\IfFileExists{standalone.cls}{\documentclass[border=4pt]{standalone}}{\documentclass{article}}
\usepackage{iftex}"""


def bounds_text(result: Result) -> str:
    if result.decided:
        return "unbounded" if result.infinite else str(result.lower)
    return f"{result.lower}..{'' if result.upper is None else result.upper}"


def cells_of(
    kinds: Iterable[str], summary: Mapping[str, Any], results: Mapping[str, Result], refused: Iterable[str]
) -> list[str]:
    """A class's sizes and depths. A formula may lack sizes, and a class that was never built no summary."""
    known = {kind: bounds_text(result) for kind, result in results.items()}
    known |= dict.fromkeys(refused, NOT_APPLICABLE)
    if summary:
        known |= {size: str(summary.get(size, NOT_APPLICABLE)) for size in SIZES}
    return [known.get(column, NOT_REACHED) for column in (*SIZES, *kinds)]


@dataclass(frozen=True)
class DepthTable:
    """The names are users' text. The cells are those of `cells_of`."""

    corner: str
    kinds: Sequence[str]
    rows: Sequence[tuple[str, Sequence[str]]]

    @property
    def _lines(self) -> list[list[str]]:
        body = [[printable(name), *cells] for name, cells in self.rows]
        return [[printable(self.corner), *SIZES, *self.kinds], *body]

    @property
    def key(self) -> str:
        """What the cells that are not plain numbers mean."""
        cells = {cell for _, row in self.rows for cell in row}
        return "; ".join(says for form, says in _KEY.items() if any(re.fullmatch(form, c) for c in cells))

    def _fitted(self, lines: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
        """A page or a screen has no room for many kinds side by side, so they then go down it."""
        return list(zip(*lines)) if len(self.kinds) > max(_MOST_KINDS_ACROSS, len(self.rows)) else lines

    def text(self) -> str:
        lines = ["  ".join(line) for line in _aligned(self._fitted(self._lines))]
        return "\n".join([*lines, *filter(None, [self.key])])

    def csv(self) -> str:
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
            [name_text(name), *cells] for name, *cells in self._lines
        )
        return text.getvalue()

    def markdown(self) -> str:
        marked = [[re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell) for cell in line] for line in self._lines]
        headings, *body = _aligned(marked)
        rule = ["-" * len(headings[0]), *("-" * (len(heading) - 1) + ":" for heading in headings[1:])]
        lines = [f"| {' | '.join(line)} |\n" for line in (headings, rule, *body)]
        return "".join(lines) + f"\nHere {self.key}.\n" * bool(self.key)

    def latex(self) -> str:
        headings, *body = self._lines
        rows = [list(map(escaped, headings)), *([escaped(name), *map(_tex, cells)] for name, *cells in body)]
        fitted = _aligned(self._fitted(rows))
        (first, *others), width = [" & ".join(line) + r" \\" for line in fitted], len(fitted[0])
        key = self.key.replace("a..b", "$a$--$b$").replace("a..", r"$\geq a$")
        key = re.sub(r"\b(between|and|least) ([ab])\b", r"\1 $\2$", key)
        lines = [
            _TEX_START,
            *font_setup("".join(line[0] for line in rows)),
            r"\dimchecktable",
            rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}",
            *(r"\hline", first, r"\hline", *others, r"\hline"),
            *[rf"\multicolumn{{{width}}}{{l}}{{\footnotesize Here {key}.}} \\"] * bool(key),
            "\\end{tabular}\n\\dimcheckend\n",
        ]
        return "\n".join(lines)

    def html(self) -> str:
        shown = replace(self, rows=self.rows[: html.MOST_ROWS])
        rest = left_out(len(self.rows) - len(shown.rows))
        return html.whole_table(shown._fitted(shown._lines), rest) + html.paragraphs(shown.key)


def _tex(cell: str) -> str:
    if cell.endswith(".."):
        return rf"$\geq {cell[:-2]}$"
    return cell.replace("..", "--")


def _aligned(lines: Sequence[Sequence[str]]) -> list[list[str]]:
    first, *widths = (max(2, *map(len, column)) for column in zip(*lines))
    return [[name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in lines]
