"""The arrays that every query reads."""

from typing import NamedTuple

from foreword.counts.trie import Trie
from foreword.runtime.arrays import Array


class BackoffTrie(NamedTuple):
    """log P(w | h) is that of the longest listed n-gram, plus the back-offs of longer contexts.

    Every listed n-gram has its context listed. Its suffix need not be.
    """

    trie: Trie
    log_probability: Array
    log_backoff: Array
