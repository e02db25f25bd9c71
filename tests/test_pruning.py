"""Pruning, against its definitions, SRILM's output and KenLM's loader."""

import itertools
from collections import Counter

import kenlm
import naive
import naive_pruning
import numpy as np
import pytest
from samples import arpa_text, random_arpa, zipf_lines

import foreword
from foreword.smoothing.registry import ESTIMATORS

LINES = zipf_lines(1, 300, 25, longest=8)
METHODS = ["robust", "entropy", "weighted-difference"]
DISTRIBUTIONS = sorted(ESTIMATORS.keys() - {"stupid-backoff", "linear-interpolation"})


@pytest.fixture(scope="module")
def model():
    return foreword.train(LINES, order=4, tokenizer="whitespace")


def entries(model):
    return naive.Arpa(arpa_text(model)).entries


def sums(model):
    contexts = {gram for gram in entries(model) if "<s>" not in gram[1:]}
    return [model.distribution(list(gram), sentence_start=False).sum() for gram in [(), *contexts]]


def through_arpa(text, tmp_path):
    (tmp_path / "in.arpa").write_text(text, "utf-8")
    return foreword.load(tmp_path / "in.arpa")


@pytest.mark.parametrize("method", METHODS)
def test_a_threshold_keeps_what_the_definition_keeps(model, method):
    arpa, threshold = naive.Arpa(arpa_text(model)), 4e-4
    runs = [("<s>", *line.split()) for line in LINES]
    seen = Counter(
        run[a:b] for run in runs for a, b in itertools.combinations(range(len(run) + 1), 2)
    )
    wanted = {gram for gram in arpa.entries if len(gram) == 1}
    for gram in arpa.entries.keys() - wanted:
        history = naive_pruning.chained(arpa, gram[:-1])
        if method == "robust":
            history = seen[gram[:-1]] / sum(map(len, runs))
        loss = naive_pruning.relative_entropy
        if method == "weighted-difference":
            loss = naive_pruning.weighted_difference
        if history * loss(arpa, gram) >= threshold:
            wanted.add(gram)
    ends = [itertools.combinations(range(len(gram) + 1), 2) for gram in wanted]
    needed = {gram[a:b] for gram, pairs in zip(wanted, ends, strict=True) for a, b in pairs}
    pruned = foreword.shrink(model, threshold=threshold, method=method, reestimate=True)
    assert 50 < len(needed) < len(arpa.entries) / 2
    assert set(entries(pruned)) == needed


def test_without_reestimation_what_stays_keeps_its_probability(model):
    before, after = entries(model), entries(foreword.shrink(model, ngrams=300, reestimate=False))
    assert {gram: before[gram][0] for gram in after} == pytest.approx(
        {gram: p for gram, (p, _) in after.items()}, abs=1e-6
    )


def test_reestimation_restores_the_marginals():
    # Repeated, so that every context is too common for its old probabilities to hold it back.
    model = foreword.train(LINES * 200, order=4, tokenizer="whitespace")
    fitted, plain = (
        foreword.shrink(model, ngrams=150, reestimate=again) for again in (True, False)
    )
    grams = [gram for gram in entries(fitted) if gram != ("<s>",)]
    wanted, *got = (naive_pruning.expected_counts(m, LINES, grams) for m in (model, fitted, plain))
    assert got[0] == pytest.approx(wanted, rel=0.01, abs=0.05)
    assert got[1] != pytest.approx(wanted, rel=0.2, abs=0.05)


@pytest.mark.parametrize("from_arpa", [False, True])
def test_pruning_nothing_changes_nothing(model, from_arpa, tmp_path):
    source = through_arpa(arpa_text(model), tmp_path) if from_arpa else model
    same, text = foreword.shrink(source, threshold=0), zipf_lines(2, 50, 30)
    assert same.ngrams == model.ngrams
    assert same.score(text) == pytest.approx(model.score(text), abs=1e-3)


@pytest.mark.parametrize("number", [28, 29, 100, 1000, 10**9])
@pytest.mark.parametrize("method", METHODS)
def test_the_number_of_ngrams_is_exact(model, method, number):
    pruned = foreword.shrink(model, ngrams=number, method=method)
    assert sum(pruned.ngrams) == min(number, sum(model.ngrams))


