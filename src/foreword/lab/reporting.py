"""`report`: every analysis of one or more texts, in one page."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from foreword.errors import ForewordError, log
from foreword.lab.association import Collocations, collocations
from foreword.lab.comparison_records import Comparison, Outcome
from foreword.lab.frequencies import stats
from foreword.lab.frequency_records import Stats
from foreword.lab.grid import compare
from foreword.lab.information import Entropy, entropy
from foreword.lab.noisiness import Noise, noise
from foreword.lab.records import destination
from foreword.lab.texts import Text, TextLike, TooShortError, as_texts
from foreword.lab.weights import Sweep, sweep
from foreword.runtime.files import replacing
from foreword.text.sources import PathLike
from foreword.text.tokenizer import LineMode, Tokenizer, TokenizerName

PAGE_SUFFIXES = (".html", ".htm")

Result = TypeVar("Result")


@dataclass(frozen=True)
class Study:
    """Every analysis of one text. Those that it is too short for are None."""

    name: str
    stats: Stats
    entropy: Entropy | None
    character_entropy: Entropy | None  # None also where the tokens are characters already.
    noise: Noise | None
    sweep: Sweep | None
    compare: Comparison | None
    collocations: Collocations | None
    skipped: dict[str, str]  # Why, by the name of the field.

    @property
    def outcome(self) -> Outcome | None:
        """The best model's figures on test text, which had no say in choosing it."""
        test = self.compare.test if self.compare else None
        return test if test and math.isfinite(test.perplexity_excluding_oov) else None


@dataclass(frozen=True)
class Report:
    tokenizer: Tokenizer
    studies: list[Study]

    def to_html(self) -> str:
        from foreword.lab.report_page import render

        return render(self)

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def save(self, path: PathLike) -> None:
        """Write the page, which needs no other file."""
        path, page = destination(path, PAGE_SUFFIXES), self.to_html().encode()
        with replacing(path) as file:
            file.write(page)

    def _repr_html_(self) -> str:
        from foreword.lab.pages import framed

        return framed(self.to_html())


def report(
    *texts: TextLike,
    seed: int = 0,
    tokenizer: TokenizerName = "whitespace",
    lines: LineMode = "stream",
) -> Report:
    """Run every analysis, with its defaults, on each text."""
    if not texts:
        raise ForewordError("There is no text to report on; give one or more.")
    settings, read = Tokenizer(tokenizer, lines), as_texts(texts)
    for text in read:  # A fault in the last should not wait for the work on the first.
        text.corpus(tokenizer, lines)
    return Report(settings, [_study(text, settings, seed) for text in read])


def _study(text: Text, tokenizer: Tokenizer, seed: int) -> Study:
    skipped: dict[str, str] = {}

    def attempt(field: str, analysis: Callable[..., Result], unit: str = "") -> Result | None:
        try:
            return analysis(text, tokenizer=unit or tokenizer.name, lines=tokenizer.lines)
        except TooShortError as error:
            skipped[field] = str(error)
            log.warning("The report leaves out %s. %s", field, error)
            return None

    has_words = tokenizer.name != "characters"
    return Study(
        text.name,
        stats(text, tokenizer=tokenizer.name, lines=tokenizer.lines),
        attempt("entropy", entropy),
        attempt("character_entropy", partial(entropy, history=5), "characters")
        if has_words
        else None,
        attempt("noise", partial(noise, seed=seed)),
        attempt("sweep", sweep),
        attempt("compare", compare),
        attempt("collocations", collocations),
        skipped,
    )
