"""Feeds bytes to the readers of `play --sequence` and `play --process`."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import dimcheck
from dimcheck.api.games import play

H = dimcheck.ConceptClass([[0, 0.5, "a"], [1, 2, "b"], [1, None, "a"]], ["a", "b", "1"])
HEADERS = b"", b"instance,label\n", b"instance,probability\n", b"from,to,probability\n"


def check(data: bytes) -> None:
    if not data:
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.csv"
        path.write_bytes(HEADERS[data[0] % len(HEADERS)] + data[1:])
        for options in ({"sequence": path}, {"process": path, "rounds": 4}):
            with suppress(dimcheck.InputError):
                play(H, ["halving", "squint"], **options)


if __name__ == "__main__":
    import atheris

    atheris.instrument_all()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
