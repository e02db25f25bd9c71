"""Many top-k queries for the price of one call."""

import numpy as np

from foreword.query.backoff import BackoffTrie
from foreword.query.top_k import top_k
from foreword.runtime.arrays import Array
from foreword.runtime.jit import allocating_kernel


@allocating_kernel
def top_k_batch(
    model: BackoffTrie,
    maxima: Array,
    ids: Array,
    contexts: Array,
    ranges: Array,
    words: Array,
    scores: Array,
) -> None:
    """Fill a row of `words` and `scores` for each range. One context may serve them all."""
    for row in range(len(ranges)):
        start, end = contexts[min(row, len(contexts) - 1)]
        word_range = ranges[row, 0], ranges[row, 1]
        found = top_k(model, maxima, ids[start:end], word_range, words[row], scores[row])
        for column in range(found, words.shape[1]):
            words[row, column], scores[row, column] = -1, -np.inf
