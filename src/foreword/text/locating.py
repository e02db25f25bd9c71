"""Finding where in its line each token was written, to show scores beside the user's own text."""

from typing import Any, NamedTuple

import numpy as np

from foreword.runtime.arrays import Array, running_total
from foreword.text.encoder import Encoder
from foreword.text.events import END, FIRST_WORD, START, UNKNOWN
from foreword.text.framing import Framer
from foreword.text.sources import as_lines, encode
from foreword.text.splitting import WHITESPACE, event_arrays, split


class Located(NamedTuple):
    ids: Array  # As `Encoder.lines` gives them.
    line_ends: Array
    # For each id. A marker has an empty span, where the token before it ends.
    text: list[str]
    start: Array  # In code points, from the start of its line.
    end: Array


def locate(encoder: Encoder, batch: list[Any]) -> Located:
    lines, is_split = as_lines(batch, encoder.tokenizer)
    text = b"\xff".join(map(encode, lines)) + b"\xff"
    events, lengths = event_arrays(text)
    count = split(WHITESPACE if is_split else encoder.splitter, text, events, lengths)
    events, tokens = events[:count], np.flatnonzero(lengths[:count])

    # Offsets into the lines joined by newlines. `encode` drops a leading byte-order mark.
    whole, sizes = "\n".join(lines), np.array(list(map(len, lines)))
    data, line_start = np.frombuffer(text, np.uint8), running_total(sizes + 1)
    characters, line_stops = running_total(data & 0xC0 != 0x80), np.flatnonzero(data == 0xFF)
    shift = (line_start[1:] - 1 - characters[line_stops])[
        np.searchsorted(line_stops, events[tokens])
    ]
    first = characters[events[tokens]] + shift
    last = characters[events[tokens] + lengths[tokens]] + shift

    folded = encoder.tokenizer.fold(" ".join(_slices(whole, first, last)))
    events[tokens] = encoder.events(folded.encode(), WHITESPACE)
    line_ends = np.empty(len(lines), np.int64)
    ids = Framer(encoder.rules).add(events, line_ends)

    # Framing again, with every word as <unk>, tells the words from the markers and spaces it adds.
    is_word = (events[tokens] != START) & (events[tokens] != END)
    events[tokens[is_word]] = UNKNOWN
    rules = encoder.rules._replace(space=FIRST_WORD if encoder.rules.space >= 0 else -1)
    kinds = Framer(rules).add(events)
    origin = np.repeat(line_start[:-1], np.diff(line_ends, prepend=0))
    end, width = origin.copy(), (kinds == FIRST_WORD).astype(np.int64)
    spaces = np.cumsum(width)
    end[kinds == UNKNOWN] = last[is_word]
    # A space ends one past whatever came before it.
    end = np.maximum.accumulate(end + width - spaces) + spaces
    width[kinds == UNKNOWN] = (last - first)[is_word]
    start = end - width
    return Located(ids, line_ends, _slices(whole, start, end), start - origin, end - origin)


def _slices(text: str, starts: Array, ends: Array) -> list[str]:
    return list(map(text.__getitem__, map(slice, starts.tolist(), ends.tolist())))
