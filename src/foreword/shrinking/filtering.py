"""Filling a Bloom filter with the statistics of Kneser-Ney smoothing."""

import math
from collections.abc import Iterator

import numpy as np

from foreword.counts.counts import Counts
from foreword.query.bloom import (
    COUNT,
    TOTAL,
    TYPES,
    BloomCounts,
    BloomFilter,
    extend_keys,
    insert,
)
from foreword.runtime.arrays import Array, frozen, running_total
from foreword.runtime.threads import PIECE, pieces
from foreword.smoothing.absolute import one_discount
from foreword.text.events import START

_GROWTH = 1.2  # From one level to the next, so a number is within 10% of its level's value.
_FALLBACK_DISCOUNT = [0.5]
_LEAST_BYTES = 64


def fill_filter(counts: Counts, error_rate: float, *, cut_off: bool) -> BloomCounts:
    """After a cut-off, continuation counts mean little, so raw ones serve every order."""
    raw = [counts.of_order(order + 1) for order in range(counts.trie.order)]
    adjusted = raw if cut_off else [*counts.continuations(), raw[-1]]
    # Nothing precedes the first words of a stream, which must be found all the same.
    adjusted = [np.maximum(count, seen > 0) for count, seen in zip(adjusted, raw, strict=True)]
    adjusted[0][START] = 0
    starts = _level_starts(max(int(count.sum()) for count in adjusted))
    statistics = [
        (order, statistic, np.searchsorted(starts, numbers, "right").astype(np.uint8))
        for order, statistic, numbers in _statistics(counts, adjusted)
    ]
    events = sum(
        int(levels.sum()) - (statistic != COUNT) * np.count_nonzero(levels)
        for _, statistic, levels in statistics
    )
    bloom = _empty_filter(int(events), error_rate)
    for order, keys in enumerate(_keys(counts), 1):
        for statistic, levels in (each[1:] for each in statistics if each[0] == order):
            for first, last in pieces(0, len(keys), PIECE // 4):
                insert(bloom, keys[first:last], statistic, levels[first:last])

    values = np.append(0, np.sqrt(starts[:-1] * (starts[1:] - 1.0))).astype(np.float32)
    discounts = np.array([(one_discount(n) or _FALLBACK_DISCOUNT)[0] for n in adjusted], np.float32)
    words, total = len(adjusted[0]), float(max(adjusted[0].sum(), 1))
    freed = float(discounts[0]) * max(int(np.count_nonzero(adjusted[0])), 1) / total
    bloom = bloom._replace(bits=frozen(bloom.bits))
    return BloomCounts(bloom, frozen(values), frozen(discounts), words, total, freed / (words - 1))


def _level_starts(greatest: int) -> Array:
    """The least number of each level from 1, then one beyond them all."""
    starts = [1]
    while starts[-1] <= max(greatest, 1):
        starts.append(math.ceil(starts[-1] * _GROWTH))
    return np.array(starts)


def _statistics(counts: Counts, adjusted: list[Array]) -> Iterator[tuple[int, int, Array]]:
    trie = counts.trie
    for order, count in enumerate(adjusted, 1):
        yield order, COUNT, count
        if order < trie.order:
            first, last = trie.nodes(order)
            ends = trie.first_child[first : last + 1] - last
            yield order, TOTAL, np.diff(running_total(adjusted[order])[ends])
            yield order, TYPES, np.diff(ends)


def _keys(counts: Counts) -> Iterator[Array]:
    """The hashes of each order's n-grams."""
    trie = counts.trie
    keys = np.zeros(trie.nodes(1)[1], np.int64)
    for order in range(1, trie.order + 1):
        if order > 1:
            first, last = trie.nodes(order - 1)
            keys = np.repeat(keys, np.diff(trie.first_child[first : last + 1]))
        extend_keys(keys, trie.word[slice(*trie.nodes(order))])
        yield keys


def _empty_filter(events: int, error_rate: float) -> BloomFilter:
    """Solve error_rate = (1 - exp(-hashes events / bits))^hashes for the bits."""
    hashes = max(1, round(-math.log2(error_rate)))
    bits = -hashes * events / math.log1p(-(error_rate ** (1 / hashes)))
    return BloomFilter(np.zeros(max(math.ceil(bits / 8), _LEAST_BYTES), np.uint8), hashes)
