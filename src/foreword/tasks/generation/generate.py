"""`generate`: text from a model, by sampling or by beam search."""

import math
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from foreword.errors import ForewordError
from foreword.models.base import LanguageModel, check_model
from foreword.query.sampling import Limits
from foreword.runtime.threads import in_parallel
from foreword.tasks.generation.beam import beam_search
from foreword.tasks.generation.draws import Runs, sampler_for
from foreword.tasks.generation.text import writer
from foreword.text.events import END, START
from foreword.text.sources import Line

MOST_TOKENS = 10**9
WIDEST_BEAM = 1000
_COLDEST = 1e-6
# Samples come in batches, each with its own random numbers, so threads cannot change the text.
_BATCH_TOKENS, _PYTHON_BATCH = 100_000, 16


class Sample(NamedTuple):
    text: str  # The prompt and what follows it, spaced for reading.
    tokens: list[str]  # What follows the prompt, without </s>.
    log_probability: float  # log10, of those tokens and any </s>, by the model as it stands.
    finished: bool  # False if the length limit cut it short.

    def __str__(self) -> str:
        return self.text


def generate(
    model: LanguageModel,
    prompt: Line = "",
    count: int = 1,
    *,
    seed: int | None = None,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float = 1.0,
    beam: int | None = None,
    min_tokens: int | None = None,
    max_tokens: int = 200,
    unknown: bool = False,
) -> list[Sample]:
    """Finish the prompt's sentence `count` times, by drawing from the smoothed distribution.

    `temperature` applies first (0 takes the likeliest word), then `top_k`, then `top_p`. With
    `beam`, a search of that width returns the likeliest endings instead, best first. <unk> is
    drawn only if `unknown` is true, or where nothing else can follow. Unless `min_tokens` is 0, no
    sentence is empty.
    """
    batches = generate_batches(
        model,
        prompt,
        count,
        seed=seed,
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        beam=beam,
        min_tokens=min_tokens,
        max_tokens=max_tokens,
        unknown=unknown,
    )
    return [sample for batch in batches for sample in batch]


def generate_batches(
    model: LanguageModel,
    prompt: Line,
    count: int,
    *,
    seed: int | None,
    temperature: float,
    top_k: int | None,
    top_p: float,
    beam: int | None,
    min_tokens: int | None,
    max_tokens: int,
    unknown: bool,
) -> Iterator[list[Sample]]:
    """`generate`, a batch of samples at a time."""
    check_model(model)
    _check_whole("The count", count, 0)
    _check_sampling(seed, temperature, top_k, top_p)
    prompt = prompt if isinstance(prompt, str) or not np.iterable(prompt) else list(prompt)
    context = model.encoder.context(prompt).copy()
    if not isinstance(prompt, str):
        prompt = ("" if model.tokenizer.name == "characters" else " ").join(prompt)
    opens_sentence = context.tolist() in ([], [START])
    write = writer(model, prompt, opens_sentence)
    if min_tokens is None:
        min_tokens = int(opens_sentence or beam is not None)
    limits = _checked(Limits(min_tokens, max_tokens, unknown), model)

    def samples(runs: Runs) -> list[Sample]:
        words, ends = model.vocabulary.take(runs.ids.tolist()), runs.lengths.cumsum()
        finished = runs.ids[ends - 1] == END
        spans = map(slice, (ends - runs.lengths).tolist(), (ends - finished).tolist())
        tokens = list(map(words.__getitem__, spans))
        columns = map(write, tokens), tokens, runs.log_probabilities.tolist(), finished.tolist()
        return list(map(Sample, *columns))

    if beam is not None:
        _check_whole("The beam's width", beam, 1, WIDEST_BEAM)
        if temperature != 1 or top_k is not None or top_p != 1:
            raise ForewordError(
                "Beam search draws nothing at random; leave out the temperature, top-k and top-p."
            )
        if count > beam:
            raise ForewordError(f"A beam of {beam} cannot hold {count} results; widen it.")
        if count:
            yield samples(beam_search(model, context, limits, int(beam), int(count)))
        return

    sampler = sampler_for(model, limits, float(temperature), top_k and int(top_k), float(top_p))
    entropy = np.random.SeedSequence(seed).entropy
    size = -(-_BATCH_TOKENS // limits.max_tokens) if sampler.is_parallel else _PYTHON_BATCH

    def draw(first: int) -> Runs:
        random = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[first]))
        return sampler.runs(context, min(size, count - first), random)

    firsts = range(0, count, size)
    yield from map(samples, in_parallel(draw, firsts) if sampler.is_parallel else map(draw, firsts))


def _check_whole(what: str, value: Any, least: int, most: float = math.inf) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        span = f"from {least:,} to {most:,}" if most < math.inf else f"of {least} or more"
        raise ForewordError(f"{what} is {value!r}; give a whole number {span}.")


def _check_sampling(seed: Any, temperature: Any, top_k: Any, top_p: Any) -> None:
    if seed is not None:
        _check_whole("The seed", seed, 0)
    if top_k is not None:
        _check_whole("Top-k", top_k, 1)
    if not isinstance(temperature, Real) or not (
        temperature == 0 or _COLDEST <= float(temperature) < math.inf
    ):
        raise ForewordError(
            f"The temperature is {temperature!r}; give 0, or a number of {_COLDEST:f} or more."
        )
    if not isinstance(top_p, Real) or not 0 < float(top_p) <= 1:
        raise ForewordError(f"Top-p is {top_p!r}; give a number above 0 and at most 1.")


def _checked(limits: Limits, model: LanguageModel) -> Limits:
    _check_whole("The greatest length", limits.max_tokens, 1, MOST_TOKENS)
    _check_whole("The least length", limits.min_tokens, 0, limits.max_tokens)
    least = limits.max_tokens if model.tokenizer.lines == "stream" else limits.min_tokens
    return Limits(int(least), int(limits.max_tokens), bool(limits.unknown))
