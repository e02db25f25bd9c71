"""What an estimator returns."""

from typing import Any, NamedTuple

from foreword.runtime.arrays import Array


class Estimate(NamedTuple):
    """A model in back-off form: P(w | h) is listed, or else is backoff(h) P(w | shorter h)."""

    log_probability: Array  # float32 log10, for each node.
    log_backoff: Array  # float32 log10, for each node below the top order.
    parameters: dict[str, Any]  # What was fitted, as JSON values.
