"""`mix`: several models to one."""

import os
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from foreword.counts.trie import MISSING
from foreword.errors import ForewordError
from foreword.formats.contents import Contents
from foreword.models.ngram import Model
from foreword.query import sampling
from foreword.query.state import read_context
from foreword.runtime.arrays import Array, running_total
from foreword.shrinking.mixing import Component, merge, union_of
from foreword.smoothing.linear import em_steps
from foreword.text.encoder import Encoder
from foreword.text.events import END, START
from foreword.text.framing import GAP
from foreword.text.sources import Source, read_blocks

_SAMPLED_RUNS = 2000
_LONGEST_RUN = 50


def mix(
    models: Iterable[Model],
    weights: Sequence[float] | Array | None = None,
    *,
    heldout: Source | None = None,
    encoding: str | Sequence[str] = "utf-8",
    errors: str = "strict",
) -> Model:
    """Interpolate models of any orders and vocabularies, and merge them into one.

    Without `weights`, they are fitted on `heldout` by EM, or else equal. The result's `info()` has
    them under `mixture`, with its perplexity beside the exact mixture's: on `heldout`, or else on
    text sampled from the models.
    """
    parts = _checked_contents(models)
    tokenizer, fits = parts[0].tokenizer, weights is None and heldout is not None
    shares = _checked_weights(weights, len(parts))
    # Read first, so that a wrong path is refused before the work.
    blocks = None if heldout is None else list(read_blocks(heldout, tokenizer, encoding, errors))

    trie, vocabulary = union_of([(part.backoff.trie, part.vocabulary) for part in parts])
    components = [Component(part.backoff, part.vocabulary, vocabulary) for part in parts]
    if blocks is None:
        ids = _sample(components, shares, tokenizer.lines == "stream")
    else:
        ids = np.concatenate(list(Encoder(tokenizer, vocabulary).running_text(blocks)))
    table = np.array([component.probabilities(ids) for component in components])
    tokens = np.flatnonzero((ids != START) & (ids != GAP) & (shares @ table > 0))
    if not len(tokens):
        raise ForewordError(
            "The held-out text has no token that the models can predict; give text with words."
        )
    table = table[:, tokens]
    if fits:
        shares = deque(em_steps(table / table.max(axis=0)), maxlen=1)[0]

    backoff = merge(trie, components, shares)
    scores, _ = Model(Contents(tokenizer, vocabulary, backoff)).score_ids(ids)
    with np.errstate(divide="ignore", over="ignore"):
        logs = np.array([scores[tokens].mean(), np.log10(shares @ table).mean()])
        perplexity, exact_perplexity = (10**-logs).tolist()
    report = {
        "weights": shares.tolist(),
        "fitted": fits,
        "text": "sampled" if blocks is None else "held-out",
        "tokens": len(tokens),
        "perplexity": perplexity,
        "exact_perplexity": exact_perplexity,
    }
    return Model(Contents(tokenizer, vocabulary, backoff, training={"mixture": report}))


def _checked_contents(models: Any) -> list[Contents]:
    is_list = isinstance(models, Iterable) and not isinstance(models, str | os.PathLike)
    models = list(models) if is_list else [models]
    if len(models) < 2:
        raise ForewordError("A mixture needs two or more models; give a list of them.")
    for number, model in enumerate(models, 1):
        if not isinstance(model, Model):
            raise ForewordError(
                f"Model {number} is a {type(model).__name__}; give n-gram models, as from "
                "foreword.train or foreword.load."
            )
        if model.contents.form != "backoff":
            raise ForewordError(
                f"Model {number} is smoothed by {model.info().get('smoothing')}, which gives no "
                "distribution in back-off form; choose another with `foreword smooth`."
            )
        if model.tokenizer != models[0].tokenizer:
            first, this = (
                f"--tokenizer {one.tokenizer.name} --lines {one.tokenizer.lines}"
                for one in (models[0], model)
            )
            raise ForewordError(
                f"Model 1 reads text with {first}, but model {number} with {this}. Train them "
                "alike; or, if their tokens are alike, as an ARPA file's may be, give those "
                "options for all (from Python, to foreword.load)."
            )
    return [model.contents for model in models]


def _checked_weights(weights: Any, count: int) -> Array:
    if weights is None:
        return np.full(count, 1 / count)
    try:
        shares = np.array(weights, np.float64)
    except (TypeError, ValueError):
        shares = np.empty(0)
    # Within 0.02, so that 0.33 will do for a third.
    if shares.shape != (count,) or not (shares.min() >= 0 and abs(shares.sum() - 1) <= 0.02):
        raise ForewordError(
            f"--weights is {weights!r:.60}; give {count} numbers, one for each model, that are at "
            "least 0 and sum to 1."
        )
    return np.asarray(shares / shares.sum())


def _sample(components: list[Component], shares: Array, is_stream: bool) -> Array:
    """Sentences, or runs of a stream, from each model by its share. The same on every call."""
    limits = sampling.Limits(_LONGEST_RUN if is_stream else 0, _LONGEST_RUN, True)
    opening, texts = np.array([] if is_stream else [START], np.uint32), []
    for seed, (component, share) in enumerate(zip(components, shares, strict=True)):
        model, runs = component.model, round(share * _SAMPLED_RUNS)
        state = np.empty(model.trie.order - 1, np.int64)
        read_context(model, opening, state)
        states, progress = np.array([state, state]), np.zeros(sampling.PROGRESS_SIZE, np.int64)
        progress[sampling.RANDOM], progress[sampling.NEXT_WORD] = seed, MISSING
        ids, lengths = np.empty(runs * _LONGEST_RUN, np.uint32), np.zeros(runs, np.int64)
        masses, totals, size = sampling.empty_masses(model, np.log(10)), np.zeros(runs), 0
        while progress[sampling.RUNS_DONE] < runs:
            out = ids[size:], lengths, totals
            size += sampling.fill_runs(model, masses, limits, states, progress, *out)
            progress[sampling.NEXT_WORD] = END  # Where a draw fails, its run ends.
        words, starts = component.merged_ids[ids[:size]], running_total(lengths)[:-1]
        texts.append(np.insert(words, starts, GAP if is_stream else START))
    return np.concatenate(texts)
