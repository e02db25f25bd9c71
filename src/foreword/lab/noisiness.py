"""`noise`: what random replacements do to conditional entropy, and why."""

import itertools
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from numbers import Real

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.errors import ForewordError
from foreword.lab.corruption import Corrupter
from foreword.lab.exhibits import PERCENT, Axis, Chart, Column, Exhibit, Series, Table, percent
from foreword.lab.information import conditional, unconditional
from foreword.lab.ngrams import word_counts
from foreword.lab.records import Record
from foreword.lab.texts import TextLike, TooShortError, as_text, whole_number
from foreword.runtime.progress import stage
from foreword.runtime.threads import in_parallel
from foreword.text.corpus import Corpus
from foreword.text.events import FIRST_WORD
from foreword.text.tokenizer import LineMode, TokenizerName, check_choice

PROBABILITIES = (0.2, 0.1, 0.05, 0.01, 0.001, 0.0001, 0.00001)
UNITS = ("characters", "words")
_NEGLIGIBLE_BITS = 0.005


@dataclass(frozen=True)
class Spread:
    minimum: float
    mean: float
    maximum: float


@dataclass(frozen=True)
class NoiseLevel:
    replaced: str  # "characters" or "words"
    probability: float
    conditional_entropy: Spread
    perplexity: Spread
    types_change: float  # The mean, against the clean text.
    single_successor_change: float


@dataclass(frozen=True)
class Noise(Record):
    """The figures of the clean text, then those at each level of noise."""

    entropy: float
    conditional_entropy: float
    perplexity: float  # Given the previous token, as in `levels`.
    types: int
    single_successor: int
    repeats: int
    seed: int
    levels: list[NoiseLevel]

    def finding(self) -> str:
        sentences = []
        for unit, levels in self._by_unit():
            worst = levels[-1]
            change = worst.conditional_entropy.mean - self.conditional_entropy
            effect = "hardly changes conditional entropy"
            if abs(change) >= _NEGLIGIBLE_BITS:
                verb = "raises" if change > 0 else "lowers"
                effect = f"{verb} conditional entropy by {abs(change):.2f} bits"
            sentences.append(
                f"Replacing {percent(worst.probability)} of the {unit} {effect}. It leaves "
                f"{_more(worst.types_change, 'type', 'types')} and "
                f"{_more(worst.single_successor_change, 'history', 'histories')} with just one "
                "successor."
            )
        return " ".join(sentences)

    def exhibits(self) -> list[Exhibit]:
        readings = {
            "characters": "A mistyped word is usually a new one, seen once, whose successor "
            "looks certain. So the curve can fall as the text gets worse. Dashes: the clean text.",
            "words": "Random words give old histories new successors, which raises the curve. In "
            "a sparse text they mostly make the common histories rarer, which lowers it. Shading "
            "spans the repeats.",
        }
        exhibits: list[Exhibit] = []
        for unit, levels in self._by_unit():
            if levels := [level for level in levels if level.probability]:
                x = [level.probability for level in levels]
                low, mean, high = zip(
                    *(astuple(v.conditional_entropy) for v in levels), strict=True
                )
                clean = Series("Clean", x, [self.conditional_entropy] * len(x), "fit")
                axes = Axis(f"Share of {unit} replaced", True, True), Axis("Bits, given one token")
                series = [Series("Mean", x, mean, "points", low, high), clean]
                title = f"Replacing {unit}"
                exhibits.append(Chart(unit, title, readings[unit], *axes, series, overlaid=True))
        return [*exhibits, self._levels()]

    def _levels(self) -> Table:
        clean = (*[self.conditional_entropy] * 3, *[self.perplexity] * 3)
        rows = [
            (
                *(level.replaced, level.probability),
                *astuple(level.conditional_entropy),
                *astuple(level.perplexity),
                *(level.types_change, level.single_successor_change),
            )
            for level in self.levels
        ]
        return Table(
            "levels",
            "Conditional entropy under noise",
            f"The least, mean and greatest of {self.repeats} seeded repeats. The last two columns "
            "are mean changes: more histories with one successor pull entropy down.",
            [
                *(Column("Replaced"), Column("Share", PERCENT)),
                *(Column(f"Bits {end}", ".4f") for end in ("min", "mean", "max")),
                *(Column(f"Perplexity {end}", ",.2f") for end in ("min", "mean", "max")),
                *(Column("Types ±", "+z,.0f"), Column("One successor ±", "+z,.0f")),
            ],
            [("nothing", 0.0, *clean, 0.0, 0.0), *rows],
        )

    def _by_unit(self) -> list[tuple[str, list[NoiseLevel]]]:
        ordered = sorted(self.levels, key=lambda level: (level.replaced, level.probability))
        return [(u, list(group)) for u, group in itertools.groupby(ordered, lambda v: v.replaced)]


