"""`entropy`: how hard a token is to guess, alone and after the tokens before it."""

from dataclasses import dataclass

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.counts.counts import Counts
from foreword.counts.trie import MAX_ORDER
from foreword.lab.exhibits import Axis, Chart, Column, Exhibit, Series, Table
from foreword.lab.ngrams import child_bounds, history_totals
from foreword.lab.records import Record
from foreword.lab.texts import TextLike, as_text, whole_number
from foreword.runtime.arrays import Array
from foreword.text.events import START
from foreword.text.tokenizer import LineMode, TokenizerName


@dataclass(frozen=True)
class Conditional:
    history: int  # How many previous tokens are given.
    entropy: float  # Bits a token.
    perplexity: float
    histories: int
    single_successor: int  # Histories that only ever have one token after them.


@dataclass(frozen=True)
class Entropy(Record):
    unit: str  # "word" or "character"
    tokens: int  # With one </s> for each sentence, if there are sentences.
    entropy: float
    perplexity: float
    conditional_entropy: float  # Given one previous token.
    conditional_perplexity: float
    by_history: list[Conditional]  # From no previous token up.

    def finding(self) -> str:
        return (
            f"Guessing a {self.unit} from its frequency alone is as hard as choosing among "
            f"{_choices(self.perplexity)} equally likely ones ({self.entropy:.2f} bits). Knowing "
            f"the {self.unit} before leaves {_choices(self.conditional_perplexity)} "
            f"({self.conditional_entropy:.2f} bits), as measured on the text itself."
        )

    def exhibits(self) -> list[Exhibit]:
        rows, unit = self.by_history, self.unit
        table = Table(
            f"{unit}-entropy",
            f"Entropy of {unit}s",
            "Perplexity is 2 to the power of entropy. A history with one successor adds no "
            "entropy, so where nearly all have one, the figure only shows that the text is finite.",
            [
                Column("Given", "d"),
                Column("Bits", ".4f"),
                Column("Perplexity", ",.2f"),
                Column("Histories", ",d"),
                Column("One successor", ".1%"),
            ],
            [
                (r.history, r.entropy, r.perplexity, r.histories, r.single_successor / r.histories)
                for r in rows
            ],
        )
        chart = Chart(
            f"{unit}-entropy-curve",
            f"What previous {unit}s give away",
            f"Lower means easier to guess. Each step down is what one more {unit} of history "
            "tells about the next, within this same text.",
            Axis(f"Previous {unit}s given", whole=True),
            Axis(f"Entropy (bits a {unit})"),
            [Series("Entropy", [r.history for r in rows], [r.entropy for r in rows], "points")],
            overlaid=True,
        )
        return [chart, table]


def _choices(perplexity: float) -> str:
    return f"{perplexity:,.{int(perplexity < 20)}f}"


def entropy(
    text: TextLike,
    history: int = 3,
    *,
    tokenizer: TokenizerName = "whitespace",
    lines: LineMode = "stream",
) -> Entropy:
    """A text's own entropy, given 0 to `history` previous tokens, or as many as it has."""
    history = whole_number("history", history, 1, MAX_ORDER - 1)
    text = as_text(text)
    counts = count_ngrams(text.corpus(tokenizer, lines), history + 1)
    tokens = int(counts.of_order(1).sum() - counts.count[START])
    rows = [unconditional(counts)]
    rows += [conditional(counts, n) for n in range(1, history + 1) if len(counts.of_order(n + 1))]
    unit = "character" if tokenizer == "characters" else "word"
    alone, after_one = rows[:2]
    figures = alone.entropy, alone.perplexity, after_one.entropy, after_one.perplexity
    return Entropy(text.name, unit, tokens, *figures, rows)


def unconditional(counts: Counts) -> Conditional:
    """H(w) = (N log N - Σ c(w) log c(w)) / N."""
    unigrams = np.delete(counts.of_order(1), START)
    total = unigrams.sum(keepdims=True)
    bits = (_sum_x_log_x(total) - _sum_x_log_x(unigrams)) / int(total[0])
    return Conditional(0, bits, 2**bits, 1, int(np.count_nonzero(unigrams) == 1))


def conditional(counts: Counts, history: int) -> Conditional:
    """H(w | h) = (Σ c(h) log c(h) - Σ c(h w) log c(h w)) / N.

    Near the start of a sentence, the history is as much as there is, from <s>.
    """
    total_bits, tokens, histories, single = 0.0, 0, 0, 0
    for length in range(1 if counts.count[START] else history, history + 1):
        contexts = ngrams = slice(None)
        if length < history:
            contexts, ngrams = map(counts.starting_sentences, (length, length + 1))
        totals = history_totals(counts, length)[contexts]
        successors = np.diff(child_bounds(counts.trie, length))[contexts]
        total_bits += _sum_x_log_x(totals) - _sum_x_log_x(counts.of_order(length + 1)[ngrams])
        tokens += int(totals.sum())
        histories += int(np.count_nonzero(successors))
        single += int(np.count_nonzero(successors == 1))
    bits = max(0.0, total_bits / tokens)
    return Conditional(history, bits, 2**bits, histories, single)


def _sum_x_log_x(counts: Array) -> float:
    repeated = counts[np.flatnonzero(counts > 1)].astype(np.float64)
    return float((repeated * np.log2(repeated)).sum())
