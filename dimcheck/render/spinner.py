"""Progress on a terminal."""

from __future__ import annotations

import threading

_QUIET_SECONDS = 0.5


class Spinner:
    """Shows the current activity on standard error. A quick command ends before rich is even imported."""

    def __init__(self) -> None:
        self._activity = "starting"
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def show(self, activity: str) -> None:
        self._activity = activity

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _spin(self) -> None:
        if self._stopped.wait(_QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as progress:
            task = progress.add_task(self._activity)
            while not self._stopped.wait(0.1):
                progress.update(task, description=self._activity)
