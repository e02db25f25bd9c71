"""From counts and settings to a model's arrays: cut-offs, padding, fitting and the sweep."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from foreword.counts.counts import Counts
from foreword.counts.cutoffs import restrict, survivors
from foreword.counts.padding import fold_padding, pad_fully
from foreword.errors import ForewordError, log
from foreword.runtime.arrays import Array, frozen
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.heldout import HeldOut, observe, split_off
from foreword.smoothing.registry import ESTIMATORS
from foreword.smoothing.rule import Rule
from foreword.smoothing.settings import Settings
from foreword.smoothing.sweep import sweep
from foreword.smoothing.uniform import uniform_distribution
from foreword.smoothing.unlisted import Smoothed, cap_unlisted
from foreword.text.events import UNKNOWN


class Estimate(NamedTuple):
    counts: Counts  # What the cut-offs left.
    log_probability: Array  # float32 log10, for each node.
    log_backoff: Array  # float32 log10, for each node below the top order.
    rule: Rule
    size: int  # Of the uniform distribution.
    closed: bool  # Whether <unk> has no mass.


def estimate(
    counts: Counts,
    facts: Mapping[str, Any],
    settings: Settings,
    heldout: Array | None = None,
    text: Array | None = None,
) -> Estimate:
    """Smooth counts. Parameters are fitted on the ids `heldout`, or else on a part of `text`."""
    keep = survivors(counts, settings.prune) if settings.prune else None
    if keep is not None and settings.cutoff == "remove":
        counts, keep = restrict(counts, keep), None
    evidence, rule = make_rule(counts, facts, settings, heldout, text)
    _give_notices(rule, lacks_rare=evidence.cut_off or settings.cutoff == "remove")
    if caps_unlisted(facts, settings.name) and not settings.estimator.fitted:
        # Nearly all of the spare mass is that of the unlisted words, so the listed get none of it.
        rule = replace(rule, form="backoff")

    if evidence.padded:
        visible = None
        if keep is not None:
            visible = pad_fully(Counts(counts.trie, frozen(counts.count * keep))).count > 0
        arrays = sweep(evidence, rule, visible)
        _, log_probability, log_backoff, _ = fold_padding(evidence.counts.trie, *arrays)
    else:
        log_probability, log_backoff = sweep(evidence, rule, keep)
    if keep is not None:
        log_probability, log_backoff = log_probability[keep], log_backoff[keep[: len(log_backoff)]]
        counts = restrict(counts, keep)
    model = Smoothed(counts, frozen(log_probability), frozen(log_backoff))
    if caps_unlisted(facts, settings.name):
        least = facts["least_count"]
        unknown_words = evidence.size - counts.trie.nodes(1)[1] + 2
        model = cap_unlisted(model, list(map(max, least, settings.prune or least)), unknown_words)
    rule = Rule(rule.form, constants=rule.constants, parameters=rule.parameters)  # Frees arrays.
    return Estimate(*model, rule, evidence.size, evidence.closed)


def caps_unlisted(facts: Mapping[str, Any], name: str) -> bool:
    """Whether a model's figures are not its rule's alone, but bounded by a list's thresholds."""
    return "least_count" in facts and ESTIMATORS[name].backs_off


def make_rule(
    counts: Counts,
    facts: Mapping[str, Any],
    settings: Settings,
    heldout: Array | None = None,
    text: Array | None = None,
) -> tuple[Evidence, Rule]:
    words, cut_off = counts.trie.nodes(1)[1], bool(facts.get("cut_off"))
    closed = bool(facts.get("closed_vocabulary") or settings.srilm) and not counts.count[UNKNOWN]
    predicted = words - 1 - closed
    size = settings.assumed_vocabulary or predicted
    if size < predicted:
        raise ForewordError(
            f"The model predicts {predicted:,} words, markers included, which is more than the "
            f"assumed vocabulary of {size:,}; assume at least that many."
        )

    def observe_heldout() -> HeldOut:
        uniform = uniform_distribution(words, size, closed)
        if heldout is not None:
            return observe(counts, heldout, uniform, cut_off=cut_off)
        if text is not None:
            removed = settings.prune if settings.cutoff == "remove" else ()
            return observe(counts, split_off(text), uniform, was_counted=True, removed=removed)
        fitted = settings.estimator.fitted
        raise ForewordError(
            f"{settings.name} fits its {fitted} on text, and none can be split off from counts or "
            f"weighted lines; give --heldout TEXT or --{fitted}."
        )

    evidence = Evidence(counts, size, closed, False, cut_off, settings.srilm, observe_heldout)
    evidence = replace(evidence, thresholds=facts.get("least_count", ()))
    # The flat mixture reads a short history as full padding would, so it needs none.
    if facts.get("padding") == "full" and settings.name != "linear-interpolation":
        evidence = replace(evidence, counts=pad_fully(counts), padded=True)
    return evidence, settings.estimator.rule(evidence, **settings.parameters)


def _give_notices(rule: Rule, *, lacks_rare: bool) -> None:
    if rule.notice:
        log.warning(rule.notice)
    if orders := rule.fell_back:
        discounts = ", ".join(f"{value:g}" for value in rule.discount(orders[0])[1:])
        small = "The text is too small or too regular"
        log.warning(
            "%s to estimate discounts at order%s %s; using %s there.",
            "Too few rare n-grams are left" if lacks_rare else small,
            "s" * (len(orders) > 1),
            ", ".join(map(str, orders)),
            " and ".join(discounts.rsplit(", ", 1)),
        )
