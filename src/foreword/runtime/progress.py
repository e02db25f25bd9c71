"""How long jobs report progress to whoever is watching."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Watcher = Callable[[str, int | None], AbstractContextManager[Advance]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def stage(label: str, total: int | None) -> AbstractContextManager[Advance]:
    """Open a stage of `total` steps (None if unknown). Call what it yields with the steps done."""
    watcher = _watcher.get()
    return watcher(label, total) if watcher else nullcontext(lambda steps: None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send the stages that this thread opens to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
