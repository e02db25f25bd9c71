"""The lab's figures, against dictionaries, SciPy and published results."""

import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from samples import TINY
from scipy import stats as scipy_stats

import foreword
from foreword import ForewordError, lab
from foreword.lab.corruption import Corrupter
from foreword.lab.significance import holm
from foreword.models.bloom import bloom
from foreword.models.packed import pack

approx = pytest.approx
SPACED = {"tokenizer": "whitespace", "lines": "sentence"}


def make_lines(count, seed, words=300):
    """Zipfian words, each with a favourite successor."""
    draw = random.Random(seed)
    lines = []
    for _ in range(count):
        line = [0]
        for _ in range(draw.randint(1, 12)):
            fresh = int(words ** draw.random())
            line.append((line[-1] * 7 + 1) % words if draw.random() < 0.4 else fresh)
        lines.append(" ".join(f"{'wžλ语'[word % 4]}{word}" for word in line[1:]))
    return lines


TRAIN, DEV, TEST = make_lines(900, 0), make_lines(300, 1), make_lines(100, 2)
TOKENS = " ".join(TRAIN).split()


def windows(tokens, order):
    return list(zip(*(tokens[n:] for n in range(order)), strict=False))


def within_lines(lines, order):
    return [ngram for line in lines for ngram in windows(line.split(), order)]


def naive_entropy(ngrams):
    joint, history = Counter(ngrams), Counter(ngram[:-1] for ngram in ngrams)
    return -sum(c * math.log2(c / history[g[:-1]]) for g, c in joint.items()) / len(ngrams)


def spelt(corpus):
    return corpus.vocabulary.take(corpus.ids[: corpus.size].tolist())


def test_entropy_of_a_stream():
    rows = lab.entropy(TRAIN, 4).by_history
    assert [row.entropy for row in rows] == approx(
        [naive_entropy(windows(TOKENS, n)) for n in range(1, 6)]
    )
    assert rows[0].entropy == approx(scipy_stats.entropy(list(Counter(TOKENS).values()), base=2))
    successors = Counter(pair[0] for pair in set(windows(TOKENS, 2)))
    assert rows[1].histories == len(successors)
    assert rows[1].single_successor == list(successors.values()).count(1)


def test_entropy_of_sentences_is_that_of_their_own_unsmoothed_model():
    for row in lab.entropy(TRAIN, 3, **SPACED).by_history:
        model = foreword.train(TRAIN, row.history + 1, "mle", "whitespace")
        assert row.perplexity == approx(model.perplexity(TRAIN).perplexity, rel=1e-5)


def test_entropy_of_characters():
    result = lab.entropy(TRAIN, 1, tokenizer="characters")
    assert result.conditional_entropy == approx(naive_entropy(windows(" ".join(TRAIN), 2)))
    assert lab.entropy([line.split() for line in TRAIN], 1, tokenizer="characters") == result


def test_stats():
    result = lab.stats(["", *TRAIN, " "], test=DEV, **SPACED)
    words = Counter(TOKENS)
    assert (result.lines, result.tokens, result.types) == (len(TRAIN), len(TOKENS), len(words))
    assert result.seen_once == list(words.values()).count(1)
    assert {letter.text: letter.count for letter in result.alphabet} == Counter("".join(TOKENS))
    commonest = sorted(words.values(), reverse=True)
    for share in (50, 90, 99):
        needed = result.coverage[f"{share}%"]
        assert sum(commonest[: needed - 1]) < share * len(TOKENS) / 100 <= sum(commonest[:needed])
    assert result.growth.y == [len(set(TOKENS[:read])) for read in result.growth.x]

    for ngrams, unseen in zip(result.ngrams, result.unseen, strict=True):
        counts = Counter(within_lines(TRAIN, ngrams.order))
        ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        assert [(r.text, r.count) for r in ngrams.commonest] == [
            (" ".join(ngram), count) for ngram, count in ranked[:50]
        ]
        assert ngrams.zipf.y == [ranked[rank - 1][1] for rank in ngrams.zipf.x]
        line = scipy_stats.linregress(np.log10(ngrams.zipf.x), np.log10(ngrams.zipf.y))
        assert (ngrams.zipf.slope, ngrams.zipf.intercept) == approx((line.slope, line.intercept))
        tested = within_lines(DEV, ngrams.order)
        assert (unseen.tested, unseen.unseen) == (len(tested), sum(g not in counts for g in tested))


