"""A stable counting sort on every core."""

import numpy as np

from foreword.runtime.arrays import Array, index_type
from foreword.runtime.intrinsics import prefetch
from foreword.runtime.jit import kernel
from foreword.runtime.threads import PIECE, in_parallel, pieces, thread_count

_AHEAD = 32


def sort_by(keys: Array, key_count: int, values: Array, out: Array) -> Array:
    """Write `values` to `out` in the order of `keys`. Returns where each key's run starts."""
    # Each share of the input has a tally of its own, so there are few shares if keys are many.
    share_count = max(1, min(thread_count(), len(keys) // PIECE, 4 * len(keys) // (key_count + 1)))
    shares = [slice(*ends) for ends in pieces(0, len(keys), len(keys) // share_count + 1)]
    cursors = np.zeros((len(shares), key_count), index_type(len(keys)))
    starts = np.empty(key_count + 1, cursors.dtype)
    indices = range(len(shares))
    list(in_parallel(lambda i: tally(keys[shares[i]], cursors[i]), indices))
    _tallies_to_cursors(cursors, starts)
    list(
        in_parallel(lambda i: _place(keys[shares[i]], values[shares[i]], cursors[i], out), indices)
    )
    return starts


@kernel
def tally(keys: Array, totals: Array) -> None:
    """totals[key] += 1 for each key."""
    for index in range(len(keys)):
        prefetch(totals, keys[min(index + _AHEAD, len(keys) - 1)])
        totals[keys[index]] += 1


@kernel
def gather(values: Array, indices: Array, out: Array) -> None:
    """out = values[indices], which NumPy does slowly and after widening the indices."""
    for place in range(len(indices)):
        prefetch(values, indices[min(place + 2 * _AHEAD, len(indices) - 1)])
        out[place] = values[indices[place]]


@kernel
def _tallies_to_cursors(cursors: Array, starts: Array) -> None:
    total = 0
    for key in range(cursors.shape[1]):
        starts[key] = total
        for share in range(len(cursors)):
            size = cursors[share, key]
            cursors[share, key] = total
            total += size
    starts[-1] = total


@kernel
def _place(keys: Array, values: Array, cursors: Array, out: Array) -> None:
    last = len(keys) - 1
    for index in range(len(keys)):
        prefetch(cursors, keys[min(index + 2 * _AHEAD, last)])
        prefetch(out, cursors[keys[min(index + _AHEAD, last)]])
        out[cursors[keys[index]]] = values[index]
        cursors[keys[index]] += 1
