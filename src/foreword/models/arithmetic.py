"""A model's terms: its stored numbers, beside the counts and the rule that gave them."""

import math
from collections.abc import Iterator

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.editing import find
from foreword.counts.trie import MISSING
from foreword.formats.contents import Contents
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.smoothing.estimation import caps_unlisted, make_rule
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.registry import ESTIMATORS
from foreword.smoothing.rule import Form, Rule
from foreword.smoothing.settings import SmoothingOptions, check_settings
from foreword.smoothing.sweep import sweep
from foreword.smoothing.terms import Term, share
from foreword.text.events import START


class Arithmetic:
    def __init__(self, contents: Contents) -> None:
        self._contents, self._model = contents, contents.backoff
        self._count = contents.counts.unpack() if contents.counts else None
        self._source: tuple[Evidence, Rule] | None = None
        training, trie = contents.training, contents.backoff.trie
        self._shows_padding = contents.form == "score" and training.get("padding") == "full"
        name = training.get("smoothing", "")
        if self._count is None or name not in ESTIMATORS or training.get("cutoff") == "hide":
            return
        if caps_unlisted(training, name):
            return
        options = {key: training.get(key) for key in SmoothingOptions.__annotations__}
        settings = check_settings(name, trie.order, options)
        evidence, rule = self._source = make_rule(Counts(trie, self._count), training, settings)
        if evidence.padded:  # The stored numbers have the padding's orders folded into one.
            self._model = BackoffTrie(evidence.counts.trie, *sweep(evidence, rule))
            self._count, self._shows_padding = evidence.counts.count, True

    def terms(self, word: int, context: Array) -> Iterator[Term]:
        contents, model = self._contents, self._model
        form: Form = self._source[1].form if self._source else contents.form
        lower = 0.0
        if form == "mixture":
            uniform = float(contents.uniform()[word])
            lower = contents.constants[0] * uniform
        elif self._source and form != "score":
            lower = float(self._source[0].uniform[word])

        for order, history in enumerate(self._histories(context), 1):
            parent, node = self._node(history), self._node((*history, word))
            found = self._source and share(*self._source, len(history) + 1, parent, node)
            listed = node != MISSING
            weight = 10 ** float(model.log_backoff[parent]) if parent != MISSING else 1.0
            probability = 10 ** float(model.log_probability[node]) if listed else weight * lower
            own, shown = found.own if found else probability * listed, form
            if form == "mixture":
                own, weight = probability if listed else weight * uniform, contents.constants[order]
                probability = lower + weight * own
            elif form == "score":
                weight = contents.constants[order - 1]
                lower = probability / weight if order == 1 and not own else lower
                probability = probability if listed else weight * lower
            elif order == 1 and self._source:
                weight, shown = self._unigram_weight(form)
            elif form == "backoff" and own and not math.isclose(own, probability, rel_tol=1e-5):
                shown = "interpolated"  # Every word follows this context.
            seen = bool(found.total) if found else not history or self._has_children(parent)
            count = None if self._count is None else int(self._count[node]) * listed
            place = order, history, shown, seen, listed, count
            yield Term._make((*place, *(found or [None] * 5), own, weight, lower, probability))
            lower = probability

    def _histories(self, context: Array) -> list[tuple[int, ...]]:
        """The history that each order uses."""
        longest = self._model.trie.order - 1
        ids = [int(word) for word in context[max(0, len(context) - longest) :]]
        while START in ids[1:]:
            del ids[0]
        if self._shows_padding and ids[:1] == [START]:
            ids = [START] * (longest - len(ids)) + ids
        lengths = range(1 + (longest if self._contents.form == "mixture" else len(ids)))
        return [tuple(ids[max(0, len(ids) - length) :]) for length in lengths]

    def _node(self, ngram: tuple[int, ...]) -> int:
        while not self._source and ngram[:2] == (START, START):
            ngram = ngram[1:]
        return int(find(self._model.trie, np.array([ngram]))[0]) if ngram else MISSING

    def _has_children(self, node: int) -> bool:
        first_child = self._model.trie.first_child
        return node != MISSING and bool(first_child[node] < first_child[node + 1])

    def _unigram_weight(self, form: Form) -> tuple[float, Form]:
        """The uniform distribution's weight, which a model does not store, and its form."""
        assert self._source
        evidence, rule = self._source
        root, _ = evidence.contexts(rule.counts, 1, 0, 0)
        if not root.total[0]:  # A cut-off removed every bigram that would give continuation counts.
            return 1.0, "interpolated"
        with np.errstate(divide="ignore"):
            spare = float(1 - root.kept(rule.discount(1))[0] / rule.denominator(root)[0])
        seen = np.count_nonzero(root.count > rule.discount(1).take(root.count, mode="clip"))
        if form == "backoff" and seen < evidence.size:
            return spare * evidence.size / (evidence.size - int(seen)), form
        return spare, "interpolated"
