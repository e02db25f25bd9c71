"""`shrink`: a model to a smaller one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from foreword.errors import ForewordError
from foreword.formats.contents import Contents
from foreword.models.bloom import bloom as bloom_model
from foreword.models.ngram import Model
from foreword.models.packed import PackedModel, pack
from foreword.models.yardstick import Yardstick
from foreword.runtime.arrays import Array
from foreword.runtime.progress import stage
from foreword.shrinking import budget, selection
from foreword.shrinking.pruning import Ranking, rank
from foreword.shrinking.request import Method, Request, bytes_in
from foreword.text.events import FIRST_WORD, UNKNOWN
from foreword.text.sources import Source
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import select, word_list

# Bits of a probability and of a back-off weight, in the order in which they are tried. With
# fewer than six, so many words tie that suggestions suffer, though perplexity may not.
_PRECISIONS = [(6, 4), (8, 6), (10, 8), (16, 16)]
# What stays true of a model, and worth its bytes, after pruning.
_FACTS = ("smoothing", "tokens", "sentences", "assumed_vocabulary")


class Shrunk(NamedTuple):
    model: Model
    lost_text: float = 0.0  # The share of tokens, as the source expects them, whose words went.
    perplexities: tuple[float, float] | None = None  # Of the held-out text, before and after.


def shrink(
    model: Model,
    *,
    size: int | str | None = None,
    ngrams: int | None = None,
    threshold: float | None = None,
    bits: int | None = None,
    bloom: float | None = None,
    method: Method | None = None,
    reestimate: bool | None = None,
    heldout: Source | None = None,
    encoding: str | Sequence[str] = "utf-8",
    errors: str = "strict",
) -> Model:
    """A smaller model. docs/shrink.md describes the options.

    Give one of `size` (bytes, or such as "1.4MB"), `ngrams` and `threshold` to prune; `bits` to
    pack, with or without them; or `bloom`, an error rate. `heldout` helps `size` to choose.
    """
    limit = None if size is None else bytes_in(size)
    request = Request(limit, ngrams, threshold, bits, bloom, method, reestimate)
    return fulfil(model, request, heldout, encoding, errors).model


def fulfil(
    model: Model,
    request: Request,
    heldout: Source | None = None,
    encoding: str | Sequence[str] = "utf-8",
    errors: str = "strict",
) -> Shrunk:
    """`shrink`, with a measure of what was lost."""
    if not isinstance(model, Model):
        raise ForewordError(
            f"Cannot shrink a {type(model).__name__}; give a model from foreword.train or load."
        )
    if request.bloom is not None:
        if heldout is not None:
            raise ForewordError("A Bloom model has no use for held-out text; leave out --heldout.")
        return Shrunk(bloom_model(model, request.bloom))
    if model.contents.form != "backoff":
        raise ForewordError(
            f"A {model.contents.training.get('smoothing')} model is not a back-off distribution, "
            "which shrinking needs; make one from it with `foreword smooth`."
        )
    text = None if heldout is None else Yardstick(model, heldout, encoding, errors)
    small, lost_text = model, 0.0
    if request.size is not None:
        small, lost_text = _within(model.contents, request, request.size, text)
    else:
        if request.ngrams is not None or request.threshold is not None:
            small = _pruned(model.contents, request)
        if request.bits is not None:
            small = pack(small, request.bits)
    return Shrunk(
        small, lost_text, (text.perplexity(model), text.perplexity(small)) if text else None
    )


def _pruned(source: Contents, request: Request) -> Model:
    if request.ngrams is not None and request.ngrams < source.ngrams[0]:
        raise ForewordError(
            f"The model's {source.ngrams[0]:,} unigrams are more than {request.ngrams:,} n-grams; "
            "ask for more, or use --size, which drops words too."
        )
    ranking = rank(source.backoff, source.counts, request.criterion, marginal=request.reestimates)
    if request.ngrams is not None:
        selection.inherit(ranking.model, ranking.worth)
        unlisted = len(source.vocabulary) - source.ngrams[0]
        listed = kept = selection.best(ranking.worth, request.ngrams + unlisted)
    else:
        suffixes = request.reestimates or request.criterion == "robust" or bool(request.bits)
        listed, kept = selection.above(
            ranking.model, ranking.worth, request.threshold or 0, suffixes=suffixes
        )
    return _assemble(source, request, ranking.only(kept), listed[kept])


class _Candidate(NamedTuple):
    model: PackedModel
    words: Array  # Their ids in the source.
    loss: float  # In nats, but for a constant.


def _within(
    source: Contents, request: Request, size: int, text: Yardstick | None
) -> tuple[Model, float]:
    """Fill the size at each precision in turn, until a finer one does worse."""
    whole = Model(replace(source, counts=None))
    may_fit = request.bits is None and source.backoff.log_probability.nbytes <= size
    if may_fit and whole.file_size <= size:
        return whole, 0.0
    ranking = rank(source.backoff, source.counts, request.criterion, marginal=True)
    assert ranking.marginals
    frequency = ranking.marginals.joint[1]
    budget.price_words(ranking)
    selection.inherit(ranking.model, ranking.worth)
    ranking = ranking.only(selection.best(ranking.worth, max(size, FIRST_WORD + 1)))  # A byte each.
    least, most = min(FIRST_WORD + 1, len(ranking.worth)), len(ranking.worth)

    def candidate(bits: budget.Precision, number: int) -> _Candidate:
        part = ranking.only(selection.best(ranking.worth, number))
        exact = _assemble(source, request, part).contents
        backoff, rounding = budget.rounded(part, exact.backoff, bits)
        packed = pack(Model(replace(exact, backoff=backoff)), *bits)
        advance(1)
        return _Candidate(packed, part.words, rounding - budget.worth_kept(part))

    chosen, precisions = (
        None,
        _PRECISIONS if request.bits is None else [(request.bits, request.bits)],
    )
    with stage("Trying sizes", None) as advance:
        for bits in precisions:
            found, needed = budget.fullest(partial(candidate, bits), _file_size, size, least, most)
            if found and text:
                found = found._replace(loss=text.cross_entropy(found.model, budget.LOST_WORD))
            if not found or (chosen and found.loss > chosen.loss):
                break
            chosen = found
    if not chosen:
        raise ForewordError(
            f"No model fits in {size:,} byte{'s' * (size != 1)}: the smallest takes {needed:,}. "
            "Give a larger --size, with its unit, such as 1.4MB."
        )
    return chosen.model, float(np.delete(frequency, chosen.words).sum())


def _file_size(candidate: _Candidate) -> int:
    return candidate.model.file_size


def _assemble(
    source: Contents, request: Request, part: Ranking, listed: Array | None = None
) -> Model:
    whole = "assumed_vocabulary" not in source.training
    backoff = part.finished(reestimate=request.reestimates, whole=whole, listed=listed)
    vocabulary, implied = source.vocabulary, source.implied[source.implied < FIRST_WORD]
    if len(part.words) < len(vocabulary):
        spellings = (
            vocabulary.spellings and select(word_list(vocabulary.spellings), part.words).text
        )
        vocabulary = Vocabulary(select(vocabulary.words, part.words), spellings)
        implied = implied[implied != UNKNOWN]
    facts: dict[str, Any] = {key: source.training[key] for key in _FACTS if key in source.training}
    facts |= {"pruning": request.criterion, "reestimated": request.reestimates}
    return Model(Contents(source.tokenizer, vocabulary, backoff, implied, training=facts))
