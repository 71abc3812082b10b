"""A scene as a standalone LaTeX document. Its `tikzpicture` carries its own colours and styles."""

from __future__ import annotations

from collections.abc import Iterator

from dimcheck.render.latex import escaped, font_setup
from dimcheck.render.scene import CORNER_RADIUS, INK, LINE_WIDTH, Item, Scene, Style

MARK = rb"\\documentclass\[tikz,border=4pt\]\{standalone\}\s+\\usepackage\{iftex\}.*link/\.style="


def to_tikz(scene: Scene) -> str:
    styles = list(dict.fromkeys(part.style for parts in (scene.regions, scene.items) for part in parts))
    lines = [
        "\\documentclass[tikz,border=4pt]{standalone}",
        "\\usepackage{iftex}",
        *font_setup("".join(escaped(line) for item in scene.items for line in item.lines)),
        "\\begin{document}",
        f"\\begin{{tikzpicture}}[x=1pt, y=-1pt, line width={LINE_WIDTH}pt,",
        f"  link/.style={{draw={_colour(INK)}}},",
        *(f"  {option}," for style in styles for option in _styles(style)),
        "]",
    ]
    for style, loops in scene.regions:
        lines.append(f"\\path[{style.name} shape, line join=round] {' '.join(map(_closed, loops))};")
    for part in scene.in_painting_order():
        if isinstance(part, Item):
            lines += _item(part)
        else:
            lines.append(f"\\path[link] {' -- '.join(_point(*end) for end in part.ends)};")
    return "\n".join([*lines, "\\end{tikzpicture}", "\\end{document}\n"])


def _colour(rgb: str) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(rgb))


def _point(x: float, y: float) -> str:
    return f"({x:.1f},{y:.1f})"


def _closed(corners: list[tuple[float, float]]) -> str:
    return " -- ".join([*(_point(*corner) for corner in corners), "cycle"])


def _styles(style: Style) -> Iterator[str]:
    if style.is_painted:
        options = [f"fill={_colour(style.fill)}"] if style.fill else []
        options += [f"draw={_colour(style.outline)}"] if style.outline else []
        options += [f"rounded corners={CORNER_RADIUS:g}pt"] * (style.form == "rounded")
        yield f"{style.name} shape/.style={{{', '.join(options)}}}"
    font = f"\\fontsize{{{style.font_size:g}}}{{{style.font_size:g}}}\\selectfont"
    anchor = "base west" if style.flush_left else "base"
    yield f"{style.name} text/.style={{anchor={anchor}, inner sep=0, text={_colour(style.ink)}, font={font}}}"


def _item(item: Item) -> Iterator[str]:
    name = item.style.name
    if item.style.form == "circle":
        yield f"\\path[{name} shape] {_point(item.x, item.y)} circle[radius={item.width / 2:g}pt];"
    elif item.polygon:
        yield f"\\path[{name} shape] {_closed(item.polygon)};"
    elif item.style.is_painted:
        corners = _point(item.left, item.top), _point(item.right, item.bottom)
        yield f"\\path[{name} shape] {' rectangle '.join(corners)};"
    for y, line in item.baselines():
        yield f"\\node[{name} text] at {_point(item.text_x, y)} {{{escaped(line)}}};"
