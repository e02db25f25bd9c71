"""Drawing runs of words, each from among the k likeliest."""

import math
from typing import NamedTuple

import numpy as np

from foreword.counts.trie import MAX_ORDER
from foreword.query.backoff import BackoffTrie
from foreword.query.sampling import Limits
from foreword.query.state import read_context, step
from foreword.query.top_k import top_k
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import scratch, signed
from foreword.runtime.jit import allocating_kernel, subroutine
from foreword.text.events import END, FIRST_WORD, UNKNOWN


class Choice(NamedTuple):
    k: int
    power: float  # A weight is exp(power * log10 probability).
    top_p: float


@subroutine
def _score(model: BackoffTrie, context: Array, word: int) -> float:
    state = scratch(MAX_ORDER, np.int64)[: len(model.trie.order_start) - 2]
    read_context(model, context, state)
    return step(model, state, word)


@subroutine
def _insert_first_of_ties(words: Array, scores: Array, size: int, word: int, score: float) -> None:
    while size and scores[size - 1] <= score:
        words[size], scores[size] = words[size - 1], scores[size - 1]
        size -= 1
    words[size], scores[size] = word, score


@subroutine
def _pick(scores: Array, running: Array, choice: Choice, uniform: float) -> int:
    """An index of `scores`, which fall."""
    total = 0.0
    for index in range(len(scores)):
        total += math.exp(choice.power * (scores[index] - scores[0]))
        running[index] = total
    last = picked = 0
    while running[last] < choice.top_p * total:
        last += 1
    while picked < last and running[picked] <= uniform * running[last]:
        picked += 1
    return picked


@allocating_kernel
def fill_top_k_runs(
    model: BackoffTrie,
    maxima: Array,
    limits: Limits,
    choice: Choice,
    contexts: tuple[Array, Array],
    uniforms: Array,
    ids: Array,
    lengths: Array,
    totals: Array,
) -> tuple[int, int]:
    """Draw an id for each of `uniforms`, or until `lengths` is full. Returns ids and runs finished.

    Each run continues contexts[0]. The first has lengths[0] words already, and contexts[1] before
    its next one. `lengths` gets each run's length and `totals` its log10 probability.
    """
    opening, recent = contexts
    words, scores = np.empty(choice.k + 1, np.int64), np.empty(choice.k + 1)
    running, history = np.empty(choice.k), np.empty(len(recent) + len(ids) + MAX_ORDER, np.uint32)
    held = run = 0
    for word in recent:
        history[held], held = word, held + 1
    for size in range(len(ids)):
        context = history[:held]
        allowed = END if lengths[run] >= limits.min_tokens else FIRST_WORD
        word_range = signed(allowed), model.trie.order_start[1]
        found = top_k(model, maxima, context, word_range, words[: choice.k], scores[: choice.k])
        if limits.unknown:
            _insert_first_of_ties(words, scores, found, UNKNOWN, _score(model, context, UNKNOWN))
            found = min(found + 1, choice.k)
        if not found or scores[0] == -np.inf:  # No word that is allowed can follow.
            words[0], scores[0], found = END, _score(model, context, END), 1
            _insert_first_of_ties(words, scores, 1, UNKNOWN, _score(model, context, UNKNOWN))
        picked = _pick(scores[:found], running, choice, uniforms[size]) if found > 1 else 0
        ids[size] = history[held] = words[picked]
        held, lengths[run], totals[run] = held + 1, lengths[run] + 1, totals[run] + scores[picked]
        if words[picked] == END or lengths[run] == limits.max_tokens:
            held, run = 0, run + 1
            if run == len(lengths):
                return size + 1, run
            for word in opening:
                history[held], held = word, held + 1
    return len(ids), run
