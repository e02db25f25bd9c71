"""The options that say how counts become probabilities, shared by `train` and `smooth`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import BadParameter, Option

from foreword.cli.options import text_path

# Spelt out, because the registry would bring Numba into `--help`.
_ESTIMATORS = (
    "modified-kneser-ney, kneser-ney, absolute-discounting, absolute-discounting-backoff, "
    "witten-bell, witten-bell-backoff, katz, good-turing, jelinek-mercer, linear-interpolation, "
    "stupid-backoff, add-k, laplace or mle."
)


def _known_smoothing(name: str) -> str:
    from foreword.smoothing.registry import ESTIMATORS

    if name not in ESTIMATORS:
        raise BadParameter(f"{name!r} is not one of {', '.join(ESTIMATORS)}.")
    return name


def _numbers(text: str) -> list[float]:
    try:
        return [int(part) if part.strip().isdecimal() else float(part) for part in text.split(",")]
    except ValueError:
        raise BadParameter(f"{text!r} is not numbers with commas between them.") from None


def number_list(*names: str, metavar: str, help: str) -> Any:
    return Option(*names, metavar=metavar, parser=_numbers, help=help)


Smoothing = Annotated[
    str, Option("--smoothing", metavar="NAME", callback=_known_smoothing, help=_ESTIMATORS)
]
HeldOut = Annotated[
    Path | None,
    Option(
        "--heldout",
        metavar="TEXT",
        parser=text_path,
        help="Text to fit weights or k on. Without it, a part of the training text serves.",
    ),
]
K = Annotated[float | None, Option("--k", metavar="K", help="What add-k adds. Else it is fitted.")]
Discounts = Annotated[
    Any,
    number_list(
        "--discounts",
        "--discount",
        metavar="D1,D2...",
        help="For counts 1, 2...; the last serves the rest. Else they are estimated.",
    ),
]
Weights = Annotated[
    Any,
    number_list(
        "--weights",
        metavar="W1,W2...",
        help="From the unigrams up; linear-interpolation has the uniform's first. Else fitted.",
    ),
]
Buckets = Annotated[
    int | None,
    Option("--buckets", metavar="N", help="Fit N weights an order, by the history's count."),
]
Factors = Annotated[
    Any,
    number_list(
        "--factors",
        "--factor",
        metavar="F1,F2...",
        help="Stupid back-off's factor, 0.4 by default, or one for each order.",
    ),
]
Prune = Annotated[
    Any,
    number_list(
        "--prune",
        metavar="0,1,1",
        help="For each order, drop n-grams seen so often or less. None are dropped by default; "
        "katz needs 0,0,1 to match its published figures.",
    ),
]
Cutoff = Annotated[
    Literal["hide", "remove"] | None,
    Option("--cutoff", help="hide (default): estimate, then drop. remove: drop, then estimate."),
]
Rules = Annotated[
    Literal["foreword", "srilm"] | None,
    Option("--rules", help="srilm: its default cut-offs, and no <unk> unless the text has it."),
]
AssumedVocabulary = Annotated[
    int | None,
    Option(
        "--assumed-vocabulary",
        metavar="N",
        help="Spread the uniform distribution over N words; an unknown word gets one share.",
    ),
]