@pytest.mark.parametrize("smoothing", DISTRIBUTIONS)
@pytest.mark.parametrize("method", ["robust", "entropy"])
def test_every_context_sums_to_one(smoothing, method):
    source = foreword.train(LINES, 3, smoothing, "whitespace")
    assert sums(foreword.shrink(source, ngrams=200, method=method)) == pytest.approx(
        1 + np.zeros(201), abs=1e-5
    )


@pytest.mark.parametrize(
    "options",
    [
        {"order": 1},
        {"lines": "stream"},
        {"padding": "full"},
        {"prune": [0, 1]},
        {"vocabulary_size": 10},
        {"vocabulary_size": 10, "closed_vocabulary": True},
    ],
    ids=str,
)
def test_models_of_every_shape_are_pruned(options, tmp_path):
    source = foreword.train(LINES, **{"order": 3} | options)
    foreword.shrink(source, ngrams=100).save(tmp_path / "small.fw")
    pruned = foreword.load(tmp_path / "small.fw")
    assert sum(pruned.ngrams) == min(100, sum(source.ngrams))
    assert np.allclose(sums(pruned), 1, atol=1e-5)
    assert (
        pruned.probability("<unk>") == 0
        if "closed_vocabulary" in options
        else pruned.probability("<unk>") > 0
    )


def test_an_assumed_vocabulary_keeps_its_mass():
    source = foreword.train(LINES, 3, assumed_vocabulary=1000)
    before, after = (
        m.distribution(sentence_start=False) for m in (source, foreword.shrink(source, threshold=0))
    )
    assert after.sum() == pytest.approx(before.sum(), abs=1e-5)
    assert after.sum() < 0.999


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("method", METHODS)
def test_files_that_lack_contexts_and_suffixes_come_out_sound(seed, method, tmp_path):
    source = through_arpa(random_arpa(seed, 2 + seed % 4), tmp_path)
    pruned = foreword.shrink(source, threshold=1e-9, method=method)
    pruned.save(tmp_path / "small.fw")
    assert np.allclose(sums(foreword.load(tmp_path / "small.fw")), 1, atol=1e-5)
    assert np.allclose(sums(through_arpa(arpa_text(pruned), tmp_path)), 1, atol=1e-5)


@pytest.mark.parametrize("threshold", [1e-5, 3e-4, 1e-3, 1])
@pytest.mark.parametrize("method", METHODS)
def test_kenlm_loads_the_result_and_agrees(model, method, threshold, tmp_path):
    pruned, text = foreword.shrink(model, threshold=threshold, method=method), zipf_lines(3, 30, 30)
    pruned.save(tmp_path / "small.arpa")
    peer = kenlm.Model(str(tmp_path / "small.arpa"))
    assert pruned.score(text) == pytest.approx(list(map(peer.score, text)), abs=1e-3)


def test_entropy_pruning_is_srilms(data):
    folder = data / "arpa" / "republic"
    source = foreword.load(folder / "srilm-katz.arpa")
    ours = entries(foreword.shrink(source, threshold=1e-5, method="entropy"))
    theirs = naive.Arpa((folder / "srilm-katz.pruned.arpa").read_text("utf-8")).entries
    shared = ours.keys() & theirs.keys()
    assert len(shared) >= 0.999 * max(len(ours), len(theirs))
    errors = np.abs([np.subtract(ours[gram], theirs[gram]) for gram in shared])
    assert np.quantile(errors, 0.99) < 1e-4


def test_missing_suffixes_are_supplied_without_changing_scores(data):
    folder = data / "arpa" / "republic"
    source = foreword.load(folder / "srilm-katz.pruned.arpa")
    same = foreword.shrink(source, threshold=0, reestimate=False)
    text = (folder / "republic.txt").read_text("utf-8").split("\n")[:300]
    assert sum(same.ngrams) > sum(source.ngrams)
    assert same.score(text) == pytest.approx(source.score(text), abs=1e-2)


def test_the_default_suits_kneser_ney(data):
    source = foreword.train(data / "ptb" / "ptb.train.txt", 4, tokenizer="whitespace")
    robust, unfitted, stolcke = (
        foreword.shrink(source, ngrams=60_000, **how)
        .perplexity(data / "ptb" / "ptb.valid.txt")
        .perplexity
        for how in ({}, {"reestimate": False}, {"method": "entropy"})
    )
    assert robust < 0.98 * unfitted < 0.95 * stolcke
