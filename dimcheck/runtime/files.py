"""Writing files so that a failure leaves the old one whole."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dimcheck.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike, sparing: PathLike | None = None) -> None:
    """Refuses, before any work, an output that cannot be written or that is the input `sparing`."""
    if os.path.isdir(path) or not Path(path).resolve().parent.is_dir():
        raise InputError(
            f"cannot write {path}: {'it is a' if os.path.isdir(path) else 'there is no such'} folder"
        )
    if sparing is not None:
        source = "/dev/stdin" if sparing == "-" else os.path.expanduser(sparing)
        if os.path.isfile(path) and os.path.isfile(source) and os.path.samefile(path, source):
            raise InputError(f"{path} is the input; write to another file")


@contextmanager
def atomic_writer(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block finishes."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe, such as /dev/stdout, must be written to and not replaced.
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: PathLike, content: str | bytes) -> None:
    with atomic_writer(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
