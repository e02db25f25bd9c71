"""What kernels take for granted about a model, checked for one that comes from a file."""

import re

import numpy as np

from foreword.counts.trie import Trie
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import signed, unsigned
from foreword.runtime.jit import kernel
from foreword.runtime.threads import PIECE, over_range
from foreword.text.events import FIRST_WORD
from foreword.text.word_list import WordList, compare

_MARKERS = re.compile(rb"(?i:<unk>)\n<s>\n</s>\n(?!\n)")
_PIECE = 4 * PIECE


def is_sound_trie(trie: Trie) -> bool:
    """Whether each order's slices tile the next order, and hold known words in rising order."""
    words, starts = trie.nodes(1)[1], trie.order_start

    def piece_is_sound(first: int, last: int) -> bool:
        return _slices_rise(trie.word, words, trie.first_child[first : last + 1])

    return (
        np.array_equal(trie.word[:words], np.arange(words))
        and np.array_equal(trie.first_child[starts[:-1]], starts[1:])
        and all(over_range(piece_is_sound, 0, trie.context_count, _PIECE))
    )


def has_sound_numbers(model: BackoffTrie) -> bool:
    def none_above(values: Array, limit: float) -> bool:  # NaN fails too.
        return all(over_range(lambda a, b: values[a:b].max() <= limit, 0, len(values), _PIECE))

    largest = float(np.finfo(np.float32).max)
    return none_above(model.log_probability, 0) and none_above(model.log_backoff, largest)


def is_sound_vocabulary(words: WordList) -> bool:
    return bool(_MARKERS.match(words.text)) and _words_rise(words)


@kernel
def _slices_rise(word: Array, words: int, first_child: Array) -> bool:
    """Words may fall only where a slice starts, so count the falls in all and those there."""
    low, high = signed(first_child[0]), signed(first_child[-1])
    faults = 0
    for context in range(len(first_child) - 1):
        faults += first_child[context] > first_child[context + 1]
    if faults or low < words or high > len(word):
        return False
    here, before = word[low:high], word[low - 1 : high]
    for node in range(len(here)):
        faults += (here[node] <= before[node]) + (here[node] >= words)
    for context in range(len(first_child) - 1):
        start = min(signed(first_child[context]), high - 1)
        falls = word[unsigned(start)] <= word[unsigned(start - 1)]
        faults -= falls & (first_child[context] < first_child[context + 1])
    return faults == 0


@kernel
def _words_rise(words: WordList) -> bool:
    offsets = words.offsets
    for word in range(FIRST_WORD + 1, len(offsets) - 1):
        if compare(words, word - 1, words.text, offsets[word], offsets[word + 1] - 1) >= 0:
            return False
    return True
