"""Weighted lines: each starts with how many times it counts, as `uniq -c` writes them."""

import numpy as np

from foreword.errors import ForewordError
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import copy_bytes
from foreword.runtime.jit import kernel
from foreword.text.events import NEWLINE, is_white_space
from foreword.text.integers import NOT_A_NUMBER, read_integer
from foreword.text.reading import count_lines
from foreword.text.sources import Passage


def split_weights(passage: Passage) -> tuple[bytes, Array]:
    """The lines without their weights, and each one's weight. A weight of 0 leaves a blank line."""
    weights = np.empty(count_lines(passage.text), np.int64)
    text = np.empty(len(passage.text), np.uint8)
    size, lines = _split_weights(passage.text, text, weights)
    if lines < len(weights):
        raise ForewordError(
            f"{passage.place(lines)}: expected a whole number, a space or a tab, then the text. "
            "Mend the line (multiply fractions up), or leave out --weighted."
        )
    return text[:size].tobytes(), weights


@kernel
def _split_weights(text: bytes, out: Array, weights: Array) -> tuple[int, int]:
    """Returns the size written, and the lines read before any fault."""
    index = size = 0
    for line in range(len(weights)):
        while text[index] != NEWLINE and is_white_space(text[index]):
            index += 1
        start = index
        while not is_white_space(text[index]):
            index += 1
        weights[line] = read_integer(text, start, index) if index > start else 0
        if weights[line] == NOT_A_NUMBER:
            return size, line
        start = index = index + (text[index] != NEWLINE)
        while text[index] != NEWLINE:
            index += 1
        start, index = start if weights[line] else index, index + 1
        copy_bytes(out, size, text, start, index - start)
        size += index - start
    return size, len(weights)
