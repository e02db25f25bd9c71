"""Every estimator in the registry, against the oracles and worked examples."""

import pickle
import random

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_smoothing import Oracle
from samples import TINY, arpa_text, zipf_lines

import foreword
from foreword import ForewordError
from foreword.runtime import arrays
from foreword.smoothing import sweep
from foreword.smoothing.heldout import split_off
from foreword.smoothing.registry import ESTIMATORS

SAM = ["I am Sam", "Sam I am", "I do not like green eggs and ham"]
BEYOND_ARPA = ("linear-interpolation", "stupid-backoff")
LINES = st.lists(
    st.lists(st.sampled_from([*"aaabbcd", "<unk>"]), min_size=1, max_size=6).map(" ".join),
    min_size=1,
    max_size=12,
)
VARIANTS = [
    {},
    {"padding": "full"},
    {"prune": [0, 1, 1, 1, 2]},
    {"prune": [0, 0, 1, 1, 1], "cutoff": "remove"},
    {"prune": [0, 0, 1, 1, 1], "padding": "full"},
    {"lines": "stream"},
]
every_estimator = pytest.mark.parametrize("name", ESTIMATORS)


def train(text, order, name, **options):
    return foreword.train(text, order, name, "whitespace", **options)


def check_terms(model, word, ids):
    terms = model.terms(word, ids)
    assert terms[-1].probability == pytest.approx(10 ** model.log_distribution(ids)[word], 1e-4)
    for term in terms:
        if term.form == "mixture":
            worked = term.lower + term.weight * term.own
        elif term.form == "interpolated":
            worked = term.own + term.weight * term.lower
        else:
            worked = term.own or term.weight * term.lower
        assert term.probability == pytest.approx(worked, 1e-4)


def check(lines, order, name, variant, contexts=8, **parameters):
    variant = {key: value[:order] if key == "prune" else value for key, value in variant.items()}
    model = train(lines, order, name, **variant, **parameters)
    runs = naive.sentences(lines, mode=variant.pop("lines", "sentence"))
    known = model.info() | ({"given": parameters["discounts"]} if "discounts" in parameters else {})
    oracle, rng = Oracle(runs, order, name, known, **variant), random.Random(0)
    words = sorted(oracle.words - {"</s>"})
    seen = [gram for gram in naive.count(runs, order) if gram[-1] != "</s>"]
    unseen = [(*rng.choice(seen), *rng.choices(words, k=k)) for k in (1, 1, 2, 4)]
    for context in [(), *rng.choices(seen, k=contexts), *unseen]:
        opens = context[:1] == ("<s>",)
        ids = model.encoder.context(context, sentence_start=opens)
        found, expected = 10 ** model.log_distribution(ids), oracle.distribution(context)
        expected = [expected.get(word, 0) for word in model.vocabulary]
        np.testing.assert_allclose(found, expected, rtol=3e-5, atol=1e-12)
        assert name == "stupid-backoff" or found.sum() == pytest.approx(1, abs=1e-5)
        for word in {0, 2, int(found.argmax()), rng.randrange(2, len(found))}:
            score = model.score_ids(np.append(ids, np.uint32(word)))[0][-1]
            assert 10**score == pytest.approx(found[word], 1e-5)
            check_terms(model, word, ids)
    return model


@every_estimator
@settings(max_examples=25)
@given(lines=LINES, order=st.integers(1, 5), variant=st.sampled_from(VARIANTS))
def test_small_texts_equal_the_oracle_and_sum_to_one(name, lines, order, variant):
    check(lines, order, name, variant, contexts=4)


