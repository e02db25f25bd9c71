import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
from samples import TINY, ProtocolOnly, random_arpa, zipf_lines

import foreword
from foreword import ForewordError, generate
from foreword.cli.app import run
from foreword.smoothing.registry import ESTIMATORS
from foreword.tasks.generation import draws as drawing
from foreword.tasks.generation.text import attach_punctuation

SETTINGS = [
    {},
    {"unknown": True},
    {"min_tokens": 1},
    {"temperature": 0.4},
    {"temperature": 3, "unknown": True},
    {"top_k": 5, "temperature": 2, "unknown": True},
    {"top_k": 7, "top_p": 0.77},
    {"top_p": 0.83},
    {"top_p": 0.47, "temperature": 2.5, "unknown": True, "min_tokens": 1},
]


@pytest.fixture(scope="module")
def zipf():
    return foreword.train(zipf_lines(1, 1500, 300), order=3, tokenizer="whitespace")


def from_arpa(text, folder):
    (folder / "model.arpa").write_text(text, "utf-8")
    return foreword.load(folder / "model.arpa")


def expected(model, context, temperature=1, top_k=None, top_p=1, unknown=False, min_tokens=0):
    """What each setting means, from the whole distribution."""
    barred = {"<s>", "" if unknown else "<unk>", "</s>" if min_tokens else ""}
    pairs = zip(model.vocabulary, model.distribution(context).tolist(), strict=True)
    ranked = sorted((p for p in pairs if p[0] not in barred and p[1]), key=lambda p: -p[1])[:top_k]
    weights = [(p / ranked[0][1]) ** (1 / temperature) for _, p in ranked]
    total, kept, mass = sum(weights), {}, 0
    for (word, _), weight in zip(ranked, weights, strict=True):
        if top_p == 1 or mass < top_p * total:
            kept[word], mass = weight, mass + weight
    return {word: weight / mass for word, weight in kept.items()}


def fits(seen, probabilities):
    """Pearson's test at five sigma, with rare outcomes pooled (Wilson and Hilferty's form)."""
    if not set(seen) <= set(probabilities):
        return False
    draws, cells = seen.total(), [[0, 0]]
    for outcome, p in sorted(probabilities.items(), key=lambda item: item[1]):
        if cells[-1][1] >= 20:
            cells.append([0, 0])
        cells[-1] = [cells[-1][0] + seen[outcome], cells[-1][1] + p * draws]
    freedom = max(len(cells) - 1, 1)
    ratio = sum((count - mean) ** 2 / mean for count, mean in cells) / freedom
    return ratio ** (1 / 3) < 1 - 2 / (9 * freedom) + 5 * math.sqrt(2 / (9 * freedom))


def first_words(model, context, draws, **settings):
    samples = generate(model, context, draws, seed=7, max_tokens=1, **{"min_tokens": 0, **settings})
    return Counter((*sample.tokens, "</s>")[0] for sample in samples)


def check_draws(model, context, settings, draws=20_000):
    if {"top_k", "top_p"} & set(settings) or not isinstance(model, foreword.Model):
        draws //= 20
    assert fits(
        first_words(model, context, draws, **settings), expected(model, context, **settings)
    )


def test_the_fit_can_fail(zipf):
    seen = first_words(zipf, "w0", 20_000)
    assert not fits(seen, expected(zipf, "w0", temperature=1.1))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_draws_follow_the_distribution(zipf, settings):
    for context in ("", "w0 w1", "w7 newt"):
        check_draws(zipf, context, settings)
    check_draws(ProtocolOnly(zipf), "w0", settings)


@pytest.mark.parametrize("smoothing", ESTIMATORS)
def test_every_estimator(smoothing):
    model = foreword.train(zipf_lines(2, 400, 80), 3, smoothing, "whitespace")
    for settings in ({}, {"temperature": 2}, {"top_p": 0.83}, {"top_k": 4}):
        check_draws(model, "w1 w0", settings, 8000)
    for settings in ({}, {"top_p": 0.9}, {"top_k": 9}, {"beam": 9}):
        for sample in generate(model, "w1", 9, seed=1, **settings):
            whole = model.score(sample.text) - math.log10(model.probability("w1"))
            assert sample.log_probability == pytest.approx(whole) or not sample.finished


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_missing_suffixes_and_positive_backoffs(seed, tmp_path):
    model = from_arpa(
        random_arpa(seed, 2 + seed % 3, words=6 + 20 * (seed % 3), size=300), tmp_path
    )
    for context in ("w0", "w1 w2", "w3 w0 w1"):
        for settings in ({}, SETTINGS[seed]):
            check_draws(model, context, settings, 10_000)


@pytest.mark.parametrize("name", ["srilm-katz.pruned.arpa", "kenlm.pruned.arpa"])
def test_pruned_models(data, name):
    model = foreword.load(data / "arpa" / "republic" / name)
    for settings in ({}, {"temperature": 0.7}, {"top_p": 0.9}):
        check_draws(model, "of the", settings, 40_000)


