"""Stupid back-off (Brants and others, 2007). Its scores rank words but do not sum to one.

    S(w | h) = c(h w) / c(h •) if that is above 0, else α S(w | h')

It ends at S(w) = c(w) / N. A word that was never seen gets α / N. The model adds the
factors of unseen histories, and settles ties, as it is queried: see models/forms.py.
"""

from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Rule

FACTOR = 0.4


def stupid_backoff(evidence: Evidence, factors: list[float] | None = None) -> Rule:
    factors = factors or [FACTOR] * evidence.order
    return Rule("score", constants=factors, parameters={"factors": factors})
