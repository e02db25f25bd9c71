"""Reading count files: SRILM's, Web 1T, Google Books and tables."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.editing import up_to_order
from foreword.errors import ForewordError, log
from foreword.formats.count_assembly import Listed, assemble_counts
from foreword.formats.count_layouts import detect_layout
from foreword.formats.count_lines import PLAIN, CountLineError, CountLines, Layout, parse_counts
from foreword.runtime.arrays import Array, running_total
from foreword.runtime.intrinsics import prefetch, unsigned
from foreword.runtime.jit import kernel
from foreword.runtime.threads import in_parallel
from foreword.text.corpus import merge_words
from foreword.text.events import END, START
from foreword.text.sources import Block, Passage, passages
from foreword.text.splitting import SPLITTERS, event_arrays, split
from foreword.text.tokenizer import Tokenizer
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import word_list
from foreword.text.word_table import GrowingTable

_UNUSABLE = 2**32 - 1
_TAG = rb"(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|ROOT|\.)"
_TAGGED = re.compile(rb"(?m)^(?:_%s_|.+_%s)$" % (_TAG, _TAG))
_MARKER = re.compile(rb"(?im)^<(?:/?s|unk)>$")
_TOTAL = re.compile(rb'(?i)[\t ,;"]*(?:(?:grand )?total|sum):?[\t ,;|"]+\d')
_BOOKS_MARKERS = {b"_START_": b"<s>", b"_END_": b"</s>"}


class _Part(NamedTuple):
    table: GrowingTable  # The thread's own, whose ids the n-grams hold.
    listed: Listed


def read_counts(
    blocks: Iterable[Block], tokenizer: Tokenizer, order: int
) -> tuple[Vocabulary, Counts, list[int]]:
    """The counts up to `order`, or up to the longest n-grams listed if those are shorter.

    Also returns the count at which each order's list stops, or 0 for an order that has none.
    """
    tables: dict[int, GrowingTable] = defaultdict(GrowingTable)
    kinds = set()

    def read(passage: Passage, layout: Layout) -> list[_Part]:
        kinds.add(layout.kind)
        return _read_passage(passage, layout, tables[threading.get_ident()])

    def read_all_but_total(job: tuple[Passage, Layout]) -> tuple[list[_Part], Passage, Layout]:
        entries, last = _without_total(job[0])
        return read(entries, job[1]), last, job[1]

    by_order: dict[int, list[_Part]] = defaultdict(list)
    above: dict[str, list[Array]] = defaultdict(list)  # Each file's counts so far.
    for parts, last, layout in in_parallel(read_all_but_total, _with_layouts(passages(blocks))):
        above[last.name] += [part.listed.counts for part in parts]
        if last.text and not _is_sum(last, layout, above[last.name]):
            parts += read(last, layout)
            above[last.name].append(parts[-1].listed.counts)
        for part in parts:
            by_order[part.listed.ngrams.shape[1]].append(part)
    above.clear()
    if not by_order:
        raise ForewordError("There are no counts to train on; give n-grams with their counts.")
    # Longer n-grams are of use only to stand in for an order that is not listed.
    top = min((listed for listed in by_order if listed >= order), default=max(by_order))

    # Lay the threads' words end to end, and renumber them all at once.
    sizes = [table.size for table in tables.values()]
    first_id = dict(zip(tables.values(), running_total(sizes), strict=False))
    written = _with_our_markers(b"".join(table.words() for table in tables.values()))
    if kinds != {PLAIN}:
        written = _TAGGED.sub(b"", written)
    votes = np.ones(sum(sizes))
    for table, (ngrams, counts) in by_order[min(by_order)]:
        np.add.at(votes, first_id[table] + ngrams[:, -1], counts.astype(float))
    is_usable = _are_tokens(written, tokenizer)
    vocabulary, ids = merge_words(written, votes * is_usable, tokenizer)
    ids[~is_usable] = _UNUSABLE

    def renumber(part: _Part) -> tuple[Listed, int]:
        kept, unusable = _renumber(*part.listed, ids[first_id[part.table] :])
        return Listed(*(column[:kept] for column in part.listed)), unusable

    orders, dropped, total = [], 0, 0
    for length in range(1, top + 1):
        total += sum(len(part.listed.counts) for part in by_order[length])
        results = list(in_parallel(renumber, by_order.pop(length)))
        orders.append([listed for listed, _ in results])
        dropped += sum(unusable for _, unusable in results)
    if dropped:
        _tell_dropped(dropped, total, tokenizer)
    by_order.clear()
    del results
    thresholds = list(map(_threshold, orders[:order]))
    return vocabulary, up_to_order(assemble_counts(orders, len(vocabulary)), order), thresholds


def _threshold(parts: list[Listed]) -> int:
    """The least count, but for the odd entry that was added below it."""
    if not any(len(part.counts) for part in parts):
        return 0
    counts = np.concatenate([part.counts for part in parts])
    counts.partition(len(counts) // 100)
    return int(counts[len(counts) // 100])


def _with_layouts(parts: Iterable[Passage]) -> Iterator[tuple[Passage, Layout]]:
    layout = None
    for passage in parts:
        if passage.line == 1:
            layout = None
        if not layout and not passage.text.isspace():
            layout, skipped = detect_layout(passage.name, passage.text)
            text = passage.text.split(b"\n", skipped)[-1]
            yield passage._replace(text=text, line=passage.line + skipped), layout
        elif layout:
            yield passage, layout


def _without_total(passage: Passage) -> tuple[Passage, Passage]:
    """Split off a last line that may be a spreadsheet's total. Without one the second is empty."""
    text = passage.text
    start = text.rfind(b"\n", 0, len(text.rstrip(b"\n\t ,;"))) + 1
    if not _TOTAL.match(text, start):
        return passage, passage._replace(text=b"")
    line = passage.line + text.count(b"\n", 0, start)
    return passage._replace(text=text[:start]), passage._replace(text=text[start:], line=line)


