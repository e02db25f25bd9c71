"""The n-gram models that the back-off form cannot hold alone."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from foreword.errors import ForewordError
from foreword.formats.decimals import LOG_ZERO
from foreword.models.base import LanguageModel
from foreword.models.ngram import Model, State
from foreword.models.results import Perplexity
from foreword.query import mixture
from foreword.query.unseen import charge_unseen
from foreword.runtime.arrays import Array
from foreword.text.events import END, START
from foreword.text.sources import Line, Source

# Many relative frequencies tie. The commoner word should win, by less than float32's rounding.
_TRACE = 1e-9


class HistoryModel(Model):
    """Answers everything through the methods over ids. Its state is the last words."""

    def score(self, text: str | Iterable[Line]) -> Any:
        return LanguageModel.score(self, text)

    def state(self, context: Line = "", *, sentence_start: bool = True) -> State:
        return self._state(self.encoder.context(context, sentence_start=sentence_start))

    def advance(self, state: State, word: str) -> tuple[float, State]:
        if isinstance(state, bytes) and not len(state) % 4 and len(state) < 4 * self.order:
            word_id = self.vocabulary.id(self.encoder.token(word))
            ids = np.append(np.frombuffer(state, np.uint32), np.uint32(word_id))
            if word_id == START:
                return -np.inf, self._state(ids[-1:])
            if ids.max() < len(self.vocabulary):
                return float(self.score_ids(ids)[0][-1]), self._state(ids)
        raise ForewordError("That is not a state of this model; start from model.state().")

    def _state(self, ids: Array) -> State:
        return State(ids[max(0, len(ids) - self.order + 1) :].tobytes())


class ScoreModel(HistoryModel):
    """Stupid back-off. Where it says probability, it gives a score."""

    def perplexity(
        self, text: Source, *, encoding: str | Sequence[str] = "utf-8", errors: str = "strict"
    ) -> Perplexity:
        raise ForewordError(
            "Stupid back-off gives scores that do not sum to one, so it has no perplexity. Compare "
            "it with `foreword evaluate`, or choose another --smoothing."
        )

    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        ids = np.require(ids, np.uint32, ["C", "W"])
        scores, lengths = super().score_ids(ids)
        scores *= self._tie_break.take(ids, mode="clip")
        charge_unseen(ids, lengths, self._charges, self._is_padded, scores)
        return scores, lengths

    def log_distribution(self, context: Array) -> Array:
        charge = self._charge_each(context, np.array([[0, len(context)]]))
        return np.asarray(super().log_distribution(context) * self._tie_break + charge)

    def best_ids(
        self, context: Array, k: int, word_range: tuple[int, int]
    ) -> tuple[list[int], list[float]]:
        whole, ranges = np.array([[0, len(context)]]), np.array([word_range])
        words, scores = self.best_ids_batch(context, whole, k, ranges)
        return words[words >= 0].tolist(), scores[words >= 0].tolist()

    def best_ids_batch(
        self, ids: Array, contexts: Array, k: int, ranges: Array
    ) -> tuple[Array, Array]:
        contexts = np.broadcast_to(contexts, ranges.shape)
        words, scores = np.empty((len(ranges), k), np.int64), np.empty((len(ranges), k))
        # Ask for more and more until the words that tie with the k-th are all there.
        rows, wanted = np.arange(len(ranges) if k else 0), 2 * k + 2
        while len(rows):
            found, stored = super().best_ids_batch(ids, contexts[rows], wanted, ranges[rows])
            untied = stored * self._tie_break[found]
            best = np.arange(len(rows))[:, None], np.argsort(-untied, kind="stable")[:, :k]
            words[rows], scores[rows] = found[best], untied[best]
            rows = rows[(found[:, -1] >= 0) & (stored[:, -1] >= scores[rows, -1])]
            wanted *= 4
        return words, scores + self._charge_each(ids, contexts)[:, None]

    def _charge_each(self, ids: Array, contexts: Array) -> Array:
        """Lay out the last words of each context as a row: a break, the words, any next word."""
        places = contexts[:, 1:] + np.arange(-self.order, 1)
        rows = np.append(ids, np.uint32(END)).astype(np.uint32).take(places, mode="clip")
        rows[places < contexts[:, :1]] = rows[:, 0] = len(self.vocabulary)
        rows[:, -1] = END
        charges, lengths = np.zeros(rows.size), super().score_ids(rows.ravel())[1]
        charge_unseen(rows.ravel(), lengths, self._charges, self._is_padded, charges)
        return charges[self.order :: self.order + 1]

    @cached_property
    def _tie_break(self) -> Array:
        """A factor for each word's log scores, which is further above 1 for a rarer word."""
        unigrams = self.contents.backoff.log_probability[: len(self.vocabulary)]
        return np.asarray(1 - _TRACE * np.maximum(unigrams, LOG_ZERO, dtype=np.float64))

    @cached_property
    def _charges(self) -> Array:
        return np.cumsum(np.log10([1, *self.contents.constants[1:]]))

    @cached_property
    def _is_padded(self) -> bool:
        return self.contents.training.get("padding") == "full"


class MixtureModel(HistoryModel):
    """Linear interpolation of every order."""

    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        probability, lengths = mixture.probabilities(*self._parts, ids)
        lengths[ids == START] = 0
        return np.where(lengths, _log10(probability), 0), lengths

    def log_distribution(self, context: Array) -> Array:
        return _log10(mixture.distribution(*self._parts, context, range(len(self.vocabulary))))

    def best_ids(
        self, context: Array, k: int, word_range: tuple[int, int]
    ) -> tuple[list[int], list[float]]:
        probability = mixture.distribution(*self._parts, context, range(*word_range))
        if not (k := min(k, len(probability))):
            return [], []
        contenders = np.flatnonzero(probability >= np.partition(probability, -k)[-k])
        best = contenders[np.argsort(-probability[contenders], kind="stable")[:k]]
        return (best + word_range[0]).tolist(), _log10(probability[best]).tolist()

    def best_ids_batch(
        self, ids: Array, contexts: Array, k: int, ranges: Array
    ) -> tuple[Array, Array]:
        return LanguageModel.best_ids_batch(self, ids, contexts, k, ranges)

    @cached_property
    def _parts(self) -> tuple[Any, Sequence[float], Array]:
        contents = self.contents
        return contents.backoff, contents.constants, contents.uniform()


def _log10(probability: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.minimum(np.log10(probability), 0))
