import json
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from dimcheck.cli.main import main
from dimcheck.dimensions import OWN

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# These send POSIX signals, which Windows does not have.
_WITH_SIGNALS = ["runtime/test_cluster.py", "runtime/test_lost_work.py", "runtime/test_stopping.py"]
collect_ignore = _WITH_SIGNALS if sys.platform == "win32" else []


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def _no_own_kinds_left():
    yield
    OWN.clear()
