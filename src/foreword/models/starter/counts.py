"""symspellpy's counts of words and pairs, made fit to suggest from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from foreword.models.starter import english
from foreword.runtime.arrays import Array
from foreword.text.offensive import offensive_words

# Every count in the file of pairs is a multiple of this, which puts it on the words' scale.
_PAIR_SCALE = 64
# The pairs hold "i" only where it was typed in lower case, about one time in this many.
_CAPITAL_I = 16
_WEB_WEIGHT = 0.1
# A word is suggestive when at least this share of its pairs, by count, hold an offensive word.
_SUGGESTIVE = 0.01
_CONTRACTED = 0.5


@dataclass(frozen=True, eq=False)
class WebCounts:
    words: Array  # Sorted. `first` and `second` index it.
    word_count: Array
    first: Array
    second: Array
    pair_count: Array

    def find(self, words: Iterable[str]) -> Array:
        """The indices of those of `words` that are listed."""
        wanted = np.array(list(words))
        places = np.searchsorted(self.words, wanted) % len(self.words)
        return np.extract(self.words[places] == wanted, places)

    def total(self, side: Array, pair_count: Array) -> Array:
        """For each word, the sum over the pairs that have it on one side."""
        return np.bincount(side, pair_count, len(self.words))

    def with_pairs(self, chosen: Array) -> "WebCounts":
        first, second, count = self.first[chosen], self.second[chosen], self.pair_count[chosen]
        return replace(self, first=first, second=second, pair_count=count)


def read_counts(word_file: Path, pair_file: Path) -> WebCounts:
    return _with_contractions(_reweighted(_without_offence(_read(word_file, pair_file))))


def _read(word_file: Path, pair_file: Path) -> WebCounts:
    count = dict(np.loadtxt(word_file, "O,f8", encoding="utf-8-sig").tolist())
    count |= {word: count[like] for word, like in english.UNDERCOUNTED.items()}
    for british, american in english.AMERICAN.items():
        forms = [word for word in count if word.startswith(british)]
        count = {word.replace(british, american): count[word] for word in forms} | count
    words = sorted(count)
    index = {word: place for place, word in enumerate(words)}
    first, second, pair_count = np.loadtxt(
        pair_file,
        "i8,i8,f8",
        converters={0: index.__getitem__, 1: index.__getitem__},
        unpack=True,
        encoding="utf-8-sig",
    )
    word_count = np.array(list(map(count.get, words)))
    return WebCounts(np.array(words), word_count, first, second, pair_count / _PAIR_SCALE)


def _without_offence(counts: WebCounts) -> WebCounts:
    """Drop offensive words, and pairs such as "hot teens" whose words both keep their company."""
    first, second = counts.first, counts.second
    is_clean = np.ones(len(counts.words), np.bool_)
    is_clean[counts.find(offensive_words())] = False
    is_clean_pair = is_clean[first] & is_clean[second]
    offending, every = (
        counts.total(first, count) + counts.total(second, count)
        for count in (counts.pair_count * ~is_clean_pair, counts.pair_count)
    )
    is_suggestive = offending > _SUGGESTIVE * every
    kept = counts.with_pairs(is_clean_pair & ~(is_suggestive[first] & is_suggestive[second]))
    index = np.cumsum(is_clean) - 1
    return WebCounts(
        counts.words[is_clean],
        counts.word_count[is_clean],
        index[kept.first],
        index[kept.second],
        kept.pair_count,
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

    def neighbours(word: int, side: Array, other_side: Array) -> Array:
        return counts.total(other_side[side == word], counts.pair_count[side == word])

    def after(word: str) -> Array:
        return neighbours(counts.find([word])[0], counts.first, counts.second)

    word_count = counts.word_count.copy()
    pairs = [(counts.first, counts.second, counts.pair_count)]
    for short in np.flatnonzero(np.char.find(counts.words, "'") > 0):
        if not (long_form := english.expand(str(counts.words[short]))):
            continue
        first, second = counts.find(long_form)
        following = after(long_form[0])
        if not (count := _CONTRACTED * following[second]):
            continue
        word_count[short] = count
        before = neighbours(first, counts.second, counts.first) * count / following.sum()
        one, other = map(after, english.models_for(*long_form))
        shared = np.sqrt(one * other)
        left, right = np.flatnonzero(before), np.flatnonzero(shared)
        pairs.append((left, np.full_like(left, short), before[left]))
        pairs.append((np.full_like(right, short), right, shared[right] * count / shared.sum()))
    return WebCounts(counts.words, word_count, *map(np.concatenate, zip(*pairs, strict=True)))
