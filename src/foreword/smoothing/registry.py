"""Every estimator, by the name that `--smoothing` takes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from foreword.smoothing.absolute import absolute_discounting
from foreword.smoothing.additive import add_k, laplace
from foreword.smoothing.good_turing import good_turing
from foreword.smoothing.jelinek_mercer import jelinek_mercer
from foreword.smoothing.katz import katz
from foreword.smoothing.kneser_ney import kneser_ney, modified_kneser_ney
from foreword.smoothing.linear import linear_interpolation
from foreword.smoothing.mle import maximum_likelihood
from foreword.smoothing.rule import Rule
from foreword.smoothing.stupid_backoff import stupid_backoff
from foreword.smoothing.witten_bell import witten_bell


class Estimator(NamedTuple):
    rule: Callable[..., Rule]  # Takes `Evidence`, and the parameters as keywords.
    parameters: tuple[str, ...] = ()
    fitted: str | None = None  # The one that is fitted on held-out text, unless it is given.
    backs_off: bool = True  # Whether unseen words share a history's spare mass by the order below.


ESTIMATORS = {
    "modified-kneser-ney": Estimator(modified_kneser_ney, ("discounts",)),
    "kneser-ney": Estimator(kneser_ney, ("discounts",)),
    "absolute-discounting": Estimator(absolute_discounting, ("discounts",)),
    "absolute-discounting-backoff": Estimator(
        partial(absolute_discounting, form="backoff"), ("discounts",)
    ),
    "witten-bell": Estimator(witten_bell),
    "witten-bell-backoff": Estimator(partial(witten_bell, form="backoff")),
    "katz": Estimator(katz),
    "good-turing": Estimator(good_turing),
    "jelinek-mercer": Estimator(jelinek_mercer, ("weights", "buckets"), "weights"),
    "linear-interpolation": Estimator(
        linear_interpolation, ("weights",), "weights", backs_off=False
    ),
    "stupid-backoff": Estimator(stupid_backoff, ("factors",), backs_off=False),
    "add-k": Estimator(add_k, ("k",), "k", backs_off=False),
    "laplace": Estimator(laplace, backs_off=False),
    "mle": Estimator(maximum_likelihood),
}
