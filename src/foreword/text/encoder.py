"""Turning text into the ids of a fixed vocabulary, for scoring and prediction."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import scratch
from foreword.runtime.jit import bind, kernel
from foreword.runtime.threads import in_parallel
from foreword.text.events import START, UNKNOWN
from foreword.text.framing import IS_OPEN, STATE_SIZE, STREAM, Framer, Rules, frame, rules_for
from foreword.text.sources import Block, Line, as_lines, encode, join_tokens, not_a_token
from foreword.text.splitting import SPLITTERS, WHITESPACE, event_arrays, split
from foreword.text.tokenizer import SPACE_SIGN, WHITE_SPACE, Tokenizer
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_table import WordTable, look_up

_WHITE_SPACE = frozenset(WHITE_SPACE)


class Encoder:
    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary) -> None:
        self.tokenizer = tokenizer
        self.vocabulary = vocabulary
        self.splitter = SPLITTERS[tokenizer.name]
        space = vocabulary.id(SPACE_SIGN) if tokenizer.name == "characters" else -1
        self.rules = rules_for(tokenizer, space, keeps_blanks=True)

    def token(self, word: str) -> str:
        """The vocabulary's form of what must be one token."""
        token = self.tokenizer.token(word) if isinstance(word, str) else ""
        if not token or not _WHITE_SPACE.isdisjoint(token):
            raise not_a_token(word)
        return token

    def context(self, context: Line, *, sentence_start: bool = True) -> Array:
        """The ids of the sentence that `context` leaves open, from its <s>."""
        if isinstance(context, str):
            splitter = self.splitter
        else:
            splitter, context = WHITESPACE, join_tokens(context, self.tokenizer)
        text = encode(self.tokenizer.fold(context))
        work = np.empty(4 * len(text) + 8, np.uint32)
        first, last = self._open_sentence(splitter, sentence_start, text, work)
        return work[first:last]

    def lines(self, batch: list[Any]) -> tuple[Array, Array]:
        """The ids of independent lines, and where each line's ids end."""
        lines, is_split = as_lines(batch, self.tokenizer)
        events = self.events(self.joined(lines), WHITESPACE if is_split else self.splitter)
        ends = np.empty(len(lines), np.int64)
        return Framer(self.rules).add(events, ends), ends

    def joined(self, lines: list[str]) -> bytes:
        """Folded lines in one buffer, each followed by TEXT_END."""
        if self.tokenizer.name == "words":
            lines = list(map(self.tokenizer.fold, lines))
        try:
            text = b"\xff".join(map(str.encode, lines)) + b"\xff"
            if b"\xef" not in text or b"\xef\xbb\xbf" not in text:
                return text
        except UnicodeEncodeError:
            pass  # `encode` says what is wrong.
        return b"\xff".join(map(encode, lines)) + b"\xff"

    def running_text(self, blocks: Iterable[Block]) -> Iterator[Array]:
        """The ids of one long text, a block at a time. Blank lines add nothing."""

        def read(block: Block) -> Array:
            text = block.text
            if self.tokenizer.name == "words":
                text = self.tokenizer.fold(text.decode()).encode()
            return self.events(text, WHITESPACE if block.is_split else self.splitter)

        framer = Framer(self.rules._replace(keeps_blanks=False))
        yield from map(framer.add, in_parallel(read, blocks))
        yield framer.finish()

    def events(self, text: bytes, splitter: int) -> Array:
        """The ids and breaks of folded text, not yet framed."""
        starts, lengths = event_arrays(text)
        return starts[: find_events(self.vocabulary.table, splitter, text, starts, lengths)]

    @cached_property
    def _open_sentence(self) -> Callable[[int, bool, bytes, Array], tuple[int, int]]:
        examples = (0, True, b"", np.empty(0, np.uint32))
        return bind(_open_sentence, self.vocabulary.table, self.rules, then=examples)


@kernel
def find_events(table: WordTable, splitter: int, text: bytes, events: Array, lengths: Array) -> int:
    """Split `text` and look its tokens up. Returns the number of events."""
    count = split(splitter, text, events, lengths)
    look_up(table, text, events[:count], lengths[:count], UNKNOWN)
    return count


@kernel
def _open_sentence(
    table: WordTable, rules: Rules, splitter: int, sentence_start: bool, text: bytes, work: Array
) -> tuple[int, int]:
    """Leave in `work` the ids of the text's unfinished sentence, and return their range."""
    room = len(text) + 2
    events, state = work[2 * room : 3 * room], scratch(STATE_SIZE, np.int64)
    count = find_events(table, splitter, text, events, work[3 * room :])
    for index in range(STATE_SIZE):
        state[index] = 0
    last = frame(rules, state, events[:count], work, state[:0])
    if rules.mode == STREAM:
        return 0, last
    if not state[IS_OPEN]:
        work[last] = START
        last += 1
    first = last - 1
    while work[first] != START:
        first -= 1
    return first + (first == 0 and not sentence_start), last
