"""Every estimator, by the name that `--smoothing` takes."""

from collections.abc import Callable

from foreword.counts.counts import Counts
from foreword.smoothing.estimate import Estimate
from foreword.smoothing.kneser_ney import modified_kneser_ney

ESTIMATORS: dict[str, Callable[[Counts], Estimate]] = {
    "modified-kneser-ney": modified_kneser_ney,
}
