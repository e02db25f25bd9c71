"""Drawing words from a back-off model, exactly, without scoring the vocabulary.

A word's weight is P(w | h)^(1/T), which is in back-off form as P is. Each context offers its slice
of successors, scaled by the back-offs paid to reach it. A draw picks a slice by its mass and a word
by its weight, and starts again if a longer context lists that word. What survives has the right
distribution whether or not the model sums to one. In an interpolated model at least one try in
`order` survives.
"""

import math
from typing import NamedTuple

import numpy as np

from foreword.counts.trie import FAN, FAN_BITS, IN_FLIGHT, MAX_ORDER, MISSING, descend
from foreword.query.backoff import BackoffTrie
from foreword.query.state import step
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import choose, prefetch, scratch, signed, unsigned
from foreword.runtime.jit import inline, kernel, subroutine
from foreword.text.events import END, FIRST_WORD, UNKNOWN

# What `fill_runs` remembers from one call to the next.
PROGRESS_SIZE = 4
RUNS_DONE, _LENGTH, RANDOM, NEXT_WORD = range(PROGRESS_SIZE)

_TRIES = 500
_WIDE = 2 * FAN
_SOURCES = FIRST_WORD + MAX_ORDER


class Limits(NamedTuple):
    """What a run of tokens may hold."""

    min_tokens: int  # Before </s> may come.
    max_tokens: int
    unknown: bool  # Whether <unk> may come.


class Masses(NamedTuple):
    """The weights of wide slices at one temperature, summed when first needed.

    A slice is cut into blocks of FAN nodes, the last taking the rest. Its entries start at
    index low // FAN.
    """

    power: float  # A weight is exp(power * log10 probability).
    is_summed: Array
    log_total: Array
    running_share: Array


def empty_masses(model: BackoffTrie, power: float) -> Masses:
    blocks = model.trie.size // FAN + 1
    return Masses(power, np.zeros(blocks, np.bool_), np.zeros(blocks), np.zeros(blocks))


@inline
def _uniform(progress: Array) -> float:
    """SplitMix64 (Steele, Lea and Flood, 2014), scaled to [0, 1)."""
    bits = unsigned(progress[RANDOM]) + unsigned(0x9E3779B97F4A7C15)
    progress[RANDOM] = signed(bits)
    bits = (bits ^ bits >> unsigned(30)) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> unsigned(27)) * unsigned(0x94D049BB133111EB)
    return signed((bits ^ bits >> unsigned(31)) >> unsigned(11)) * 2.0**-53


@subroutine
def _log_mass(values: Array, masses: Masses, low: int, high: int) -> float:
    """The natural logarithm of a slice's total weight."""
    first, is_wide = low >> FAN_BITS, high - low >= _WIDE
    if is_wide and masses.is_summed[first]:
        return float(masses.log_total[first])
    peak = -np.inf
    for node in range(low, high):
        peak = max(peak, masses.power * values[unsigned(node)])
    if high - low <= 1 or peak == -np.inf:
        return peak
    total, last = 0.0, first + (high - low >> FAN_BITS) - 1
    for node in range(low, high):
        total += math.exp(masses.power * values[unsigned(node)] - peak)
        if is_wide:
            masses.running_share[min(first + (node - low >> FAN_BITS), last)] = total
    if is_wide:
        for block in range(first, last + 1):
            masses.running_share[block] /= total
        masses.log_total[first], masses.is_summed[first] = peak + math.log(total), True
    return peak + math.log(total)


@subroutine
def _node_at(
    model: BackoffTrie, masses: Masses, low: int, high: int, log_mass: float, share: float
) -> int:
    """The node at which a slice's running weight passes a share. MISSING if rounding hid it."""
    if high - low >= _WIDE:
        first = block = low >> FAN_BITS
        width = high - low >> FAN_BITS
        while width > 1:
            half = width >> 1
            block += choose(masses.running_share[block + half - 1] <= share, half, 0)
            width -= half
        if block > first:
            share -= masses.running_share[block - 1]
            low += block - first << FAN_BITS
        prefetch(model.trie.word, low)
    for node in range(low, min(high, low + _WIDE)):
        share -= math.exp(masses.power * model.log_probability[unsigned(node)] - log_mass)
        if share < 0:
            return node
    return MISSING


