"""The `words` splitter: words, numbers, addresses and the ends of sentences in raw text.

No rule looks at letter case, so folded text splits as the original does.
"""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import signed
from foreword.runtime.jit import inline, subroutine
from foreword.text.events import (
    END,
    LINE_BREAK,
    NEWLINE,
    SENTENCE_BREAK,
    START,
    TEXT_BREAK,
    TEXT_END,
    emit,
    marker_length,
    packed,
)
from foreword.text.unicode import (
    APOSTROPHE,
    BLANK,
    CLOSER,
    DIGIT,
    HAN,
    LETTER,
    MARK,
    STOP,
    can_be_initial,
    character_at,
)


def _keys(words: str) -> Array:
    return np.array([int.from_bytes(word.encode(), "little") for word in words.split()])


def _byte_set(members: bytes) -> Array:
    return np.isin(np.arange(256), list(members))


# Abbreviations that seldom end a sentence.
_TITLES = _keys(
    "mr mrs ms messrs dr prof st mt jr sr vs gen gov sen rep lt col sgt capt rev cf approx "
    "jan feb aug sept oct nov dec inc corp co ltd bros ave blvd ft oz lb lbs vol fig pp"
)
_COMMON_DOMAINS = _keys("com org net edu gov io uk")
_NUMBER_SIGN = _keys("no")
_WWW = _keys("www")
_NOT_AN_INITIAL = _keys("i")

_IN_NUMBER = _byte_set(b".,:")
_IN_HOST = _byte_set(b".-")
_IN_MAILBOX = _byte_set(b".-_+%")
_IN_URL = _byte_set(b"./:?#[]@!$&'()*+,;=-_~%")
_ENDS_URL = _byte_set(b"/=")
_STARTS_ADDRESS = _byte_set(b".-+%@:")
_DOT, _AT, _SLASH, _UNDERSCORE, _LESS_THAN, _APOSTROPHE, _SPACE = b".@/_<' "
_AFTER_SCHEME = int.from_bytes(b"://", "little")
# The longest host name. It also keeps the search for addresses linear in the text.
_LONGEST_NAME = 255


@inline
def _byte_at(text: bytes, index: int) -> int:
    return signed(text[index]) if index < len(text) else 0


@subroutine
def _is_among(keys: Array, text: bytes, start: int, end: int) -> bool:
    """Whether an ASCII word is one of `keys`, in any case."""
    if not start < end <= start + 8:
        return False
    word = packed(text, start, end - start)
    word |= (word & 0x4040404040404040) >> 1
    found = False
    for key in keys:
        found |= key == word
    return found


@subroutine
def _initial_end(text: bytes, start: int) -> int:
    """The end of a lone letter at `start`, or `start`."""
    if not can_be_initial(text, start):
        return start
    kind, size = character_at(text, start)
    end = start
    while end == start or kind == MARK:
        end += size
        kind, size = character_at(text, end)
    return start if kind <= DIGIT else end


@inline
def _word_end(text: bytes, index: int) -> int:
    """The end of a run like `don't`, `1,000.5` or `snake_case`."""
    last = LETTER
    while True:
        kind, size = character_at(text, index)
        if kind > MARK:
            if kind == BLANK:
                return index
            following, byte = character_at(text, index + size)[0], text[index]
            if not (
                (kind == APOSTROPHE and following == LETTER)
                or (_IN_NUMBER[byte] and last == DIGIT and following == DIGIT)
                or (byte == _UNDERSCORE and following <= DIGIT)
            ):
                return index
        last = kind
        index += size


@subroutine
def _run_end(text: bytes, index: int, punctuation: Array, limit: int) -> int:
    """The end of the last letter or digit in a run of those and `punctuation`."""
    end = index
    while index < limit:
        kind, size = character_at(text, index)
        byte = _APOSTROPHE if kind == APOSTROPHE else _byte_at(text, index)
        if kind > MARK and not punctuation[byte]:
            break
        index += size
        if kind <= MARK or _ENDS_URL[text[index - 1]]:
            end = index
    return end


