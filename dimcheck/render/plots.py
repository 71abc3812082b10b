"""Line and step charts, written to a file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dimcheck.errors import InputError, Undecided
from dimcheck.render.text import printable
from dimcheck.runtime.files import PathLike, atomic_writer
from dimcheck.runtime.outputs import Output, marked

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Format(NamedTuple):
    start: bytes
    """How matplotlib starts such a file. A paper that includes the plot starts otherwise."""
    maker: str
    """The key in the metadata that names the program."""
    undated: dict[str, None]


_FORMATS = {
    "png": _Format(rb"\x89PNG", "Software", {}),
    "svg": _Format(rb"<\?xml[^>]*>\s*<!DOCTYPE svg", "Creator", {"Date": None}),
    "pdf": _Format(rb"%PDF-1\.\d\n%\xac\xdc \xab\xba", "Creator", {"CreationDate": None}),
}
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dimcheck",
    "pdf.fonttype": 42,
}
_MARKERS = "osD^vP"
_MOST_MARKED_POINTS = 40


@dataclass(frozen=True)
class Series:
    """One line. NaN leaves a gap."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    """A lower and an upper edge, between which the chart is shaded."""
    steps: bool = False
    """Whether each value holds until the next x."""
    dashed: bool = False
    colour: int | None = None
    """An index into the palette, for lines that belong together; by default the line's own."""

    @property
    def exact_values(self) -> int:
        return len(self.x) if self.band is None else sum(not low < high for low, high in zip(*self.band))


def check_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError(
            'plots, PNG and PDF need matplotlib; in the dimcheck checkout, run: pip install ".[plot]"'
        )


def check_plot(path: PathLike, *inputs: object) -> Output[re.Match[bytes]]:
    """Call it before the work: it refuses what `save_plot` would, and the inputs."""
    if _format(path) not in _FORMATS:
        raise InputError(f"cannot plot to {path}: the name must end in .png, .svg or .pdf")
    check_matplotlib()
    mark = _FORMATS[_format(path)].start + rb".*dimcheck plot of (\d+) exact values"
    return Output(path, "a plot that dimcheck made", marked(mark), *inputs)


def _format(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def save_plot(
    path: PathLike,
    series: Sequence[Series],
    *,
    x_label: str,
    y_label: str,
    title: str = "",
    log_x: bool = False,
    log_y: bool = False,
    finished: bool = True,
) -> None:
    """Draws the series to a .png, .svg or .pdf file, atomically. All text comes out as typed.

    Work that is not `finished` raises Undecided rather than replace a plot of more exact values.
    """
    output, form = check_plot(path), _format(path)
    exact = sum(line.exact_values for line in series if not line.dashed)
    metadata = {_FORMATS[form].maker: f"dimcheck plot of {exact} exact values", **_FORMATS[form].undated}
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    with rc_context(_STYLE):  # type: ignore[arg-type, unused-ignore]
        figure = Figure(figsize=(6.4, 4), layout="constrained")
        axes = figure.add_subplot()
        for index, line in enumerate(series):
            _draw(axes, line, index)
        axes.set(xlabel=printable(x_label), ylabel=printable(y_label), title=printable(title))
        for axis, logarithmic, set_scale in (
            (axes.xaxis, log_x, axes.set_xscale),
            (axes.yaxis, log_y, axes.set_yscale),
        ):
            if logarithmic:
                set_scale("log", base=2)
                axis.set_major_formatter(StrMethodFormatter("{x:.10g}"))
            else:
                is_whole = axis is axes.yaxis or all(x % 1 == 0 for line in series for x in line.x)
                axis.set_major_locator(MaxNLocator("auto", integer=is_whole, steps=[1, 2, 5, 10]))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        if series:
            # Given outright, since matplotlib hides the names that it collects if they start with "_".
            axes.legend(axes.get_lines(), [printable(line.name) for line in series], frameon=False)
        with output.updating() as held:
            if held is not None and not finished and int(held[1]) > exact:
                raise Undecided(f"kept the fuller plot already in {path}")
            with atomic_writer(path) as file:
                figure.savefig(file, format=form, dpi=150, metadata=metadata)


def _draw(axes: Axes, line: Series, index: int) -> None:
    colour = f"C{index if line.colour is None else line.colour}"
    marked = not line.dashed and len(line.x) <= _MOST_MARKED_POINTS
    axes.plot(
        line.x,
        line.y,
        color=colour,
        drawstyle="steps-post" if line.steps else "default",
        linestyle="--" if line.dashed else "-",
        linewidth=1 if line.dashed else 1.6,
        marker=_MARKERS[index % len(_MARKERS)] if marked else "",
        markersize=4,
        markerfacecolor="none",
    )
    if line.band is not None:
        axes.fill_between(
            line.x, *line.band, color=colour, alpha=0.18, linewidth=0, step="post" if line.steps else None
        )
