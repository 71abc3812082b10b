"""Pictures of witnesses, and of one-inclusion graphs."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dimcheck.api.certificates import read_document
from dimcheck.api.shattering import Shattering
from dimcheck.api.sources import Source, as_class
from dimcheck.classes.table import ConceptClass
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError
from dimcheck.render import dot, figures, svg, tikz
from dimcheck.render.graph_layout import lay_out_graph
from dimcheck.render.placement import DEFAULT_MAX_LEAVES, lay_out, pictured
from dimcheck.render.plots import check_matplotlib
from dimcheck.render.scene import Scene
from dimcheck.render.text import Summary
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.files import PathLike, write_atomically
from dimcheck.runtime.outputs import Output, marked
from dimcheck.structures.by_kind import ByKind
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.one_inclusion import OneInclusionGraph
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Witness
from dimcheck.workbench.handwritten import claims_of, sketches

Drawable = Witness | Result | Shattering | Certificate | OneInclusionGraph | Mapping[str, Any] | PathLike

# Each format's writer, and the mark by which its files are told from a user's own.
_FORMATS: dict[str, tuple[Callable[[Scene], str | bytes], bytes]] = {
    ".svg": (svg.to_svg, svg.MARK),
    ".png": (figures.to_png, figures.PNG_MARK),
    ".pdf": (figures.to_pdf, figures.PDF_MARK),
    ".dot": (dot.to_dot, dot.MARK),
    ".gv": (dot.to_dot, dot.MARK),
    ".tex": (tikz.to_tikz, tikz.MARK),
}


def one_inclusion_graph(H: Source, *, timeout: float | None = DEFAULT_TIMEOUT) -> OneInclusionGraph:
    """The concepts, joined where they differ at exactly one instance. `draw` and notebooks show it.

    >>> one_inclusion_graph([[0, 0], [0, 1], [1, 1]]).edges
    (Edge(instance='x0', concepts=('h1', 'h2')), Edge(instance='x1', concepts=('h0', 'h1')))
    """
    with time_limit(timeout):
        return OneInclusionGraph.of(as_class(H).table_for("a one-inclusion graph", counts_instances=True))


def draw(
    subject: Drawable | ConceptClass,
    output: PathLike,
    *,
    kind: str | None = None,
    H: Source | None = None,
    max_leaves: int = DEFAULT_MAX_LEAVES,
    points: bool | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Witness | OneInclusionGraph:
    """Writes a witness or a graph to a .svg, .pdf, .png, .dot or .tex file, and returns what it drew.

    `subject` is a witness, a result, a certificate, or the path of a certificate or of a hand-written tree.
    Of several witnesses, the last is drawn, or that of `kind`. With the class `H`, a hand-written tree is
    checked and gets its leaf concepts. More than `max_leaves` leaves, rows or panels are elided.
    A set of points on the line or in the plane gets a panel for each labelling. With `points=False` it is a
    table, and with `points=True` the tree of `lcl` is drawn as such a set too.
    A `ConceptClass` is drawn as its one-inclusion graph.
    """
    with time_limit(timeout):
        return drawn_scene(subject, output, kind, H, max_leaves, points)[0]


def drawn_scene(
    subject: Drawable | ConceptClass,
    output: PathLike,
    kind: str | None,
    H: Source | None,
    max_leaves: int,
    points: bool | None = None,
) -> tuple[Witness | OneInclusionGraph, Scene]:
    suffix = Path(output).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"cannot draw to {output}: the name must end in .svg, .pdf, .png, .dot or .tex")
    write, mark = _FORMATS[suffix]
    Output(output, "a picture that dimcheck drew", marked(mark), subject, H)
    if suffix in (".png", ".pdf"):
        check_matplotlib()
    shown: Witness | OneInclusionGraph
    if isinstance(subject, ConceptClass | OneInclusionGraph):
        if kind is not None or H is not None or points:
            raise InputError("a one-inclusion graph takes no kind, no --points, and no second class")
        shown = OneInclusionGraph.of(subject) if isinstance(subject, ConceptClass) else subject
        scene = lay_out_graph(shown)
    else:
        witnesses, about = _witnesses(subject, H)
        name, shown = _chosen(witnesses, kind)
        if suffix == ".dot":  # It cannot shade, so the key must not speak of shading.
            about = {key: value for key, value in about.items() if key != "label"}
        scene = lay_out(pictured(shown, name, bool(points)), max_leaves, about, points)
    write_atomically(output, write(scene))
    return shown, scene


def _witnesses(
    subject: Drawable, H: Source | None
) -> tuple[list[tuple[str | None, Witness | None]], Summary]:
    """The subject's witnesses with their kinds, the most important last; and its class's summary, if any."""
    if isinstance(subject, Witness):
        return [(None, subject)], {} if H is None else as_class(H).summary()
    if isinstance(subject, Shattering) and not subject.shattered:
        raise InputError("there is no witness to draw: the instances are not shattered")
    if isinstance(subject, Result | Shattering):
        return [(subject.kind, subject.witness)], subject.about
    if isinstance(subject, ByKind):
        about = next((result.about for result in subject.values()), {})
        return [(name, result.witness) for name, result in subject.items()], about
    if isinstance(subject, Certificate):
        return [
            (name, Result.from_claims(name, subject.claims).witness)
            for name in (*subject.kinds, subject.claims[-1].kind)
        ], subject.reading
    if not isinstance(subject, Mapping | str | os.PathLike):
        raise InputError(
            f"cannot draw a {type(subject).__name__}; give a witness, a result or a ConceptClass"
        )
    try:
        parsed = read_document(subject)
        is_certificate = isinstance(parsed, Mapping) and "class_hash" in parsed
        if H is None and not is_certificate:
            return list(sketches(parsed)), {}
    except InputError as error:
        hint = "" if isinstance(subject, Mapping) else "; if this is a class, --one-inclusion draws its graph"
        raise InputError(f"{error}{hint}") from None
    if H is None or is_certificate:
        return _witnesses(Certificate.from_json(parsed), None)
    source = as_class(H)
    return [(claim.kind, claim.witness) for claim in claims_of(source, parsed)], source.summary()


def _chosen(
    witnesses: list[tuple[str | None, Witness | None]], kind: str | None
) -> tuple[str | None, Witness]:
    # A certificate's own kinds are drawn without the plug-in that defines them.
    wanted = kind if kind is None or kind in dict(witnesses) else kind_named(kind).name
    for name, witness in reversed(witnesses):
        if witness is not None and (wanted is None or name in (wanted, None)):
            return name, witness
    if others := list(dict.fromkeys(str(name) for name, witness in witnesses if witness is not None)):
        raise InputError(f"there is no witness of {wanted} to draw, only of {', '.join(others)}")
    raise InputError("there is no witness to draw: the answer rests on other proofs")