@subroutine
def _last_label(text: bytes, start: int, end: int) -> int:
    """Where the part after a host name's last dot starts, or `start` if it is no host name."""
    label = start
    for index in range(start + 1, end):
        if text[index] == _DOT:
            if text[index - 1] == _DOT:
                return start
            label = index + 1
    return label if end - label > 1 and character_at(text, label)[0] == LETTER else start


@subroutine
def _address_end(text: bytes, start: int, word_end: int) -> int:
    """The end of the URL or e-mail address that a word opens, or `word_end`."""
    if packed(text, word_end, min(3, len(text) - word_end)) == _AFTER_SCHEME:
        return _run_end(text, word_end, _IN_URL, len(text))
    at = _run_end(text, start, _IN_MAILBOX, start + _LONGEST_NAME)
    if _byte_at(text, at) == _AT:
        end = _run_end(text, at + 1, _IN_HOST, at + _LONGEST_NAME)
        if _last_label(text, at + 1, end) > at + 1:
            return max(end, word_end)
    end = _run_end(text, start, _IN_HOST, start + _LONGEST_NAME)
    label = _last_label(text, start, end)
    if label > start and (
        _byte_at(text, end) == _SLASH
        or _is_among(_WWW, text, start, word_end)
        or _is_among(_COMMON_DOMAINS, text, label, end)
    ):
        return _run_end(text, start, _IN_URL, len(text))
    return word_end


@subroutine
def _dotted_end(text: bytes, start: int, word_end: int) -> int:
    """The end of an abbreviation like `U.S.` or `e.g.`, or `word_end`."""
    end = _initial_end(text, start)
    while end >= word_end and _byte_at(text, end) == _DOT:
        following = _initial_end(text, end + 1)
        if following == end + 1:
            return following if end > word_end else word_end
        end = following
    return max(end, word_end)


@subroutine
def _is_abbreviation(text: bytes, start: int, end: int) -> bool:
    if _initial_end(text, start) == end:
        return not _is_among(_NOT_AN_INITIAL, text, start, end)
    if _is_among(_NUMBER_SIGN, text, start, end):
        return character_at(text, end + 1 + (_byte_at(text, end + 1) == _SPACE))[0] == DIGIT
    return _is_among(_TITLES, text, start, end)


@inline
def _is_full_stop(text: bytes, dot: int) -> bool:
    """Whether only closing quotes and brackets lie between a dot and white space."""
    kind, index, size = CLOSER, dot, 1
    while kind in (CLOSER, APOSTROPHE):
        index += size
        kind, size = character_at(text, index)
    return kind == BLANK


@subroutine
def split_words(text: bytes, starts: Array, lengths: Array) -> int:
    count = index = 0
    while index < len(text):
        byte = text[index]
        kind, size = character_at(text, index)
        end = index + size
        if kind <= DIGIT:
            end = word_end = _word_end(text, index)
            if _STARTS_ADDRESS[_byte_at(text, end)] and character_at(text, end + 1)[0] != BLANK:
                end = _address_end(text, index, end)
                if end == word_end:
                    end = _dotted_end(text, index, end)
            count = emit(starts, lengths, count, index, end - index)
            if _byte_at(text, end) == _DOT and _is_abbreviation(text, index, end):
                end += 1
        elif kind == BLANK:
            if byte in (NEWLINE, TEXT_END):
                count = emit(
                    starts, lengths, count, LINE_BREAK if byte == NEWLINE else TEXT_BREAK, 0
                )
        elif kind == HAN:
            count = emit(starts, lengths, count, index, size)
        elif kind == STOP or (byte == _DOT and _is_full_stop(text, index)):
            count = emit(starts, lengths, count, SENTENCE_BREAK, 0)
        elif byte == _LESS_THAN and marker_length(text, index, True):
            size = marker_length(text, index, True)
            end = index + size
            if size == 5:  # <unk>
                count = emit(starts, lengths, count, index, size)
            else:  # The id goes out in place of a start, so that framing knows <S> as well.
                count = emit(starts, lengths, count, START if size == 3 else END, 0)
        index = end
    return count
