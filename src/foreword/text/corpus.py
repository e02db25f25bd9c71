"""Reading training text into ids, while finding its vocabulary."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foreword.errors import ForewordError
from foreword.runtime.arrays import Array, Column, frozen, running_total
from foreword.runtime.intrinsics import signed
from foreword.runtime.jit import kernel
from foreword.runtime.threads import in_parallel
from foreword.text.events import END, FIRST_WORD, LINE_BREAK, MARKERS, START, TEXT_BREAK
from foreword.text.framing import Framer, rules_for
from foreword.text.layout import notice_layout
from foreword.text.selection import Selection
from foreword.text.sources import Block, Passage, passages
from foreword.text.splitting import SPLITTERS, WHITESPACE, event_arrays, split
from foreword.text.tokenizer import SPACE_SIGN, Tokenizer, compose
from foreword.text.vocabulary import Vocabulary, build_vocabulary
from foreword.text.weights import split_weights
from foreword.text.word_list import select, word_list
from foreword.text.word_table import GrowingTable

# A capital that opens a sentence says little about how a word is usually spelt.
_VOTES_WITHIN_SENTENCE = 1024.0
_EVERY_WORD = Selection()
_PADDING = 128
_ROOM = 1 << 25  # Ids that fit before the array must be moved.


@dataclass(frozen=True)
class Corpus:
    padded_ids: Array  # `ids`, then room for a kernel to read ahead.
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    weights: Array | None = None  # How many times each of `ids` counts, if not once.

    @staticmethod
    def of(ids: Array, vocabulary: Vocabulary, tokenizer: Tokenizer) -> "Corpus":
        """A corpus with a copy of these ids."""
        padded = np.concatenate((ids, np.full(_PADDING, END, np.uint32)))
        return Corpus(frozen(padded), vocabulary, tokenizer)

    @property
    def ids(self) -> Array:
        """<s> words </s> for each sentence. A stream is its words and one uncounted </s>."""
        return self.padded_ids[:-_PADDING]

    @property
    def size(self) -> int:
        """How many of `ids` are counted."""
        return len(self.ids) - (self.tokenizer.lines == "stream")


class _Reader:
    """One thread's share of the text, in ids of its own."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.table = GrowingTable()
        space = [SPACE_SIGN] if tokenizer.name == "characters" else []
        self.read(Block(" ".join((*MARKERS, *space)).encode(), True, None))

    def read(self, block: Block) -> Array:
        starts, lengths = event_arrays(block.text)
        splitter = WHITESPACE if block.is_split else SPLITTERS[self._tokenizer.name]
        count = split(splitter, block.text, starts, lengths)
        self.table.intern(block.text, starts[:count], lengths[:count])
        return starts[:count]


