"""The records that models return."""

from dataclasses import dataclass
from typing import NamedTuple


class Suggestion(NamedTuple):
    word: str
    probability: float


class TokenScore(NamedTuple):
    word: str  # <unk> for a word that the model lacks.
    log_probability: float  # log10
    ngram_length: int  # Of the longest n-gram that the model lists.
    oov: bool
    text: str  # As the line has it: line[start:end]. Empty for </s>.
    start: int
    end: int

    @property
    def surprisal(self) -> float:
        """In bits."""
        return 0.0 - self.log_probability * BITS_PER_DIGIT


@dataclass(frozen=True)
class Perplexity:
    perplexity: float
    perplexity_excluding_oov: float
    cross_entropy: float  # Bits a token.
    tokens: int  # Words, and one </s> for each sentence.
    oov: int
    sentences: int
    log_probability: float  # log10, of the whole text.
    zeros: int = 0  # Tokens of probability 0. Any makes the perplexity infinite.


BITS_PER_DIGIT = 3.321928094887362  # log2(10)
