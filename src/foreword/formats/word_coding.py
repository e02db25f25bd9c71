"""A vocabulary in few bytes: each word less what it shares with the one before, then deflate."""

import zlib

import numpy as np

from foreword.formats.container import DamageError
from foreword.runtime.arrays import Array, running_total
from foreword.runtime.intrinsics import copy_bytes
from foreword.runtime.jit import kernel
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import WordList, word_list

_LONGEST_SHARE = 255
_CAPITALISED = b" "  # No word holds a space.


def encode_vocabulary(vocabulary: Vocabulary) -> dict[str, Array]:
    words, spellings = vocabulary.words, vocabulary.spellings
    shared, is_own = np.zeros(len(vocabulary), np.uint8), np.ones(len(words.text), np.bool_)
    _find_shares(words, shared, is_own)
    if spellings:
        pairs = zip(words.text.split(b"\n"), spellings.split(b"\n"), strict=True)
        spellings = b"\n".join(
            _CAPITALISED if spelt and spelt == word.capitalize() else spelt for word, spelt in pairs
        )
    parts = {
        "shared_bytes": shared.tobytes(),
        "endings": np.frombuffer(words.text, np.uint8)[is_own].tobytes(),
        "spellings": spellings,
    }
    return {name: np.frombuffer(zlib.compress(part), np.uint8) for name, part in parts.items()}


def decode_vocabulary(arrays: dict[str, Array]) -> tuple[bytes, bytes]:
    """The lines of the words, and those of their spellings."""
    try:
        shares, text, spellings = (
            zlib.decompress(arrays[name].data) for name in ("shared_bytes", "endings", "spellings")
        )
    except zlib.error:
        raise DamageError("its vocabulary cannot be decompressed") from None
    shared, endings = np.frombuffer(shares, np.uint8), word_list(text)
    lengths = shared + np.diff(endings.offsets)
    if len(shared) != len(endings.offsets) - 1 or np.any(shared >= np.append(1, lengths[:-1])):
        raise DamageError("its vocabulary is not valid")
    offsets = running_total(lengths)
    whole = np.empty(offsets[-1], np.uint8)
    _join(shared, endings, offsets, whole)
    words = whole.tobytes()
    if spellings:
        pairs = zip(words.split(b"\n"), spellings.split(b"\n"), strict=True)
        spellings = b"\n".join(
            word.capitalize() if spelt == _CAPITALISED else spelt for word, spelt in pairs
        )
    return words, spellings


@kernel
def _find_shares(words: WordList, shared: Array, is_own: Array) -> None:
    for word in range(1, len(shared)):
        before, start, size = words.offsets[word - 1], words.offsets[word], 0
        limit = min(start - before - 1, _LONGEST_SHARE)
        while size < limit and words.text[before + size] == words.text[start + size]:
            is_own[start + size] = False
            size += 1
        shared[word] = size


@kernel
def _join(shared: Array, endings: WordList, offsets: Array, text: Array) -> None:
    for word in range(len(shared)):
        start, end = endings.offsets[word], endings.offsets[word + 1]
        copy_bytes(text, offsets[word], text, offsets[max(word - 1, 0)], shared[word])
        copy_bytes(text, offsets[word] + shared[word], endings.text, start, end - start)
