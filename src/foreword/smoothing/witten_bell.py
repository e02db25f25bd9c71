"""Witten-Bell: a history gives away more, the more often it has been followed by something new.

own(h w)  = c(h w) / (c(h •) + N1+(h •))
weight(h) = N1+(h •) / (c(h •) + N1+(h •))
"""

from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Form, Rule


def witten_bell(evidence: Evidence, form: Form = "interpolated") -> Rule:
    return Rule(form, denominator=lambda contexts: contexts.total + contexts.types)