def test_stats_of_a_stream_tests_its_last_tenth():
    result = lab.stats(TRAIN, tokenizer="whitespace", lines="stream")
    cut = len(TOKENS) - len(TOKENS) // 10
    for unseen in result.unseen:
        seen = set(windows(TOKENS[:cut], unseen.order))
        assert unseen.unseen == sum(g not in seen for g in windows(TOKENS[cut:], unseen.order))
    successors = Counter(" ".join(ngram[:2]) for ngram in set(windows(TOKENS, 3)))
    listed = result.histories[1].most_successors
    assert [r.count for r in listed] == [count for _, count in successors.most_common(50)]
    assert all(successors[r.text] == r.count for r in listed)


def test_collocations():
    pairs = within_lines(TRAIN, 2)
    both, (first, second) = Counter(pairs), map(Counter, zip(*pairs, strict=True))
    expected = {}
    for (a, b), count in both.items():
        pmi = math.log2(count * len(pairs) / (first[a] * second[b]))
        if count >= 4 and pmi > 0:
            rest = len(pairs) - first[a] - second[b] + count
            table = [[count, first[a] - count], [second[b] - count, rest]]
            ratio = scipy_stats.chi2_contingency(table, False, "log-likelihood").statistic
            expected[f"{a} {b}"] = count, pmi, ratio
    result = lab.collocations(TRAIN, 4, top=20, **SPACED)
    for ranking, measure in ((result.by_pmi, 1), (result.by_log_likelihood_ratio, 2)):
        for found, best in zip(
            ranking, sorted(row[measure] for row in expected.values())[:-21:-1], strict=True
        ):
            assert (found.count, found.pmi, found.log_likelihood_ratio) == approx(
                expected[found.pair]
            )
            assert expected[found.pair][measure] == approx(best)


def test_punctuation_is_no_collocation():
    result = lab.collocations(["New York , , $ 5 ."] * 9, **SPACED)
    assert {found.pair for found in result.by_pmi} == {"New York", "$ 5"}


@pytest.mark.parametrize("probability", [0, 0.2, 1])
def test_noise_replaces_that_share_from_the_texts_own(probability):
    corrupter = Corrupter(lab.Text(TRAIN).corpus("whitespace", "stream"))
    noisy = corrupter.characters(probability, np.random.default_rng(0))
    assert len(set(noisy.vocabulary)) == len(noisy.vocabulary)
    assert list(map(len, spelt(noisy))) == list(map(len, TOKENS))
    words = spelt(corrupter.words(probability, np.random.default_rng(0)))
    for before, after in (("".join(TOKENS), "".join(spelt(noisy))), (TOKENS, words)):
        assert set(after) <= set(before)
        changed = np.mean([a != b for a, b in zip(before, after, strict=True)])
        assert changed == approx(probability * (1 - 1 / len(set(before))), abs=0.015)


def test_noise_leaves_sentence_markers_alone():
    corpus = lab.Text(TRAIN).corpus("whitespace", "sentence")
    for corrupt in (Corrupter(corpus).words, Corrupter(corpus).characters):
        noisy = corrupt(1, np.random.default_rng(0))
        assert np.array_equal(np.minimum(noisy.ids, 3), np.minimum(corpus.ids, 3))


def test_noise_is_seeded():
    result = lab.noise(TRAIN, [0.1, 0], repeats=3)
    assert result.levels[2:3] == lab.noise(TRAIN, [0.1], replace="words", repeats=3).levels
    assert result.levels[0] != lab.noise(TRAIN, [0.1], repeats=3, seed=1).levels[0]
    spread, clean = result.levels[0].conditional_entropy, result.levels[1]
    assert spread.minimum < spread.mean < spread.maximum
    assert clean.conditional_entropy.mean == approx(naive_entropy(windows(TOKENS, 2)))
    assert (clean.types_change, clean.single_successor_change) == (0, 0)


