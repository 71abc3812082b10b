"""The folder in which a sweep keeps a certificate for each of its classes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dimcheck.errors import InputError
from dimcheck.runtime.files import PathLike
from dimcheck.runtime.outputs import Output
from dimcheck.structures.certificate import Certificate


def certificate_paths(folder: PathLike, parameter: str, values: Iterable[Any]) -> dict[Any, Path]:
    """A file such as n=3.json for each value. Makes the folder, and refuses files of any other sort."""
    paths, owners = {}, dict[str, Any]()
    for value in values:
        name = re.sub(r"[^\w=.+-]", "_", f"{parameter}={value}")[:100] + ".json"
        # Some file systems ignore case.
        if (other := owners.setdefault(name.casefold(), value)) is not value:
            raise InputError(f"the certificates of {other!r:.40} and {value!r:.40} would both be {name}")
        paths[value] = Path(folder, name)
    try:
        Path(folder).mkdir(exist_ok=True)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else str(error.strerror).lower()
        raise InputError(f"cannot make the folder {os.fspath(folder)}: {cause}") from None
    for path in paths.values():
        Output(path, "a certificate that dimcheck can read", Certificate.load)
    return paths
