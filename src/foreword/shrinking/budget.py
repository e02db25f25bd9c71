"""Spending a number of bytes: on words, on n-grams, or on the precision of their numbers."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.shrinking.linked import by_order
from foreword.shrinking.pruning import Ranking
from foreword.shrinking.quantising import quantise_logs
from foreword.shrinking.reestimation import unlisted, used
from foreword.text.events import FIRST_WORD, UNKNOWN

# What a token costs, in nats, when its word has left the vocabulary: it can no longer be suggested
# or told from other words. Perplexity alone would not miss the rare words at all.
LOST_WORD = 3.0

_NGRAMS_A_WORD = 2.0  # How many n-grams fit in the bytes of one word.
_BYTES_A_NODE = 3.5  # A first guess.
_CLOSE_ENOUGH = 0.998
_LEAST_USE = 0.1  # Of the mean, so that no number is rounded far.

Made = TypeVar("Made")
Precision = tuple[int, int]  # Bits of a probability, and of a back-off weight.


def price_words(ranking: Ranking) -> None:
    """Give each word a worth that can be set against an n-gram's."""
    assert ranking.marginals
    frequency = ranking.marginals.joint[1][FIRST_WORD:]
    ranking.worth[FIRST_WORD : ranking.model.size(1)] = frequency * LOST_WORD / _NGRAMS_A_WORD


def fullest(
    make: Callable[[int], Made], size_of: Callable[[Made], int], size: int, least: int, most: int
) -> tuple[Made | None, int]:
    """What about the greatest number of nodes within a size makes, if any does, and its size.

    Each try follows the line through the last two, but stays between those that fit and those
    that do not.
    """
    fitting = make(least)
    if (filled := size_of(fitting)) > size:
        return None, filled
    low, high, aim = least, most + 1, size * (1 + _CLOSE_ENOUGH) / 2
    number, taken, slope = least, filled, _BYTES_A_NODE
    while filled < size * _CLOSE_ENOUGH and high - low > 1:
        guess = min(number + round((aim - taken) / slope), most)
        guess = guess if low < guess < high else (low + high) // 2
        made = make(guess)
        bytes_now = size_of(made)
        slope = max((bytes_now - taken) / (guess - number), 1.0)
        number, taken = guess, bytes_now
        if taken <= size:
            fitting, filled, low = made, taken, number
        else:
            high = number
    return fitting, filled


def worth_kept(ranking: Ranking) -> float:
    """In nats."""
    words, ngrams = np.split(ranking.worth[FIRST_WORD:], [ranking.model.size(1) - FIRST_WORD])
    return float(words.sum(dtype=float) * _NGRAMS_A_WORD + ngrams.sum(dtype=float))


def rounded(ranking: Ranking, exact: BackoffTrie, bits: Precision) -> tuple[BackoffTrie, float]:
    """The model with so few distinct numbers that packing keeps them, and the nats that this costs.

    The levels lie closest where numbers are most used. An error e costs e^2 / 2 at each use.
    """
    model, marginals = ranking.model, ranking.marginals
    assert marginals
    result = BackoffTrie(exact.trie, exact.log_probability.copy(), exact.log_backoff.copy())
    probability, backoff = (by_order(exact.trie, values) for values in result[1:])
    loss = 0.0
    for order in range(1, exact.trie.order + 1):
        unknown = probability[1][[UNKNOWN] if order == 1 else []]  # Stays exact, as in packing.
        loss += _round(probability[order], used(model, marginals, order), bits[0], unknown)
        if order > 1:
            loss += _round(
                backoff[order - 1], unlisted(model, marginals, order), bits[1], np.zeros(1)
            )
    return result, loss


def _round(values: Array, use: Array, bits: int, exact: Array) -> float:
    if not len(values):
        return 0.0
    weights = use + (use.mean(dtype=float) or 1) * _LEAST_USE
    levels, codes = quantise_logs(values, weights.astype(float), bits, exact)
    is_real = np.isfinite(values)
    error = (levels[codes[is_real]] - values[is_real]) * np.log(10)
    values[:] = levels[codes]
    return float((use[is_real] * error**2).sum() / 2)
