"""The formats: how each is recognised, which module reads it, and the options that it heeds."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from dimcheck.errors import InputError
from dimcheck.runtime.files import PathLike


class Format(NamedTuple):
    module: str
    """Its `read` takes the content and the options, and returns the parts of a class or a grid."""
    options: tuple[str, ...]
    extensions: tuple[str, ...] = ()
    """Besides its name."""
    announcement: bytes | None = None
    """A pattern for the start of a file that can be of no other format."""
    is_binary: bool = False


_GRID = ("concepts", "threshold", "as_labels", "as_numbers", "undefined", "drop")
_SHEET = (*_GRID, "blank", "header", "names", "skip")
_LINES = ("delimiter", "skip", "encoding")
_GRAPH = ("open", "ignore_weights", "undirected", "encoding")
_COMMENTS = rb"(?:\s++|[%#].*+|c(?!\S).*+)*+"

FORMATS = {
    "csv": Format("delimited", (*_SHEET, *_LINES, "comments"), ("",)),
    "tsv": Format("delimited", (*_SHEET, *_LINES, "comments"), ("tab",)),
    "xlsx": Format(
        "workbooks", (*_SHEET, "sheet"), ("ods",), rb"PK\x03\x04(?!(?s:.{26})\w+\.npy)", is_binary=True
    ),
    "parquet": Format("parquet", (*_GRID, "blank"), (), rb"PAR1[\x00-\x08\x0e-\x1f]", is_binary=True),
    "json": Format("json_table", (*_GRID, "encoding")),
    "npy": Format("npy", _GRID, (), rb"\x93NUMPY", is_binary=True),
    "arff": Format("arff", (*_GRID, "encoding"), (), rb"(?:\s++|%.*+)*+(?i:@relation)\s"),
    "mtx": Format("matrix_market", (*_GRID, *_GRAPH), (), rb"\s*(?i:%%?MatrixMarket)"),
    "edges": Format(
        "edges",
        (*_LINES, *_GRAPH, "header", "names", "bipartite"),
        ("edgelist", "el"),
        rb"\s*% *bip(?:\s+\w+)?[ \t\r]*\n",
    ),
    "adjlist": Format("edges", (*_LINES, *_GRAPH)),
    "dimacs": Format(
        "dimacs", _GRAPH, ("col", "clq", "gr"), _COMMENTS + rb"p[ \t]+[a-z]{2,}[ \t]+\d+[ \t]+\d+[ \t\r]*\n"
    ),
    "graph6": Format("networks", _GRAPH, ("g6",), rb">>graph6<<"),
    "graphml": Format("networks", _GRAPH, (), rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?s:.*?)-->\s*)?<graphml"),
    "gml": Format("networks", _GRAPH, (), rb"(?:\s++|#.*+|(?:Creator|Version)\s.*+)*+graph\s*\[\s"),
    "sets": Format("sets", (*_LINES, "header", "as_labels"), ("dat",)),
    "hgr": Format("dimacs", ("encoding",)),
    "toml": Format("", ("encoding",)),
}
_UNREAD = {
    "Pajek": rb"(?:\s++|%.*+)*+\*(?i:vertices|network)\s",
    "sparse6": rb">>sparse6<<",
    "digraph6": rb">>digraph6<<",
    "XML that is not GraphML": rb"\s*<\?xml",
    "an archive of numpy arrays": rb"PK\x03\x04",
    "an old Excel workbook": rb"\xd0\xcf\x11\xe0",
}
_ANNOUNCEMENT_BYTES = 2**16


def format_named(path: PathLike, given: str | None = None) -> str | None:
    """The format that was asked for, or else the one that the extension names, if any."""
    extension = os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]
    wanted = (given or extension).lower().removesuffix(".gz").lstrip(".")
    name = next((name for name, format in FORMATS.items() if wanted in (name, *format.extensions)), None)
    if given and not name:
        raise InputError(f"there is no format {given!r}; give --format with one of {', '.join(FORMATS)}")
    # hMETIS' files are set systems, and only their extension says that the first line is no set.
    return "hgr" if (name, extension) == ("sets", ".hgr") else name


def format_of(data: bytes, named: str | None) -> str:
    """The format that the content announces, whatever it was named."""
    start = data[:_ANNOUNCEMENT_BYTES].removeprefix(b"\xef\xbb\xbf")
    for name, format in FORMATS.items():
        if format.announcement and re.match(format.announcement, start):
            return name
    for name, announcement in _UNREAD.items():
        if re.match(announcement, start):
            raise InputError(f"it is {name}, which is not read; save it as one of {', '.join(FORMATS)}")
    if named is None:
        raise InputError(f"the extension names no format; give --format with one of {', '.join(FORMATS)}")
    return named
