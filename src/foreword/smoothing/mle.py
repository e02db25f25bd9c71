"""Maximum likelihood: no smoothing at all.

    P(w | h) = c(h w) / c(h •)

An unseen history gives way to the next shorter one. An unseen word after a seen one gets 0.
"""

from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Rule


def maximum_likelihood(evidence: Evidence) -> Rule:
    # What a cut-off list leaves of a history's count belongs to the words that it does not list.
    return Rule("backoff" if evidence.cut_off else "interpolated")
