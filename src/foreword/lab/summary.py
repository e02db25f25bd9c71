"""What a report's figures say when taken together, in plain words."""

from collections.abc import Iterator, Sequence

from foreword.lab.reporting import Study

_SHORT = 10_000  # Tokens.
_ALIKE = 1.05  # Ratios below this are not worth a sentence.
_UNEQUAL_LENGTHS = 1.5
_LONG_TOKEN = 15  # Characters.
_SPARSE = 0.1  # The share of test tokens that are new.


def overview(studies: Sequence[Study]) -> list[str]:
    sentences = _contrasts(studies) if len(studies) > 1 else _verdict(studies[0])
    return [*sentences, *_cautions(studies)]


def _verdict(study: Study) -> Iterator[str]:
    stats = study.stats
    yield (
        f"{study.name} has {stats.tokens:,} tokens of {stats.types:,} different types, and "
        f"{stats.coverage['90%']:,} of those make up nine tenths of it."
    )
    if study.compare:
        best = study.compare.winner
        yield (
            f"On text that it has not seen, the best model tried ({best.model}) is as unsure as if "
            f"it chose among {best.ranked:,.0f} tokens, and has the right one in its first "
            f"three suggestions {best.top3:.0%} of the time."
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

    modelled = [(study, study.compare.winner) for study in studies if study.compare]
    if len(modelled) < 2:
        return
    (easy, low), *_, (hard, high) = sorted(modelled, key=lambda pair: pair[1].ranked)
    figures = f"perplexity {high.ranked:,.0f} against {low.ranked:,.0f}"
    if high.ranked / low.ranked < _ALIKE:
        yield f"The texts are about as hard to predict: {figures}, for the best model of each."
        return
    yield (
        f"{hard.name} is harder to predict than {easy.name}. On text that it has not seen, its "
        f"best model is as unsure as if it chose among {high.ranked:,.0f} tokens, against "
        f"{low.ranked:,.0f}. Three suggestions hold the next token {high.top3:.0%} of the time, "
        f"against {low.top3:.0%}."
    )
    if hard.entropy and easy.entropy:
        seems, other = hard.entropy.conditional_entropy, easy.entropy.conditional_entropy
        if seems < other:
            yield (
                f"Conditional entropy suggests the opposite ({seems:.2f} bits against "
                f"{other:.2f}), but it is measured on the text it was counted from, where a word "
                "seen once looks certain of its successor. Go by the figures on unseen text."
            )


def _cautions(studies: Sequence[Study]) -> Iterator[str]:
    lengths = [study.stats.tokens for study in studies]
    if max(lengths) > _UNEQUAL_LENGTHS * min(lengths):
        yield (
            "The texts differ in length, and most of these figures change with length. For a fair "
            "contrast, cut them to the same size."
        )
    if short := [study.name for study in studies if study.stats.tokens < _SHORT]:
        yield f"Too short for the figures to say much about any other text: {', '.join(short)}."
    for study in studies:
        stats = study.stats
        if (length := sum(letter.count for letter in stats.alphabet) / stats.tokens) > _LONG_TOKEN:
            yield (
                f"The tokens of {study.name} average {length:,.0f} characters. If it has no spaces "
                "between words, run this again with --tokenizer words or characters."
            )
        elif stats.tokens >= _SHORT and stats.unseen and stats.unseen[0].share > _SPARSE:
            yield (
                f"At the end of {study.name}, {stats.unseen[0].share:.0%} of the tokens have not "
                "occurred before. No estimator can suggest those; more text would help."
            )
