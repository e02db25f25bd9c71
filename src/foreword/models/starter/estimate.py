"""A bigram model from counts that are cut off and know nothing of sentences.

    P(w | v) = trust(v) (1 - end(v)) c(v w) / c(v .)    for a listed pair
             = end(v)                                   for </s>
             = backoff(v) P(w)                          otherwise

The back-off weight is whatever makes the sum one.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from foreword.formats.assembly import Assembly
from foreword.formats.contents import Contents
from foreword.formats.decimals import LOG_ZERO
from foreword.models.starter import english
from foreword.models.starter.counts import WebCounts
from foreword.runtime.arrays import Array
from foreword.text.events import END, START, UNKNOWN
from foreword.text.tokenizer import Tokenizer
from foreword.text.vocabulary import Vocabulary, build_vocabulary

_UNKNOWN_SHARE = 0.05
_END_SHARE = 0.07  # A sentence of about fourteen words.
_END_RANGE = 0.001, 0.3
_TRUST_RANGE = 0.15, 0.85
_OPENER_TRUST = 0.7
# Above this count, a word's occurrences outside the pairs are mostly in menus and headings.
_MENU_COUNT = 1e7
_CUT_OFF = 1e5  # The least count of a listed pair.
_COMMON_WORDS = 40


def estimate(counts: WebCounts) -> Contents:
    vocabulary, ids = build_vocabulary("\n".join([*counts.words, ""]).encode())
    unigram = np.zeros(len(vocabulary))
    unigram[ids] = _word_shares(counts) * (1 - _UNKNOWN_SHARE - _END_SHARE)
    unigram[[UNKNOWN, END]] = _UNKNOWN_SHARE, _END_SHARE

    counts = _with_absent_pairs(counts, unigram[ids])
    followed = counts.total(counts.first, counts.pair_count)
    trust = np.clip(followed / counts.word_count, *_TRUST_RANGE)
    share = counts.pair_count / followed[counts.first]
    end = _end_probabilities(counts, share)
    ending = np.flatnonzero(followed)
    openers, opener_share = _openers(counts)

    entries: list[tuple[ArrayLike, ArrayLike, ArrayLike]] = [
        (ids[counts.first], ids[counts.second], share * (trust * (1 - end))[counts.first]),
        (ids[ending], END, end[ending]),
        (START, ids[openers], opener_share),
        (START, [END], _END_RANGE[0]),
    ]
    columns = zip(*(np.broadcast_arrays(*entry) for entry in entries), strict=True)
    context, word, probability = map(np.concatenate, columns)
    left, left_below = (
        1 - np.bincount(context, spent, len(vocabulary)) for spent in (probability, unigram[word])
    )
    bigrams = np.column_stack((context, word))

    assembly = Assembly(_log(unigram), _log(left / left_below), np.empty(0, np.int64))
    no_backoff = np.zeros(len(bigrams), np.float32)
    assembly.add_order([assembly.locate(bigrams.astype(np.uint32), _log(probability), no_backoff)])
    training = {"source": "starter: a bigram demo, from symspellpy's English counts"}
    return Contents(Tokenizer("words"), _spelt(vocabulary), assembly.model(), training=training)


def _word_shares(counts: WebCounts) -> Array:
    """Occurrences after another word count in full, and the others less as they grow."""
    count = counts.total(counts.second, counts.pair_count)
    count += counts.word_count / np.sqrt(1 + counts.word_count / _MENU_COUNT)
    return np.asarray(count / count.sum())


def _with_absent_pairs(counts: WebCounts, word_share: Array) -> WebCounts:
    """List pairs such as "my the", which chance alone would have put above the cut-off.

    Their absence shows that they are rare, where backing off would make them likely.
    """
    common = np.argsort(-word_share)[:_COMMON_WORDS]
    contexts = np.unique(counts.first)
    rows, columns = np.nonzero(np.outer(counts.word_count[contexts], word_share[common]) > _CUT_OFF)
    size = len(counts.words)
    keys = contexts[rows] * size + common[columns]
    absent = keys[np.isin(keys, counts.first * size + counts.second, invert=True)]
    return replace(
        counts,
        first=np.append(counts.first, absent // size),
        second=np.append(counts.second, absent % size),
        pair_count=np.append(counts.pair_count, np.full(len(absent), _CUT_OFF / 4)),
    )


def _end_probabilities(counts: WebCounts, share: Array) -> Array:
    """A sentence can end where "and" can follow: after "today", but not after "the"."""
    is_and = counts.second == counts.find(["and"])
    return np.asarray(np.clip(3 * counts.total(counts.first, share * is_and), *_END_RANGE))


def _openers(counts: WebCounts) -> tuple[Array, Array]:
    groups = [counts.find(words.split()) for words in english.OPENERS.values()]
    weights = np.repeat(list(english.OPENERS), list(map(len, groups)))
    return np.concatenate(groups), _OPENER_TRUST * weights / weights.sum()


def _spelt(vocabulary: Vocabulary) -> Vocabulary:
    spelling = {word.lower(): word for word in english.CAPITALISED.split()}
    lines = "".join(spelling.get(word, "") + "\n" for word in vocabulary)
    return Vocabulary(vocabulary.words, lines.encode())


def _log(probability: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.maximum(np.log10(probability), LOG_ZERO), np.float32)
