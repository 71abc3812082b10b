"""A table of depths as a .csv, .md or .tex file, which is written when the work is done."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dimcheck.errors import InputError, Undecided
from dimcheck.render.tables import DepthTable
from dimcheck.runtime.cache import read_cached, record_of, write_cached
from dimcheck.runtime.files import PathLike, write_atomically
from dimcheck.runtime.outputs import Output

_MOST_BYTES = 2**24
# Earlier releases wrote "infinite", or its symbol, for "unbounded".
_EXACT_CELL = re.compile(r"[,|&] *(?:[\d/]+|unbounded|infinite|\$\\infty\$) *(?=[,|&\\\n])")


class _Form(NamedTuple):
    write: Callable[[DepthTable], str]
    pattern: str
    """For the whole of such a file, so that one to which its owner has added text is not replaced."""


_FORMS = {
    ".csv": _Form(DepthTable.csv, r"CORNER,concepts,instances,.*\n(?:.*,[\d/.?a-z]+\n)*+"),
    ".md": _Form(
        DepthTable.markdown, r"\| CORNER *\| +concepts \| +instances \|.*\n(?:\|.*\|\n)++(?:\nHere .*\.\n)?"
    ),
    ".tex": _Form(
        DepthTable.latex,
        r"% A table by dimcheck.*\n(?: *\\(?:if|If|else|fi|usepackage|dimcheck).*\n)++"
        r"\\begin\{tabular\}.*\n(?:\\hline\n|.*\\\\\n)++\\end\{tabular\}\n\\dimcheckend\n",
    ),
}


class TableFile:
    """Make it before the work, for it refuses a path that holds anything but such a table.

    The cache folder keeps what was last written, so that an edit is noticed even if it keeps the form.
    """

    def __init__(self, path: PathLike, corner: str, *inputs: object) -> None:
        self._name, self._corner = os.fspath(path), corner
        if (ending := Path(path).suffix.lower()) not in _FORMS:
            raise InputError(f"cannot write {self._name}: the name must end in .csv, .md or .tex")
        self._form = _FORMS[ending]
        self._output = Output(path, "a table as this command left it", self._read, *inputs)

    def _read(self, path: Path) -> str:
        text = path.read_text("utf-8", "replace") if path.stat().st_size <= _MOST_BYTES else ""
        corner = re.escape(self._corner).replace("_", r"\\?_")
        if not re.fullmatch(self._form.pattern.replace("CORNER", corner), text):
            raise InputError(f"{path} is something else")
        if read_cached(record_of(path, "table")) not in (None, text.encode()):
            raise InputError(f"{path} was edited")
        return text

    def write(self, table: DepthTable, is_finished: bool) -> None:
        text = self._form.write(table)
        with self._output.updating() as held:
            if held and not is_finished and len(_EXACT_CELL.findall(held)) > len(_EXACT_CELL.findall(text)):
                raise Undecided(f"kept {self._name} as it is, since it has more exact values than this run")
            write_atomically(self._output.path, text)
            if not self._output.is_stream:
                write_cached(record_of(self._output.path, "table"), text.encode())
