"""How the library's objects show themselves in a notebook. They reach it through `runtime.display`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import singledispatch
from typing import Any

from dimcheck.classes.symbolic import SymbolicClass
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.online.regret.result import Regret
from dimcheck.online.transcript import Match, Play
from dimcheck.render import html
from dimcheck.render.classification import classification_text
from dimcheck.render.graph_layout import lay_out_graph
from dimcheck.render.grids import LONGEST_CELL, left_out, shortened
from dimcheck.render.left_out import left_out_lines
from dimcheck.render.placement import is_on_points, lay_out, pictured
from dimcheck.render.regret_text import regret_text
from dimcheck.render.svg import to_svg
from dimcheck.render.sweeps import depth_table, sweep_meanings, sweep_notes
from dimcheck.render.text import (
    basis_text,
    class_line,
    formulas_of,
    kinds_named_in,
    meanings,
    proof_text,
    result_line,
)
from dimcheck.render.transcripts import match_text, play_text
from dimcheck.runtime.deadline import time_limit
from dimcheck.runtime.display import ShownDict, attributes
from dimcheck.structures.by_kind import ByKind
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.claim import Claim
from dimcheck.structures.one_inclusion import OneInclusionGraph
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Tree, Witness, with_tuples
from dimcheck.trichotomy.result import Classification
from dimcheck.workbench.finding import Finding
from dimcheck.workbench.sweep_table import Sweep

_MOST_CONCEPTS = 32
_MOST_INSTANCES = 24
_PICTURE_SECONDS = 6


def markup(shown: Any) -> str:
    if isinstance(shown, OneInclusionGraph):
        return to_svg(lay_out_graph(shown))
    return to_svg(lay_out(shown)) if isinstance(shown, Witness) else html.section(*_parts(shown))


@singledispatch
def _parts(shown: Any) -> Iterator[str]:
    """What says itself in words does so, above its witness if it has one. All else lists its attributes."""
    if "__str__" in vars(type(shown)):
        key = meanings([shown.kind], shown.about) if hasattr(shown, "about") else ()
        yield html.paragraphs(shown, *key) + _witness(shown)
    else:
        yield html.table(
            [type(shown).__name__, ""], [[name, _words(v)] for name, v in attributes(shown).items()]
        )


def _words(value: Any) -> str:
    if isinstance(value, dict):
        value = [each if isinstance(each, Result) else f"{key}: {each}" for key, each in value.items()]
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _witness(answer: Any) -> str:
    if not (witness := getattr(answer, "witness", None)) or not witness.depth:
        return ""
    shown = pictured(witness, getattr(answer, "kind", None))
    if is_on_points(shown, about := getattr(answer, "about", {})):
        with time_limit(_PICTURE_SECONDS):
            return to_svg(lay_out(shown, about=about))
    tupled, legend = with_tuples(shown)
    if isinstance(tupled, Tree):
        return markup(shown)
    return html.paragraphs(*legend) + html.table(*tupled.as_table(), LONGEST_CELL)


@_parts.register
def _result(result: Result) -> Iterator[str]:
    yield html.paragraphs(result_line(result), *meanings(kinds_named_in([result]), result.about))
    yield _witness(result)


@_parts.register
def _results(results: ByKind) -> Iterator[str]:
    rows = [
        [kind, str(r).removeprefix(r.kind).split(maxsplit=1)[1], proof_text(r)] for kind, r in results.items()
    ]
    yield html.table(["kind", "value", "proof"], rows)
    key = meanings(kinds_named_in(results.values()), next((r.about for r in results.values()), {}))
    yield html.paragraphs(*key, *left_out_lines(results.not_applicable))


@_parts.register
def _certificate(certificate: Certificate) -> Iterator[str]:
    """It may come from a file, so its claims are shown as claims."""
    yield html.paragraphs(f"a certificate about the {class_line(certificate.reading)}")
    yield html.table(["it claims", "by"], [[claim, _basis(claim)] for claim in certificate.claims])
    yield html.paragraphs(*meanings(certificate.kinds[: html.MOST_ROWS], certificate.reading))


def _basis(claim: Claim) -> str:
    with suppress(InputError, KeyError):  # The evidence has not been checked, even for its form.
        return "a witness" if claim.witness else basis_text(claim)
    return claim.basis


@_parts.register
def _table(H: ConceptClass) -> Iterator[str]:
    """The top left corner. It reads no other cell, so a huge class shows at once."""
    concepts, instances = H.concepts[:_MOST_CONCEPTS], H.instances[:_MOST_INSTANCES]
    rows: list[list[Any]] = [
        ["", *instances],
        *([h, *H.labels_at([h] * len(instances), instances)] for h in concepts),
    ]
    rest = left_out(len(H) - len(concepts), len(H.instances) - len(instances))
    yield html.paragraphs(class_line(H.summary()))
    yield html.whole_table([list(map(shortened, row)) for row in rows], rest)


@_parts.register
def _formula(H: SymbolicClass) -> Iterator[str]:
    yield html.table(["symbolic class", ""], formulas_of(H.summary()))


@_parts.register
def _records(records: ShownDict) -> Iterator[str]:
    rows = list(map(attributes, records.values()))
    yield html.table(list(rows[0]), [list(row.values()) for row in rows]) if rows else ""


@_parts.register
def _finding(finding: Finding) -> Iterator[str]:
    yield html.paragraphs(finding, ", ".join(f"{kind} = {depth}" for kind, depth in finding.depths.items()))
    if finding.best is not None:
        yield html.paragraphs(*meanings(finding.depths, finding.best.summary()))
        yield from _parts(finding.best)


@_parts.register
def _sweep(sweep: Sweep) -> Iterator[str]:
    yield html.paragraphs(sweep.title) + depth_table(sweep).html()
    yield html.paragraphs(*sweep_notes(sweep), *sweep_meanings(sweep))


@_parts.register
def _classification(result: Classification) -> Iterator[str]:
    yield html.preformatted(classification_text(result))


@_parts.register
def _play(play: Play) -> Iterator[str]:
    yield html.preformatted(play_text(play))


@_parts.register
def _match(match: Match) -> Iterator[str]:
    yield html.preformatted(match_text(match))


@_parts.register
def _regret(regret: Regret) -> Iterator[str]:
    yield html.preformatted(regret_text(regret))
