"""From events to the id stream that counting and scoring read: <s> words </s>, again and again."""

from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.jit import kernel
from foreword.text.events import (
    END,
    LINE_BREAK,
    SENTENCE_BREAK,
    SPACE,
    START,
    TEXT_BREAK,
)
from foreword.text.tokenizer import Tokenizer

SENTENCE, WRAPPED, STREAM = range(3)
_MODES = {"sentence": SENTENCE, "wrapped": WRAPPED, "stream": STREAM}

# In an id stream without markers, this parts two texts: no context reaches across it.
GAP = TEXT_BREAK

# What framing remembers from one block of a text to the next.
STATE_SIZE = 5
IS_OPEN, _LINE_USED, _TEXT_USED, _AFTER_NEWLINE, _SPACES_OWED = range(STATE_SIZE)


class Rules(NamedTuple):
    mode: int
    space: int  # The id that stands for a space, or -1 where spaces are not tokens.
    keeps_blanks: bool  # Whether a blank line is an empty sentence or nothing.


def rules_for(tokenizer: Tokenizer, space: int, *, keeps_blanks: bool) -> Rules:
    space = space if tokenizer.name == "characters" else -1
    return Rules(_MODES[tokenizer.lines], space, keeps_blanks)


@kernel
def frame(rules: Rules, state: Array, events: Array, ids: Array, text_ends: Array) -> int:
    """Write the ids of `events`, and where each text ends while there is room. Return the size.

    `ids` must hold two for each event, one more, and the spaces owed.
    """
    is_open, spaces = state[IS_OPEN] != 0, state[_SPACES_OWED]
    line_used, text_used = state[_LINE_USED] != 0, state[_TEXT_USED] != 0
    after_newline = state[_AFTER_NEWLINE] != 0
    marks = rules.mode != STREAM
    size = texts = 0
    for event in events:
        if event == SPACE and not line_used:  # It counts only if the line proves not to be blank.
            spaces += 1
        elif event <= SPACE and event != START and event != END:
            if not (is_open and line_used):
                if marks and not is_open:
                    ids[size] = START
                    size += 1
                for _ in range(spaces + (is_open and rules.space >= 0)):
                    ids[size] = rules.space
                    size += 1
                spaces = 0
                is_open = line_used = text_used = True
            ids[size] = rules.space if event == SPACE else event
            size += 1
        else:
            closes, is_blank = True, False
            if event == LINE_BREAK:
                closes = rules.mode == SENTENCE or not line_used
                is_blank = rules.mode == SENTENCE and not line_used
            elif event == TEXT_BREAK:
                is_blank = not text_used and not (rules.mode == SENTENCE and after_newline)
            if marks and is_blank and rules.keeps_blanks:
                ids[size] = START
                size += 1
                is_open = True
            if marks and closes and is_open:
                ids[size] = END
                size += 1
                is_open = False
            if event > SENTENCE_BREAK:
                line_used, spaces, after_newline = False, 0, event == LINE_BREAK
            if event == TEXT_BREAK:
                if is_open:
                    ids[size] = GAP
                    size += 1
                is_open = text_used = False
                if texts < len(text_ends):
                    text_ends[texts] = size
                    texts += 1
    state[IS_OPEN], state[_SPACES_OWED], state[_AFTER_NEWLINE] = is_open, spaces, after_newline
    state[_LINE_USED], state[_TEXT_USED] = line_used, text_used
    return size


class Framer:
    """Frames the blocks of one long text, in order."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._state = np.zeros(STATE_SIZE, np.int64)

    def add(self, events: Array, text_ends: Array | None = None) -> Array:
        ids = np.empty(2 * len(events) + 1 + self._state[_SPACES_OWED], np.uint32)
        ends = np.empty(0, np.int64) if text_ends is None else text_ends
        return ids[: frame(self._rules, self._state, events, ids, ends)]

    def finish(self) -> Array:
        """The </s> of a sentence still open, or the GAP that ends a stream."""
        return self.add(np.array([TEXT_BREAK], np.uint32))