def _more(change: float, one: str, several: str) -> str:
    if not (size := abs(round(change))):
        return f"about as many {several}"
    return f"{size:,} {'more' if change > 0 else 'fewer'} {one if size == 1 else several}"


def noise(
    text: TextLike,
    probabilities: Sequence[float] = PROBABILITIES,
    *,
    replace: str | Sequence[str] = UNITS,
    repeats: int = 10,
    seed: int = 0,
    tokenizer: TokenizerName = "whitespace",
    lines: LineMode = "stream",
) -> Noise:
    """Replace characters, or words, with each probability, and measure conditional entropy."""
    units = [replace] if isinstance(replace, str) else list(replace)
    for unit in units or [""]:
        check_choice("unit to replace", unit, UNITS)
    if tokenizer == "characters":  # A token is then a character, and there are no words.
        units = [unit for unit in units if unit != "words"]
        if not units:
            raise ForewordError("Read as characters, a text has no words; replace characters.")
    if not len(probabilities) or not all(
        isinstance(p, Real) and 0 <= p <= 1 for p in probabilities
    ):
        raise ForewordError(f"The probabilities are {probabilities!r}; give some from 0 to 1.")
    repeats, seed = whole_number("number of repeats", repeats, 1), whole_number("seed", seed, 0)
    text = as_text(text)
    corpus = text.corpus(tokenizer, lines)
    if len(corpus.vocabulary) == FIRST_WORD:
        raise TooShortError(f"{text.name} has only <unk>; give a text with words.")
    corrupter = Corrupter(corpus)

    def run(job: tuple[tuple[str, float], int]) -> tuple[float, int, int]:
        (unit, probability), repeat = job
        # A run's draws do not depend on which other runs are asked for.
        random = np.random.default_rng([seed, UNITS.index(unit), round(probability * 1e12), repeat])
        return _measure(getattr(corrupter, unit)(probability, random))

    settings = list(itertools.product(units, map(float, probabilities)))
    results = []
    with stage(f"Adding noise to {text.name}", len(settings) * repeats) as advance:
        for result in in_parallel(run, itertools.product(settings, range(repeats))):
            results.append(result)
            advance(1)

    bits, types, single = _measure(corpus)
    levels = []
    for setting, runs in zip(settings, np.reshape(results, (-1, repeats, 3)), strict=True):
        spreads = (
            Spread(*map(float, (v.min(), np.clip(v.mean(), v.min(), v.max()), v.max())))
            for v in (runs[:, 0], 2 ** runs[:, 0])
        )
        changes = (runs[:, 1:].mean(axis=0) - (types, single)).tolist()
        levels.append(NoiseLevel(*setting, next(spreads), next(spreads), *changes))
    alone = unconditional(count_ngrams(corpus, 1)).entropy
    return Noise(text.name, alone, bits, 2**bits, types, single, repeats, seed, levels)


def _measure(corpus: Corpus) -> tuple[float, int, int]:
    counts = count_ngrams(corpus, 2)
    measured = conditional(counts, 1)
    return measured.entropy, int(np.count_nonzero(word_counts(counts))), measured.single_successor
