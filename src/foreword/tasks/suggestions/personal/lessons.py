"""Text to the rows that the personal store adds."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from foreword.errors import ForewordError
from foreword.runtime.arrays import Array
from foreword.tasks.suggestions.cursor import LONGEST_WORD
from foreword.tasks.suggestions.filters import is_private
from foreword.text.corpus import read_corpus
from foreword.text.events import FIRST_WORD, START
from foreword.text.sources import Block
from foreword.text.tokenizer import Tokenizer

# The store serves models of any tokenizer, so it reads text in one way of its own.
TOKENIZER = Tokenizer("words")
# In an n-gram, these stand where a word's id would.
NO_WORD, SENTENCE_START = 0, -1

EXPORT_HEADER = "# Foreword's learned words, format 1"

_EXPORTED = re.compile(r"(?P<words>\S+(?: \S+){0,2})\t(?P<count>[1-9][0-9]{0,11})")
# Training refuses a text with no words. An unknown word adds nothing else.
_NEVER_EMPTY = Block(b"\n\n<unk>\n", False, None)


class Lesson(NamedTuple):
    words: list[str]
    spellings: list[str]
    counts: Array
    inner_counts: Array  # Leaving out the starts of sentences, where a capital says little.
    grams: Array  # Rows of (first, second, word, count). Words are numbered from 1.


def read_lessons(blocks: Iterable[Block], tokenizer: Tokenizer = TOKENIZER) -> list[Lesson]:
    """A lesson for the texts, and one for each file that `PersonalStore.export` wrote."""
    exports: list[tuple[str, list[bytes]]] = []

    def texts() -> Iterator[Block]:
        is_export = False
        for block in blocks:
            if block.opens and (is_export := block.text.startswith(EXPORT_HEADER.encode())):
                exports.append((block.opens, []))
            if is_export:
                exports[-1][1].append(block.text)
            else:
                yield block._replace(opens=None)  # Notices about layout are for training.

    lesson = read_lesson(texts(), tokenizer)
    return [lesson, *(_read_export(name, b"".join(parts).decode()) for name, parts in exports)]


def _read_export(name: str, text: str) -> Lesson:
    numbers, spellings, counts, grams = {"": NO_WORD, "<s>": SENTENCE_START}, [], [], []
    for number, line in enumerate(text.split("\n")[1:], 2):
        if not line.strip():
            continue
        entry = _EXPORTED.fullmatch(line.strip())
        words = TOKENIZER.fold(entry["words"]).split(" ") if entry else []
        if entry and len(words) == 1 and words[0] not in numbers and _is_kept(words[0]):
            spellings.append(entry["words"])
            counts.append(int(entry["count"]))
            numbers[words[0]] = len(spellings)
        elif entry and len(words) > 1 and set(words) <= numbers.keys() and "<s>" not in words[1:]:
            grams.append([*map(numbers.__getitem__, ["", *words][-3:]), int(entry["count"])])
        else:
            raise ForewordError(
                f"{name}, line {number}: this is not as `learned export` wrote it. Mend the line "
                "or delete it."
            )
    rows, totals = np.array(grams, np.int64).reshape(-1, 4), np.array(counts, np.int64)
    opening = rows[rows[:, 1] == SENTENCE_START]
    inner = totals - np.bincount(opening[:, 2] - 1, opening[:, 3], len(totals)).astype(np.int64)
    return Lesson(list(numbers)[2:], spellings, totals, np.maximum(inner, 0), rows)


def _is_kept(word: str) -> bool:
    return len(word) <= LONGEST_WORD and not is_private(word)


def read_lesson(blocks: Iterable[Block], tokenizer: Tokenizer = TOKENIZER) -> Lesson:
    corpus = read_corpus((block for part in (blocks, [_NEVER_EMPTY]) for block in part), tokenizer)
    vocabulary = list(corpus.vocabulary)
    spellings = corpus.vocabulary.spellings.decode().split("\n")
    kept = [
        index for index, word in enumerate(vocabulary) if index >= FIRST_WORD and _is_kept(word)
    ]
    numbers = np.full(len(vocabulary), NO_WORD)
    numbers[kept], numbers[START] = range(1, len(kept) + 1), SENTENCE_START
    ids = np.append(NO_WORD, numbers[corpus.ids])
    first, second, word = ids[:-2], ids[1:-1], ids[2:]

    is_pair = (word > 0) & (second != NO_WORD)
    is_triple = is_pair & (second > 0) & (first != NO_WORD)
    pairs = _count_rows(np.zeros_like(first[is_pair]), second[is_pair], word[is_pair])
    triples = _count_rows(first[is_triple], second[is_triple], word[is_triple])
    size = len(kept) + 1
    return Lesson(
        [vocabulary[index] for index in kept],
        [spellings[index] or vocabulary[index] for index in kept],
        np.bincount(word[word > 0], minlength=size)[1:],
        np.bincount(word[(word > 0) & (second != SENTENCE_START)], minlength=size)[1:],
        np.concatenate((pairs, triples)),
    )


def _count_rows(*columns: Array) -> Array:
    rows = np.stack(columns, axis=1)[np.lexsort(columns[::-1])]
    is_new = np.ones(len(rows), np.bool_)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    starts = np.flatnonzero(is_new)
    return np.column_stack((rows[starts], np.diff(starts, append=len(rows))))
