"""symspellpy's two count files, read and brought closer to everyday writing."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from foreword.counts.editing import ngrams_of
from foreword.models.counting import count
from foreword.models.starter import english
from foreword.models.starter.counts import WebCounts
from foreword.models.starter.offence import without_offence
from foreword.runtime.arrays import Array
from foreword.text.events import FIRST_WORD

# Every count in the file of pairs is a multiple of this, which puts it on the words' scale.
_PAIR_SCALE = 64
# The pairs hold "i" only where it was typed in lower case, about one time in this many.
_CAPITAL_I = 16
_WEB_WEIGHT, _CONVERSATIONAL_WEIGHT = 0.1, 3


def read_counts(word_file: Path, pair_file: Path) -> WebCounts:
    counted = count([word_file, pair_file], 2, "whitespace", from_counts=True)
    trie, listed = counted.counts.trie, list(counted.vocabulary)[FIRST_WORD:]
    word_count = dict(zip(listed, counted.counts.of_order(1)[FIRST_WORD:].tolist(), strict=True))
    twins = _twins(word_count)
    word_count |= {word: word_count[like] for word, like in twins.items()}
    words = np.array(sorted(word_count))
    first, second = np.searchsorted(words, listed)[
        ngrams_of(trie, 2, *trie.nodes(2)).T - FIRST_WORD
    ]
    counts = WebCounts(
        words,
        np.array(list(map(word_count.get, words.tolist())), float),
        first,
        second,
        counted.counts.of_order(2) / _PAIR_SCALE,
    )
    counts = _reweighted(without_offence(counts))
    counts = _with_contractions(_with_twins(counts, twins))
    weight = np.where(counts.is_among(english.CONVERSATIONAL), _CONVERSATIONAL_WEIGHT, 1)
    return replace(counts, pair_count=counts.pair_count * weight)


def _twins(words: Collection[str]) -> dict[str, str]:
    """Words to add, each with the listed word whose counts it takes."""
    beginnings = tuple(english.AMERICAN)
    spellings = {
        word.replace(british, american): word
        for word in words
        if word.startswith(beginnings)
        for british, american in english.AMERICAN.items()
    }
    return {word: like for word, like in spellings.items() if word not in words} | (
        english.UNDERCOUNTED
    )


def _with_twins(counts: WebCounts, twins: dict[str, str]) -> WebCounts:
    return counts.plus_pairs(
        pairs
        for word, like in twins.items()
        for pairs in counts.pairs_of(
            counts.find([word])[0], counts.before(like), counts.after(like)
        )
    )


def _reweighted(counts: WebCounts) -> WebCounts:
    weight = np.ones(len(counts.words))
    weight[counts.find(english.WEB_WORDS.split())] = _WEB_WEIGHT
    word_count = counts.word_count * weight
    weight[counts.find(["i"])] = _CAPITAL_I
    pair_count = counts.pair_count * weight[counts.first] * weight[counts.second]
    counts = replace(counts, word_count=word_count, pair_count=pair_count)
    return counts.with_pairs(counts.first != counts.second)  # Repeats are mostly keyword spam.


def _with_contractions(counts: WebCounts) -> WebCounts:
    """Give each contraction part of its long form's count, and that form's neighbours."""
    word_count, pairs = counts.word_count.copy(), []
    before, after = cache(counts.before), cache(counts.after)
    for word in np.flatnonzero((np.char.find(counts.words, "'") > 0) | (counts.words == "cannot")):
        if not (usage := english.contraction(str(counts.words[word]))):
            continue
        following = after(usage.first)
        if seen := usage.share * following[counts.find([usage.second])[0]]:
            word_count[word] = seen
            preceded = before(usage.first).sum() * seen / following.sum()
            pairs += counts.pairs_of(
                int(word),
                preceded * _overlap(*map(before, usage.follows_like)),
                seen * _overlap(*map(after, usage.precedes_like)),
            )
    return replace(counts.plus_pairs(pairs), word_count=word_count)


def _overlap(one: Array, other: Array) -> Array:
    """The geometric mean of two words' counts of neighbours, as shares."""
    mean = np.sqrt(one * other)
    return np.asarray(mean / max(mean.sum(), 1))
