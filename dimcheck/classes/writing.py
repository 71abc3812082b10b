"""A class as CSV or JSON that reads back as the same class."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator

import numpy as np

from dimcheck.classes.cells import SparseCells, row_blocks
from dimcheck.classes.labels import Label
from dimcheck.classes.readers.cell_text import label_text, name_text
from dimcheck.classes.readers.options import Options
from dimcheck.classes.table import ConceptClass
from dimcheck.errors import InputError
from dimcheck.runtime.files import PathLike, check_writable, write_atomically

# Beyond what RFC 4180 asks: other separators, and starts that would make the line a comment or a fence.
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^[#`|]')


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _row_texts(
    H: ConceptClass, text_of: Callable[[Label | None], str]
) -> Iterator[tuple[slice, list[list[str]]]]:
    """The text of every cell, a block of rows at a time."""
    texts = np.array([text_of(y) for column in H.labels for y in (None, *column)], object)
    zeros = np.cumsum([1] + [len(column) + 1 for column in H.labels[:-1]])
    for block in row_blocks(*H.cells.shape):
        yield block, texts[H.codes[block] + zeros].tolist()


def csv_blocks(H: ConceptClass, delimiter: str = ",") -> Iterator[str]:
    """The table with a header and names, in pieces of whole lines."""
    yield delimiter.join(["concept", *(_quoted(name_text(name)) for name in H.instances)]) + "\n"
    for block, rows in _row_texts(H, lambda label: _quoted(label_text(label))):
        names = (_quoted(name_text(name)) for name in H.concepts[block])
        yield "".join(f"{name}{delimiter}{delimiter.join(row)}\n" for name, row in zip(names, rows))


def json_blocks(H: ConceptClass) -> Iterator[str]:
    """The table with a line per concept, in pieces."""
    # The reader may take text and fractions for slips or scores, unless the file says that they are meant.
    plain = all(isinstance(label, int) for column in set(H.labels) for label in column)
    yield "{\n" + '  "as_labels": true,\n' * (not plain)
    yield f'  "instances": {_json(H.instances)},\n  "concepts": {{\n'
    for block, rows in _row_texts(H, _json):
        lines = (f"    {_json(name)}: [{', '.join(row)}]" for name, row in zip(H.concepts[block], rows))
        yield ",\n" * bool(block.start) + ",\n".join(lines)
    yield "\n  }\n}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def to_json(H: ConceptClass) -> str:
    return "".join(json_blocks(H))


def to_csv(H: ConceptClass, delimiter: str = ",") -> str:
    """The table as CSV. Raises if a name or a label would not survive, such as one that ends in a space."""
    from dimcheck.classes.readers.delimited import read

    text = "".join(csv_blocks(H, delimiter))
    try:
        G = read(text, Options(delimiter=delimiter))
    except InputError as error:
        raise InputError(f"this class would not read back from CSV, so write it as .json: {error}") from None
    same_cells = isinstance(H.cells, SparseCells) or (G.labels, G.digest) == (H.labels, H.digest)
    if not same_cells or (G.instances, G.concepts) != (H.instances, H.concepts) or set(text) & {"\r", "\0"}:
        raise InputError("CSV would change a name or a label of this class, so write it as .json")
    return text


def check_class_file(path: PathLike) -> str:
    """The file's format. Call it before the work: it refuses a path that `write_class` would."""
    format = os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1][1:]
    if format not in ("csv", "tsv", "json"):
        raise InputError(f"cannot write {path}: a class is written as .csv, .tsv or .json")
    check_writable(path)
    return format


def write_class(H: ConceptClass, path: PathLike) -> None:
    """Writes the format that the extension names, atomically."""
    format = check_class_file(path)
    content = (to_json(H) if format == "json" else to_csv(H, "\t" if format == "tsv" else ",")).encode()
    if os.fspath(path).lower().endswith(".gz"):
        import gzip

        content = gzip.compress(content, 6, mtime=0)
    write_atomically(path, content)
