"""N-gram language models: train one, score text with it and predict the next word."""

import importlib
from typing import TYPE_CHECKING, Any

from foreword.errors import ForewordError

if TYPE_CHECKING:
    from foreword.models.base import LanguageModel
    from foreword.models.counting import Counted, count
    from foreword.models.loading import load
    from foreword.models.mixing import mix
    from foreword.models.ngram import Model, State
    from foreword.models.results import Perplexity, Suggestion, TokenScore
    from foreword.models.shrinking import shrink
    from foreword.models.training import smooth, train
    from foreword.tasks.explanation.explain import Explanation, SentenceExplanation, explain
    from foreword.tasks.explanation.tables import Tables, tabulate
    from foreword.tasks.generation.generate import Sample, generate
    from foreword.tasks.suggestions.evaluation import Evaluation, evaluate
    from foreword.tasks.suggestions.personal.store import PersonalStore
    from foreword.tasks.suggestions.suggester import Offer, Suggester

__all__ = [
    "Counted",
    "Evaluation",
    "Explanation",
    "ForewordError",
    "LanguageModel",
    "Model",
    "Offer",
    "Perplexity",
    "PersonalStore",
    "Sample",
    "SentenceExplanation",
    "State",
    "Suggester",
    "Suggestion",
    "Tables",
    "TokenScore",
    "count",
    "evaluate",
    "explain",
    "generate",
    "load",
    "mix",
    "shrink",
    "smooth",
    "tabulate",
    "train",
]

# Imported on first use, so that `import foreword` and `--help` do not wait for Numba.
_HOMES = {
    "Counted": "models.counting",
    "Evaluation": "tasks.suggestions.evaluation",
    "Explanation": "tasks.explanation.explain",
    "LanguageModel": "models.base",
    "Model": "models.ngram",
    "Offer": "tasks.suggestions.suggester",
    "Perplexity": "models.results",
    "PersonalStore": "tasks.suggestions.personal.store",
    "Sample": "tasks.generation.generate",
    "SentenceExplanation": "tasks.explanation.explain",
    "State": "models.ngram",
    "Suggester": "tasks.suggestions.suggester",
    "Suggestion": "models.results",
    "Tables": "tasks.explanation.tables",
    "TokenScore": "models.results",
    "count": "models.counting",
    "evaluate": "tasks.suggestions.evaluation",
    "explain": "tasks.explanation.explain",
    "generate": "tasks.generation.generate",
    "load": "models.loading",
    "mix": "models.mixing",
    "shrink": "models.shrinking",
    "smooth": "models.training",
    "tabulate": "tasks.explanation.tables",
    "train": "models.training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "lab":
            return importlib.import_module("foreword.lab")
        if name not in _HOMES:
            raise AttributeError(f"module 'foreword' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"foreword.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
