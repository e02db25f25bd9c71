"""Running kernels on every core.

Each call makes its own pool, so forking and concurrent callers are safe. Work goes out in short
pieces from Python, so Ctrl-C is prompt.
"""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from foreword.errors import ForewordError

Item = TypeVar("Item")
Result = TypeVar("Result")

PIECE = 1 << 19


def thread_count() -> int:
    """FOREWORD_THREADS, or else the cores that this process may use."""
    if setting := os.environ.get("FOREWORD_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise ForewordError(f"FOREWORD_THREADS is {setting!r}; set it to 1 or more.")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in order, reading only a few items ahead of the results taken."""
    remaining = iter(items)
    first = list(itertools.islice(remaining, 2))
    remaining = itertools.chain(first, remaining)
    if len(first) < 2 or (threads := thread_count()) == 1:
        yield from map(function, remaining)
        return
    pool = ThreadPoolExecutor(threads, "foreword")
    try:
        running: deque[Future[Result]] = deque()
        for item in remaining:
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def pieces(start: int, stop: int, size: int = PIECE) -> list[tuple[int, int]]:
    """Cut range(start, stop) into (start, stop) pairs. The cuts ignore the thread count."""
    return [(first, min(first + size, stop)) for first in range(start, stop, size)]


def over_range(
    function: Callable[[int, int], Result], start: int, stop: int, size: int = PIECE
) -> list[Result]:
    """Call function(first, last) on each piece of range(start, stop)."""
    return list(in_parallel(lambda piece: function(*piece), pieces(start, stop, size)))