@every_estimator
@pytest.mark.parametrize("order", range(1, 6))
def test_zipf_text_equals_the_oracle_and_survives_saving(name, order, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "PIECE", 1024)  # Several pieces an order.
    lines, tests = zipf_lines(order, 300, 200), zipf_lines(9, 30, 250)
    for variant in VARIANTS[::-1]:
        model = check(lines, order, name, variant, contexts=4)
    model.save(tmp_path / "m.fw")
    for copy in (foreword.load(tmp_path / "m.fw"), pickle.loads(pickle.dumps(model))):
        assert (copy.info(), type(copy)) == (model.info(), type(model))
        assert copy.score(tests).tolist() == model.score(tests).tolist()
        assert copy.terms(4, np.array([1, 3])) == model.terms(4, np.array([1, 3]))
    if name not in BEYOND_ARPA:
        model.save(tmp_path / "m.arpa")
        copy, possible = foreword.load(tmp_path / "m.arpa"), model.score(tests) > -np.inf
        assert copy.score(tests)[possible].tolist() == model.score(tests)[possible].tolist()
        assert all(copy.score(tests)[~possible] <= -99)
        check_terms(copy, 4, np.array([1, 3]))


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("kneser-ney", {"discounts": [0.5, 0.75]}),
        ("modified-kneser-ney", {"discounts": [0.7, 1.1, 1.4]}),
        ("absolute-discounting-backoff", {"discounts": [1]}),
        ("jelinek-mercer", {"weights": [0.9, 0, 1]}),
        ("jelinek-mercer", {"buckets": 4}),
        ("linear-interpolation", {"weights": [0, 0.2, 0.3, 0.5]}),
        ("stupid-backoff", {"factors": [0.1, 0.3, 0.7]}),
        ("add-k", {"k": 0.25}),
    ],
)
def test_parameters(name, parameters):
    info = check(zipf_lines(0, 300, 200), 3, name, {}, **parameters).info()
    ((key, value),) = parameters.items()
    if key == "buckets":
        assert len(set(info["weights"][1])) == value
    else:
        assert set(np.ravel(info[key])) == set(np.ravel(value))


@every_estimator
@pytest.mark.parametrize("padding", ["single", "full"])
def test_every_query_agrees(name, padding):
    model = train(zipf_lines(0, 200, 60), 4, name, padding=padding)
    for line in zipf_lines(1, 6, 80):
        state, total = model.state(), 0.0
        for word in [*line.split(), "</s>"]:
            score, state = model.advance(state, word)
            total += score
        assert [total, model.score([line])[0]] == pytest.approx([model.score(line)] * 2)
        for prefix in ("", "w1"):
            best, expected = model.predict(line, 30, prefix), naive.ranked(model, line, prefix)[:30]
            assert [word for word, _ in best] == [word for word, _ in expected]
            assert [p for _, p in best] == pytest.approx([p for _, p in expected])
        ids, everything = model.encoder.context(line), (3, len(model.vocabulary))
        contexts = np.array([(0, end) for end in range(len(ids) + 1)])
        scores = model.best_ids_batch(ids, contexts, 2, np.array([everything] * len(contexts)))[1]
        one_by_one = [model.best_ids(ids[:end], 2, everything)[1] for _, end in contexts]
        np.testing.assert_allclose(scores, one_by_one)


@every_estimator
@pytest.mark.parametrize("lines", [["p q r"], ["hi"], TINY, TINY * 1000])
def test_awkward_texts_leave_no_word_impossible(name, lines):
    model = check(lines, 3, name, {})
    assert name == "mle" or np.isfinite(model.score("r q newt red runs"))


@pytest.mark.parametrize("name", ["katz", "witten-bell-backoff", "absolute-discounting-backoff"])
def test_backing_off_to_an_almost_certain_context(name):
    model = train(["a b"] * 200_000 + ["c a b"], 3, name)
    assert model.distribution("c a").sum() == pytest.approx(1, abs=1e-5)


