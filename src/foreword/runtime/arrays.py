"""Arrays as kernels want them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

CACHE_LINE = 64
NARROW_LIMIT = 2**32 - 1


def index_type(size: int) -> DTypeLike:
    """The type that can index `size` items. Wide is signed: Numba sums uint64 and int as floats."""
    return np.uint32 if size < NARROW_LIMIT else np.int64


def frozen(array: Array) -> Array:
    """A read-only view. Mapped arrays are read-only, and a kernel compiles once for each kind."""
    view = array.view()
    view.flags.writeable = False
    return view


def aligned(size: int, dtype: DTypeLike) -> Array:
    """An uninitialised array that starts on a cache line, as those in a model file do."""
    length = size * np.dtype(dtype).itemsize
    memory = np.empty(length + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + length].view(dtype)


def running_total(sizes: Array | list[int]) -> Array:
    """[2, 3] gives [0, 2, 5]: where each of several runs starts, then where the last ends."""
    totals = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=totals[1:])
    return totals


class Column:
    """An array that grows at its end. Room that is reserved but never filled costs no memory."""

    def __init__(self, dtype: DTypeLike, room: int = 0) -> None:
        self._memory = aligned(room, dtype)
        self.size = 0

    @property
    def values(self) -> Array:
        return self._memory[: self.size]

    def grow(self, count: int) -> Array:
        """Add `count` uninitialised items, and return them."""
        if self.size + count > len(self._memory):
            larger = aligned(max(self.size + count, 2 * self.size), self._memory.dtype)
            larger[: self.size] = self.values
            self._memory = larger
        self.size += count
        return self._memory[self.size - count : self.size]

    def extend(self, values: Array) -> None:
        self.grow(len(values))[:] = values

    def replace(self, values: Array) -> None:
        """Take new contents, and their type. Views of the old ones stay as they were."""
        self._memory, self.size = aligned(len(self._memory), values.dtype), 0
        self.extend(values)
