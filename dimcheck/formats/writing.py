"""A class as CSV or JSON that reads back as the same class."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from dimcheck.errors import InputError
from dimcheck.formats.cell_text import AS_LABELS_CORNER, OWN_NAME, label_text, name_text
from dimcheck.model.exact import Label
from dimcheck.runtime.files import PathLike, check_writable, write_atomically
from dimcheck.tables.cells import SparseCells, row_blocks
from dimcheck.tables.coded_table import CodedTable

# Beyond what RFC 4180 asks: other separators, and starts that would make the line a comment or a fence.
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^[#`|]')


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _row_texts(
    H: CodedTable, text_of: Callable[[Label | None], str]
) -> Iterator[tuple[slice, list[list[str]]]]:
    """The text of every cell, a block of rows at a time."""
    texts = np.array([text_of(y) for column in H.labels for y in (None, *column)], object)
    zeros = np.cumsum([1] + [len(column) + 1 for column in H.labels[:-1]])
    for block in row_blocks(*H.cells.shape):
        yield block, texts[H.codes[block] + zeros].tolist()


def _is_beyond_doubt(H: CodedTable) -> bool:
    """Whether it has whole numbers under dimcheck's own names, which no check of the readers stops at."""
    is_whole = all(isinstance(label, int) for column in set(H.labels) for label in column)
    return is_whole and all(map(OWN_NAME.fullmatch, chain(H.instances, H.concepts)))


def _csv_blocks(H: CodedTable, delimiter: str, corner: str) -> Iterator[str]:
    yield delimiter.join([corner, *(_quoted(name_text(name)) for name in H.instances)]) + "\n"
    for block, rows in _row_texts(H, lambda label: _quoted(label_text(label))):
        names = (_quoted(name_text(name)) for name in H.concepts[block])
        yield "".join(f"{name}{delimiter}{delimiter.join(row)}\n" for name, row in zip(names, rows))


def _json_blocks(H: CodedTable) -> Iterator[str]:
    """The table with a line per concept, in pieces."""
    yield "{\n" + '  "as_labels": true,\n' * (not _is_beyond_doubt(H))
    yield f'  "instances": {_json(H.instances)},\n  "concepts": {{\n'
    for block, rows in _row_texts(H, _json):
        lines = (f"    {_json(name)}: [{', '.join(row)}]" for name, row in zip(H.concepts[block], rows))
        yield ",\n" * bool(block.start) + ",\n".join(lines)
    yield "\n  }\n}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def to_json(H: CodedTable) -> str:
    return "".join(_json_blocks(H))


def _reads_back(H: CodedTable, text: str, delimiter: str) -> bool:
    from dimcheck.formats.delimited import read
    from dimcheck.formats.options import Options
    from dimcheck.formats.settling import settled

    options = Options(format="tsv" if delimiter == "\t" else "csv")
    try:
        G = CodedTable.from_cells(*settled(read(text, options), options))
    except InputError:
        return False
    same_cells = isinstance(H.cells, SparseCells) or (G.labels, G.digest) == (H.labels, H.digest)
    return (
        same_cells and (G.instances, G.concepts) == (H.instances, H.concepts) and not set(text) & {"\r", "\0"}
    )


def to_csv(H: CodedTable, delimiter: str = ",") -> str:
    """The table with a header and names, which reads back with no option.

    Raises if a name or a label would not survive, such as one that ends in a space.
    """
    for corner in ("concept", AS_LABELS_CORNER):
        text = "".join(_csv_blocks(H, delimiter, corner))
        if _is_beyond_doubt(H) or _reads_back(H, text, delimiter):
            return text
    raise InputError("CSV would change a name or a label of this class, so write it as .json")


def check_class_file(path: PathLike) -> str:
    """The file's format. Call it before the work: it refuses a path that `write_class` would."""
    format = os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1][1:]
    if format not in ("csv", "tsv", "json"):
        raise InputError(f"cannot write {path}: a class is written as .csv, .tsv or .json")
    check_writable(path)
    return format


def write_class(H: CodedTable, path: PathLike) -> None:
    """Writes the format that the extension names, atomically."""
    format = check_class_file(path)
    content = (to_json(H) if format == "json" else to_csv(H, "\t" if format == "tsv" else ",")).encode()
    if os.fspath(path).lower().endswith(".gz"):
        import gzip

        content = gzip.compress(content, 6, mtime=0)
    write_atomically(path, content)
