"""Talbot and Osborne's log-frequency Bloom filter, and Kneser-Ney smoothing over it.

A statistic at level q is stored as the events (n-gram, statistic, 1) to (n-gram, statistic, q).
Reading climbs until an event is absent. So a reading is never too low. It is too high with a
chance of about the error rate, and then seldom by more than one level.
"""

import math
from typing import NamedTuple

import numpy as np

from foreword.counts.trie import MAX_ORDER
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import scratch, signed, unsigned
from foreword.runtime.jit import inline, kernel, subroutine
from foreword.text.events import START

# c(h w); and for a context, c(h •) and N1+(h •). The last two are at least 1, which is not stored.
COUNT, TOTAL, TYPES = range(3)
MOST_LEVELS = 255

_GOLDEN, _MIX_A, _MIX_B = (
    np.uint64(constant) for constant in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)


class BloomFilter(NamedTuple):
    bits: Array
    hashes: int  # How many bits each event sets.


class BloomCounts(NamedTuple):
    filter: BloomFilter
    values: Array  # The number that each level stands for, from 0 at level 0.
    discounts: Array  # For each order.
    words: int  # The size of the vocabulary.
    unigram_total: float
    uniform_share: float  # What the unigrams' discounts give each word.


@inline
def extended(key: int, number: int) -> int:
    """Hash a number into a key, with SplitMix64's mixing. The empty n-gram's key is 0."""
    mixed = unsigned(key) + (unsigned(number) + unsigned(1)) * _GOLDEN
    mixed = (mixed ^ mixed >> unsigned(30)) * _MIX_A
    mixed = (mixed ^ mixed >> unsigned(27)) * _MIX_B
    return signed(mixed ^ mixed >> unsigned(31))


@inline
def _bit(bloom: BloomFilter, key: int, statistic: int, level: int, probe: int) -> int:
    """Events are negative numbers, so that none is taken for a word."""
    event = -2 - (probe << 10 | statistic << 8 | level)
    return signed(unsigned(extended(key, event)) % unsigned(8 * len(bloom.bits)))


@kernel
def extend_keys(keys: Array, words: Array) -> None:
    for index in range(len(keys)):
        keys[index] = extended(keys[index], words[index])


@kernel
def insert(bloom: BloomFilter, keys: Array, statistic: int, levels: Array) -> None:
    for index in range(len(keys)):
        for level in range(1 + (statistic != COUNT), levels[index] + 1):
            for probe in range(bloom.hashes):
                bit = _bit(bloom, keys[index], statistic, level, probe)
                bloom.bits[bit >> 3] |= 1 << (bit & 7)


@inline
def _holds(bloom: BloomFilter, key: int, statistic: int, level: int, probes: int) -> bool:
    for probe in range(probes):
        bit = _bit(bloom, key, statistic, level, probe)
        if not bloom.bits[bit >> 3] >> (bit & 7) & 1:
            return False
    return True


@subroutine
def _read(model: BloomCounts, key: int, statistic: int) -> float:
    """Common words have many levels, so climb on one probe each, then back to two that are sure."""
    bloom, first = model.filter, 1 + (statistic != COUNT)
    if first == len(model.values) or not _holds(bloom, key, statistic, first, bloom.hashes):
        return float(model.values[first - 1])
    level = first
    while level + 1 < len(model.values) and _holds(bloom, key, statistic, level + 1, 1):
        level += 1
    while level > first and not (
        _holds(bloom, key, statistic, level, bloom.hashes)
        and _holds(bloom, key, statistic, level - 1, bloom.hashes)
    ):
        level -= 1
    return float(model.values[level])


@kernel
def score_ids(model: BloomCounts, ids: Array, scores: Array, lengths: Array) -> None:
    """P(w | h) = (c(h w) - D + D N1+(h •) P(w | h')) / c(h •).

    An n-gram is looked for only if its context and its suffix were found, which spares most
    chances of error.
    """
    keys = scratch(MAX_ORDER, np.int64)  # Of the n-grams that end at the token before.
    found = 0
    for index in range(len(ids)):
        word, contexts = signed(ids[index]), min(found, len(model.discounts) - 1)
        key, found = extended(0, word), signed(word < model.words)
        scores[index], lengths[index] = 0.0, 0
        if word == START or not found:
            keys[0] = key
            continue
        count = _read(model, key, COUNT)
        own = max(count - model.discounts[0], 0.0) / model.unigram_total
        probability = own + model.uniform_share
        for length in range(1, contexts + 1):
            context, keys[length - 1] = keys[length - 1], key
            key = extended(context, word)
            count = _read(model, key, COUNT) if count else 0.0
            found += count > 0
            discount, total = model.discounts[length], max(_read(model, context, TOTAL), count)
            types = min(_read(model, context, TYPES), total)
            probability = (max(count - discount, 0.0) + discount * types * probability) / total
        keys[contexts] = key
        scores[index], lengths[index] = min(math.log10(probability), 0.0), found
        if not own:  # Such as <unk>: no n-gram goes on from it.
            found = 0
