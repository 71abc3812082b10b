"""A file's bytes, text and lines, within the limits and the deadline."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from dimcheck.clock import check_time
from dimcheck.errors import DimcheckError, InputError
from dimcheck.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, MAX_LINES, MAX_UNPACKED_BYTES
from dimcheck.runtime.files import PathLike

_CHUNK = 2**18


def shown(value: object) -> str:
    """A user's value for a message: quoted, escaped and short."""
    text = repr(value)
    return text if len(text) <= 40 else f"{text[:37]}..."


def origin_of(source: PathLike) -> str:
    """How a message names the file."""
    name = "standard input" if source == "-" else os.fspath(source)
    return name if name.isprintable() else repr(name)


@contextmanager
def errors_about(source: PathLike) -> Iterator[None]:
    """Puts the file's name in front of the input errors that the block raises."""
    name = origin_of(source)
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}{',' if str(error).startswith('line ') else ':'} {error}") from None
    except MemoryError:
        raise InputError(f"{name}: too large for the memory that is available") from None


@contextmanager
def through_library(module: str, format: str) -> Iterator[Any]:
    """Gives a module of the extra `formats`. Whatever it raises means that the file is not of the format."""
    try:
        library = import_module(module)
    except ImportError:
        raise InputError(
            f'reading {format} needs {module}: run pip install ".[formats]" in dimcheck\'s folder'
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):
            yield library
    except (DimcheckError, MemoryError):
        raise
    except Exception as error:
        cause = "".join(filter(str.isprintable, " ".join(str(error).split())))
        raise InputError(f"not valid {format}: {cause[:200] or type(error).__name__}") from None


def _drained(stream: Any, is_too_long: Callable[[int], bool], excess: str) -> bytes:
    held = io.BytesIO()
    while chunk := stream.read1(_CHUNK * 16):
        check_time()
        held.write(chunk)
        if is_too_long(held.tell()):
            raise InputError(excess)
    return held.getvalue()


def _read_up_to(stream: Any, limit: int, known_size: int = 0) -> bytes:
    excess = f"larger than the limit of {limit // 2**20:,} MiB"
    return _drained(stream, lambda size: max(size, known_size) > limit, excess)


def _unpacked(data: bytes) -> bytes:
    import gzip
    import zlib

    packed = io.BytesIO(data)
    # The trailer has the size of the last member, modulo 2^32 (RFC 1952).
    stated = int.from_bytes(data[-4:], "little")

    def is_too_long(size: int) -> bool:
        """Unless the trailer vouches for the size, the rate so far tells it long before the limit does."""
        if size <= stated <= MAX_UNPACKED_BYTES or size <= MAX_UNPACKED_BYTES // 16:
            return False
        return size * len(data) > MAX_UNPACKED_BYTES * packed.tell()

    excess = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MiB; unpack it first"
    try:
        return _drained(gzip.GzipFile(fileobj=packed), is_too_long, excess)
    except (OSError, EOFError, zlib.error):
        raise InputError("the gzip data is damaged or cut short") from None


def read_bytes(source: PathLike) -> bytes:
    """The content of a file, or of standard input for `-`, unpacked if it is gzipped."""
    try:
        if source == "-":
            if sys.stdin is None:
                raise InputError("it is closed")
            data = _read_up_to(sys.stdin.buffer, MAX_UNPACKED_BYTES)
        else:
            with open(os.path.expanduser(source), "rb") as file:
                size = os.fstat(file.fileno()).st_size
                data = _read_up_to(file, MAX_FILE_BYTES if size else MAX_UNPACKED_BYTES, size)
    except OSError as error:
        raise InputError(str(error.strerror or error).lower()) from None
    return _unpacked(data) if data.startswith(b"\x1f\x8b") else data


def decoded(data: bytes, encoding: str | None = None) -> str:
    """The text, with every line ending in a plain newline."""
    advice = "save it as UTF-8, or give --encoding (such as cp1252 or utf-16)"
    try:
        text = data.decode(encoding or "utf-8-sig")
    except LookupError:
        raise InputError(f"there is no text encoding {shown(encoding)}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line}: not {encoding or 'UTF-8'} text; {advice}") from None
    del data
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line}: a NUL character, so this is not plain text; {advice}")
    check_time()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > MAX_LINES and text.count("\n") > MAX_LINES:
        raise InputError(f"more than the limit of {MAX_LINES:,} lines")
    return text.removeprefix("\ufeff")


def chunks(text: str, start: int = 0) -> Iterator[str]:
    """Runs of whole lines, without the last newline. The deadline is checked before each."""
    while start < len(text):
        check_time()
        end = text.find("\n", start + _CHUNK)
        end = len(text) if end < 0 else end
        if end - start > MAX_LINE_CHARACTERS:
            raise InputError(f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
        yield text[start:end]
        start = end + 1


def numbered_lines(text: str, skip: int | None = None) -> Iterator[tuple[int, str]]:
    """Each line after the first `skip`, with its number counted from 1."""
    done = 0
    for chunk in chunks(text):
        lines = chunk.split("\n")
        first = max((skip or 0) - done, 0)
        yield from enumerate(lines[first:], done + first + 1)
        done += len(lines)
