"""What a user can tell the readers."""

from __future__ import annotations

from typing import NamedTuple


class Options(NamedTuple):
    """The keyword arguments of `load`, which explains each."""

    format: str = "csv"
    header: bool | None = None
    names: bool | None = None
    concepts: str = "rows"
    open: bool = False
    threshold: float | None = None
    as_labels: bool = False
    undefined: tuple[str, ...] = ()
    delimiter: str | None = None
    skip: int | None = None
    encoding: str | None = None
    ignore_weights: bool = False

    @property
    def is_delimited(self) -> bool:
        return self.format in ("csv", "tsv")
