"""Checks a bundle: a folder with a class and a certificate."""

import csv
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import Rejected
from ..model.table import Table
from .rules import check_claims


@cache
def read_cell(text: str) -> Any:
    """A number, text in JSON's quotes, any other text, or None if the cell is empty."""
    with suppress(ValueError):
        value = json.loads(text) if text[:1] in '"-0123456789' else text
        if isinstance(value, float) and repr(value) != text:
            raise Rejected(f"the cell {text} would be read as {value}")
        return value
    return text or None


def read_table(folder: Path) -> Table:
    with open(folder / "class.csv", encoding="utf-8", newline="") as file:
        (_, *concepts), *columns = zip(*(map(read_cell, row) for row in csv.reader(file)), strict=True)
    labels = [tuple(sorted(set(cells[1:]) - {None}, key=lambda y: (type(y) is str, y))) for cells in columns]
    code_of = [{None: -1} | {label: code for code, label in enumerate(own)} for own in labels]
    codes = np.array([list(map(code.get, cells[1:])) for code, cells in zip(code_of, columns)], np.int32).T
    if len({row.tobytes() for row in codes}) < len(codes):
        raise Rejected("two concepts are equal")
    return Table(codes, labels, [str(cells[0]) for cells in columns], list(map(str, concepts)))


def check_bundle(folder: Path, read_class: Any = read_table) -> int:
    """Prints the verdict, and returns 0 if every claim holds, or else 1."""
    try:
        H, certificate = read_class(folder), json.loads((folder / "certificate.json").read_bytes())
        if certificate["class_hash"] != H.digest or not (claims := check_claims(H, certificate["claims"])):
            raise Rejected("the certificate is not about this class")
        if any(claim.rule == "lrat" for claim in claims):
            from .clausal import proof_files

            files = proof_files(H.tabulated() if hasattr(H, "tabulated") else H, claims)
            if any((folder / name).read_bytes() != content for name, content in files):
                raise Rejected("a .cnf or .lrat file is not the one that was checked")
    except Exception as error:
        print(f"NOT VERIFIED: {error}")
        return 1
    print("verified:", "; ".join(map(str, claims)).replace(">= infinite", "= unbounded"))
    return 0
