"""`compare`: a grid of settings, counted once, smoothed in turn and ranked."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.counts.trie import MAX_ORDER
from foreword.errors import ForewordError, log
from foreword.lab.comparison_records import Comparison
from foreword.lab.ranking import Entrant, Reading, rank, subset_sizes
from foreword.lab.splits import split
from foreword.lab.texts import TextLike, as_text, check_apart, part_of, whole_number
from foreword.models.counting import Counted
from foreword.models.training import smooth
from foreword.runtime.arrays import Array
from foreword.runtime.progress import stage
from foreword.smoothing.registry import ESTIMATORS
from foreword.smoothing.settings import check_settings
from foreword.text.corpus import Corpus
from foreword.text.encoder import Encoder
from foreword.text.events import FIRST_WORD, UNKNOWN
from foreword.text.tokenizer import LineMode, TokenizerName, check_choice
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import select

ORDERS = (2, 3, 4)
SMOOTHING = ("modified-kneser-ney", "katz", "witten-bell", "jelinek-mercer")
CUTOFFS = ("none", "hide", "remove")
NO_PERPLEXITY = (
    "Stupid back-off gives scores that do not sum to one, so it cannot be ranked by perplexity. "
    "Leave it out, and measure it with `foreword evaluate`."
)
_FEWEST_TO_SPLIT = 300


class _Cell(NamedTuple):
    name: str
    order: int
    smoothing: str
    options: dict[str, Any]


def compare(
    text: TextLike,
    dev: TextLike | None = None,
    test: TextLike | None = None,
    *,
    orders: Sequence[int] = ORDERS,
    smoothing: Sequence[str] = SMOOTHING,
    discounts: Sequence[float] = (),
    cutoffs: Sequence[str] = ("none",),
    prune: Sequence[int] = (0, 1),
    subsets: int | None = None,
    tokenizer: TokenizerName = "words",
    lines: LineMode = "sentence",
) -> Comparison:
    """Train every combination on `text`, rank them on `dev`, and score the winner on `test`.

    Without `dev`, the end of `text` is set aside for it, and for `test` if that is missing too.
    Each of `discounts` is tried, beside the estimated one, by the estimators that take one.
    `prune` has the thresholds of the cut-offs `hide` and `remove`.
    """
    cells = _cells(*map(_listed, (orders, smoothing, discounts, cutoffs, prune)))
    text = as_text(text)
    dev, test = (None if other is None else as_text(other) for other in (dev, test))
    check_apart(training=text, dev=dev, test=test)
    corpus = text.corpus(tokenizer, lines, _FEWEST_TO_SPLIT if dev is None else 2)
    dev_ids = test_ids = np.empty(0, np.uint32)
    if dev is None:
        parts = split(text.name, corpus, None if test is None else 0)
        corpus, new_ids = _with_own_vocabulary(part_of(corpus, parts.train))
        dev_ids, test_ids = new_ids[parts.heldout], new_ids[parts.test]
        dev_ids = dev_ids if test is None else test_ids
    encoder = Encoder(corpus.tokenizer, corpus.vocabulary)
    if dev is not None:
        dev_ids = dev.encoded(encoder)
    if test is not None:
        test_ids = test.encoded(encoder)
    on_dev = Reading(dev_ids, dev_ids != UNKNOWN)
    on_test = Reading(test_ids, test_ids != UNKNOWN) if len(test_ids) else None
    sizes = subset_sizes((dev or text).name, on_dev, subsets)
    counts = count_ngrams(corpus, max(cell.order for cell in cells))
    counted = Counted(corpus.tokenizer, corpus.vocabulary, counts, {}, corpus.ids)

    def entrants() -> Iterator[Entrant]:
        with stage(f"Comparing models of {text.name}", len(cells)) as advance:
            for name, order, estimator, options in cells:
                model = smooth(counted, estimator, order=order, **options)
                flags = {"order": order, "smoothing": estimator, **options}
                flags |= {"tokenizer": tokenizer} if tokenizer != "words" else {}
                flags |= {"lines": lines} if lines != "sentence" else {}
                yield Entrant(name, model, on_dev, on_test, _spelt(flags))
                advance(1)

    with _each_notice_once():
        return rank(text.name, entrants(), sizes)


def _cells(
    orders: list[Any], names: list[Any], discounts: list[Any], cutoffs: list[Any], prune: list[Any]
) -> list[_Cell]:
    """Every combination, checked before any work is done."""
    for name in names:
        check_choice("smoothing", name, ESTIMATORS)
    for cutoff in cutoffs:
        check_choice("cutoff", cutoff, CUTOFFS)
    if "stupid-backoff" in names:
        raise ForewordError(NO_PERPLEXITY)
    discounting = [name for name in names if "discounts" in ESTIMATORS[name].parameters]
    if discounts and not discounting:
        raise ForewordError("None of these estimators takes a discount; add kneser-ney.")

    cells = {}
    for name, order, cutoff in itertools.product(names, orders, cutoffs):
        order = whole_number("order", order, 1, MAX_ORDER)
        for discount in [None, *discounts * (name in discounting)]:
            label, options = f"{name} {order}", {}
            if discount is not None:
                label, options["discounts"] = f"{label}, D={discount}", discount
            if cutoff != "none" and order > 1:
                label += f", {cutoff}"
                options |= {"prune": prune[:order], "cutoff": cutoff}
            check_settings(name, order, options)
            cells[label] = _Cell(label, order, name, options)
    if not cells:
        raise ForewordError("The grid is empty; give an order, an estimator and a cut-off.")
    return list(cells.values())


def _listed(values: Any) -> list[Any]:
    return [values] if np.isscalar(values) else list(values)


def _spelt(flags: dict[str, Any]) -> str:
    return " ".join(f"--{key} {','.join(map(str, _listed(v)))}" for key, v in flags.items())


def _with_own_vocabulary(part: Corpus) -> tuple[Corpus, Array]:
    """A part of a corpus without the words that only the rest has, and each old id's new one."""
    is_kept = np.arange(len(part.vocabulary)) < FIRST_WORD
    is_kept[part.ids] = True
    new_ids = np.where(is_kept, np.cumsum(is_kept) - 1, UNKNOWN).astype(np.uint32)
    vocabulary = Vocabulary(select(part.vocabulary.words, np.flatnonzero(is_kept)))
    return Corpus.of(new_ids[part.ids], vocabulary, part.tokenizer), new_ids


@contextmanager
def _each_notice_once() -> Iterator[None]:
    told: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        is_repeat = record.getMessage() in told
        told.add(record.getMessage())
        return not is_repeat

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