@pytest.mark.parametrize("top_p", [0.05, 0.31, 0.62, 0.9])
def test_the_nucleus_has_exactly_its_words(tmp_path, top_p):
    """Heat makes every word of the nucleus turn up, and the scores have many ties."""
    model = from_arpa(random_arpa(3, 3, words=30, size=300), tmp_path)
    settings = {"top_p": top_p, "temperature": 20}
    assert set(first_words(model, "w1 w2", 600, **settings)) == set(
        expected(model, "w1 w2", **settings)
    )


@pytest.mark.parametrize("settings", [{}, {"top_p": 0.8}, {"temperature": 0.3}], ids=str)
def test_a_context_that_hides_nearly_all_of_the_lower_order(tmp_path, settings):
    unigrams = "-99\t<s>\t9\n-9.7\t</s>\n0\ta\n-9.5\tb\n-9.9\tc"
    text = f"\\data\\\nngram 1=5\nngram 2=1\n\n\\1-grams:\n{unigrams}\n\n\\2-grams:\n-0.4\t<s> a"
    model = from_arpa(text + "\n\n\\end\\\n", tmp_path)
    assert fits(first_words(model, "", 400, **settings), expected(model, "", **settings))


def test_whole_sentences_follow_their_scores(tiny):
    words = [word for word in tiny.vocabulary if word not in ("<s>", "</s>")]
    chances = {
        tokens: math.prod(
            tiny.probability(word, tokens[:at]) for at, word in enumerate((*tokens, "</s>")[:3])
        )
        for length in range(4)
        for tokens in itertools.product(words, repeat=length)
    }
    samples = generate(tiny, count=40_000, seed=1, min_tokens=0, max_tokens=3, unknown=True)
    assert fits(Counter(tuple(sample.tokens) for sample in samples), chances)
    for sample in samples[:200]:
        assert 10**sample.log_probability == pytest.approx(chances[tuple(sample.tokens)])
        assert sample.finished == (len(sample.tokens) < 3)


@pytest.mark.parametrize("settings", [{}, {"top_k": 3}, {"top_p": 0.9}], ids=str)
def test_a_seed_fixes_the_text(zipf, monkeypatch, settings):
    count = 40 if settings else 2000
    monkeypatch.setenv("FOREWORD_THREADS", "3")
    samples = generate(zipf, "w1", count, seed=5, **settings)
    monkeypatch.setenv("FOREWORD_THREADS", "1")
    generate(zipf, temperature=2)
    assert generate(zipf, "w1", count - 9, seed=5, **settings) == samples[:-9]
    assert generate(zipf, "w1", 20, seed=6, **settings) != samples[:20]
    assert generate(zipf, "w1", 20, **settings) != generate(zipf, "w1", 20, **settings)
    for sample in samples[:20]:
        whole = zipf.score(sample.text) - math.log10(zipf.probability("w1"))
        assert sample.log_probability == pytest.approx(whole) or not sample.finished


@pytest.mark.parametrize("settings", [{}, {"top_k": 50}, {"top_p": 0.9}, {"beam": 30}], ids=str)
def test_markers_and_lengths(settings):
    model = foreword.train(["<unk> a <unk>", "<unk> b"] * 3, order=2)
    for sample in generate(model, "", 30, seed=1, min_tokens=2, max_tokens=4, **settings):
        assert set(sample.tokens) <= {"a", "b"}
        assert 2 <= len(sample.tokens) <= 4


def test_no_sentence_is_empty_but_a_prompt_may_be_whole(tiny):
    assert all(sample.tokens for sample in generate(tiny, count=500, seed=1))
    assert generate(tiny, "red fox runs", temperature=0)[0].text == "red fox runs"


def test_a_stream_runs_to_the_limit():
    model = foreword.train(["gattaca"], order=1, tokenizer="characters", lines="stream")
    (sample,) = generate(model, seed=1, max_tokens=70_000)
    assert (len(sample.text), set(sample.text), sample.finished) == (70_000, set("gatc"), False)


@pytest.mark.parametrize("settings", [{}, {"top_k": 2}, {"top_p": 0.5}, {"beam": 1}], ids=str)
def test_unknown_where_nothing_else_can_follow(settings):
    model = foreword.train(["<unk>"], order=2, lines="stream")
    assert generate(model, max_tokens=2, **settings)[0].tokens == ["<unk>", "<unk>"]


def test_the_cold_takes_the_likeliest_word(zipf):
    best = zipf.vocabulary[int(np.argmax(zipf.distribution("w3")))]
    for settings in ({"temperature": 0}, {"temperature": 1e-6}, {"top_p": 1e-9}):
        assert set(first_words(zipf, "w3", 20, **settings)) == {best}