def _is_sum(last: Passage, layout: Layout, above: list[Array]) -> bool:
    """A list may as well end with the word "total", so only the sum of several lines is one."""
    total = sum(int(counts.sum(dtype=np.int64)) for counts in above)
    if sum(map(len, above)) < 3 or _parse(last, layout).counts.tolist() != [total]:
        return False
    log.warning("%s is the sum of the lines above it, so it is left out.", last.place(0))
    return True


def _parse(passage: Passage, layout: Layout) -> CountLines:
    try:
        return parse_counts(passage.text, layout)
    except CountLineError as error:
        line, fault = error.args
        raise ForewordError(
            f"{passage.place(line)}: {fault}. Mend the line or, if this is text and not counts, "
            "leave out --from-counts."
        ) from None


def _read_passage(passage: Passage, layout: Layout, table: GrowingTable) -> list[_Part]:
    text, ids, lengths, orders, counts = _parse(passage, layout)
    table.intern(text, ids, lengths)
    if len(counts) and counts.max() <= np.iinfo(np.uint32).max:
        counts = counts.astype(np.uint32)
    present = np.flatnonzero(np.bincount(orders))
    if len(present) == 1:
        return [_Part(table, Listed(ids.reshape(len(counts), -1).copy(), counts.copy()))]
    order_of_word = np.repeat(orders, orders)
    return [
        _Part(table, Listed(ids[order_of_word == n].reshape(-1, n), counts[orders == n]))
        for n in present
    ]


def _with_our_markers(written: bytes) -> bytes:
    """Web 1T writes <S>, </S> and <UNK>, and Google Books _START_ and _END_."""
    written = b"\n" + written
    if b"\n<s>\n" not in written:
        if b"\n<S>\n" in written or b"\n</S>\n" in written:
            written = _MARKER.sub(lambda marker: marker[0].lower(), written)
        for theirs, ours in _BOOKS_MARKERS.items():
            written = re.sub(rb"\n%s(?=\n)" % theirs, b"\n" + ours, written)
    return written[1:]


def _are_tokens(written: bytes, tokenizer: Tokenizer) -> Array:
    """Whether the tokenizer would give each word back whole."""
    offsets = word_list(written).offsets
    sizes = np.diff(offsets) - 1
    if tokenizer.name == "whitespace":
        return np.asarray(sizes > 0)
    starts, lengths = event_arrays(written)
    events = split(SPLITTERS[tokenizer.name], written, starts, lengths)
    found = np.flatnonzero(lengths[:events])
    word = np.searchsorted(offsets, starts[found], "right") - 1
    is_token = np.zeros(len(sizes), np.bool_)
    is_token[word[lengths[found] == sizes[word]]] = True
    if tokenizer.name == "words":  # Its splitter turns sentence markers into breaks.
        markers = [marker.start() for marker in _MARKER.finditer(written)]
        is_token[np.searchsorted(offsets, markers)] = True
    return is_token


@kernel
def _renumber(ngrams: Array, counts: Array, new_ids: Array) -> tuple[int, int]:
    """Move the n-grams that count to the front. Returns how many, and how many were unusable.

    One with a marker inside is passed over: it is padding, or runs from a sentence into the next.
    """
    order, kept, unusable = ngrams.shape[1], 0, 0
    for row in range(len(ngrams)):
        prefetch(new_ids, ngrams[min(row + 16, len(ngrams) - 1), order - 1])
        is_unusable = crosses = False
        for column in range(order):
            word = new_ids[ngrams[unsigned(row), unsigned(column)]]
            ngrams[unsigned(kept), unsigned(column)] = word
            is_unusable |= word == _UNUSABLE
            crosses |= ((word == START) & (column > 0)) | ((word == END) & (column < order - 1))
        counts[kept] = counts[row]
        kept += not (is_unusable | crosses | (counts[row] == 0))
        unusable += is_unusable
    return kept, unusable


def _tell_dropped(dropped: int, total: int, tokenizer: Tokenizer) -> None:
    reason = "part-of-speech tags."
    if tokenizer.name != "whitespace":
        reason = (
            f"tags, punctuation or other tokens that the {tokenizer.name} tokenizer never makes. "
            "To take tokens as they stand, pass --tokenizer whitespace."
        )
    log.warning("Left out %s of %s n-grams, which hold %s", f"{dropped:,}", f"{total:,}", reason)
