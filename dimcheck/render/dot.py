"""A scene as a Graphviz graph. Its nodes are pinned, so plain `dot` draws the shared layout.

Graphviz has no free shapes, so regions are left out.
"""

from __future__ import annotations

from dimcheck.render.scene import INK, LINE_WIDTH, POINTS_PER_INCH, Item, Scene

MARK = rb"digraph witness \{\s+graph \[layout=neato, inputscale=72,"
# Graphviz reads backslash escapes and HTML entities in every label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_dot(scene: Scene) -> str:
    names = {item: f"{item.style.name}{index}" for index, item in enumerate(scene.items)}
    lines = [
        "digraph witness {",
        "  graph [layout=neato, inputscale=72, splines=line, outputorder=edgesfirst];",
        f'  node [shape=box, fixedsize=shape, margin=0, fontname="Helvetica", penwidth={LINE_WIDTH}];',
        f'  edge [tailport=s, headport=n, arrowhead=none, color="#{INK}", penwidth={LINE_WIDTH}];',
    ]
    for part in scene.in_painting_order():
        if isinstance(part, Item):
            lines.append(f"  {names[part]} [{_attributes(part, scene.height)}];")
        else:
            ports = " [tailport=c, headport=c]" * part.is_centred
            lines.append(f"  {names[part.first]} -> {names[part.second]}{ports};")
    return "\n".join([*lines, "}\n"])


def _attributes(item: Item, height: float) -> str:
    style = item.style
    # Graphviz paints edges before nodes, so a box that they cross is left unfilled.
    fill = None if style.behind else style.fill
    attributes = {
        "label": "\\n".join(line.translate(_ESCAPES) for line in item.lines),
        "pos": f"{item.x:.1f},{height - item.y:.1f}!",
        "width": f"{item.width / POINTS_PER_INCH:.3f}",
        "height": f"{item.height / POINTS_PER_INCH:.3f}",
        "shape": None if style.form in ("square", "rounded") else style.form,
        "style": ",".join(["filled"] * bool(fill) + ["rounded"] * (style.form == "rounded")) or None,
        "color": f"#{style.outline}" if style.outline else "transparent",
        "fillcolor": fill and f"#{fill}",
        "fontcolor": f"#{style.ink}" if item.lines else None,
        "fontsize": f"{style.font_size:g}" if item.lines else None,
    }
    return ", ".join(f'{key}="{value}"' for key, value in attributes.items() if value is not None)