@pytest.mark.parametrize("wrap", [ProtocolOnly, lambda model: model])
def test_a_wide_beam_finds_the_best_sentences(tiny, wrap):
    words = list(tiny.vocabulary)[3:]
    every = [t for length in range(1, 5) for t in itertools.product(words, repeat=length)]
    best = sorted(tiny.score(every).tolist(), reverse=True)[:8]
    found = generate(wrap(tiny), count=8, beam=300)
    assert [sample.log_probability for sample in found] == pytest.approx(best)
    assert tiny.score([sample.tokens for sample in found]).tolist() == pytest.approx(best)


def test_a_beam_sees_past_the_greedy_choice():
    model = foreword.train([f"a {n}" for n in "pqrstu"] * 5 + ["b z"] * 20, order=3)
    assert generate(model, temperature=0)[0].tokens[0] == "a"
    assert generate(model, beam=2)[0].tokens == ["b", "z"]


@pytest.mark.parametrize(
    ("tokenizer", "line", "prompt", "text"),
    [
        ("words", "the iPhone sold in London", "", "The iPhone sold in London"),
        ("words", "the iPhone sold in London", "THE  ", "THE iPhone sold in London"),
        ("words", "we left", "Oh!", "Oh! We left"),
        ("words", "我爱北京 in May", "我", "我爱北京 in May"),
        ("words", "안녕 세상", "", "안녕 세상"),
        ("characters", "my fox", "my ", "my fox"),
        ("characters", "my fox", "", "my fox"),
        ("whitespace", "he ( Jo ) did n't , no .", ["he", "("], "he (Jo) didn't, no."),
        ("whitespace", "▁un like ly ▁story .", "", "unlikely story."),
        ("whitespace", "我们 爱 北京 ， 对 。", "", "我们爱北京，对。"),
    ],
)
def test_text_is_readable(tokenizer, line, prompt, text):
    model = foreword.train([line] * 9, order=3, tokenizer=tokenizer)
    assert str(generate(model, prompt, temperature=0)[0]) == text


def test_only_whole_tokens_lose_their_spaces():
    kept = "a .5 :-) US$ b 'tis 5\" c ,d"
    assert attach_punctuation(kept) == kept
    assert attach_punctuation('( " a " ) , " b ! "') == '("a"), "b!"'


@pytest.mark.parametrize(
    "settings",
    [
        *({"temperature": value} for value in (-1, math.nan, math.inf, "1", 1e-300)),
        *({"top_p": value} for value in (0, 1.5, math.nan, None)),
        *({name: value} for name in ("top_k", "beam", "max_tokens") for value in (0, 1.5)),
        *({name: -1} for name in ("seed", "count", "min_tokens")),
        *({"prompt": value} for value in (None, 3, ["a b"], b"a")),
        {"model": "model.fw"},
        {"min_tokens": 9, "max_tokens": 8},
        {"max_tokens": 10**30},
        {"beam": 2, "count": 3},
        {"beam": 2, "top_k": 3},
    ],
    ids=str,
)
def test_wrong_arguments(tiny, settings):
    with pytest.raises(ForewordError, match=r"\A.{20,300}\Z"):
        generate(**{"model": tiny, **settings})


def test_the_command(tmp_path, capsys):
    model, path = foreword.train(TINY, order=3), tmp_path / "model.fw"
    model.save(path)
    samples = generate(model, "red", 5, seed=3, temperature=1.5)
    command = ["generate", "-m", str(path), "red", "-n", "5", "--seed", "3", "--temperature", "1.5"]
    assert run(command) == 0
    assert capsys.readouterr().out.splitlines() == [sample.text for sample in samples]
    assert run([*command, "--tokens"]) == 0
    assert capsys.readouterr().out.splitlines() == [" ".join(s.tokens) for s in samples]
    assert run([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == [sample._asdict() for sample in samples]
    assert run([*command, "--json", "--beam", "9"]) == 1
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("smoothing", ["modified-kneser-ney", "mle"])
@pytest.mark.parametrize("lines", ["sentence", "stream"])
@pytest.mark.parametrize("settings", [{"top_k": 6, "top_p": 0.9}, {"top_k": 3, "unknown": True}])
def test_the_top_k_kernel_keeps_its_context(smoothing, lines, settings, monkeypatch):
    monkeypatch.setattr(drawing, "_BUFFER", 150)  # Runs span several calls.
    model = foreword.train(zipf_lines(0, 200, 60), 4, smoothing, lines=lines)
    options = {"seed": 1, "min_tokens": 9, "max_tokens": 30, "temperature": 2, **settings}
    for sample in generate(model, "w1", 8, **options):
        context = model.encoder.context("w1")
        ids = [*map(model.vocabulary.id, sample.tokens), *[2] * sample.finished]
        scores = model.score_ids(np.append(context, ids))[0][len(context) :]
        assert sample.log_probability == pytest.approx(scores.sum())
    greedy = options | {"top_k": 1}
    assert generate(model, "w1", 3, **greedy) == generate(ProtocolOnly(model), "w1", 3, **greedy)
