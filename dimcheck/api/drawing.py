"""Pictures of witnesses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dimcheck.api.certificates import read_document
from dimcheck.api.sources import Source, as_class
from dimcheck.dimensions import kind_named
from dimcheck.errors import InputError
from dimcheck.render import dot, png, svg, tikz
from dimcheck.render.placement import DEFAULT_MAX_LEAVES, lay_out
from dimcheck.render.plots import check_matplotlib
from dimcheck.render.scene import Scene
from dimcheck.runtime.deadline import DEFAULT_TIMEOUT, time_limit
from dimcheck.runtime.files import PathLike, write_atomically
from dimcheck.runtime.outputs import Output, marked
from dimcheck.structures.certificate import Certificate
from dimcheck.structures.result import Result
from dimcheck.structures.witness import Witness
from dimcheck.workbench.handwritten import claims_of, sketches

Drawable = Witness | Result | Certificate | Mapping[str, Any] | PathLike

# Each format's writer, and the mark by which its files are told from a user's own.
_FORMATS: dict[str, tuple[Callable[[Scene], str | bytes], bytes]] = {
    ".svg": (svg.to_svg, svg.MARK),
    ".png": (png.to_png, png.MARK),
    ".dot": (dot.to_dot, dot.MARK),
    ".gv": (dot.to_dot, dot.MARK),
    ".tex": (tikz.to_tikz, tikz.MARK),
}


def draw(
    subject: Drawable,
    output: PathLike,
    *,
    kind: str | None = None,
    H: Source | None = None,
    max_leaves: int = DEFAULT_MAX_LEAVES,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Witness:
    """Writes a witness to a .svg, .png, .dot or .tex file, and returns the witness that it drew.

    `subject` is a witness, a result, a certificate, or the path of a certificate or of a hand-written tree.
    Of several witnesses, the last is drawn, or that of `kind`. With the class `H`, a hand-written tree is
    checked and gets its leaf concepts. A tree with more than `max_leaves` leaves is elided.
    """
    suffix = Path(output).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"cannot draw to {output}: the name must end in .svg, .png, .dot or .tex")
    write, mark = _FORMATS[suffix]
    Output(output, "a picture that dimcheck drew", marked(mark), subject, H)
    if suffix == ".png":
        check_matplotlib()
    with time_limit(timeout):
        witness = _chosen(_witnesses(subject, H), kind)
        write_atomically(output, write(lay_out(witness, max_leaves)))
    return witness


def _witnesses(subject: Drawable, H: Source | None) -> list[tuple[str | None, Witness | None]]:
    """The subject's witnesses with their kinds, the most important last."""
    if isinstance(subject, Witness):
        return [(None, subject)]
    if isinstance(subject, Result):
        return [(subject.kind, subject.witness)]
    if isinstance(subject, Certificate):
        return [
            (name, Result.from_claims(name, subject.claims).witness)
            for name in (*subject.kinds, subject.claims[-1].kind)
        ]
    parsed = read_document(subject)
    if isinstance(parsed, Mapping) and "class_hash" in parsed:
        return _witnesses(Certificate.from_json(parsed), None)
    if H is None:
        return list(sketches(parsed))
    return [(claim.kind, claim.witness) for claim in claims_of(as_class(H), parsed)]


def _chosen(witnesses: list[tuple[str | None, Witness | None]], kind: str | None) -> Witness:
    # A certificate's own kinds are drawn without the plug-in that defines them.
    wanted = kind if kind is None or kind in dict(witnesses) else kind_named(kind).name
    for name, witness in reversed(witnesses):
        if witness is not None and (wanted is None or name in (wanted, None)):
            return witness
    if others := list(dict.fromkeys(str(name) for name, witness in witnesses if witness is not None)):
        raise InputError(f"there is no witness of {wanted} to draw, only of {', '.join(others)}")
    raise InputError("there is no witness to draw: the bounds rest on other proofs")
