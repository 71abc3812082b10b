"""Fuzzes hand-written trees: reading, completing and drawing. No tree may prove more than is true."""

import sys
from contextlib import suppress
from pathlib import Path

if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(
        include=["dimcheck.workbench", "dimcheck.structures", "dimcheck.checker"]
    ):
        import dimcheck.workbench.handwritten  # noqa: F401

from dimcheck import ConceptClass
from dimcheck.errors import InputError, Rejected
from dimcheck.render.notebook import witness_svg
from dimcheck.workbench.handwritten import claims_of, sketches
from dimcheck.workbench.written import parse_written

sys.path.insert(0, str(Path(__file__).parents[1]))
import brute

ROWS = [(1, 0, 1), (1, 1, 0), (0, 0, 1), (0, 1, 1), (2, None, 0)]
H = ConceptClass(ROWS)
TEMPLATES = [
    "",
    "indifferent\nx0 = 1\n  x2 = 0 -> h1\n  x2 = 1\nx0 = 0\n  x1 = 0\n  x1 = 1\n",
    "kind: lcl\nx0=0, x1=0\nx0=0, x1=1\nx0=1, x1=0\nx0=1, x1=1\n",
    "order: x0, x2, x1\nx0 = 1\n  x2 = 0\n  x2 = 1\nx0 = 0\n  x1 = 0\n  x1 = 1\n",
    '{"kind":"branching","shape":[1],"instances":["x0"],"labels":[0,1],"order":["x0"],"concepts":[null,"h0"]}',
    '{"shape":[1],"instances":["x0"],"labels":[0,1],"concepts":["h2","h0"],"indifferent":true,"rows":[[0],[1]]}',
    '{"claims":[{"kind":"ds","witness":{"instances":["x0"],"concepts":["h0","h2"],"rows":[[1],[0]]}}]}',
    '{"kind":"star","size":1,"instances":["x0"],"concepts":["h0","h2"],"rows":[[1],[0]]}',
]


def check(data: bytes) -> None:
    """The first three bytes choose a template and a stretch of it; the rest takes that stretch's place."""
    choice, start, length = data[:3].ljust(3, b"\0")
    template = TEMPLATES[choice % len(TEMPLATES)]
    text = template[:start] + data[3:].decode(errors="replace") + template[start + length :]
    with suppress(InputError):
        for _, witness in sketches(parse_written(text)):
            witness_svg(witness)
    with suppress(InputError, Rejected):
        for claim in claims_of(H, parse_written(text)):
            assert claim.side == "at_least" and claim.value <= brute.depth(ROWS, claim.kind)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
