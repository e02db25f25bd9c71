"""What a report's figures say when taken together, in plain words."""

from collections.abc import Iterator, Sequence

from foreword.lab.comparison_records import Outcome
from foreword.lab.frequency_records import Stats
from foreword.lab.reporting import Report, Study

_SHORT = 10_000  # Tokens.
_ALIKE = 1.05  # Ratios below this are not worth a sentence.
_UNEQUAL_LENGTHS = 1.5
_LONG_TOKEN = 15  # Characters.
_SPARSE = 0.1  # The share of test tokens that are new.
_PROSE = 0.01  # Commas within tokens, for each token.


def overview(report: Report) -> list[str]:
    studies = report.studies
    sentences = _contrasts(studies) if len(studies) > 1 else _verdict(studies[0])
    return [*sentences, *_cautions(studies, report.tokenizer.name)]


def _verdict(study: Study) -> Iterator[str]:
    stats = study.stats
    yield (
        f"{study.name} has {stats.tokens:,} tokens of {stats.types:,} different types, and "
        f"{stats.coverage['90%']:,} of those make up nine tenths of it."
    )
    if study.compare and (test := study.outcome):
        yield (
            f"On test text, the best model tried ({study.compare.winner.model}) is as unsure of a "
            f"known token as if it chose among {test.perplexity_excluding_oov:,.0f}. Unknown "
            f"tokens are {test.unknown_share:.1%} of that text, and three suggestions hold the "
            f"next token {test.top3:.0%} of the time."
        )


def _contrasts(studies: Sequence[Study]) -> Iterator[str]:
    """The two ends of each scale."""
    poor, *_, rich = sorted(studies, key=lambda study: study.stats.types)
    ratio = rich.stats.types / poor.stats.types
    sizes = f"{rich.stats.types:,} different tokens against {poor.stats.types:,}"
    if ratio < _ALIKE:
        yield f"The vocabularies are about the same size: {sizes}."
    else:
        yield f"{rich.name} has {ratio:,.1f} times the vocabulary of {poor.name}: {sizes}."

    modelled = [(study, study.outcome) for study in studies if study.outcome]
    if len(modelled) > 1:
        yield from _difficulty(modelled)


def _difficulty(modelled: list[tuple[Study, Outcome]]) -> Iterator[str]:
    ranked = sorted(modelled, key=lambda pair: pair[1].perplexity_excluding_oov)
    (easy, low), *_, (hard, high) = ranked
    least, most = low.perplexity_excluding_oov, high.perplexity_excluding_oov
    # Perplexity leaves out unknown words, which flatters a text that has many. Top 3 does not.
    # One stretch of a text can be hard by chance, so the dev text has to agree too.
    easy_dev, hard_dev = (study.compare.winner.ranked for study in (easy, hard) if study.compare)
    is_harder = min(most / least, hard_dev / easy_dev) >= _ALIKE and high.top3 < low.top3
    verdict = (
        f"{hard.name} is harder to predict than {easy.name}."
        if is_harder
        else "No text is clearly harder to predict by every measure."
    )
    yield (
        f"{verdict} On test text, the best model of {hard.name} is as unsure of a known token as "
        f"if it chose among {most:,.0f}, against {least:,.0f} for {easy.name}. Unknown tokens are "
        f"{high.unknown_share:.1%} of that text, against {low.unknown_share:.1%}, and three "
        f"suggestions hold the next token {high.top3:.0%} of the time, against {low.top3:.0%}."
        + ("" if is_harder else f" Dev perplexity is {hard_dev:,.0f} against {easy_dev:,.0f}.")
    )
    if is_harder and hard.entropy and easy.entropy:
        seems, other = hard.entropy.conditional_entropy, easy.entropy.conditional_entropy
        if seems < other:
            yield (
                f"Conditional entropy suggests the opposite ({seems:.2f} bits against "
                f"{other:.2f}), but it is measured on the text it was counted from, where a word "
                "seen once looks certain of its successor. Go by the figures on unseen text."
            )


def _cautions(studies: Sequence[Study], tokenizer: str) -> Iterator[str]:
    lengths = [study.stats.tokens for study in studies]
    if max(lengths) > _UNEQUAL_LENGTHS * min(lengths):
        yield (
            "The texts differ in length, and most of these figures change with length. For a fair "
            "contrast, cut them to the same size."
        )
    if short := [study.name for study in studies if study.stats.tokens < _SHORT]:
        yield f"Too short for the figures to say much about any other text: {', '.join(short)}."
    prose = [s.name for s in studies if tokenizer == "whitespace" and _is_raw_prose(s.stats)]
    if prose:
        yield (
            f"This looks like raw prose: {', '.join(prose)}. As read here, “fox”, “Fox” and “fox,” "
            "are three types. To study words, or choose a model that suggests them, run this "
            "again with --tokenizer words --lines sentence."
        )
    for study in studies:
        stats = study.stats
        if (length := sum(letter.count for letter in stats.alphabet) / stats.tokens) > _LONG_TOKEN:
            yield (
                f"The tokens of {study.name} average {length:,.0f} characters. If it has no spaces "
                "between words, run this again with --tokenizer words or characters."
            )
        elif study.name not in prose and study.outcome and study.outcome.unknown_share > _SPARSE:
            yield (
                "No estimator can suggest a token that it has not seen, so more text like "
                f"{study.name} would help."
            )


def _is_raw_prose(stats: Stats) -> bool:
    """Whether commas cling to words. Where they stand alone, they are among the commonest."""
    every, alone = (
        sum(item.count for item in ranking if item.text == ",")
        for ranking in (stats.alphabet, stats.ngrams[0].commonest)
    )
    return every - alone > _PROSE * stats.tokens
