"""The `whitespace` and `characters` splitters, and the choice among all three."""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import VECTOR_BYTES, lanes_within, lowest_one, signed, unsigned
from foreword.runtime.jit import inline, kernel, subroutine
from foreword.text.events import (
    LINE_BREAK,
    NEWLINE,
    SPACE,
    TEXT_BREAK,
    TEXT_END,
    character_size,
    emit,
    is_white_space,
    marker_length,
)
from foreword.text.words import split_words

WORDS, WHITESPACE, CHARACTERS = range(3)
SPLITTERS = {"words": WORDS, "whitespace": WHITESPACE, "characters": CHARACTERS}

_RETURN = ord("\r")


def event_arrays(text: bytes) -> tuple[Array, Array]:
    """Room for the starts and lengths of `text`, and for one closing break."""
    return np.empty(len(text) + 2, np.uint32), np.empty(len(text) + 2, np.uint32)


@inline
def _possible_separators(text: bytes, block: int) -> int:
    """A bit for each of the next 64 bytes that is TEXT_END, a control character or a space."""
    if len(text) < VECTOR_BYTES:
        bits = 0
        for index in range(len(text)):
            bits |= ((text[index] + 1) & 0xFF <= 33) << index
        return bits
    window = min(block, len(text) - VECTOR_BYTES)
    return signed(unsigned(lanes_within(text, window, TEXT_END, 33)) >> (block - window))


@subroutine
def split_on_white_space(text: bytes, starts: Array, lengths: Array) -> int:
    count = start = 0
    for block in range(0, len(text), VECTOR_BYTES):
        separators = _possible_separators(text, block)
        while separators:
            index = block + lowest_one(separators)
            separators &= separators - 1
            byte = text[index]
            if is_white_space(byte) | (byte == TEXT_END):
                emit(starts, lengths, count, start, index - start)
                count += index > start
                emit(starts, lengths, count, LINE_BREAK + (byte == TEXT_END), 0)
                count += (byte == NEWLINE) | (byte == TEXT_END)
                start = index + 1
    if start < len(text):
        count = emit(starts, lengths, count, start, len(text) - start)
    return count


@subroutine
def _split_characters(text: bytes, starts: Array, lengths: Array) -> int:
    count = index = 0
    while index < len(text):
        byte, size = text[index], 1
        if byte == NEWLINE:
            count = emit(starts, lengths, count, LINE_BREAK, 0)
        elif byte == TEXT_END:
            count = emit(starts, lengths, count, TEXT_BREAK, 0)
        elif not is_white_space(byte):
            size = character_size(byte)
            if byte == 0x3C:  # <
                size = max(1, marker_length(text, index, False))
            count = emit(starts, lengths, count, index, size)
        elif byte != _RETURN:
            count = emit(starts, lengths, count, SPACE, 0)
        index += size
    return count


@kernel
def split(splitter: int, text: bytes, starts: Array, lengths: Array) -> int:
    """Find the events of valid UTF-8 `text` and return how many there are."""
    if splitter == WHITESPACE:
        return split_on_white_space(text, starts, lengths)
    if splitter == WORDS:
        return split_words(text, starts, lengths)
    return _split_characters(text, starts, lengths)
