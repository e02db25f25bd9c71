"""An estimator's name and options, checked and put in one shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import numpy as np

from foreword.errors import ForewordError
from foreword.runtime.arrays import Array
from foreword.smoothing.registry import ESTIMATORS, Estimator
from foreword.text.sources import Source
from foreword.text.tokenizer import check_choice

Numbers = float | Sequence[float] | Sequence[Sequence[float]]

_MOST_BUCKETS = 64
_LARGEST_COUNT = 2**63 - 1


class SmoothingOptions(TypedDict, total=False):
    """docs/smoothing.md describes these. None stands for the default."""

    heldout: Source | None
    k: float | None
    discounts: Numbers | None
    weights: Numbers | None
    buckets: int | None
    factors: Numbers | None
    prune: int | Sequence[int] | None
    cutoff: Literal["hide", "remove"] | None
    rules: Literal["foreword", "srilm"] | None
    assumed_vocabulary: int | None


@dataclass(frozen=True)
class Settings:
    name: str
    parameters: dict[str, Any]  # The estimator's own.
    prune: list[int]  # A threshold for each order, or none.
    cutoff: str
    srilm: bool
    assumed_vocabulary: int | None

    @property
    def estimator(self) -> Estimator:
        return ESTIMATORS[self.name]

    @property
    def needs_heldout(self) -> bool:
        return self.estimator.fitted not in (None, *self.parameters)

    def describe(self) -> dict[str, Any]:
        """The options that are not at their defaults, but for the estimator's own."""
        options = {
            "prune": self.prune,
            "cutoff": self.prune and self.cutoff,
            "rules": self.srilm and "srilm",
            "assumed_vocabulary": self.assumed_vocabulary,
            "discounts_given": "discounts" in self.parameters,
        }
        return {name: value for name, value in options.items() if value}


def check_settings(name: str, order: int, options: Mapping[str, Any]) -> Settings:
    check_choice("smoothing", name, ESTIMATORS)
    given = {key: value for key, value in options.items() if value is not None}
    if strange := given.keys() - SmoothingOptions.__annotations__.keys():
        raise ForewordError(f"There is no option {min(strange)!r}; check its spelling.")
    checks = {
        "k": _k,
        "discounts": _discounts,
        "weights": _flat_weights if name == "linear-interpolation" else _weights,
        "buckets": _buckets,
        "factors": _factors,
    }
    parameters = {}
    for key in filter(given.__contains__, checks):
        if key not in ESTIMATORS[name].parameters:
            takers = [other for other, known in ESTIMATORS.items() if key in known.parameters]
            raise ForewordError(
                f"{name} takes no --{key}; leave that out, or use {' or '.join(takers)}."
            )
        parameters[key] = checks[key](given[key], order)
    if {"weights", "buckets"} <= parameters.keys():
        raise ForewordError("--buckets is for fitted weights; leave out it or --weights.")

    cutoff, rules = given.get("cutoff", "hide"), given.get("rules", "foreword")
    check_choice("cutoff", cutoff, ("hide", "remove"))
    check_choice("set of rules", rules, ("foreword", "srilm"))
    prune = _thresholds(given.get("prune", [0, 0, 1][:order] if rules == "srilm" else 0), order)
    if "cutoff" in given and "prune" not in given and rules != "srilm":
        raise ForewordError("--cutoff says how to apply --prune; give that too, such as 0,1,1.")
    size = given.get("assumed_vocabulary")
    if size is not None and not (isinstance(size, int | np.integer) and 0 < size <= 10**15):
        raise ForewordError(f"The assumed vocabulary is {size!r:.40}; give a number of words.")
    return Settings(name, parameters, prune, cutoff, rules == "srilm", int(size) if size else None)


def _numbers(name: str, value: Any, dimensions: int) -> Array:
    try:
        array = np.atleast_1d(value)
    except ValueError:  # Rows of different lengths.
        array = np.empty(0)
    if array.dtype.kind in "iuf" and array.size and array.ndim <= dimensions:
        return array.astype(np.float64)
    raise ForewordError(f"--{name} is {value!r:.60}; give a number or a list of numbers.")


def _require(condition: Any, name: str, value: Any, wanted: str) -> None:
    if not np.all(condition):
        raise ForewordError(f"--{name} is {value!r:.60}; give {wanted}.")


def _k(value: Any, order: int) -> float:
    k = _numbers("k", value, 1)
    _require(len(k) == 1 and 1e-12 <= k[0] <= 1e12, "k", value, "one number above 0, such as 0.1")
    return float(k[0])


def _discounts(value: Any, order: int) -> Any:
    table = _numbers("discounts", value, 2)
    _require(table.ndim == 1 or len(table) == order, "discounts", value, f"{order} rows")
    fits = (table > 0) & (table <= np.arange(table.shape[-1]) + 1)
    wanted = "discounts for counts 1, 2 and so on, each above 0 and at most its count"
    _require(fits, "discounts", value, wanted)
    return np.broadcast_to(table, (order, table.shape[-1])).tolist()


def _weights(value: Any, order: int) -> Any:
    table = _numbers("weights", value, 2)
    wanted = f"one weight from 0 to 1, or one for each of the {order} orders from the unigrams up"
    _require(len(table) in (1, order) and (table >= 0) & (table <= 1), "weights", value, wanted)
    table = table.reshape(len(table), -1)
    return np.broadcast_to(table, (order, table.shape[1])).tolist()


def _flat_weights(value: Any, order: int) -> Any:
    weights = _numbers("weights", value, 1)
    fits = len(weights) == order + 1 and abs(weights.sum() - 1) <= 1e-3 and weights >= 0
    wanted = f"{order + 1} weights that sum to 1: the uniform's, then each order's from 1 up"
    _require(fits, "weights", value, wanted)
    return (weights / weights.sum()).tolist()


def _buckets(value: Any, order: int) -> int:
    fits = isinstance(value, int | np.integer) and 1 <= value <= _MOST_BUCKETS
    _require(fits, "buckets", value, f"a whole number from 1 to {_MOST_BUCKETS}")
    return int(value)


def _factors(value: Any, order: int) -> Any:
    factors = _numbers("factors", value, 1)
    fits = len(factors) in (1, order) and (factors > 0) & (factors <= 1)
    wanted = f"one factor above 0 and at most 1, or one for each of the {order} orders"
    _require(fits, "factors", value, wanted)
    return np.broadcast_to(factors, order).tolist()


def _thresholds(value: Any, order: int) -> list[int]:
    """The last serves the higher orders too."""
    given = _numbers("prune", value, 1)
    _require(len(given) <= order, "prune", value, f"at most {order} thresholds, an order each")
    _require(given[0] == 0, "prune", value, "0 first, and drop rare words with --min-count")
    rising = np.diff(given, prepend=0) >= 0
    wanted = "whole numbers that never fall, such as 0,1,1"
    _require(rising & (given == given.round()) & (given < _LARGEST_COUNT), "prune", value, wanted)
    return list(map(int, np.pad(given, (0, order - len(given)), "edge"))) if given.any() else []