@every_estimator
def test_closed_and_assumed_vocabularies(name):
    lines = zipf_lines(0, 100, 40)
    closed = train(lines, 3, name, closed_vocabulary=True)
    assumed = train(lines, 3, name, assumed_vocabulary=1000)
    for context in ("", "w0", "w1 w0", "newt"):
        assert closed.probability("newt", context) == closed.distribution(context)[0] == 0
        if name != "stupid-backoff":
            assert closed.distribution(context).sum() == pytest.approx(1, abs=1e-5)
            # <unk> is one of the words outside the vocabulary, and each of the rest gets as much.
            found = assumed.distribution(context)
            assert found.sum() + found[0] * (1000 - len(found) + 1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("name", ["katz", "good-turing", "linear-interpolation"])
def test_wide_indices_and_threads_change_nothing(name, monkeypatch):
    lines = zipf_lines(0, 300, 200)
    expected = train(lines, 3, name, prune=[0, 0, 1]).score(lines).tolist()
    monkeypatch.setattr(arrays, "NARROW_LIMIT", 10)
    monkeypatch.setattr(sweep, "PIECE", 1024)
    monkeypatch.setenv("FOREWORD_THREADS", "3")
    wide = train(lines, 3, name, prune=[0, 0, 1])
    assert wide.contents.backoff.trie.first_child.dtype == np.int64
    assert wide.score(lines).tolist() == expected


def test_i_am_sam():
    mle = train(SAM, 2, "mle")
    for word, context, expected in [
        ("I", "", 2 / 3),
        ("Sam", "", 1 / 3),
        ("am", "I", 2 / 3),
        ("</s>", "Sam", 1 / 2),
        ("Sam", "am", 1 / 2),
        ("do", "I", 1 / 3),
        ("ham", "I", 0),
        ("I", "newt", 3 / 17),  # 14 words and three </s>.
    ]:
        assert mle.probability(word, context) == pytest.approx(expected)
    assert 10 ** mle.score("I am Sam") == pytest.approx(2 / 3 * 2 / 3 * 1 / 2 * 1 / 2)

    # V is ten words, </s> and <unk>. "I" occurs three times, with two different successors.
    unigram = (2 + 11 / 12) / (17 + 11)
    for name, options, word, expected in [
        ("laplace", {}, "am", (2 + 1) / (3 + 12)),
        ("laplace", {"closed_vocabulary": True}, "am", (2 + 1) / (3 + 11)),
        ("add-k", {"k": 0.5}, "ham", 0.5 / (3 + 6)),
        ("witten-bell", {}, "am", (2 + 2 * unigram) / (3 + 2)),
        ("witten-bell-backoff", {}, "ham", 2 / 5 * (1 / 28) / (1 - 3 / 28)),
        ("stupid-backoff", {}, "Sam", 0.4 * 2 / 17),
        ("jelinek-mercer", {"weights": [1, 0.5]}, "am", 0.5 * 2 / 3 + 0.5 * 2 / 17),
        ("linear-interpolation", {"weights": [0.1, 0.3, 0.6]}, "am", 0.1 / 12 + 0.6 / 17 + 0.4),
        # Of 15 different bigrams, which end in 11 different words, one ends in "am".
        ("kneser-ney", {"discounts": 0.75}, "am", 1.25 / 3 + 0.5 * (0.25 + 0.75 * 11 / 12) / 15),
    ]:
        assert train(SAM, 2, name, **options).probability(word, "I") == pytest.approx(expected)
    assert train(SAM, 3, "stupid-backoff").probability("am", "ham I") == pytest.approx(0.4 * 2 / 3)


def test_terms_show_the_counts():
    model = train(SAM, 2, "kneser-ney", discounts=0.75)
    terms = model.terms(model.vocabulary.id("am"), model.encoder.context("I"))
    figures = [(t.count, t.count_used, t.total, t.types, t.discount, t.denominator) for t in terms]
    assert figures == [(2, 1, 15, 11, 0.75, 15), (2, 2, 3, 2, 0.75, 3)]


@pytest.mark.parametrize("name", ["jelinek-mercer", "linear-interpolation", "add-k"])
def test_fitting_on_a_few_tokens_leaves_a_useful_model(name):
    model = train(TINY, 3, name)
    assert model.probability("fox", "old") > 1.5 * model.probability("hen", "old")


def test_the_notice_blames_a_cut_off_that_took_the_singletons(caplog):
    train(zipf_lines(0, 300, 200), 2, "kneser-ney", prune=[0, 1], cutoff="remove")
    assert "rare n-grams are left to estimate discounts at order 2; using 0.5 there" in caplog.text


def test_zeros_make_the_perplexity_infinite():
    result = train(SAM, 2, "mle").perplexity(["I am ham"])
    assert (result.perplexity, result.zeros, result.tokens) == (np.inf, 1, 4)


@pytest.mark.parametrize(
    ("name", "key"),
    [("jelinek-mercer", "weights"), ("linear-interpolation", "weights"), ("add-k", "k")],
)
@pytest.mark.parametrize("padding", ["single", "full"])
def test_fitted_parameters_beat_their_neighbours(name, key, padding):
    def chained(seed):  # Zipf's words are independent; these depend on the two before.
        rng = random.Random(seed)
        for _ in range(400):
            words = [rng.randrange(20), rng.randrange(20)]
            for _ in range(6):
                rare = int(rng.paretovariate(0.5))
                words.append(rng.choice([sum(words[-2:]) % 20, words[-1] * 3 % 20, rare]))
            yield " ".join(map(str, words))

    counted = foreword.count(chained(0), 3, "whitespace", padding=padding)
    heldout = list(chained(1))
    fitted = foreword.smooth(counted, name, heldout=heldout)
    best, values = fitted.perplexity(heldout).perplexity, np.ravel(fitted.info()[key])
    for place in range(len(values)):
        for scale in (0.95, 1.05):
            other = values * np.where(np.arange(len(values)) == place, scale, 1)
            other /= other.sum() if name == "linear-interpolation" else 1
            model = foreword.smooth(counted, name, **{key: other})
            assert model.perplexity(heldout).perplexity > best


def test_the_own_split_equals_counting_the_rest():
    # Lines of five ids, so that the runs which are split off are whole lines.
    lines = [" ".join(line.split()[:3]) for line in zipf_lines(0, 900, 8) if line.count(" ") > 1]
    lines = lines[:500]
    is_held = np.isin(np.arange(500) * 5, split_off(np.arange(2500, dtype=np.uint32)))
    held, rest = (np.array(lines)[mask].tolist() for mask in (is_held, ~is_held))
    assert len(held) == 50
    own = train(lines, 3, "linear-interpolation").info()["weights"]
    assert own == pytest.approx(
        train(rest, 3, "linear-interpolation", heldout=held).info()["weights"]
    )


@every_estimator
def test_smoothing_again_equals_training(name, tmp_path):
    lines, heldout = zipf_lines(0, 100, 40), zipf_lines(1, 30, 40)
    train(lines, 4, "katz", padding="full").save(tmp_path / "m.fw")
    direct = train(lines, 3, name, heldout=heldout, padding="full")
    counted = foreword.count(lines, 4, "whitespace", padding="full")
    for source in (counted, foreword.load(tmp_path / "m.fw")):
        again = foreword.smooth(source, name, order=3, heldout=heldout)
        assert (again.info(), arpa_text(again)) == (direct.info(), arpa_text(direct))


@every_estimator
def test_cut_off_counts_give_the_missing_mass_to_lower_orders(name):
    pruned = train(zipf_lines(0, 300, 40), 3, "mle", prune=[0, 2])
    model = foreword.smooth(pruned, name, heldout=zipf_lines(1, 30, 40))
    for context in ("", "w0", "w0 w1", "w30"):
        assert model.probability("w39", context) > 0
        assert name == "stupid-backoff" or model.distribution(context).sum() == pytest.approx(1)
    if name == "mle":
        frequency = foreword.Counted.of(pruned).frequency
        expected = frequency("w1 w0") / frequency("w1")
        assert model.probability("w0", "newt w1") == pytest.approx(expected)


@pytest.mark.parametrize("name", BEYOND_ARPA)
def test_arpa_is_refused_where_it_would_be_wrong(name, tmp_path):
    with pytest.raises(ForewordError, match=f"ARPA cannot hold {name}"):
        train(TINY, 3, name).save(tmp_path / "m.arpa")
    assert not list(tmp_path.iterdir())


def test_other_refusals(tmp_path, caplog):
    with pytest.raises(ForewordError, match="do not sum to one"):
        train(TINY, 3, "stupid-backoff").perplexity(TINY)
    model = train(TINY, 3, "katz", heldout=TINY)
    assert "held-out text is not used" in caplog.text
    with pytest.raises(ForewordError, match="give --heldout TEXT or --weights"):
        foreword.smooth(model, "jelinek-mercer")
    with pytest.raises(ForewordError, match="from 1 to 3"):
        foreword.smooth(model, order=4)
    model.save(tmp_path / "m.arpa")
    with pytest.raises(ForewordError, match="holds no counts"):
        foreword.smooth(foreword.load(tmp_path / "m.arpa"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("katz", {"k": 1}, "use add-k"),
        ("katz", {"prunes": 1}, "no option 'prunes'"),
        ("katz", {"prune": [1, 1]}, "--min-count"),
        ("katz", {"prune": [0, 2, 1]}, "never fall"),
        ("katz", {"prune": [0, 0.5]}, "whole numbers"),
        ("katz", {"prune": [0, 1, 1, 1]}, "at most 3"),
        ("katz", {"prune": "0,1"}, "list of numbers"),
        ("katz", {"cutoff": "remove"}, "give that too"),
        ("katz", {"assumed_vocabulary": 3}, "at least that many"),
        ("katz", {"heldout": "absent.txt"}, "no file or folder"),
        ("add-k", {"k": 0}, "above 0"),
        ("add-k", {"k": float("nan")}, "above 0"),
        ("add-k", {"heldout": [""]}, "no tokens"),
        ("kneser-ney", {"discounts": [1.5, 1]}, "at most its count"),
        ("jelinek-mercer", {"weights": [0.5, 0.5]}, "each of the 3 orders"),
        ("jelinek-mercer", {"weights": 0.5, "buckets": 2}, "fitted weights"),
        ("linear-interpolation", {"weights": [0.2, 0.3, 0.5]}, "4 weights"),
        ("linear-interpolation", {"weights": [0.5] * 4}, "sum to 1"),
        ("stupid-backoff", {"factors": 2}, "at most 1"),
    ],
)
def test_wrong_options(name, options, message):
    with pytest.raises(ForewordError, match=message):
        train(TINY, 3, name, **options)


def test_help_names_every_estimator():
    from foreword.cli.smoothing_options import _ESTIMATORS

    assert _ESTIMATORS.replace(" or ", ", ").removesuffix(".").split(", ") == list(ESTIMATORS)


def test_stupid_backoff_gives_a_tie_to_the_commoner_word():
    lines = [*(f"go w{number:02}" for number in range(40)), "w31 w31 w17"]
    best = train(lines, 2, "stupid-backoff").predict("go", 3, prefix="w")
    assert [word for word, _ in best] == ["w31", "w17", "w00"]
    assert [score for _, score in best] == pytest.approx([1 / 40] * 3)


def test_arpa_export_says_that_it_cannot_hold_zeros(tmp_path, caplog):
    train(TINY, 2, "witten-bell", closed_vocabulary=True).save(tmp_path / "m.arpa")
    assert "-99" not in caplog.text
    train(TINY, 2, "mle").save(tmp_path / "m.arpa")
    assert "written as log10 -99" in caplog.text
