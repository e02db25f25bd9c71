"""Reading training text into ids, while finding its vocabulary."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from foreword.errors import ForewordError
from foreword.runtime.arrays import Array, frozen, running_total
from foreword.runtime.intrinsics import signed
from foreword.runtime.jit import kernel
from foreword.runtime.threads import in_parallel
from foreword.text.events import END, FIRST_WORD, MARKERS, START
from foreword.text.framing import Framer, rules_for
from foreword.text.layout import notice_layout
from foreword.text.sources import Block
from foreword.text.splitting import SPLITTERS, WHITESPACE, event_arrays, split
from foreword.text.tokenizer import SPACE_SIGN, Tokenizer, compose
from foreword.text.vocabulary import Vocabulary, build_vocabulary
from foreword.text.word_list import select, word_list
from foreword.text.word_table import GrowingTable

# A capital that opens a sentence says little about how a word is usually spelt.
_VOTES_WITHIN_SENTENCE = 1024
_PADDING = 128


@dataclass(frozen=True)
class Corpus:
    padded_ids: Array  # `ids`, then room for a kernel to read ahead.
    vocabulary: Vocabulary
    tokenizer: Tokenizer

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


def read_corpus(blocks: Iterable[Block], tokenizer: Tokenizer) -> Corpus:
    readers: dict[int, _Reader] = {}

    def read(block: Block) -> tuple[_Reader, Array]:
        thread = threading.get_ident()
        reader = readers[thread] = readers.get(thread) or _Reader(tokenizer)
        return reader, reader.read(block)

    framer = Framer(rules_for(tokenizer, FIRST_WORD, keeps_blanks=False))
    parts = [
        (reader, framer.add(events).copy())
        for reader, events in in_parallel(read, _with_layout_notice(blocks, tokenizer))
    ]
    if not any(len(ids) for _, ids in parts):
        raise ForewordError("There are no tokens to train on; give some text that has words.")
    if len(framer.finish()):
        parts.append((parts[0][0], np.array([END], np.uint32)))

    # Lay the threads' words end to end, and renumber them all at once.
    tables = [reader.table for reader in readers.values()]
    first_id = dict(zip(readers.values(), running_total([t.size for t in tables]), strict=False))
    written = b"".join(table.words() for table in tables)
    votes = np.zeros(sum(table.size for table in tables), np.int64)
    if tokenizer.name != "whitespace":
        for reader, ids in parts:
            _vote(ids, votes[first_id[reader] :])
    vocabulary, final_ids = _merge_words(written, votes, tokenizer)

    offsets = running_total([len(ids) for _, ids in parts])
    corpus = np.empty(offsets[-1] + _PADDING, np.uint32)
    corpus[-_PADDING:] = END

    def renumber(index: int) -> None:
        reader, ids = parts[index]
        _renumber(ids, final_ids[first_id[reader] :], corpus[offsets[index] :])

    list(in_parallel(renumber, range(len(parts))))
    return Corpus(frozen(corpus), vocabulary, tokenizer)


def _with_layout_notice(blocks: Iterable[Block], tokenizer: Tokenizer) -> Iterator[Block]:
    noticed = False
    for block in blocks:
        if block.opens and not noticed:
            noticed = notice_layout(block.opens, block.text, tokenizer)
        yield block


def _merge_words(written: bytes, votes: Array, tokenizer: Tokenizer) -> tuple[Vocabulary, Array]:
    """The vocabulary of the words as written, and the id of each."""
    if tokenizer.name == "whitespace":
        return build_vocabulary(written)
    used = np.flatnonzero(votes)
    written, ids = select(word_list(written), used).text, np.zeros(len(votes), np.uint32)
    if tokenizer.name == "characters":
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
def _vote(ids: Array, votes: Array) -> None:
    previous = END
    for word in ids:
        votes[word] += 1 if previous == START else _VOTES_WITHIN_SENTENCE
        previous = signed(word)


@kernel
def _renumber(ids: Array, new_ids: Array, out: Array) -> None:
    for index in range(len(ids)):
        out[index] = new_ids[ids[index]]
