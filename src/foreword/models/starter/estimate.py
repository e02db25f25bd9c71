"""A bigram model from counts that are cut off and know nothing of sentences.

    P(w | v) = trust(v) (1 - end(v)) c(v w) / c(v .)    for a listed pair
             = end(v)                                   for </s>
             = backoff(v) P(w)                          otherwise

The back-off weight is whatever makes the sum one.
"""

import numpy as np

from foreword.formats.assembly import Assembly
from foreword.formats.contents import Contents
from foreword.formats.decimals import LOG_ZERO
from foreword.models.starter import english
from foreword.models.starter.counts import WebCounts, columns
from foreword.runtime.arrays import Array
from foreword.text.events import END, START, UNKNOWN
from foreword.text.tokenizer import Tokenizer
from foreword.text.vocabulary import Vocabulary, build_vocabulary

_UNKNOWN_SHARE = 0.05
_END_SHARE = 0.07  # A sentence of about fourteen words.
_ENDS_PER_AND = 4
_END_RANGE = 0.001, 0.3
_TRUST_RANGE = 0.15, 0.85
_OPENER_TRUST = 0.7
# Above this count, a word's occurrences outside the pairs are mostly in menus and headings.
_MENU_COUNT = 1e7
_CUT_OFF = 1e5  # The least count of a listed pair.


def estimate(counts: WebCounts) -> Contents:
    vocabulary, ids = build_vocabulary("\n".join([*counts.words, ""]).encode())
    unigram = np.zeros(len(vocabulary))
    unigram[ids] = _word_shares(counts) * (1 - _UNKNOWN_SHARE - _END_SHARE)
    unigram[[UNKNOWN, END]] = _UNKNOWN_SHARE, _END_SHARE

    counts = _with_absent_pairs(counts, unigram[ids])
    followed = counts.total(counts.first, counts.pair_count)
    trust = np.clip(followed / counts.word_count, *_TRUST_RANGE)
    share = counts.pair_count * trust[counts.first] / followed[counts.first]
    end = _end_probabilities(counts, share)
    ending = np.flatnonzero(end)
    openers, opener_share = _openers(counts)

    context, word, probability = columns(
        [
            (ids[counts.first], ids[counts.second], share * (1 - end[counts.first])),
            (ids[ending], END, end[ending]),
            (START, ids[openers], opener_share),
            (START, [END], _END_RANGE[0]),
        ]
    )
    left, left_below = (
        1 - np.bincount(context, spent, len(vocabulary)) for spent in (probability, unigram[word])
    )
    bigrams = np.column_stack((context, word))

    assembly = Assembly(_log(unigram), _log(left / left_below), np.empty(0, np.int64))
    no_backoff = np.zeros(len(bigrams), np.float32)
    assembly.add_order(
        [assembly.locate(bigrams.astype(np.uint32), _log(probability), no_backoff)], is_top=True
    )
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
    common = np.argsort(-word_share, kind="stable")
    contexts = np.unique(counts.first)
    # Each context's expected pairs are with the first `reach` of the commonest words.
    reach = np.searchsorted(-word_share[common], -_CUT_OFF / counts.word_count[contexts])
    first = np.repeat(contexts, reach)
    second = common[np.arange(len(first)) - np.repeat(np.cumsum(reach) - reach, reach)]
    is_absent = ~np.isin(counts.key(first, second), counts.key(counts.first, counts.second))
    first, second = first[is_absent], second[is_absent]
    expected = counts.word_count[first] * word_share[second]
    return counts.plus_pairs([(first, second, _CUT_OFF * expected / (expected + _CUT_OFF))])


def _end_probabilities(counts: WebCounts, share: Array) -> Array:
    """A sentence can end where "and" can follow: after "today", but not after "the".

    0 stands for a word of which that is not known.
    """
    before_and = counts.total(counts.first, share * (counts.second == counts.find(["and"])))
    return np.where(before_and, np.clip(_ENDS_PER_AND * before_and, *_END_RANGE), 0)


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