class _Readers:
    """A reader for each thread."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.of_thread: dict[int, _Reader] = {}

    def read(self, block: Block) -> tuple[_Reader, Array]:
        thread = threading.get_ident()
        reader = self.of_thread[thread] = self.of_thread.get(thread) or _Reader(self._tokenizer)
        return reader, reader.read(block)


class _Part(NamedTuple):
    reader: _Reader
    ids: Array
    weights: Array | None = None


def read_corpus(
    blocks: Iterable[Block], tokenizer: Tokenizer, selection: Selection = _EVERY_WORD
) -> Corpus:
    readers = _Readers(tokenizer)
    framer = Framer(rules_for(tokenizer, FIRST_WORD, keeps_blanks=False))

    def parts() -> Iterator[_Part]:
        for reader, events in in_parallel(readers.read, _with_layout_notice(blocks, tokenizer)):
            yield _Part(reader, framer.add(events))
        if len(framer.finish()):
            yield _Part(reader, np.array([END], np.uint32))

    return _join(parts(), readers, tokenizer, selection)


def read_weighted_corpus(
    blocks: Iterable[Block], tokenizer: Tokenizer, selection: Selection = _EVERY_WORD
) -> Corpus:
    """As `read_corpus`, where each line starts with its weight and ends a sentence."""
    readers = _Readers(tokenizer)

    def read(passage: Passage) -> _Part:
        text, weights = split_weights(passage)
        reader, events = readers.read(Block(text, passage.is_split, None))
        events[events == LINE_BREAK] = TEXT_BREAK  # So that framing says where each line ends.
        ends = np.empty(len(weights), np.int64)
        ids = Framer(rules_for(tokenizer, FIRST_WORD, keeps_blanks=False)).add(events, ends)
        return _Part(reader, ids, np.repeat(weights, np.diff(ends, prepend=0)))

    return _join(in_parallel(read, passages(blocks)), readers, tokenizer, selection)


def _join(
    parts: Iterable[_Part], readers: _Readers, tokenizer: Tokenizer, selection: Selection
) -> Corpus:
    """Lay the threads' words end to end, and renumber them all at once."""
    ids, weights, runs = Column(np.uint32, _ROOM), [], []
    for part in parts:
        runs.append((part.reader, slice(ids.size, ids.size + len(part.ids)), part.weights))
        ids.extend(part.ids)
        if part.weights is not None:
            weights.append(part.weights)
    if not ids.size:
        raise ForewordError("There are no tokens to train on; give some text that has words.")
    tables = [reader.table for reader in readers.of_thread.values()]
    first_id = dict(zip(tables, running_total([table.size for table in tables]), strict=False))

    def tally(within_sentence: float) -> Array:
        totals = np.zeros(sum(table.size for table in tables))
        for reader, run, weight in runs:
            _tally(ids.values[run], weight, within_sentence, totals[first_id[reader.table] :])
        return totals

    written = b"".join(table.words() for table in tables)
    if tokenizer.name == "whitespace":
        vocabulary, final_ids = build_vocabulary(written)
    else:
        vocabulary, final_ids = merge_words(written, tally(_VOTES_WITHIN_SENTENCE), tokenizer)
    if not selection.keeps_all:
        frequency = np.bincount(final_ids, tally(1.0), len(vocabulary))
        vocabulary, new_ids = selection.apply(vocabulary, frequency)
        final_ids = new_ids[final_ids]

    def renumber(index: int) -> None:
        reader, run, _ = runs[index]
        _renumber(ids.values[run], final_ids[first_id[reader.table] :])

    list(in_parallel(renumber, range(len(runs))))
    ids.grow(_PADDING)[:] = END
    all_weights = frozen(np.concatenate(weights)) if weights else None
    return Corpus(frozen(ids.values), vocabulary, tokenizer, all_weights)


def _with_layout_notice(blocks: Iterable[Block], tokenizer: Tokenizer) -> Iterator[Block]:
    noticed = False
    for block in blocks:
        if block.opens and not noticed:
            noticed = notice_layout(block.opens, block.text, tokenizer)
        yield block


def merge_words(written: bytes, votes: Array, tokenizer: Tokenizer) -> tuple[Vocabulary, Array]:
    """The vocabulary of the words as written, and the id of each. One with no votes gets 0."""
    used = np.flatnonzero(votes)
    written, ids = select(word_list(written), used).text, np.zeros(len(votes), np.uint32)
    if tokenizer.name != "words":
        vocabulary, ids[used] = build_vocabulary(written)
        return vocabulary, ids
    forms, form_ids = build_vocabulary(compose(written.decode()).encode())
    folded = tokenizer.fold(forms.words.text.decode()).encode()
    vocabulary, word_ids = build_vocabulary(folded)
    ids[used] = word_ids[form_ids]
    form_votes = np.bincount(form_ids, votes[used], len(forms))
    return Vocabulary(vocabulary.words, _usual_spellings(forms, form_votes, word_ids)), ids


def _usual_spellings(forms: Vocabulary, votes: Array, word_ids: Array) -> bytes:
    """For each word, the form with most votes. A tie goes to the later, so to lower case."""
    most = np.zeros(word_ids.max() + 1)
    np.maximum.at(most, word_ids, votes)
    winners = np.flatnonzero(votes == most[word_ids])
    chosen = np.zeros(len(most), np.int64)
    np.maximum.at(chosen, word_ids[winners], winners)
    chosen[:FIRST_WORD] = range(FIRST_WORD)
    return select(forms.words, chosen).text


@kernel
def _tally(ids: Array, weights: Array | None, within_sentence: float, totals: Array) -> None:
    """Add up each word's occurrences. All but a sentence's first word count `within_sentence`."""
    previous = END
    for index in range(len(ids)):
        weight = 1 if weights is None else weights[index]
        totals[ids[index]] += weight * (1.0 if previous == START else within_sentence)
        previous = signed(ids[index])


@kernel
def _renumber(ids: Array, new_ids: Array) -> None:
    for index in range(len(ids)):
        ids[index] = new_ids[ids[index]]
