"""A scene as PNG or PDF, by way of matplotlib."""

from __future__ import annotations

from io import BytesIO
from typing import Any

from dimcheck.clock import check_time
from dimcheck.render.scene import CORNER_RADIUS, INK, LINE_WIDTH, POINTS_PER_INCH, Item, Scene, Style

_SOFTWARE = "dimcheck draw"
PNG_MARK = rb"\x89PNG.*tEXtSoftware\0" + _SOFTWARE.encode()
# A paper that includes the picture starts otherwise.
PDF_MARK = rb"%PDF-1\.\d\n%\xac\xdc \xab\xba.*/Creator \(" + _SOFTWARE.encode() + rb"\)"
_DOTS_PER_INCH = 300
_MOST_DOTS_ACROSS = 16_000


def to_png(scene: Scene) -> bytes:
    return _saved(scene, "png", {"Software": _SOFTWARE})


def to_pdf(scene: Scene) -> bytes:
    """Lines stay lines and text stays text. With no date in it, one scene always gives the same file."""
    return _saved(scene, "pdf", {"Creator": _SOFTWARE, "CreationDate": None})


def _saved(scene: Scene, form: str, metadata: dict[str, Any]) -> bytes:
    from matplotlib import rc_context

    picture = BytesIO()
    # TrueType, since publishers refuse the Type 3 fonts that are the default.
    with rc_context({"pdf.fonttype": 42}):
        _figure(scene).savefig(picture, format=form, dpi="figure", facecolor="white", metadata=metadata)
    return picture.getvalue()


def _figure(scene: Scene) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon
    from matplotlib.path import Path
    from matplotlib.text import Text
    from matplotlib.transforms import Affine2D

    inches = scene.width / POINTS_PER_INCH, scene.height / POINTS_PER_INCH
    figure = Figure(inches, dpi=min(_DOTS_PER_INCH, _MOST_DOTS_ACROSS / max(inches)))
    from_points = Affine2D().scale(1 / scene.width, -1 / scene.height).translate(0, 1) + figure.transFigure
    common: dict[str, Any] = {"transform": from_points, "zorder": 1}

    def paint(style: Style) -> dict[str, Any]:
        fill, outline = (f"#{colour}" if colour else "none" for colour in (style.fill, style.outline))
        return {"facecolor": fill, "edgecolor": outline, "linewidth": LINE_WIDTH, **common}

    for style, loops in scene.regions:
        path = Path.make_compound_path(*(Path([*loop, loop[0]], closed=True) for loop in loops))
        figure.add_artist(PathPatch(path, joinstyle="round", **paint(style)))
    for part in scene.in_painting_order():
        check_time()
        if not isinstance(part, Item):
            xs, ys = zip(*part.ends)
            figure.add_artist(Line2D(xs, ys, lw=LINE_WIDTH, color=f"#{INK}", **common))
            continue
        style = part.style
        if style.form == "circle":
            figure.add_artist(Circle((part.x, part.y), part.width / 2, **paint(style)))
        elif part.polygon:
            figure.add_artist(Polygon(part.polygon, **paint(style)))
        elif style.is_painted:
            form = f"round,pad=0,rounding_size={CORNER_RADIUS}" if style.form == "rounded" else "square,pad=0"
            figure.add_artist(
                FancyBboxPatch((part.left, part.top), part.width, part.height, form, **paint(style))
            )
        for y, line in part.baselines():
            font: dict[str, Any] = {
                "color": f"#{style.ink}",
                "size": style.font_size,
                "horizontalalignment": "left" if style.flush_left else "center",
                "usetex": False,
                "parse_math": False,
            }
            figure.add_artist(Text(part.text_x, y, line, **font, **common))
    return figure