@subroutine
def _draw(model: BackoffTrie, masses: Masses, state: Array, limits: Limits, progress: Array) -> int:
    """The next word, or MISSING if every try failed."""
    trie = model.trie
    # A source for each marker, which may be barred; then a slice for each context, longest first.
    weight, log_mass = scratch(_SOURCES, np.float64), scratch(_SOURCES, np.float64)
    lows, highs = scratch(_SOURCES, np.int64), scratch(_SOURCES, np.int64)
    contexts = scratch(_SOURCES, np.int64)
    nodes, words = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)

    sources = FIRST_WORD
    for length in range(len(state) - 1, -1, -1):
        context = contexts[sources] = state[length]
        if context != MISSING:
            lows[sources], highs[sources] = trie.first_child[context], trie.first_child[context + 1]
            prefetch(trie.word, lows[sources])
            prefetch(model.log_probability, lows[sources])
            prefetch(model.log_backoff, context)
            prefetch(masses.log_total, lows[sources] >> FAN_BITS)
            sources += 1
    contexts[sources], lows[sources], highs[sources] = MISSING, 0, trie.order_start[1]
    sources += 1

    backoff, weighed = 0.0, 0
    for source in range(FIRST_WORD, sources):
        low, high = lows[source], highs[source]
        while low < high and trie.word[low] < FIRST_WORD:
            marker = signed(trie.word[low])
            if not weighed >> marker & 1:
                weight[marker] = masses.power * (model.log_probability[low] + backoff)
            weighed, low = weighed | 1 << marker, low + 1
        lows[source], log_mass[source] = low, _log_mass(model.log_probability, masses, low, high)
        weight[source] = log_mass[source] + masses.power * backoff
        if contexts[source] != MISSING:
            backoff += model.log_backoff[contexts[source]]

    may_end, peak, total = progress[_LENGTH] >= limits.min_tokens, -np.inf, 0.0
    for marker in range(FIRST_WORD):
        if not ((marker == END and may_end) or (marker == UNKNOWN and limits.unknown)):
            weight[marker] = -np.inf
    for source in range(sources):
        peak = max(peak, weight[source])
    if peak == -np.inf:
        return MISSING
    for source in range(sources):
        total += math.exp(weight[source] - peak)
        weight[source] = total

    for _ in range(_TRIES):
        point, source = total * _uniform(progress), 0
        for earlier in range(sources - 1):
            source += weight[earlier] <= point
        if source < FIRST_WORD:
            return source
        low, high = lows[source], highs[source]
        node = _node_at(model, masses, low, high, log_mass[source], _uniform(progress))
        if node != MISSING:
            word, longer, is_listed = signed(trie.word[node]), source - FIRST_WORD, False
            for place in range(longer):
                nodes[place], words[place] = contexts[FIRST_WORD + place], word
            descend(trie, nodes, words, longer)
            for place in range(longer):
                is_listed |= nodes[place] != MISSING
            if not is_listed:
                return word
    return MISSING


@kernel
def fill_runs(
    model: BackoffTrie,
    masses: Masses,
    limits: Limits,
    states: Array,
    progress: Array,
    ids: Array,
    lengths: Array,
    totals: Array,
) -> int:
    """Go on drawing runs until `lengths` or `ids` is full, and return how many ids were added.

    Each run starts from states[0], and the one in hand is at states[1]. `lengths` gets each run's
    length and `totals` its log10 probability. If both still have room, a draw failed: choose the
    word some other way, and call again with it in progress[NEXT_WORD].
    """
    opening, state = states[0], states[1]
    for size in range(len(ids)):
        run, word = progress[RUNS_DONE], progress[NEXT_WORD]
        if run == len(lengths):
            return size
        if word == MISSING:
            word = _draw(model, masses, state, limits, progress)
            if word == MISSING:
                return size
        ids[size], progress[NEXT_WORD] = word, MISSING
        totals[run] += step(model, state, word)
        progress[_LENGTH] += 1
        lengths[run] = progress[_LENGTH]
        if word == END or progress[_LENGTH] == limits.max_tokens:
            progress[RUNS_DONE], progress[_LENGTH] = run + 1, 0
            for length in range(len(state)):
                state[length] = opening[length]
    return len(ids)
