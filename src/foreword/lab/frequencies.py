"""`stats`: what a corpus is made of."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foreword.counts.counting import count_ngrams
from foreword.counts.counts import Counts
from foreword.counts.editing import find
from foreword.counts.trie import MAX_ORDER, MISSING
from foreword.lab import ngrams
from foreword.lab.frequency_records import Curve, Histories, Ngrams, Ranked, Stats, Unseen
from foreword.lab.splits import split
from foreword.lab.texts import TextLike, TooShortError, as_text, is_token, part_of, whole_number
from foreword.runtime.arrays import Array
from foreword.text.corpus import Corpus
from foreword.text.encoder import Encoder
from foreword.text.events import FIRST_WORD, NEWLINE
from foreword.text.tokenizer import LineMode, TokenizerName
from foreword.text.vocabulary import Vocabulary

COVERAGES = (50, 90, 99)
_POINTS = 100


def stats(
    text: TextLike,
    order: int = 3,
    *,
    top: int = 50,
    test: TextLike | None = None,
    tokenizer: TokenizerName = "words",
    lines: LineMode = "sentence",
) -> Stats:
    """Describe a text and its n-grams. Without `test`, its own end is tested against the rest."""
    order, top = whole_number("order", order, 1, MAX_ORDER), whole_number("top", top, 1)
    text = as_text(text)
    corpus = text.corpus(tokenizer, lines)
    counts, vocabulary = count_ngrams(corpus, order), corpus.vocabulary
    words = ngrams.word_counts(counts)
    covered = np.cumsum(np.sort(words)[::-1])
    tokens = int(covered[-1])

    if test is not None:
        unseen = _unseen(counts, as_text(test).encoded(Encoder(corpus.tokenizer, vocabulary)))
    else:
        try:
            parts = split(text.name, corpus, heldout=0)
            unseen = _unseen(count_ngrams(part_of(corpus, parts.train), order), parts.test)
        except TooShortError:  # One sentence has no end to set aside; the rest still holds.
            unseen = []
    by_order = (_ngrams(counts, vocabulary, n, top) for n in range(1, order + 1))
    histories = (_histories(counts, vocabulary, n, top) for n in range(1, order))
    return Stats(
        name=text.name,
        lines=text.lines,
        tokens=tokens,
        types=int(np.count_nonzero(words)),
        seen_once=int(np.count_nonzero(words == 1)),
        alphabet=_alphabet(vocabulary, words),
        coverage={
            f"{share}%": int(np.searchsorted(100 * covered, share * tokens)) + 1
            for share in COVERAGES
        },
        growth=_growth(corpus),
        ngrams=list(filter(None, by_order)),
        histories=list(filter(None, histories)),
        unseen=unseen,
    )


def _ngrams(counts: Counts, vocabulary: Vocabulary, order: int, top: int) -> Ngrams | None:
    count = ngrams.without_markers(counts, order)
    if not count.any():
        return None
    commonest, curve = _ranked(counts, vocabulary, order, count, top)
    sizes = int(count.sum()), int(np.count_nonzero(count)), int(np.count_nonzero(count == 1))
    return Ngrams(order, *sizes, commonest, curve)


def _histories(counts: Counts, vocabulary: Vocabulary, length: int, top: int) -> Histories | None:
    successors = np.diff(ngrams.child_bounds(counts.trie, length))
    if not successors.any():
        return None
    sizes = int(np.count_nonzero(successors)), int(np.count_nonzero(successors == 1))
    return Histories(length, *sizes, *_ranked(counts, vocabulary, length, successors, top))


def _ranked(
    counts: Counts, vocabulary: Vocabulary, order: int, values: Array, top: int
) -> tuple[list[Ranked], Curve]:
    best = ngrams.largest(values, top)
    names = ngrams.spell(counts.trie, vocabulary, order, best)
    descending = np.sort(values[values > 0])[::-1]
    ranks = np.unique(np.geomspace(1, len(descending), _POINTS).round().astype(np.int64))
    return list(map(Ranked, names, values[best].tolist())), _curve(ranks, descending[ranks - 1])


def _curve(x: Array, y: Array) -> Curve:
    """With the least-squares line through the logarithms, if there are points enough."""
    slope, intercept = (
        np.polyfit(np.log10(x), np.log10(y), 1).tolist() if len(x) > 1 else [None] * 2
    )
    return Curve(x.tolist(), y.tolist(), slope, intercept)


def _growth(corpus: Corpus) -> Curve:
    ids = corpus.ids[is_token(corpus.ids)]
    first_seen = np.full(len(corpus.vocabulary), len(ids))
    np.minimum.at(first_seen, ids, np.arange(len(ids)))
    read = np.unique(np.linspace(0, len(ids), _POINTS + 1).round().astype(np.int64))[1:]
    return _curve(read, np.searchsorted(np.sort(first_seen), read))


def _alphabet(vocabulary: Vocabulary, words: Array) -> list[Ranked]:
    letters, starts = ngrams.code_points(vocabulary)
    weights = np.repeat(words[FIRST_WORD:], np.diff(starts[FIRST_WORD:]))
    count = np.bincount(letters[starts[FIRST_WORD] :], weights, NEWLINE + 1).astype(np.int64)
    count[NEWLINE] = 0
    return [Ranked(chr(code), int(count[code])) for code in ngrams.largest(count, len(count))]


def _unseen(counts: Counts, ids: Array) -> list[Unseen]:
    rows = []
    for order in range(1, min(counts.trie.order, len(ids)) + 1):
        windows = sliding_window_view(ids, order)[sliding_window_view(is_token(ids), order).all(1)]
        if len(windows):
            nodes = find(counts.trie, windows)
            unseen = np.count_nonzero((nodes == MISSING) | (counts.count[nodes] == 0))
            rows.append(Unseen(order, len(windows), int(unseen)))
    return rows
