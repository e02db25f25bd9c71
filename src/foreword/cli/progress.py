"""Progress bars, for jobs that keep someone at a terminal waiting."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from foreword.cli.output import visible
from foreword.runtime.progress import Advance, watching

if TYPE_CHECKING:
    from rich.progress import Progress

# A job that ends sooner shows no bar, and does not wait for Rich to be imported.
QUIET_SECONDS = 0.5


class _Bars:
    """A bar for each open stage. Stages may overlap, and close in any order."""

    def __init__(self) -> None:
        self._is_showing = False

    @contextmanager
    def stage(self, label: str, total: int | None) -> Iterator[Advance]:
        task, done = None, 0

        def advance(steps: int) -> None:
            nonlocal task, done
            done += steps
            if task is not None:
                self._display.update(task, completed=done)
            elif time.monotonic() >= self._due:
                task = self._display.add_task(visible(label), total=total, completed=done)
                self._is_showing = True
                self._display.start()

        advance(0)
        try:
            yield advance
        finally:
            if task is not None:
                self._display.remove_task(task)
                if not self._display.tasks:
                    self.hide()

    def hide(self) -> None:
        if self._is_showing:
            self._is_showing = False
            self._display.stop()

    @cached_property
    def _due(self) -> float:
        return time.monotonic() + QUIET_SECONDS

    @cached_property
    def _display(self) -> "Progress":
        from rich import progress
        from rich.console import Console

        return progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )


@contextmanager
def progress_bars() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    bars = _Bars()
    try:
        with watching(bars.stage):
            yield
    finally:
        bars.hide()  # A failure can leave a generator's stage open.


def rows_as_progress() -> AbstractContextManager[None]:
    """For a command that prints as it goes: no bars among the rows on a terminal."""
    if sys.stdout.isatty():
        return watching(lambda label, total: nullcontext(lambda steps: None))
    return nullcontext()
