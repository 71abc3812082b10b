"""Classes that are given by a formula. They have no peer."""

from __future__ import annotations

import json
from pathlib import Path

from measure import DIMCHECK, library_seconds, print_table, run

_INSTANCES = Path(__file__).parent.parent / "instances"
_SPACE, _PLANE, _LINE = '{ x = "real[n]" }', '{ x = "real[2]" }', '{ x = "real" }'
_AFFINE = '{ w = "real[n]", b = "real" }'
_FAMILIES = [
    ("halfspaces", "vc", (2, 6), _SPACE, _AFFINE, "w @ x >= b"),
    ("balls", "vc", (2, 6), _SPACE, _AFFINE, "sum((p - c)**2 for p, c in zip(x, w)) <= b*b"),
    ("unions of intervals", "vc", (2, 4), _LINE, '{ e = "real[n][2]" }', "any(a <= x <= b for a, b in e)"),
    ("polygons", "vc", (3, 4), _PLANE, '{ W = "real[n][3]" }', "all(w[:2] @ x <= w[2] for w in W)"),
    ("three linear scores", "natarajan", (2,), _SPACE, '{ W = "real[3][n]" }', "argmax(W @ x)"),
    ("threshold functions of bits", "vc", (4,), '{ x = "bool[n]" }', _AFFINE, "w @ x >= b"),
]
_UNIVERSAL = [
    ("natural-thresholds", 20),
    ("example-3-1", "101101,3"),
    ("real-thresholds", None),
    ("example-3-3", None),
]


def report_depths(scratch: Path) -> None:
    rows: list[list[object]] = []
    for name, kind, sizes, instance, concept, label in _FAMILIES:
        for n in sizes:
            path = scratch / "class.toml"
            path.write_text(f'n = {n}\ninstance = {instance}\nconcept = {concept}\nlabel = "{label}"\n')
            timing = run(DIMCHECK, "depth", path, "--kind", kind, "--json")
            library = library_seconds("dimcheck.depth", f"dimcheck.depth({str(path)!r}, {kind!r})")
            (result,) = json.loads(timing.output)["results"]
            value = " to ".join(map(str, dict.fromkeys([result["lower"], result["upper"]])))
            rows.append([f"{name}, n = {n}", kind, value, timing, f"{library:.2f}"])
    print_table("Formulas", ["class", "kind", "value", "command line (s)", "library (s)"], rows)


def report_universal() -> None:
    rows: list[list[object]] = []
    for name, target in _UNIVERSAL:
        path = str(_INSTANCES / f"{name}.toml")
        timing = run(DIMCHECK, "play", path, "--universal", *["--target", target] * (target is not None))
        library = library_seconds(
            "dimcheck.play", f"dimcheck.play({path!r}, universal=True, target={target!r})"
        )
        rows.append([name, timing, f"{library:.2f}"])
    print_table("`play --universal`, 1,000 rounds", ["class", "command line (s)", "library (s)"], rows)