@pytest.mark.parametrize("unseen_history", ["uniform", "zero"])
def test_sweep(unseen_history):
    result = lab.sweep(TRAIN, heldout_size=900, test_size=400, unseen_history=unseen_history)
    train, heldout, test = TOKENS[:-1300], TOKENS[-1300:-400], TOKENS[-400:]
    after, uniform = defaultdict(Counter), 1 / len(set(train))
    for ngram in (g for order in (1, 2, 3) for g in windows(train, order)):
        after[ngram[:-1]][ngram[-1]] += 1

    def estimates(trigram):
        yield uniform
        for seen in (after[trigram[start:2]] for start in (2, 1, 0)):
            yield seen[trigram[2]] / seen.total() if seen else uniform * (unseen_history != "zero")

    fitting, scoring = ([list(estimates(g)) for g in windows(part, 3)] for part in (heldout, test))
    # At the likelihood's maximum, its gradient is 1 for every weight but those at 0.
    gradient = np.mean(fitting / np.dot(fitting, result.weights)[:, None], axis=0)
    assert gradient.max() < 1.002
    assert gradient * result.weights == approx(result.weights, abs=1e-3)
    for mixture in (result, result.on_training_text, *result.raised, *result.cut):
        assert sum(mixture.weights) == approx(1)
        assert mixture.cross_entropy == approx(-np.log2(np.dot(scoring, mixture.weights)).mean())


