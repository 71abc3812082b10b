"""Fuzzes the readers of tables, graphs and set systems."""

import io
import sys
from importlib import import_module
from unittest.mock import patch

if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["dimcheck.classes"]):
        for reader in ("delimited", "json_table", "npy", "edges", "sets", "arff", "dimacs"):
            import_module(f"dimcheck.formats.{reader}")

from dimcheck.classes.loading import load
from dimcheck.errors import DimcheckError
from dimcheck.formats.writing import to_json

MODES = [
    *(
        {"format": format}
        for format in ("csv", "tsv", "json", "npy", "edges", "sets", "adjlist", "arff", "col", "hgr")
    ),
    *({"header": header, "names": names} for header in (True, False, None) for names in (True, False, None)),
    {"concepts": "columns"},
    {"threshold": 0.5},
    {"as_labels": True, "skip": 1, "delimiter": " "},
    {"format": "json", "concepts": "columns", "threshold": 1},
    {"format": "npy", "threshold": 0.5, "undefined": 1e300},
    {"format": "edges", "open": True, "ignore_weights": True, "header": True},
    {"format": "edges", "delimiter": "]"},
    {"format": "sets", "delimiter": ","},
]
# Bytes from 128 up stand for whole words, which random letters would seldom spell.
WORDS = [
    *("concept", '"concepts":', '"instances":', "source target\n", "Total", "NA", "name", "null"),
    *("p edge 3 2\n", "p hs 3 2\n", "@attribute a {0,1}\n", "@data\n", "1/2", "1.00000000000000001"),
    *("0,1,2\n", "0,1\n", "a,b\n", "1 2\n", "[0,1]", "0.5", "1e308", "9" * 19, "# ", "é", "\xa0", "\ufeff"),
]
NPY = "{{'descr': '{}', 'fortran_order': False, 'shape': (2, 3), }}"
NPY_TYPES = ["<f8", "<f2", "<f16", ">i2", "|i1", "<u8", "|b1", "<U1", "|O"]


def _load(content: bytes, options: dict):
    with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(content))):
        return load("-", **options)


def check(data: bytes) -> None:
    """The first byte picks the format and the options. Whatever is read must survive being written."""
    options, content = MODES[data[0] % len(MODES)] if data else {}, data[1:]
    if options.get("format") != "npy":
        content = "".join(chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in content).encode()
    elif content and content[0] < 128:
        header = NPY.format(NPY_TYPES[content[0] % len(NPY_TYPES)]).encode()
        content = b"\x93NUMPY\x01\x00" + bytes([len(header), 0]) + header + content[1:] * 4
    try:
        H = _load(content, options)
    except DimcheckError as error:
        assert "\n" not in str(error)
        return
    assert _load(to_json(H).encode(), {"format": "json"}).rows() == H.rows()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
