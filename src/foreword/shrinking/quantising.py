"""Replacing log probabilities or back-off weights with a few levels of least squared error."""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.threads import over_range

# At or below this, ARPA files mean zero. Such values must not be averaged with real ones.
_NEXT_TO_ZERO = -99
_ROUNDS = 20
_FINE_BINS = 16  # For each level, in estimating the density.


def quantise(values: Array, bits: int, *, keeps_zero: bool = False) -> tuple[Array, Array]:
    """At most 2^bits rising levels, and the index of each value's. Few values are kept exactly."""
    distinct, counts = np.unique(values, return_counts=True)
    levels = distinct
    if len(distinct) > 1 << bits:
        is_real = distinct > _NEXT_TO_ZERO
        fixed = [*distinct[distinct == -np.inf], *distinct[~is_real & (distinct > -np.inf)][:1]]
        if keeps_zero and 0 in distinct:
            fixed.append(0)
            is_real &= distinct != 0
        free = _lloyd(distinct[is_real], counts[is_real], (1 << bits) - len(fixed))
        levels = np.unique(np.concatenate((fixed, free)).astype(np.float32))
    bounds = (levels[:-1].astype(np.float64) + levels[1:]) / 2
    codes = np.empty(len(values), np.uint32)

    def encode(first: int, last: int) -> None:
        codes[first:last] = np.searchsorted(bounds, values[first:last])

    over_range(encode, 0, len(values))
    return levels, codes


def _lloyd(values: Array, counts: Array, size: int) -> Array:
    """Lloyd's algorithm on sorted values, from cells that are equal in density^(1/3)."""
    if len(values) <= size:
        return values
    values = values.astype(np.float64)
    mass, moment = np.append(0, np.cumsum(counts)), np.append(0, np.cumsum(counts * values))
    edges = np.linspace(values[0], values[-1], _FINE_BINS * size + 1)
    spread = np.append(0, np.cumsum(np.cbrt(np.histogram(values, edges, weights=counts)[0])))
    bounds = np.interp(spread[-1] * np.arange(1, size) / size, spread, edges)
    for _ in range(_ROUNDS):
        cuts = np.unique(np.concatenate(([0], np.searchsorted(values, bounds), [len(values)])))
        means = np.diff(moment[cuts]) / np.diff(mass[cuts])
        levels = np.clip(means, values[cuts[:-1]], values[cuts[1:] - 1])  # Against rounding.
        bounds = (levels[:-1] + levels[1:]) / 2
    return np.asarray(levels)
