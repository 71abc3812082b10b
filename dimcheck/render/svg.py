"""A scene as SVG. It has no style sheet and no ids, so that several can share a notebook's page."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from dimcheck.render.scene import CORNER_RADIUS, INK, LINE_WIDTH, Item, Scene, Style

MARK = rb'<svg xmlns="[^>]* font-family="Helvetica, Arial, sans-serif" text-anchor="middle" stroke-width='


def to_svg(scene: Scene) -> str:
    width, height = f"{scene.width:.1f}", f"{scene.height:.1f}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" text-anchor="middle" '
        f'stroke-width="{LINE_WIDTH}">',
        f'<rect width="{width}" height="{height}" fill="#FFFFFF"/>',
    ]
    for style, loops in scene.regions:
        path = "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in loop) + "Z" for loop in loops)
        lines.append(f'<path d="{path}" {_paint(style)} stroke-linejoin="round"/>')
    for part in scene.in_painting_order():
        if isinstance(part, Item):
            lines += _item(part)
        else:
            path = "L".join(f"{x:.1f} {y:.1f}" for x, y in part.ends)
            lines.append(f'<path d="M{path}" stroke="#{INK}"/>')
    return "\n".join([*lines, "</svg>\n"])


def _paint(style: Style) -> str:
    fill = f"#{style.fill}" if style.fill else "none"
    return f'fill="{fill}"' + (f' stroke="#{style.outline}"' if style.outline else "")


def _item(item: Item) -> Iterator[str]:
    style, paint = item.style, _paint(item.style)
    if style.form == "circle":
        yield f'<circle cx="{item.x:.1f}" cy="{item.y:.1f}" r="{item.width / 2:g}" {paint}/>'
    elif item.polygon:
        yield f'<polygon points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in item.polygon)}" {paint}/>'
    elif style.is_painted:
        size = f'width="{item.width:.1f}" height="{item.height:.1f}"'
        corners = f' rx="{CORNER_RADIUS:g}"' * (style.form == "rounded")
        yield f'<rect x="{item.left:.1f}" y="{item.top:.1f}" {size}{corners} {paint}/>'
    for y, line in item.baselines():
        font = f'font-size="{style.font_size:g}" fill="#{style.ink}"' + ' xml:space="preserve"' * (
            "  " in line
        )
        font += ' text-anchor="start"' * style.flush_left
        yield f'<text x="{item.text_x:.1f}" y="{y:.1f}" {font}>{escape(line, quote=False)}</text>'
