"""Taking pornography and abuse out of counts from the web."""

import numpy as np

from foreword.models.starter import english
from foreword.models.starter.counts import WebCounts
from foreword.text.offensive import offensive_words

# Limits on a word's taint, which is the share of its pairs, by count, that hold an offensive word.
_PAIR_TAINT = 0.001  # For the product of two words' taints.
# Beside a very suggestive word, only the commonest words are kept.
_SUGGESTIVE, _VERY_SUGGESTIVE = 0.08, 0.26
_COMMON_COUNT = 2e8
# How often, and in what share of its other pairs, a word must be seen in innocent company.
_PROOF, _PROOF_SHARE = 2e6, 0.9


def without_offence(counts: WebCounts) -> WebCounts:
    """Drop offensive words, and the pairs of innocent words that come from the same pages."""
    first, second = counts.first, counts.second
    # Every pair twice, once from each word's side.
    word, other = np.append(first, second), np.append(second, first)
    count = np.tile(counts.pair_count, 2)
    every = counts.total(word, count)[word]

    is_offensive = np.zeros(len(counts.words), np.bool_)
    is_offensive[counts.find(offensive_words())] = True
    taint = counts.total(word, count * is_offensive[other])[word] / every
    other_taint = np.roll(taint, len(first))
    # Beside a suggestive word, a word must be well known in other company: after "big", "deal" is,
    # and "melons" is not.
    innocent = counts.total(word, count * (other_taint <= _SUGGESTIVE))[word]
    is_unproven = innocent < np.maximum(_PROOF, _PROOF_SHARE * (every - count))

    is_doubtful = is_offensive[word] | (taint * other_taint > _PAIR_TAINT)
    is_doubtful |= (other_taint > _SUGGESTIVE) & is_unproven
    is_doubtful |= (other_taint > _VERY_SUGGESTIVE) & (counts.word_count[word] < _COMMON_COUNT)
    is_dropped = is_doubtful.reshape(2, -1).any(axis=0) | counts.is_among(english.SUGGESTIVE)
    kept, index = counts.with_pairs(~is_dropped), np.cumsum(~is_offensive) - 1
    return WebCounts(
        counts.words[~is_offensive],
        counts.word_count[~is_offensive],
        index[kept.first],
        index[kept.second],
        kept.pair_count,
    )
