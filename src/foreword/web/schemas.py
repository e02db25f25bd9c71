"""The bodies of requests and replies. Their descriptions are the API's reference."""

from typing import Annotated, Any, Literal, Self

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, model_validator

from foreword.text.tokenizer import LineMode

# The constraint makes Pydantic check that a string is valid Unicode.
Text = Annotated[str, Field(min_length=0)]
ModelName = Annotated[
    str | None, Field(description="A name from /api/models. By default, the first.")
]


def _request(**example: Any) -> ConfigDict:
    """A misspelt field is an error, not a default."""
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [example]})


class Failure(BaseModel):
    detail: str = Field(description="The cause, then the remedy.")


class SuggestRequest(BaseModel):
    model_config = _request(text="thank you very ", k=3)

    text: Text = Field(
        description="All before the cursor. After a space come next words, and otherwise "
        "completions of the last word."
    )
    k: int = Field(5, ge=0, le=100, description="How many suggestions.")
    skip: list[Text] = Field(
        default_factory=list, max_length=1000, description="Words to leave out."
    )
    model: ModelName = None


class Suggestion(BaseModel):
    word: str = Field(description="As it should be inserted.")
    probability: float
    replace: int = Field(description="How many code points before the cursor it replaces.")
    kind: Literal["word", "completion", "correction", "phrase"]


class Suggestions(BaseModel):
    suggestions: list[Suggestion] = Field(description="The best first.")


class ScoreRequest(BaseModel):
    model_config = _request(text="Thank you very much.", words=True)

    text: Text | None = Field(None, description="One text, which gets one Score.")
    texts: list[Text] | None = Field(
        None, max_length=10_000, description="Or a batch, which gets Scores."
    )
    words: bool = Field(False, description="Also score each token.")
    model: ModelName = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text or texts")
        return self


class WordScore(BaseModel):
    word: str = Field(description="The token: <unk> if unknown, </s> for a sentence's end.")
    text: str = Field(description="As it was written.")
    start: int = Field(description="Where it starts in the text, in code points.")
    end: int
    log_probability: float | None = Field(description="log10; null if the probability is 0.")
    surprisal: float | None = Field(description="In bits.")
    ngram_length: int = Field(description="Of the longest n-gram that the model lists.")
    oov: bool = Field(description="Whether the model lacks the word.")


class Score(BaseModel):
    log_probability: float | None = Field(description="log10; null if the probability is 0.")
    words: list[WordScore] | None = None


class Scores(BaseModel):
    results: list[Score] = Field(description="One for each text.")


class ExplainRequest(BaseModel):
    model_config = _request(text="thank you very ", word="much")

    text: Text = Field(description="All before the cursor, as for /api/suggest.")
    word: Text = Field(
        max_length=300, description="A suggestion. It replaces a word that the text leaves open."
    )
    model: ModelName = None


class Equation(BaseModel):
    name: str
    arithmetic: str = Field(description="Empty for a figure taken as it stands.")
    result: str


class Step(BaseModel):
    """One order's part. The counts are null where the model does not keep them."""

    order: int
    ngram: list[str]
    note: str = Field(description="The counts, in a sentence.")
    equations: list[Equation]
    count: int | None = Field(description="How often the n-gram occurs.")
    count_used: int | None = Field(description="That, or Kneser-Ney's continuation count.")
    total: int | None = Field(description="The sum of count_used over the context's successors.")
    types: int | None = Field(description="How many successors.")
    discount: float | None
    denominator: float | None
    own: float = Field(description="(count_used - discount) / denominator")
    weight: float
    lower: float = Field(description="The probability at the order below.")
    probability: float


class Explanation(BaseModel):
    word: str = Field(description="The token: <unk> if unknown.")
    context: list[str] = Field(description="As much as the model's order takes in.")
    oov: bool = Field(description="Whether the model lacks the word.")
    probability: float
    log_probability: float | None = Field(description="log10; null if the probability is 0.")
    surprisal: float | None = Field(description="In bits.")
    name: str = Field(description="Such as P(much | very).")
    rule: list[str] = Field(description="The estimator, and how an order's figures combine.")
    steps: list[Step] = Field(description="From the lowest order that matters.")


class Explanations(BaseModel):
    words: list[Explanation] = Field(description="One for each token of the suggestion.")


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    personal: bool = Field(description="Whether this caller may learn and upload.")


class ModelInfo(BaseModel):
    """Also holds the other fields of `foreword info --json`."""

    model_config = ConfigDict(extra="allow")

    name: str
    uploaded: bool = Field(description="Whether it was trained through this server.")
    order: int
    ngrams: list[int] = Field(description="How many of each order.")
    vocabulary: int


class Models(BaseModel):
    models: list[ModelInfo]


class TextFiles(BaseModel):
    files: list[UploadFile] = Field(description="Text, compressed or not.")
    encoding: str = Field("utf-8", description="A byte-order mark overrides it.")


class TrainingFiles(TextFiles):
    order: int = Field(4, ge=1, le=10, description="The length of the longest n-grams.")
    lines: LineMode = Field("sentence", description="As in `foreword train`.")


class Progress(BaseModel):
    stage: str | None = Field(description="null while nothing is being trained.")
    fraction: float | None = Field(description="Of this stage, where known.")


class LearnRequest(BaseModel):
    model_config = _request(text="We flew to Ouagadougou.")

    text: Text


class Learned(BaseModel):
    learned: int = Field(description="How many words.")


class ForgetRequest(BaseModel):
    model_config = _request(word="Ouagadougou")

    word: Text | None = Field(None, description="One word to forget.")
    all: bool = Field(False, description="Or true, to forget everything.")

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if (self.word is not None) == self.all:
            raise ValueError('give either a word or "all": true')
        return self


class Forgotten(BaseModel):
    forgotten: int = Field(description="How many different words.")


class Switch(BaseModel):
    model_config = _request(enabled=True)

    enabled: bool = Field(description="While false, nothing is learned or suggested from it.")


class WordCount(BaseModel):
    word: str
    count: int


class Personal(BaseModel):
    enabled: bool
    total: int = Field(description="How many different words are learned.")
    words: list[WordCount] = Field(description="The most used first.")


class Done(BaseModel):
    ok: Literal[True] = True
