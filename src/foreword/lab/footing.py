"""`compare_models`: ranking models that already exist, on one footing.

A model with fewer words calls more of a text <unk>, which is easy to predict, so its perplexity
flatters it. Where vocabularies differ, all the models are therefore made to predict the same set:
every word that any of them knows. A model shares its probability of <unk> evenly among the words
of that set that it lacks, and <unk> itself.
"""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from foreword.errors import ForewordError
from foreword.lab.comparison_records import Comparison
from foreword.lab.grid import NO_PERPLEXITY
from foreword.lab.ranking import Entrant, Reading, rank, subset_sizes
from foreword.lab.texts import Text, TextLike, as_text, check_apart, short_names
from foreword.models.base import LanguageModel
from foreword.models.bloom import BloomModel
from foreword.models.forms import ScoreModel
from foreword.models.loading import load
from foreword.models.ngram import Model
from foreword.text.events import UNKNOWN
from foreword.text.sources import PathLike
from foreword.text.tokenizer import LineMode, TokenizerName
from foreword.text.vocabulary import build_vocabulary

Given = LanguageModel | PathLike


def compare_models(
    models: Sequence[Given] | Mapping[str, Given],
    dev: TextLike,
    test: TextLike | None = None,
    *,
    subsets: int | None = None,
    tokenizer: TokenizerName | None = None,
    lines: LineMode | None = None,
) -> Comparison:
    """Rank models or model files, in a list or by name, on `dev`. Score the winner on `test`.

    `tokenizer` and `lines` replace those of the files.
    """
    given = _named(models)
    loaded = {
        name: m if isinstance(m, LanguageModel) else load(m, tokenizer=tokenizer, lines=lines)
        for name, m in given.items()
    }
    _check_comparable(loaded)
    dev, test = as_text(dev), None if test is None else as_text(test)
    check_apart(dev=dev, test=test)
    shared = _shared_vocabulary(loaded)
    on_dev = _read(loaded, dev, shared)
    on_test = {} if test is None else _read(loaded, test, shared)
    entrants = [
        Entrant(
            name,
            loaded[name],
            on_dev[name],
            on_test.get(name),
            bytes=None if isinstance(source, LanguageModel) else Path(source).stat().st_size,
        )
        for name, source in given.items()
    ]
    return rank(dev.name, entrants, subset_sizes(dev.name, entrants[0].dev, subsets), shared)


def _named(models: Sequence[Given] | Mapping[str, Given]) -> dict[str, Given]:
    if not isinstance(models, Mapping | list | tuple) or not models:
        raise ForewordError("Give the models to compare in a list, or in a dictionary by name.")
    if isinstance(models, Mapping):
        return dict(models)
    paths = [
        m if isinstance(m, str | os.PathLike) else f"model {n}" for n, m in enumerate(models, 1)
    ]
    return dict(zip(short_names(paths), models, strict=True))


def _check_comparable(models: dict[str, LanguageModel]) -> None:
    first, reference = next(iter(models.items()))
    for name, model in models.items():
        if isinstance(model, ScoreModel):
            raise ForewordError(f"{name}: {NO_PERPLEXITY}")
        if isinstance(model, BloomModel):
            raise ForewordError(
                f"{name} is a Bloom filter, whose errors would flatter its perplexity and which "
                "suggests no words. Compare the model that it was made from."
            )
        if model.tokenizer != reference.tokenizer:
            ways = (f"{m.tokenizer.name}, {m.tokenizer.lines}" for m in (reference, model))
            raise ForewordError(
                f"{first} ({next(ways)}) and {name} ({next(ways)}) cut text into different tokens, "
                "so their perplexities cannot be compared. Train them alike or, for an ARPA file, "
                "pass --tokenizer and --lines."
            )
        if _assumed(model) != _assumed(reference):
            raise ForewordError(
                f"{first} and {name} assume different numbers of unknown words, so their "
                "perplexities cannot be compared. Train them with one --assumed-vocabulary."
            )


def _assumed(model: LanguageModel) -> object:
    return model.info().get("assumed_vocabulary") if isinstance(model, Model) else None


def _shared_vocabulary(models: dict[str, LanguageModel]) -> int | None:
    """The size of the union of the vocabularies, if <unk> has to be shared out."""
    vocabularies = {model.vocabulary for model in models.values()}
    # With an assumed size, <unk> is already one word among the same number for all.
    if len(vocabularies) == 1 or all(map(_assumed, models.values())):
        return None
    return len(build_vocabulary(b"".join(own.words.text for own in vocabularies))[0])


def _read(models: dict[str, LanguageModel], text: Text, shared: int | None) -> dict[str, Reading]:
    ids = {name: text.encoded(model.encoder) for name, model in models.items()}
    is_known = np.any([own != UNKNOWN for own in ids.values()], axis=0)
    lacking = {name: shared - len(m.vocabulary) if shared else 0 for name, m in models.items()}
    return {name: Reading(ids[name], is_known, math.log2(lacking[name] + 1)) for name in models}
