"""Replacing log probabilities or back-off weights with a few levels of least squared error."""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.threads import over_range

# At or below this, ARPA files mean zero. Such values must not be averaged with real ones.
_NEXT_TO_ZERO = -99
_ROUNDS = 20
_BINS_A_LEVEL = 32


def quantise(values: Array, weights: Array, bits: int, exact: Array) -> tuple[Array, Array]:
    """At most 2^bits rising levels, `exact` among them, and the index of each value's.

    Each value's error counts by its weight, which is above 0. Few enough values are all kept.
    """
    levels = np.unique(values)
    if len(levels) > 1 << bits:
        zeros = levels[levels <= _NEXT_TO_ZERO]
        fixed = np.unique([*zeros[:1], *zeros[zeros > -np.inf][:1], *exact])
        is_free = (values > _NEXT_TO_ZERO) & ~np.isin(values, exact)
        free = _lloyd(values[is_free], weights[is_free], (1 << bits) - len(fixed))
        levels = np.unique(np.concatenate((fixed, free)).astype(np.float32))
    bounds = (levels[:-1].astype(np.float64) + levels[1:]) / 2
    codes = np.empty(len(values), np.uint32)

    def encode(first: int, last: int) -> None:
        codes[first:last] = np.searchsorted(bounds, values[first:last])

    over_range(encode, 0, len(values))
    return levels, codes


def quantise_logs(values: Array, weights: Array, bits: int, exact: Array) -> tuple[Array, Array]:
    """As `quantise`, for log10 values whose weights are the mass that they stand for.

    Errors that cancel as logarithms add mass, and so flatter a perplexity. Each level is therefore
    moved to where its values keep their mass.
    """
    levels, codes = quantise(values, weights, bits, exact)
    is_free = (levels > _NEXT_TO_ZERO) & ~np.isin(levels, exact)

    def masses(first: int, last: int) -> Array:
        at = first + np.flatnonzero(is_free[codes[first:last]])
        gain = np.exp(np.subtract(levels[codes[at]], values[at], dtype=float) * np.log(10))
        before_and_after = weights[at], weights[at] * gain
        return np.array([np.bincount(codes[at], mass, len(levels)) for mass in before_and_after])

    before, after = sum(over_range(masses, 0, len(values)), np.zeros((2, len(levels))))
    is_used = before > 0
    levels[is_used] -= np.log10(after[is_used] / before[is_used])
    return levels, codes


def _lloyd(values: Array, weights: Array, size: int) -> Array:
    """Lloyd's algorithm on a fine histogram, from cells that are equal in density^(1/3)."""
    if not len(values) or values.min() == values.max():
        return values[:1]
    values = values.astype(np.float64)
    bins = ((values - values.min()) * (_BINS_A_LEVEL * size / np.ptp(values))).astype(np.int64)
    mass, moment = np.bincount(bins, weights), np.bincount(bins, weights * values)
    mass, moment = mass[mass > 0], moment[mass > 0]
    points = moment / mass
    if len(points) <= size:
        return np.asarray(points)
    spread = np.append(0, np.cumsum(np.cbrt(mass * np.gradient(points) ** 2)))
    cuts = np.searchsorted(spread, spread[-1] * np.arange(1, size) / size)
    for _ in range(_ROUNDS):
        firsts = np.unique(np.append(0, cuts[cuts < len(points)]))
        levels = np.add.reduceat(moment, firsts) / np.add.reduceat(mass, firsts)
        cuts = np.searchsorted(points, (levels[:-1] + levels[1:]) / 2)
    return np.asarray(levels)
