"""Fuzzes catalogue entries."""

import sys
from contextlib import suppress

if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["dimcheck.classes"]):
        import dimcheck.classes.catalogue  # noqa: F401

from dimcheck.classes.catalogue import FAMILIES, parse_entry
from dimcheck.errors import DimcheckError

NAMES = [f"{name}:" for name in FAMILIES]
WORDS = sorted({f"{p.name}=" for family in FAMILIES.values() for p in family.parameters} | {"none", "٣", "²"})


def check(data: bytes) -> None:
    """The first byte may pick a family, and bytes from 128 up stand for whole words."""
    start = NAMES[data[0] % len(NAMES)] if data and data[0] >= 32 else ""
    text = start + "".join(chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in data[1:])
    with suppress(DimcheckError):
        entry = parse_entry(text)
        assert parse_entry(str(entry)) == entry
        if entry.family.cells(**entry.arguments()) < 20_000:
            assert len(entry.build()) > 0


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
