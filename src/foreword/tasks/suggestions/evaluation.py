"""How good a model's suggestions are: the rank of each word of a text, and keystrokes saved."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from foreword.errors import ForewordError
from foreword.models.base import LanguageModel
from foreword.runtime.arrays import Array
from foreword.runtime.progress import stage
from foreword.runtime.threads import in_parallel, pieces
from foreword.text.corpus import read_corpus
from foreword.text.encoder import Encoder
from foreword.text.events import END, FIRST_WORD, START, UNKNOWN
from foreword.text.framing import GAP
from foreword.text.reading import whole_lines
from foreword.text.sources import Block, Source, batches, read_blocks

TOPS = (1, 3, 5, 10)
SHOWN = 3  # Suggestions on show before each character.

_RESAMPLES = 1000
_WORDS_AT_ONCE = 4096


@dataclass(frozen=True)
class Evaluation:
    """The first five are fractions. `intervals` has a 95% confidence interval for each."""

    top1: float
    top3: float
    top5: float
    top10: float
    keystroke_savings: float
    intervals: dict[str, tuple[float, float]]  # Empty for a text of one line.
    words: int
    oov: int
    lines: int
    keystrokes: int
    keystrokes_unaided: int


class _Text(NamedTuple):
    ids: Array  # The model's, markers and all. The rest have an entry for each word.
    contexts: Array  # (start, end) in `ids`. The word itself is at the end.
    lengths: Array
    lines: Array


def evaluate(
    model: LanguageModel,
    text: Source,
    *,
    encoding: str | Sequence[str] = "utf-8",
    errors: str = "strict",
) -> Evaluation:
    """Type out a path, a list of paths, or lines, with the suggestions of `model.predict`."""
    read = _read(model, list(read_blocks(text, model.tokenizer, encoding, errors)))
    words = len(read.lengths)
    # Taking a suggestion types the space too, except where a space is a token of its own.
    unaided = read.lengths + (model.tokenizer.name != "characters")
    ranges = _PrefixRanges(model)

    def type_out(piece: tuple[int, int]) -> Array:
        return _type_out(model, ranges, read.ids, read.contexts[slice(*piece)])

    parts = []
    with stage("Typing", words) as advance:
        for part in in_parallel(type_out, pieces(0, words, _WORDS_AT_ONCE)):
            parts.append(part)
            advance(part.shape[1])
    ranks, typed = np.concatenate(parts, axis=1)
    keys = np.where(typed < 0, unaided, typed + 1)

    lines = np.unique(read.lines, return_inverse=True)[1]
    columns = (*(ranks < top for top in TOPS), unaided - keys, np.ones(words), unaided)
    by_line = np.stack([np.bincount(lines, column) for column in columns], axis=1)
    names = [*(f"top{top}" for top in TOPS), "keystroke_savings"]
    return Evaluation(
        **dict(zip(names, _figures(by_line.sum(axis=0)).tolist(), strict=True)),
        intervals=dict(zip(names, _intervals(by_line), strict=False)),
        words=words,
        oov=int(np.count_nonzero(read.ids[read.contexts[:, 1]] == UNKNOWN)),
        lines=len(by_line),
        keystrokes=int(keys.sum()),
        keystrokes_unaided=int(unaided.sum()),
    )


def _read(model: LanguageModel, blocks: list[Block]) -> _Text:
    """The text is first given a vocabulary of its own, because unknown words have lengths too."""
    try:
        own = read_corpus((block._replace(opens=None) for block in blocks), model.tokenizer)
    except ForewordError:
        raise ForewordError("There are no words to type; give some text that has words.") from None
    lines: Iterable[str | list[str]] = (
        line.split(" ") if blocks[0].is_split else line
        for text in whole_lines(block.text for block in blocks)
        for line in text.decode().split("\n")
        if line
    )
    encoder = Encoder(model.tokenizer, own.vocabulary)
    encoded = [encoder.lines(batch) for batch in batches(iter(lines))]
    ids = np.concatenate([part for part, _ in encoded])
    sizes = np.concatenate([np.diff(ends, prepend=0) for _, ends in encoded])

    places = np.arange(len(ids))
    starts = np.maximum.accumulate(np.select([ids == START, ids == GAP], [places, places + 1]))
    is_word = (ids != START) & (ids != END) & (ids != GAP)
    tokens = list(own.vocabulary)
    model_ids = np.array([UNKNOWN, START, END, *map(model.vocabulary.id, tokens[FIRST_WORD:])])
    return _Text(
        model_ids[np.where(ids == GAP, END, ids)].astype(np.uint32),
        np.column_stack((starts, places))[is_word],
        np.array([len(token) for token in tokens])[ids[is_word]],
        np.repeat(np.arange(len(sizes)), sizes)[is_word],
    )


class _PrefixRanges:
    """The range of the words that share a word's first letters. Empty once it is typed in full."""

    def __init__(self, model: LanguageModel) -> None:
        self._vocabulary = model.vocabulary
        self._starting_with = cache(model.vocabulary.starting_with)

    def __call__(self, words: Array, typed: int) -> Array:
        distinct, places = np.unique(words, return_inverse=True)
        ranges = [
            self._starting_with(word[:typed]) if typed < len(word) else (FIRST_WORD, FIRST_WORD)
            for word in self._vocabulary.take(distinct.tolist())
        ]
        return np.array(ranges, np.int64).reshape(-1, 2)[places]


def _type_out(model: LanguageModel, ranges: _PrefixRanges, ids: Array, contexts: Array) -> Array:
    """Two rows: each word's rank from 0, and the characters typed before it is shown, or -1."""
    targets = ids[contexts[:, 1]].astype(np.int64)
    ranks, typed = np.full(len(targets), max(TOPS)), np.full(len(targets), -1)
    waiting = np.flatnonzero(targets != UNKNOWN)
    passed = np.empty((len(waiting), 0), np.int64)
    for length in itertools.count():
        within = ranges(targets[waiting], length)
        is_live = within[:, 0] < within[:, 1]
        waiting, within, passed = waiting[is_live], within[is_live], passed[is_live]
        if not len(waiting):
            break
        in_the_way = ((within[:, :1] <= passed) & (passed < within[:, 1:])).sum(axis=1).max()
        k = SHOWN + int(in_the_way) if length else max(TOPS)
        best = model.best_ids_batch(ids, contexts[waiting], k, within)[0]
        is_target = best == targets[waiting, None]
        if not length:
            ranks[waiting] = np.where(is_target.any(axis=1), is_target.argmax(axis=1), max(TOPS))
        is_passed = (best[:, :, None] == passed[:, None, :]).any(axis=2)
        shown = np.take_along_axis(best, np.argsort(is_passed, 1, kind="stable")[:, :SHOWN], 1)
        is_taken = (shown == targets[waiting, None]).any(axis=1)
        typed[waiting[is_taken]] = length
        waiting, passed = waiting[~is_taken], np.hstack((passed, shown))[~is_taken]
    return np.stack((ranks, typed))


def _figures(totals: Array) -> Array:
    """From hits at each of TOPS, keys saved, words and keys unaided."""
    *_, saved, words, unaided = totals
    return np.array([*totals[: len(TOPS)] / words, saved / unaided])


def _intervals(by_line: Array) -> list[tuple[float, float]]:
    """Percentile bootstrap. Whole lines are drawn, since the words of a line are alike."""
    size = len(by_line)
    if size < 2:
        return []
    random = np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)
    )
    figures = [_figures(weights @ by_line) for weights in draws]
    return [(low, high) for low, high in np.percentile(figures, [2.5, 97.5], axis=0).T.tolist()]
