"""What a caller asks of `shrink`, checked and put in one shape."""

import re
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Literal, get_args

from foreword.errors import ForewordError
from foreword.text.tokenizer import check_choice

Method = Literal["robust", "entropy", "weighted-difference"]

_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) *(?:([kmg])(i?))?b?", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Request:
    size: int | None = None
    ngrams: int | None = None
    threshold: float | None = None
    bits: int | None = None
    bloom: float | None = None
    method: Method | None = None
    reestimate: bool | None = None

    def __post_init__(self) -> None:
        goals = [
            name for name in ("size", "ngrams", "threshold") if getattr(self, name) is not None
        ]
        others = [*goals, *["bits"] * (self.bits is not None)]
        if self.bloom is not None and others:
            raise ForewordError(
                f"--bloom keeps every n-gram in its own way; leave out --{others[0]}."
            )
        if self.bloom is None and not others:
            raise ForewordError(
                "Say how small: give --size, --ngrams, --threshold, --bits or --bloom."
            )
        if len(goals) > 1:
            raise ForewordError(
                f"--{goals[0]} and --{goals[1]} both say how much to prune; give one."
            )
        if not goals and (self.method is not None or self.reestimate is not None):
            raise ForewordError(
                "--method and --reestimate are for pruning; add --size, --ngrams or --threshold."
            )
        check_choice("method", self.criterion, get_args(Method))
        _require("ngrams", self.ngrams, Integral, 1, float("inf"), "a whole number, such as 500000")
        _require("threshold", self.threshold, Real, 0, 1, "a number from 0 to 1, such as 1e-7")
        _require("bits", self.bits, Integral, 2, 16, "a whole number from 2 to 16")

    @property
    def criterion(self) -> Method:
        return self.method or "robust"

    @property
    def reestimates(self) -> bool:
        return self.criterion == "robust" if self.reestimate is None else self.reestimate


def bytes_in(size: int | str) -> int:
    """
    >>> bytes_in("1.4MB"), bytes_in("64 KiB"), bytes_in(900)
    (1400000, 65536, 900)
    """
    if not (found := _SIZE.fullmatch(str(size).strip())):
        raise ForewordError(f"--size is {size!r:.40}; give a number of bytes, or such as 1.4MB.")
    number, prefix, binary = found.groups()
    power = " kmg".index((prefix or " ").lower())
    return int(Decimal(number) * (1024 if binary else 1000) ** power)


def _require(
    name: str, value: float | None, kind: type, low: float, high: float, what: str
) -> None:
    if value is not None and not (isinstance(value, kind) and low <= value <= high):
        raise ForewordError(f"--{name} is {value!r:.40}; give {what}.")
