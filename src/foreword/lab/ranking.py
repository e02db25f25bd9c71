"""Measuring models on dev text, ranking them, and scoring the winner on test text.

Tokens that no model knows do not count. Katz gives <unk> all the mass of unseen words and
Kneser-Ney one word's share of it, so with them the ranking would be one of conventions.
"""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from foreword.lab.comparison_records import Comparison, Difference, Outcome, Standing
from foreword.lab.significance import SIGNIFICANCE, bootstrap, holm, normality, paired_t
from foreword.lab.texts import TooShortError, is_token, whole_number
from foreword.models.base import LanguageModel
from foreword.models.ngram import Model
from foreword.models.results import BITS_PER_DIGIT
from foreword.runtime.arrays import Array
from foreword.runtime.threads import over_range
from foreword.text.events import FIRST_WORD, START, UNKNOWN

_SUBSETS, _FEWEST_SUBSETS, _MOST_SUBSETS = 100, 5, 5000
_SMALLEST_SUBSET = 10


class Reading(NamedTuple):
    """A text as one model sees it."""

    ids: Array
    is_known: Array  # For each id, whether any of the models knows the token.
    unknown_bits: float = 0  # What it costs to say which word an <unk> is.

    @property
    def counted(self) -> Array:
        """`is_known` for the tokens that are predicted."""
        return np.asarray(self.is_known[self.ids != START])


class Entrant(NamedTuple):
    name: str
    model: LanguageModel
    dev: Reading
    test: Reading | None
    options: str = ""
    bytes: int | None = None


def subset_sizes(name: str, dev: Reading, subsets: int | None) -> Array:
    """As equal as can be. By default there are 100, or fewer if the text is short."""
    tokens = int(np.count_nonzero(dev.counted))
    # Every model knows </s>, but a ranking by that alone would say nothing.
    words = int(np.count_nonzero(dev.is_known & is_token(dev.ids)))
    if subsets is None:
        subsets = max(_FEWEST_SUBSETS, min(_SUBSETS, words // _SMALLEST_SUBSET))
    subsets = whole_number("number of subsets", subsets, _FEWEST_SUBSETS, _MOST_SUBSETS)
    if words < subsets * _SMALLEST_SUBSET:
        raise TooShortError(
            f"{name} is too short, or too unlike the training text: {subsets:,} subsets need "
            f"{subsets * _SMALLEST_SUBSET:,} known tokens of dev text, not {words:,}. Give a "
            "longer text."
        )
    return np.diff(np.arange(subsets + 1) * tokens // subsets)


def rank(
    name: str, entrants: Iterable[Entrant], sizes: Array, shared_vocabulary: int | None = None
) -> Comparison:
    """Only the best model so far is held on to, so `entrants` may make each in turn."""
    measured: list[tuple[Standing, Array]] = []
    for entrant in entrants:
        standing, sample = _measure(entrant, sizes)
        if all(standing.ranked < other.ranked for other, _ in measured):
            winner = entrant
        measured.append((standing, sample))
    measured.sort(key=lambda pair: pair[0].ranked)

    on_test = None
    if winner.test:
        bits, counted = _bits(winner.model, winner.test), winner.test.counted
        oov = int(np.count_nonzero(~counted))
        top3 = _top3(winner.model, winner.test.ids)
        on_test = Outcome(_perplexity(bits), _perplexity(bits[counted]), top3, len(bits), oov)
    return Comparison(
        name=name,
        dev_tokens=len(winner.dev.counted),
        oov=int(np.count_nonzero(~winner.dev.is_known)),
        subsets=len(sizes),
        shared_vocabulary=shared_vocabulary,
        ranking=[standing for standing, _ in measured],
        differences=_differences([pair for pair in measured if pair[0].interval], sizes),
        test=on_test,
    )


def _measure(entrant: Entrant, sizes: Array) -> tuple[Standing, Array]:
    """A model's figures, and its cross-entropy on each subset."""
    model, dev = entrant.model, entrant.dev
    bits = _bits(model, dev)
    sample = np.add.reduceat(bits[dev.counted], np.cumsum(sizes) - sizes) / sizes
    interval = shapiro_p = ngrams = None
    if np.isfinite(sample).all():
        low, high = bootstrap(sample, sizes)
        interval, shapiro_p = (2**low, 2**high), normality(sample)
    size = entrant.bytes
    if isinstance(model, Model):
        ngrams, size = sum(model.ngrams), size or model.file_size
    standing = Standing(
        model=entrant.name,
        options=entrant.options,
        perplexity=_perplexity(bits),
        interval=interval,
        perplexity_excluding_oov=_perplexity(bits[dev.counted]),
        top3=_top3(model, dev.ids),
        ngrams=ngrams,
        bytes=size,
        subset_perplexities=(2**sample).tolist(),
        shapiro_p=shapiro_p,
    )
    return standing, sample


def _differences(measured: list[tuple[Standing, Array]], sizes: Array) -> list[Difference]:
    neighbours = list(itertools.pairwise(measured))
    tests = [paired_t(better, worse) for (_, better), (_, worse) in neighbours]
    corrected = holm([p for _, p in tests])
    return [
        Difference(
            better=better.model,
            worse=worse.model,
            bits=float(np.average(high - low, weights=sizes)),
            interval=bootstrap(high - low, sizes),
            t=t,
            p=p,
            corrected_p=corrected_p,
            significant=corrected_p < SIGNIFICANCE,
            shapiro_p=normality(high - low),
        )
        for ((better, low), (worse, high)), (t, p), corrected_p in zip(
            neighbours, tests, corrected, strict=True
        )
    ]


def _bits(model: LanguageModel, text: Reading) -> Array:
    bits = -BITS_PER_DIGIT * model.score_ids(text.ids)[0]
    return np.asarray((bits + text.unknown_bits * (text.ids == UNKNOWN))[text.ids != START])


def _perplexity(bits: Array) -> float:
    return float(2 ** bits.mean()) if len(bits) else np.nan


def _top3(model: LanguageModel, ids: Array) -> float:
    """As `evaluate` has it, but that a stream's history carries on across lines."""
    words = np.flatnonzero(is_token(ids))
    opened = np.maximum.accumulate(np.where(ids == START, np.arange(len(ids)), 0))
    contexts = np.column_stack((np.maximum(opened[words], words - model.order + 1), words))
    contexts = contexts[ids[words] != UNKNOWN]

    def hits(first: int, last: int) -> int:
        ranges = np.tile((FIRST_WORD, len(model.vocabulary)), (last - first, 1))
        best = model.best_ids_batch(ids, contexts[first:last], 3, ranges)[0]
        return int(np.count_nonzero(best == ids[contexts[first:last, 1:]]))

    return sum(over_range(hits, 0, len(contexts), 1 << 13)) / len(words)
