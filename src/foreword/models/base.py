"""`LanguageModel`: what tasks may ask of any model.

A new model supplies three methods over ids, and gets all of those over text.
"""

import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from foreword.errors import ForewordError
from foreword.models.results import BITS_PER_DIGIT, Perplexity, Suggestion, TokenScore
from foreword.query.scoring import sum_runs
from foreword.runtime.arrays import Array
from foreword.runtime.threads import in_parallel
from foreword.text.encoder import Encoder
from foreword.text.events import END, UNKNOWN
from foreword.text.locating import locate
from foreword.text.sources import Line, Source, batches, iterate, read_blocks
from foreword.text.tokenizer import Tokenizer
from foreword.text.vocabulary import Vocabulary


class LanguageModel(ABC):
    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary, order: int) -> None:
        self.tokenizer = tokenizer
        self.vocabulary = vocabulary
        self.order = order

    @abstractmethod
    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        """Each id's log10 probability after those before it, and the length of its n-gram.

        <s> is not predicted: it gets 0 for both, and starts a new context.
        """

    @abstractmethod
    def log_distribution(self, context: Array) -> Array:
        """The log10 probability of each word of the vocabulary after some ids."""

    @abstractmethod
    def best_ids(
        self, context: Array, k: int, word_range: tuple[int, int]
    ) -> tuple[list[int], list[float]]:
        """The k likeliest ids of a range after some ids, and their log10 probabilities."""

    def best_ids_batch(
        self, ids: Array, contexts: Array, k: int, ranges: Array
    ) -> tuple[Array, Array]:
        """`best_ids` for each row of `ranges`, padded to k columns with -1 and -inf.

        `contexts` has a (start, end) in `ids` for each range, or one for them all.
        """
        words, scores = np.full((len(ranges), k), -1), np.full((len(ranges), k), -np.inf)
        queries = np.hstack((np.broadcast_to(contexts, ranges.shape), ranges))
        for row, (start, end, low, high) in enumerate(queries.tolist()):
            found, values = self.best_ids(ids[start:end], min(k, high - low), (low, high))
            words[row, : len(found)], scores[row, : len(found)] = found, values
        return words, scores

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.tokenizer, self.vocabulary)

    def predict(
        self, context: Line = "", k: int = 10, prefix: str = "", *, sentence_start: bool = True
    ) -> list[Suggestion]:
        """The k likeliest next words that start with `prefix`, ties in code-point order.

        A context is text or a sequence of tokens. It opens a sentence unless `sentence_start`
        is false.
        """
        if not isinstance(k, int | np.integer) or k < 0:
            raise ForewordError(f"k is {k!r}; ask for a whole number of words, 0 or more.")
        if not isinstance(prefix, str):
            raise ForewordError(f"The prefix is {prefix!r}; give a string.")
        ids = self.encoder.context(context, sentence_start=sentence_start)
        word_range = self.vocabulary.starting_with(self.tokenizer.token(prefix))
        words, scores = self.best_ids(ids, min(int(k), word_range[1] - word_range[0]), word_range)
        if scores and scores[-1] == -np.inf:  # Words of probability 0 tie, at whatever order.
            possible = words[: scores.index(-np.inf)]
            rest = itertools.filterfalse(set(possible).__contains__, range(*word_range))
            words = list(itertools.islice(itertools.chain(possible, rest), len(words)))
        return [
            Suggestion(word, 10.0**score)
            for word, score in zip(self.vocabulary.take(words), scores, strict=True)
        ]

    def probability(self, word: str, context: Line = "", *, sentence_start: bool = True) -> float:
        """P(word | context). A word that the model lacks gets the probability of <unk>."""
        ids = self.encoder.context(context, sentence_start=sentence_start)
        word_id = self.vocabulary.id(self.encoder.token(word))
        scores, lengths = self.score_ids(np.append(ids, np.uint32(word_id)))
        return float(10.0 ** scores[-1]) if lengths[-1] else 0.0

    def distribution(self, context: Line = "", *, sentence_start: bool = True) -> Array:
        """The probability of each word of `vocabulary` after a context. That of <s> is 0."""
        ids = self.encoder.context(context, sentence_start=sentence_start)
        return np.asarray(10.0 ** self.log_distribution(ids))

    @overload
    def score(self, text: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Iterable[Line]) -> Array: ...
    def score(self, text: str | Iterable[Line]) -> float | Array:
        """The log10 probability of a text, or an array of that for each of several lines."""
        if isinstance(text, str):
            return float(self._score_batch([text])[0])
        if isinstance(text, os.PathLike):
            raise ForewordError("score takes text, not a path; pass it the open file's lines.")
        totals = list(in_parallel(self._score_batch, batches(iterate(text))))
        return np.concatenate(totals) if totals else np.empty(0)

    def score_tokens(self, lines: Iterable[Line]) -> Iterator[list[TokenScore]]:
        """For each line, the scores of its tokens, </s> included."""
        for batch in batches(iterate([lines] if isinstance(lines, str) else lines)):
            ids, ends, written, start, end = locate(self.encoder, batch)
            scores, lengths = self.score_ids(ids)
            scored = np.flatnonzero(lengths)
            distinct, places = np.unique(ids[scored], return_inverse=True)
            words = np.array(self.vocabulary.take(distinct.tolist()), object)[places]
            columns = (scores, lengths, ids == UNKNOWN, np.array(written, object), start, end)
            tokens = list(map(TokenScore, words, *(column[scored].tolist() for column in columns)))
            stops = np.searchsorted(scored, ends).tolist()
            yield from map(tokens.__getitem__, map(slice, [0, *stops], stops))

    def perplexity(
        self, text: Source, *, encoding: str | Sequence[str] = "utf-8", errors: str = "strict"
    ) -> Perplexity:
        """One figure for a path, a list of paths, or lines. Blank lines add nothing."""
        blocks = read_blocks(text, self.tokenizer, encoding, errors)
        parts = in_parallel(self._tally, self._with_history(self.encoder.running_text(blocks)))
        known, unknown, tokens, oov, sentences, zeros = sum(parts, np.zeros(6)).tolist()
        if not tokens:
            raise ForewordError("There are no tokens to score; give some text that has words.")
        with np.errstate(over="ignore", invalid="ignore"):
            per_token = np.array([known + unknown, known]) / (tokens, tokens - oov)
            perplexity, excluding_oov = (10.0**-per_token).tolist()
        return Perplexity(
            perplexity=perplexity,
            perplexity_excluding_oov=excluding_oov,
            cross_entropy=float(-per_token[0] * BITS_PER_DIGIT),
            tokens=int(tokens),
            oov=int(oov),
            sentences=int(sentences),
            log_probability=known + unknown,
            zeros=int(zeros),
        )

    def _score_batch(self, batch: list[Any]) -> Array:
        ids, ends = self.encoder.lines(batch)
        totals = np.empty(len(ends))
        sum_runs(self.score_ids(ids)[0], ends, totals)
        return totals

    def _with_history(self, blocks: Iterable[Array]) -> Iterator[tuple[Array, int]]:
        """Each block behind the context that it needs, and how long that context is."""
        history = np.empty(0, np.uint32)
        for block in blocks:
            ids = np.concatenate((history, block))
            yield ids, len(history)
            history = ids[max(0, len(ids) - self.order + 1) :]

    def _tally(self, block: tuple[Array, int]) -> Array:
        ids, first = block
        scores, lengths = (array[first:] for array in self.score_ids(ids))
        is_unknown = ids[first:] == UNKNOWN
        totals = scores[~is_unknown].sum(), scores[is_unknown].sum()
        counts = map(np.count_nonzero, (lengths, is_unknown, ids[first:] == END, scores == -np.inf))
        return np.array([*totals, *counts])


def check_model(model: object) -> None:
    if not isinstance(model, LanguageModel):
        raise ForewordError("The first argument is not a model; give one from train or load.")