def test_sweep_scales_its_split_and_keeps_sentences_whole():
    result = lab.sweep(TRAIN)
    assert (result.test_tokens, result.heldout_tokens) == (len(TOKENS) // 10, len(TOKENS) // 5)
    ends = np.cumsum([len(line.split()) for line in TRAIN])
    result = lab.sweep(TRAIN, **SPACED)
    assert {result.train_tokens, result.train_tokens + result.heldout_tokens} <= set(ends)


@pytest.fixture(scope="module")
def grid():
    return lab.compare(
        TRAIN,
        DEV,
        TEST,
        orders=[1, 3],
        smoothing=["kneser-ney", "katz", "jelinek-mercer"],
        discounts=[0.5],
        cutoffs=["none", "hide", "remove"],
        **SPACED,
    )


def test_each_model_of_a_grid_is_the_one_that_its_options_train(grid, tmp_path):
    from foreword.cli.app import run

    (tmp_path / "train.txt").write_text("\n".join(TRAIN), "utf-8")
    assert len(grid.ranking) == 4 * (1 + 3)
    for standing in reversed(grid.ranking):
        path = tmp_path / "model.fw"
        assert not run(
            ["train", str(tmp_path / "train.txt"), "-o", str(path), *standing.options.split()]
        )
        model = foreword.load(path)
        direct = model.perplexity(DEV)
        assert standing.perplexity == approx(direct.perplexity)
        assert standing.perplexity_excluding_oov == approx(direct.perplexity_excluding_oov)
        assert standing.top3 == approx(foreword.evaluate(model, DEV).top3)
        assert standing.ngrams == sum(model.ngrams)
        assert standing.bytes == approx(path.stat().st_size, abs=128)
    assert (grid.dev_tokens, grid.oov) == (direct.tokens, direct.oov)
    assert grid.test.perplexity == approx(model.perplexity(TEST).perplexity)
    assert grid.test.top3 == approx(foreword.evaluate(model, TEST).top3)
    assert f"{grid.test.perplexity_excluding_oov:,.2f}" in grid.to_text("winner")


def test_the_test_text_has_no_say_in_the_choice():
    def ranking(ending):
        result = lab.compare([*words[:-tenth], *ending], tokenizer="whitespace", lines="stream")
        return result.ranking, result.differences

    words = " ".join(TRAIN).split()
    tenth = len(words) // 10
    assert ranking(words[-tenth:]) == ranking([f"new{n % 7}" for n in range(tenth)])


@pytest.mark.parametrize(
    ("dev", "test"), [(TRAIN, None), (None, TRAIN), (DEV, TRAIN), (DEV, list(DEV))]
)
def test_one_text_in_two_roles_is_refused(dev, test):
    with pytest.raises(ForewordError, match="is the same as the"):
        lab.compare(TRAIN, dev, test, **SPACED)


def test_saved_models_are_not_tested_on_their_dev_text():
    with pytest.raises(ForewordError, match="is the same as the dev text"):
        lab.compare_models([foreword.train(TRAIN, 2, "witten-bell", "whitespace")], DEV, DEV)


def test_a_packed_model_has_its_packed_size_and_a_bloom_filter_is_refused(tmp_path):
    model = foreword.train(TRAIN, 2, "witten-bell", "whitespace")
    packed, path = pack(model), tmp_path / "packed.fw"
    packed.save(path)
    assert lab.compare_models([packed], DEV).winner.bytes == path.stat().st_size
    with pytest.raises(ForewordError, match="model 2 is a Bloom filter"):
        lab.compare_models([model, bloom(model, 0.1)], DEV)


def test_models_are_not_ranked_on_ends_of_sentences_alone():
    with pytest.raises(ForewordError, match="too unlike the training text"):
        lab.compare(TRAIN, ["λόγος Ελλάδα"] * 200, **SPACED)


def test_a_text_of_characters_has_no_words_to_replace():
    result = lab.noise(TRAIN[:20], [0.1], repeats=1, tokenizer="characters")
    assert [level.replaced for level in result.levels] == ["characters"]
    with pytest.raises(ForewordError, match="no words"):
        lab.noise(TRAIN[:20], replace="words", tokenizer="characters")


def test_the_statistics_are_scipys(grid):
    figures = [standing.perplexity_excluding_oov for standing in grid.ranking]
    assert figures == sorted(figures)
    samples = np.log2([standing.subset_perplexities for standing in grid.ranking])
    assert samples.shape[1] == 100
    for standing, sample in zip(grid.ranking, samples, strict=True):
        assert standing.shapiro_p == approx(scipy_stats.shapiro(sample).pvalue)
        assert 2 ** sample.mean() == approx(standing.perplexity_excluding_oov, rel=0.01)
    interval = scipy_stats.bootstrap((samples[0],), np.mean, method="percentile", random_state=0)
    assert np.log2(grid.winner.interval) == approx(interval.confidence_interval, abs=0.02)
    for gap, better, worse in zip(grid.differences, samples, samples[1:], strict=False):
        if gap.t is not None:
            assert (gap.t, gap.p) == approx(tuple(scipy_stats.ttest_rel(worse, better)), rel=1e-4)
            assert gap.shapiro_p == approx(scipy_stats.shapiro(worse - better).pvalue, rel=1e-3)
    assert [gap.corrected_p for gap in grid.differences] == holm([g.p for g in grid.differences])
    assert {gap.significant for gap in grid.differences} == {True, False}


def test_a_split_grid_knows_only_the_words_of_its_training_part():
    result = lab.compare(TRAIN, orders=2, smoothing="witten-bell", **SPACED)
    ends = np.cumsum([len(line.split()) + 1 for line in TRAIN])
    held = (result.dev_tokens + result.test.tokens, result.test.tokens)
    dev, test = (ends.tolist().index(ends[-1] - size) + 1 for size in held)
    model = foreword.train(TRAIN[:dev], 2, "witten-bell", "whitespace")
    assert result.oov == model.perplexity(TRAIN[dev:test]).oov > 0
    assert f"{result.oov / result.dev_tokens:.1%} of the dev text" in result.finding()
    assert result.winner.perplexity == approx(model.perplexity(TRAIN[dev:test]).perplexity)
    assert result.test.perplexity == approx(model.perplexity(TRAIN[test:]).perplexity)


def test_a_small_vocabulary_does_not_win_by_calling_everything_unknown():
    full, small = (foreword.train(TRAIN, 2, vocabulary_size=size) for size in (None, 5))
    assert small.perplexity(DEV).perplexity < full.perplexity(DEV).perplexity
    result = lab.compare_models({"small": small, "full": full}, DEV)
    assert [standing.model for standing in result.ranking] == ["full", "small"]
    assert result.shared_vocabulary == len(full.vocabulary)
    share = math.log10(len(full.vocabulary) - len(small.vocabulary) + 1)
    scores = [
        ours.log_probability - share * ours.oov
        for lines in zip(small.score_tokens(DEV), full.score_tokens(DEV), strict=True)
        for ours, theirs in zip(*lines, strict=True)
        if not theirs.oov
    ]
    assert result.ranking[1].perplexity_excluding_oov == approx(10 ** -np.mean(scores))


def test_equal_models_tie_and_one_with_zeros_comes_last():
    model = foreword.train(TRAIN, 2)
    result = lab.compare_models([foreword.train(TRAIN, 2, "mle"), model, model], DEV)
    assert [(s.model, bool(s.interval)) for s in result.ranking] == [
        *(("model 2", True), ("model 3", True), ("model 1", False))
    ]
    assert [(gap.t, gap.p, gap.significant) for gap in result.differences] == [(None, 1, False)]
    assert "could be chance" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tokenizer": "characters"}, "different tokens"),
        ({"smoothing": "stupid-backoff"}, "do not sum to one"),
        ({"assumed_vocabulary": 10**6}, "assume different"),
    ],
)
def test_models_with_no_common_footing_are_refused(options, message):
    with pytest.raises(ForewordError, match=message):
        lab.compare_models([foreword.train(TRAIN, 2), foreword.train(TRAIN, 2, **options)], DEV)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lab.entropy(["word"]), "too short"),
        (lambda: lab.stats(["?!"]), "no tokens"),
        (lambda: lab.sweep(TINY), "needs 100 tokens, and it has 9"),
        (lambda: lab.sweep(TRAIN, test_size=10**6), "too short"),
        (lambda: lab.sweep([" ".join(TRAIN)], **SPACED), "too few sentences"),
        (lambda: lab.compare(TINY), "too short"),
        (lambda: lab.compare(TRAIN, DEV, subsets=1000), "too short"),
        (lambda: lab.compare(TRAIN, smoothing="katz", discounts=0.5), "takes a discount"),
        (lambda: lab.compare(TRAIN, orders=[]), "empty"),
        (lambda: lab.noise(TRAIN, [1.5]), "from 0 to 1"),
        (lambda: lab.noise(TRAIN, replace="lines"), "characters, words"),
        (lambda: lab.entropy(TRAIN, 64), "from 1 to 63"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ForewordError, match=message):
        call()


