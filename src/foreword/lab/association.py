"""`collocations`: pairs of neighbours that occur together more often than chance would have it."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.lab.exhibits import TOKENS, Axis, Chart, Column, Exhibit, Series, Table, shortened
from foreword.lab.ngrams import child_bounds, code_points, largest, spell, without_markers
from foreword.lab.records import Record
from foreword.lab.texts import TextLike, as_text, whole_number
from foreword.runtime.arrays import Array
from foreword.text.events import NEWLINE, UNKNOWN
from foreword.text.tokenizer import LineMode, TokenizerName
from foreword.text.vocabulary import Vocabulary

_BARS = 12


@dataclass(frozen=True)
class Collocation:
    pair: str
    count: int
    pmi: float  # Bits.
    log_likelihood_ratio: float  # Dunning's G².


@dataclass(frozen=True)
class Collocations(Record):
    min_count: int
    pairs: int  # All the occurrences of all pairs.
    by_log_likelihood_ratio: list[Collocation]
    by_pmi: list[Collocation]

    def finding(self) -> str:
        if not self.by_pmi:
            return (
                f"No pair occurs {self.min_count:,} times and more often than chance. Give a "
                "longer text, or lower the minimum count."
            )
        surest, tightest = self.by_log_likelihood_ratio[0], self.by_pmi[0]
        return (
            f"The pair least likely to be chance is “{shortened(surest.pair)}” (count "
            f"{surest.count:,}). The most tightly bound is “{shortened(tightest.pair)}”, "
            f"{2**tightest.pmi:,.{int(tightest.pmi < 4)}f} times as common as chance would make it."
        )

    def exhibits(self) -> list[Exhibit]:
        columns = [
            *(Column("Pair", TOKENS), Column("Count", ",d")),
            *(Column("PMI", ".2f"), Column("G²", ",.1f")),
        ]
        surest, tightest = (
            [(c.pair, c.count, c.pmi, c.log_likelihood_ratio) for c in ranking]
            for ranking in (self.by_log_likelihood_ratio, self.by_pmi)
        )
        top = self.by_log_likelihood_ratio[:_BARS]
        chart = Chart(
            "evidence",
            "The surest pairs",
            "The longer the bar, the stronger the evidence that the two words attract each other.",
            Axis("Pair"),
            Axis("Log-likelihood ratio (G²)"),
            [Series("G²", [c.pair for c in top], [c.log_likelihood_ratio for c in top], "bars")],
        )
        by_ratio = Table(
            "log-likelihood",
            "Pairs by log-likelihood ratio",
            "G² weighs the evidence, so it favours common pairs. Above 10.8, one pair's excess "
            "would arise by chance less than once in a thousand times.",
            columns,
            surest,
            ranking=True,
        )
        by_pmi = Table(
            "pmi",
            "Pairs by pointwise mutual information",
            "Each bit of PMI doubles how much commoner the pair is than chance. It favours names "
            f"and rare terms, so pairs with a count under {self.min_count:,} are left out.",
            columns,
            tightest,
            ranking=True,
        )
        return [*[chart] * bool(top), by_ratio, by_pmi]


def collocations(
    text: TextLike,
    min_count: int = 5,
    *,
    top: int = 50,
    tokenizer: TokenizerName = "words",
    lines: LineMode = "sentence",
) -> Collocations:
    """The `top` pairs by each measure, from the two-by-two table of first and second words.

    Pairs with a token of punctuation alone count in the totals, but are not ranked.
    """
    min_count, top = whole_number("minimum count", min_count, 1), whole_number("top", top, 1)
    text = as_text(text)
    corpus = text.corpus(tokenizer, lines)
    counts = count_ngrams(corpus, 2)
    trie, count = counts.trie, without_markers(counts, 2)
    first = np.repeat(np.arange(len(corpus.vocabulary)), np.diff(child_bounds(trie, 1)))
    second = trie.word[slice(*trie.nodes(2))]
    is_word = _is_word(corpus.vocabulary)
    kept = np.flatnonzero((count >= min_count) & is_word[first] & is_word[second])
    left, right = (np.bincount(words, count)[words[kept]] for words in (first, second))
    both, total = count[kept].astype(np.float64), int(count.sum())

    pmi = np.log2(both * total / (left * right))
    ratio = 2 * (
        _cell(both, left, right, total)
        + _cell(left - both, left, total - right, total)
        + _cell(right - both, total - left, right, total)
        + _cell(total - left - right + both, total - left, total - right, total)
    )

    def ranking(measure: Array) -> list[Collocation]:
        best = largest(np.where(pmi > 0, measure, 0), top)  # G² is high for words that repel, too.
        figures = (column[best].tolist() for column in (count[kept], pmi, ratio))
        return list(map(Collocation, spell(trie, corpus.vocabulary, 2, kept[best]), *figures))

    return Collocations(text.name, min_count, total, ranking(ratio), ranking(pmi))


def _is_word(vocabulary: Vocabulary) -> Array:
    """Whether each token has more than punctuation. <unk> stands for no word in particular."""
    letters, starts = code_points(vocabulary)
    marks = [c for c in np.unique(letters).tolist() if unicodedata.category(chr(c))[0] == "P"]
    is_word = ~np.logical_and.reduceat(np.isin(letters, [*marks, NEWLINE]), starts[:-1])
    is_word[UNKNOWN] = False
    return np.asarray(is_word)


def _cell(observed: Array, row: Array, column: Array, total: int) -> Array:
    """O ln(O / E), which is 0 where O is."""
    ratio = np.divide(observed * total, row * column, np.ones(len(row)), where=observed > 0)
    return np.asarray(observed * np.log(ratio))
