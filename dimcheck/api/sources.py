"""What the library's functions take as a class."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from dimcheck.classes.table import ConceptClass

Source = ConceptClass | str | os.PathLike[str] | Iterable[Any]


def as_class(source: Source) -> ConceptClass:
    """A class as it is, a file or a catalogue entry loaded, or rows made into a class."""
    if isinstance(source, ConceptClass):
        return source
    if isinstance(source, str | os.PathLike):
        from dimcheck.classes.loading import load

        return load(source)
    return ConceptClass(source)
