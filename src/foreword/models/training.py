"""`train`: text to a model. `smooth`: its second half, from counts."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack, cast

import numpy as np

from foreword.counts.editing import up_to_order
from foreword.errors import ForewordError, log
from foreword.formats.contents import Contents
from foreword.models.counting import Counted, CountOptions, checked_order, count
from foreword.models.ngram import Model, make_model
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.smoothing.estimation import estimate
from foreword.smoothing.settings import Settings, SmoothingOptions, check_settings
from foreword.text.encoder import Encoder
from foreword.text.events import UNKNOWN
from foreword.text.sources import Source, read_blocks, text_files
from foreword.text.tokenizer import TokenizerName


class TrainOptions(CountOptions, SmoothingOptions, total=False):
    pass


def train(
    text: Source,
    order: int = 5,
    smoothing: str = "modified-kneser-ney",
    tokenizer: TokenizerName = "words",
    **options: Unpack[TrainOptions],
) -> Model:
    """Train on a path, a list of `Path`s, or any iterable of lines or of token lists.

    A path may name a file, compressed or not, a folder, or `-` for standard input. The options
    are those of `count` and of `smooth`. Held-out text is decoded as the first text is.
    """
    smoother: dict[str, Any] = dict(options)
    counter = {key: smoother.pop(key) for key in CountOptions.__annotations__ if key in smoother}
    # What can be refused is refused before the counting.
    settings = check_settings(smoothing, checked_order(order), smoother)
    if isinstance(heldout := smoother.get("heldout"), str | os.PathLike):
        text_files([heldout])
    splits = settings.needs_heldout and heldout is None
    counted = count(text, order, tokenizer, keep_ids=splits, **cast(CountOptions, counter))
    encoding = counter.get("encoding", "utf-8")
    encoding = encoding if isinstance(encoding, str) else encoding[0]
    errors = counter.get("errors", "strict")
    return smooth(counted, smoothing, encoding=encoding, errors=errors, **smoother)


def smooth(
    source: Counted | Model,
    smoothing: str = "modified-kneser-ney",
    *,
    order: int | None = None,
    encoding: str | Sequence[str] = "utf-8",
    errors: str = "strict",
    **options: Unpack[SmoothingOptions],
) -> Model:
    """Make a model from the result of `count`, or from the counts that a trained model keeps.

    `order` may be lower than the source's. `encoding` and `errors` are those of `heldout`.
    """
    if not isinstance(source, Counted | Model):
        raise ForewordError(
            f"Cannot smooth a {type(source).__name__}; give the result of foreword.count, or a "
            "trained model."
        )
    counted = source if isinstance(source, Counted) else Counted.of(source)
    if order is not None:
        order = checked_order(order, counted.order)
        counted = replace(counted, counts=up_to_order(counted.counts, order))
        if least := counted.facts.get("least_count"):
            counted = replace(counted, facts=counted.facts | {"least_count": least[:order]})
    settings = check_settings(smoothing, counted.order, options)
    heldout = _heldout_ids(counted, settings, options.get("heldout"), encoding, errors)
    text = counted.ids
    if text is not None and counted.tokenizer.lines == "stream":
        text = text[:-1]  # Its closing </s> was not counted.

    result = estimate(counted.counts, counted.facts, settings, heldout, text)
    rule = result.rule
    contents = Contents(
        counted.tokenizer,
        counted.vocabulary,
        BackoffTrie(result.counts.trie, result.log_probability, result.log_backoff),
        implied=np.array([UNKNOWN] if result.closed else [], np.int64),
        counts=result.counts.pack(),
        training={"smoothing": smoothing} | counted.facts | settings.describe() | rule.parameters,
        form="backoff" if rule.form == "interpolated" else rule.form,
        constants=tuple(rule.constants),
        uniform_size=result.size if rule.form == "mixture" else 0,
    )
    return make_model(contents)


def _heldout_ids(
    counted: Counted,
    settings: Settings,
    heldout: Source | None,
    encoding: str | Sequence[str],
    errors: str,
) -> Array | None:
    if heldout is None:
        return None
    if not settings.needs_heldout:
        log.warning("%s has nothing to fit here, so the held-out text is not used.", settings.name)
        return None
    blocks = read_blocks(heldout, counted.tokenizer, encoding, errors)
    ids = np.concatenate(list(Encoder(counted.tokenizer, counted.vocabulary).running_text(blocks)))
    if not len(ids):
        raise ForewordError("The held-out text has no tokens; give some text that has words.")
    return ids
