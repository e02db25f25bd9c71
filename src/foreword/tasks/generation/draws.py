"""Drawing runs of ids: through the protocol for any model, and by kernel for back-off models."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from foreword.counts.trie import MAX_ORDER, MISSING
from foreword.models.base import LanguageModel
from foreword.models.ngram import Model
from foreword.query import sampling
from foreword.query.backoff import BackoffTrie
from foreword.query.nucleus import Ranking
from foreword.query.sampling import Limits, Masses
from foreword.query.state import log_distribution, read_context
from foreword.query.top_k_sampling import Choice, fill_top_k_runs
from foreword.runtime.arrays import Array
from foreword.text.events import END, FIRST_WORD, START, UNKNOWN
from foreword.text.framing import GAP

_BUFFER = 1 << 16
# How many words to propose in each round, before a top-p draw gives up and sorts the vocabulary.
_PROPOSALS = (4, 32, 256, 2048)


class Runs(NamedTuple):
    ids: Array  # Every run's, one after another, each with its </s> if it reached one.
    lengths: Array
    log_probabilities: Array


def likeliest(
    model: LanguageModel, context: Array, k: int, limits: Limits, length: int
) -> list[tuple[int, float]]:
    """The k best ids that may follow a run of some length, with their log10 probabilities."""
    size = len(model.vocabulary)
    first = END if length >= limits.min_tokens else FIRST_WORD
    best = list(zip(*model.best_ids(context, min(k, size - first), (first, size)), strict=True))
    if limits.unknown:
        best.append((UNKNOWN, float(model.score_ids(np.append(context, np.uint32(0)))[0][-1])))
        best.sort(key=lambda entry: (-entry[1], entry[0]))
    possible = [entry for entry in best[:k] if entry[1] > -math.inf]
    return possible or [_way_out(model.log_distribution(context))]


def _way_out(scores: Array) -> tuple[int, float]:
    """Where no word that is allowed can follow, a marker must."""
    marker = max(UNKNOWN, END, key=scores.__getitem__)
    return marker, float(scores[marker])


def _markers(limits: Limits, length: int) -> list[int]:
    return [UNKNOWN] * limits.unknown + [END] * (length >= limits.min_tokens)


@dataclass(frozen=True)
class Sampler:
    """Temperature applies first, then top-k, then top-p within what is left."""

    model: LanguageModel
    limits: Limits
    temperature: float
    top_k: int | None
    top_p: float

    @property
    def power(self) -> float:
        return math.log(10) / self.temperature

    @property
    def is_parallel(self) -> bool:
        """Whether threads would speed `runs` up."""
        return False

    def runs(self, context: Array, count: int, random: np.random.Generator) -> Runs:
        """Continue a context `count` times."""
        ids, lengths, totals = [], np.zeros(count, np.int64), np.zeros(count)
        for run in range(count):
            history = context
            for length in range(self.limits.max_tokens):
                word, score = self._next(history, length, random)
                ids.append(word)
                history = np.append(history, np.uint32(word))
                lengths[run], totals[run] = length + 1, totals[run] + score
                if word == END:
                    break
        return Runs(np.array(ids, np.uint32), lengths, totals)

    def _next(self, context: Array, length: int, random: np.random.Generator) -> tuple[int, float]:
        if not self.top_k:
            return self._scan(self.model.log_distribution(context), length, random)
        best = likeliest(self.model, context, self.top_k, self.limits, length)
        return best[self._pick(np.array([s for _, s in best]), random) if best[1:] else 0]

    def _scan(self, scores: Array, length: int, random: np.random.Generator) -> tuple[int, float]:
        allowed = scores.astype(float)
        allowed[list({UNKNOWN, START, END} - set(_markers(self.limits, length)))] = -np.inf
        if allowed.max() == -np.inf:
            return _way_out(scores)
        word = self._pick(allowed, random)
        return word, float(scores[word])

    def _pick(self, scores: Array, random: np.random.Generator) -> int:
        """An index of `scores`. The nucleus takes the first of a tie."""
        weights = np.exp(self.power * (scores - scores.max()))
        if self.top_p == 1:
            running = weights.cumsum()
            return int(running.searchsorted(random.random() * running[-1], "right"))
        order = np.argsort(-scores, kind="stable")
        running = weights[order].cumsum()
        nucleus = running[running.searchsorted(self.top_p * running[-1])]
        return int(order[running.searchsorted(random.random() * nucleus, "right")])


@dataclass(frozen=True)
class TopKSampler(Sampler):
    """Draws from the same distribution as `Sampler`, with top-k."""

    model: Model
    top_k: int

    @property
    def is_parallel(self) -> bool:
        return True

    def runs(self, context: Array, count: int, random: np.random.Generator) -> Runs:
        model, choice = self.model, Choice(self.top_k, self.power, self.top_p)
        fixed = model.contents.backoff, model.maxima, self.limits, choice
        opening = recent = np.array(context[1 - MAX_ORDER :], np.uint32)
        parts, lengths, totals, done = [], np.zeros(count, np.int64), np.zeros(count), 0
        while done < count:
            ids = np.empty(max(1, _BUFFER // (16 + self.top_k)), np.uint32)
            out = ids, lengths[done:], totals[done:]
            size, ended = fill_top_k_runs(*fixed, (opening, recent), random.random(len(ids)), *out)
            parts.append(ids[:size])
            if (done := done + ended) < count:
                recent = (
                    np.append(opening, ids[size - lengths[done] : size])
                    if ended
                    else np.append(recent, ids)
                )[1 - MAX_ORDER :]
        return Runs(np.concatenate(parts), lengths, totals)


class _Tables:
    """What is worth keeping about one model at one temperature."""

    def __init__(self, backoff: BackoffTrie, power: float) -> None:
        self.backoff, self.power = backoff, power
        self.ranking = Ranking(backoff, power)
        self.idle: deque[Masses] = deque()  # A thread takes one for itself, to fill as it goes.

    def take(self) -> Masses:
        try:
            return self.idle.pop()
        except IndexError:
            return sampling.empty_masses(self.backoff, self.power)


_latest_tables: WeakKeyDictionary[Model, _Tables] = WeakKeyDictionary()


@dataclass(frozen=True)
class BackoffSampler(Sampler):
    """Draws from the same distribution as `Sampler`, without top-k."""

    tables: _Tables
    is_scaled: bool  # Whether the trie leaves a factor out of each context's scores.

    @property
    def is_parallel(self) -> bool:
        return self.top_p == 1

    def runs(self, context: Array, count: int, random: np.random.Generator) -> Runs:
        if self.top_p < 1:
            return super().runs(context, count, random)
        runs = self._draw_runs(self._state(context), count, random)
        return self._rescored(context, runs) if self.is_scaled else runs

    def _rescored(self, context: Array, runs: Runs) -> Runs:
        opening = np.append(np.uint32(GAP), context[-self.model.order :])
        starts = runs.lengths.cumsum() - runs.lengths
        places = starts.repeat(len(opening))
        ids = np.insert(runs.ids, places, np.tile(opening, len(starts)))
        scores = np.delete(self.model.score_ids(ids)[0], places + np.arange(len(places)))
        return runs._replace(log_probabilities=np.add.reduceat(scores, starts))

    def _next(self, context: Array, length: int, random: np.random.Generator) -> tuple[int, float]:
        """Draw from the whole distribution until a word proves to be in the nucleus."""
        state, markers = self._state(context), _markers(self.limits, length)
        one_word = Limits(int(END not in markers), 1, self.limits.unknown)
        proposer = replace(self, limits=one_word, top_p=1.0)
        for count in _PROPOSALS:
            words, _, scores = proposer._draw_runs(state, count, random)
            above = self.tables.ranking.share_above(context, state, markers, words, scores)
            if above is None:
                break
            for inside in np.flatnonzero(above < self.top_p):
                return int(words[inside]), float(scores[inside])
        return super()._next(context, length, random)

    def _state(self, context: Array) -> Array:
        state = np.empty(self.model.order - 1, np.int64)
        read_context(self.tables.backoff, context, state)
        return state

    def _draw_runs(self, opening: Array, count: int, random: np.random.Generator) -> Runs:
        backoff, masses = self.tables.backoff, self.tables.take()
        states, progress = np.array([opening, opening]), np.zeros(sampling.PROGRESS_SIZE, np.int64)
        progress[sampling.RANDOM], progress[sampling.NEXT_WORD] = random.integers(1 << 63), MISSING
        parts, lengths, totals = [], np.zeros(count, np.int64), np.zeros(count)
        ids = np.empty(min(_BUFFER, count * self.limits.max_tokens), np.uint32)
        while progress[sampling.RUNS_DONE] < count:
            size = sampling.fill_runs(
                backoff, masses, self.limits, states, progress, ids, lengths, totals
            )
            parts.append(ids[:size].copy())
            if size < len(ids) and (run := progress[sampling.RUNS_DONE]) < count:
                scores = log_distribution(backoff, states[1])
                progress[sampling.NEXT_WORD] = self._scan(scores, int(lengths[run]), random)[0]
        self.tables.idle.append(masses)
        return Runs(np.concatenate(parts), lengths, totals)


def sampler_for(
    model: LanguageModel, limits: Limits, temperature: float, top_k: int | None, top_p: float
) -> Sampler:
    if temperature == 0:
        temperature, top_k = 1.0, 1
    if top_k and top_k >= len(model.vocabulary):
        top_k = None
    plain = Sampler(model, limits, temperature, top_k, top_p)
    if not isinstance(model, Model) or model.is_compact or model.contents.form == "mixture":
        return plain
    is_scaled = model.contents.form == "score"
    if is_scaled and (top_k or top_p < 1):  # Its ties can straddle the cut; ScoreModel breaks them.
        return plain
    if top_k:
        return TopKSampler(model, limits, temperature, top_k, top_p)
    tables = _latest_tables.get(model)
    if tables is None or tables.power != plain.power:
        tables = _latest_tables[model] = _Tables(model.contents.backoff, plain.power)
    return BackoffSampler(model, limits, temperature, None, top_p, tables, is_scaled)