@pytest.mark.parametrize(
    ("file", "encoding", "exact", "published"),
    [
        (
            "TEXTEN1.txt",
            "utf-8",
            "221098 9607 9.0374 5.2874 0.0701 0.2540 0.4923 0.1837 7.468",
            [4.03, 4.73, 5.56, 5.46, 0.098, 0.264, 0.508, 0.130, 7.560, 7.911, 11.474, 7.723],
        ),
        (
            "TEXTCZ1.txt",
            "iso-8859-2",
            "222412 42826 11.5384 4.7478 0.1403 0.4289 0.2446 0.1862 10.220",
            [3.54, 4.01, 4.48, 4.64, 0.253, 0.443, 0.243, 0.061, 10.394, 10.899, 15.428, 10.551],
        ),
    ],
    ids=["english", "czech"],
)
def test_the_course_texts(data, file, encoding, exact, published):
    text = lab.Text(data / "npfl067" / file, encoding=encoding)
    stats = lab.stats(text, 1, tokenizer="whitespace", lines="stream")
    entropy, sweep = lab.entropy(text, 1), lab.sweep(text)
    fine = (entropy.entropy, entropy.conditional_entropy, *sweep.weights)
    shown = (stats.tokens, stats.types, *(f"{x:.4f}" for x in fine), f"{sweep.cross_entropy:.3f}")
    assert " ".join(map(str, shown)) == exact
    assert sweep.on_training_text.weights[-1] > 0.9999

    noisy = [level.conditional_entropy.mean for level in lab.noise(text, [0.2, 0.1]).levels]
    assert noisy == approx(published[:4], abs=0.02)
    zero = lab.sweep(text, unseen_history="zero")
    moved = [c.cross_entropy for c in (*zero.raised, zero.cut[-1]) if c.percent in (50, 99, 0)]
    assert [*zero.weights, zero.cross_entropy, *moved] == approx(published[4:], abs=0.002)
