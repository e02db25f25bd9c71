"""Pruning by its definitions, with whole distributions and no algebra."""

import math

import numpy as np


def unpruned_and_pruned(arpa, gram):
    """The distribution after a context, and the same with one of its n-grams gone."""
    context, words = gram[:-1], sorted(arpa.words - {"<s>"})
    own = np.array([10 ** arpa.log_probability(word, context) for word in words])
    lower = np.array([10 ** arpa.log_probability(word, context[1:]) for word in words])
    stays = np.array([(*context, word) in arpa.entries and word != gram[-1] for word in words])
    return own, np.where(stays, own, lower * own[~stays].sum() / lower[~stays].sum())


def relative_entropy(arpa, gram):
    before, after = unpruned_and_pruned(arpa, gram)
    return float((before * np.log(before / after)).sum())


def weighted_difference(arpa, gram):
    own = arpa.entries[gram][0]
    backed_off = arpa.entries[gram[:-1]][1] + arpa.log_probability(gram[-1], gram[1:-1])
    return 10**own * (own - backed_off) * math.log(10)


def chained(arpa, context):
    words = ["</s>" if word == "<s>" else word for word in context]
    return 10 ** sum(arpa.log_probability(word, context[:at]) for at, word in enumerate(words))


def expected_counts(model, lines, grams):
    """How often the model would say each n-gram, given the histories of a text."""
    totals = dict.fromkeys(grams, 0.0)
    for line in lines:
        run = ["<s>", *line.split()]
        for at in range(1, len(run) + 1):
            for word, share in zip(model.vocabulary, model.distribution(run[1:at]), strict=True):
                for first in range(at + 1):
                    if (gram := (*run[first:at], word)) in totals:
                        totals[gram] += share
    return np.array(list(totals.values()))
