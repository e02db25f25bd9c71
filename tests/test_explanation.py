import dataclasses
import json
import math
import re

import naive
import pytest
from samples import ProtocolOnly, random_arpa, zipf_lines

import foreword
from foreword import ForewordError, explain, tabulate
from foreword.cli.app import run
from foreword.smoothing.registry import ESTIMATORS

SAM = ["I am Sam", "Sam I am", "I do not like green eggs and ham"]
OPTIONS = [
    {},
    {"min_count": 3, "closed_vocabulary": True},
    {"assumed_vocabulary": 10**6},
    {"padding": "full"},
    {"prune": [0, 1, 1]},
    {"prune": [0, 1, 1], "cutoff": "remove"},
]


def sam(smoothing, **options):
    return foreword.train(SAM, 2, smoothing, "whitespace", **options)


def sums(explanation):
    return [[(e.arithmetic, e.result) for e in step.equations] for step in explanation.steps]


def check_arithmetic(explanation, probability):
    """Do as a student would: work each line out, and carry its result to the next."""
    carried = None
    for step in explanation.steps:
        for equation in step.equations:
            assert equation.result in str(explanation)
            if equation.arithmetic:
                assert re.fullmatch(r"([-+×/(). e\d]|inf)+", equation.arithmetic)
                value = eval(equation.arithmetic.replace("×", "*"), {"inf": math.inf})
                assert value == pytest.approx(float(equation.result), rel=5e-4), equation
        if carried:
            assert carried.lstrip("-") in (equation.arithmetic or equation.result)
        carried = equation.result
    shown = 10 ** float(carried) if equation.name.startswith("log10") else float(carried)
    assert shown == pytest.approx(probability, rel=1e-4, abs=0)
    assert explanation.probability == pytest.approx(probability, rel=1e-9, abs=0)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("smoothing", ESTIMATORS)
def test_the_arithmetic_multiplies_out(smoothing, options):
    model = foreword.train(zipf_lines(3, 150, 130), 3, smoothing, "whitespace", **options)
    for line in ("w0 w0 w1 w25 newt w2", "w31 w0 w3"):
        words, sentence = [*line.split(), "</s>"], explain(model, line)
        for at, (word, explanation) in enumerate(zip(words, sentence.words, strict=True)):
            check_arithmetic(explanation, model.probability(word, words[:at]))
        assert sentence.log_probability == pytest.approx(model.score(line))
    alone = {"sentence_start": False}
    check_arithmetic(
        explain(model, "w1", word="w0", **alone), model.probability("w0", "w1", **alone)
    )


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("smoothing", ESTIMATORS)
def test_the_arithmetic_of_a_tiny_text(smoothing, order):
    model = foreword.train(SAM, order, smoothing, "whitespace")
    words = ["I", "am", "Sam", "ham", "Bob", "</s>"]
    for at, explanation in enumerate(explain(model, words[:-1]).words):
        check_arithmetic(explanation, model.probability(words[at], words[:at]))


def test_i_am_sam_unsmoothed():
    sentence = explain(sam("mle"), "I am Sam")
    fractions = [word.steps[0].equations[0].arithmetic for word in sentence.words]
    assert fractions == ["2 / 3", "2 / 3", "1 / 2", "1 / 2"]
    assert sentence.log_probability == pytest.approx(math.log10(1 / 9))
    assert sentence.perplexity == pytest.approx(math.sqrt(3))
    impossible = explain(sam("mle"), "am I")
    assert (impossible.log_probability, impossible.perplexity) == (-math.inf, math.inf)
    assert "P(am | <s>) = 0 / 3 = 0" in str(impossible)


def test_i_am_sam_smoothed():
    # Ten words, </s> and <unk> make 12.
    assert sums(explain(sam("laplace"), "I", word="am")) == [[("(2 + 1) / (3 + 1 × 12)", "0.2")]]
    # There are 15 different bigrams, which end in 11 different words. Two end in "Sam".
    assert sums(explain(sam("kneser-ney", discounts=[0.75]), "I am", word="Sam")) == [
        [("(0.75 × 11) / 15", "0.55"), ("(2 - 0.75) / 15 + 0.55 / 12", "0.12917")],
        [("(0.75 × 2) / 2", "0.75"), ("(1 - 0.75) / 2 + 0.75 × 0.12917", "0.22188")],
    ]
    # Of 17 tokens, "ham" is one.
    stupid = explain(sam("stupid-backoff"), "I", word="ham")
    assert sums(stupid) == [[("1 / 17", "0.058824")], [("0.4 × 0.058824", "0.023529")]]
    assert stupid.name == "S(ham | I)"
    assert explain(sam("stupid-backoff"), "I am").perplexity is None


def test_continuation_counts_are_named():
    model = sam("kneser-ney")
    low, high = explain(model, "I", word="am").steps
    assert "continuation count 1 (raw 2)" in low.note
    assert "continuation" not in high.note


def test_a_back_off_weight_and_a_raised_total_are_worked_out():
    # "am" is followed by "Sam" and "</s>", which have 5 of the 17 tokens and 11 different words.
    weight = explain(sam("witten-bell-backoff"), "am", word="ham").steps[-1].equations[0]
    assert (weight.arithmetic, weight.result) == (f"(2 / 4) / (1 - {5 / 28:.7f})", "0.6087")
    katz = explain(foreword.train(["a b"], 2, "katz"), "a", word="b").steps[-1]
    assert "The total becomes 2" in katz.note


def test_the_tables_of_i_am_sam():
    tables = tabulate(sam("laplace"), "<s> I am Sam </s>")
    assert (tables.histories, tables.words) == (
        [["<s>"], ["I"], ["am"], ["Sam"]],
        [*SAM[0].split(), "</s>"],
    )
    assert tables.history_counts == [3, 3, 2, 2]
    assert tables.counts == [[2, 0, 1, 0], [0, 2, 0, 0], [0, 0, 1, 1], [1, 0, 0, 1]]
    assert tables.probabilities[1] == pytest.approx([1 / 15, 3 / 15, 1 / 15, 1 / 15])
    assert tables.reconstituted[2] == pytest.approx([2 / 14, 2 / 14, 4 / 14, 4 / 14])


@pytest.mark.parametrize("padding", ["single", "full"])
@pytest.mark.parametrize("smoothing", ESTIMATORS)
def test_tables_hold_raw_counts_and_the_models_probabilities(smoothing, padding):
    model = foreword.train(SAM, 3, smoothing, "whitespace", padding=padding)
    counts = naive.count(naive.sentences(SAM), 3)
    for context in ([], ["I"], ["<s>"]):
        tables = tabulate(model, ["<s>", "I", "am", "Sam", "</s>"], context)
        assert tables.history_counts == [counts[tuple(h)] for h in tables.histories]
        assert tables.counts == [[counts[*h, w] for w in tables.words] for h in tables.histories]
    assert tables.probabilities[0][1] == pytest.approx(model.probability("am", "I"))


@pytest.mark.parametrize("seed", range(6))
def test_the_walk_through_an_arpa_file(tmp_path, seed):
    text = random_arpa(seed, 4, size=120)
    (tmp_path / "model.arpa").write_text(text, "utf-8")
    model, oracle = foreword.load(tmp_path / "model.arpa"), naive.Arpa(text)
    for line in zipf_lines(seed, 12, 7):
        words = explain(model, line).words
        for explanation, score in zip(words, oracle.scores(line.split()), strict=True):
            check_arithmetic(explanation, 10**score)
            for step in explanation.steps:
                assert step.note.endswith("is listed.") == (tuple(step.ngram) in oracle.entries)
    assert tabulate(model, "w0 w1").counts is None


@pytest.mark.parametrize("lines", ["sentence", "stream"])
@pytest.mark.parametrize("tokenizer", ["words", "characters"])
def test_a_text_is_cut_as_score_cuts_it(tokenizer, lines):
    model, text = foreword.train(SAM, 3, tokenizer=tokenizer, lines=lines), "I am! Sam is."
    tokens = next(model.score_tokens(text))
    words = explain(model, text).words
    assert [(w.word, w.oov) for w in words] == [(t.word, t.oov) for t in tokens]
    for word, token in zip(words, tokens, strict=True):
        check_arithmetic(word, 10**token.log_probability)


def test_a_model_without_terms_gives_its_figures(tiny):
    sentence = explain(ProtocolOnly(tiny), "red fox")
    assert [word.steps for word in sentence.words] == [[], [], []]
    assert str(sentence).startswith(f"P(red | <s>) = {tiny.probability('red'):.5g}")


def test_columns_line_up_under_wide_characters():
    lines = str(tabulate(foreword.train(["北 a"], 2, "mle"), "北 a")).splitlines()
    assert lines[1:4] == ["    北  a  c(h)", "北   0  1     1", "a    0  0     1"]


@pytest.mark.parametrize(
    "call",
    [
        *(f"explain(model, {text})" for text in ["None", "3", "b'a'", "['a b']", "'a ' * 1000"]),
        *(f"explain(model, word={word})" for word in ["''", "'a b'", "'<s>'", "3"]),
        *(f"tabulate(model, {words})" for words in ["''", "None", "[1]", "'<s>'", "'</s>'"]),
        *(f"tabulate(model, 'red', {context})" for context in ["'red fox'", "'</s>'", "3"]),
        "explain(model, 'red', sentence_start=False)",
        "explain('model.fw', 'red')",
        "tabulate(None, 'red')",
    ],
)
def test_wrong_arguments(tiny, call):
    with pytest.raises(ForewordError, match=r"\A.{20,300}\Z"):
        eval(call, {"model": tiny, "explain": explain, "tabulate": tabulate})


def test_the_command(tmp_path, capsys):
    model = sam("witten-bell")
    model.save(tmp_path / "sam.fw")
    command = ["explain", "-m", str(tmp_path / "sam.fw")]
    for arguments, result in [
        (["I", "am"], explain(model, "I am")),
        (["I", "-w", "am"], explain(model, "I", word="am")),
        (["-w", "am", "--mid-sentence"], explain(model, word="am", sentence_start=False)),
        (["--table", "I am"], tabulate(model, "I am")),
    ]:
        assert run([*command, *arguments]) == 0
        assert capsys.readouterr().out == f"{result}\n"
        assert run([*command, *arguments, "--json"]) == 0
        assert json.loads(capsys.readouterr().out) == dataclasses.asdict(result)
    for arguments in ([], ["I", "--mid-sentence"], ["-w", "I", "--table", "I"]):
        assert run([*command, *arguments]) == 2


def test_a_pruned_model_shows_the_counts_that_it_keeps():
    model = foreword.train(["a b", "a b", "a c"], 2, "katz", prune=[0, 1])
    assert "“a b” is listed, with count 2." in str(foreword.explain(model, "a", word="b"))


def test_an_order_without_weight_is_not_called_too_short():
    model = foreword.train(["a b"], 2, "jelinek-mercer", weights=[0.5, 0])
    assert "This order has a weight of 0." in str(foreword.explain(model, "a", word="b"))


def test_kneser_ney_with_every_bigram_removed():
    model = foreword.train(["a b"], 2, "kneser-ney", prune=[0, 1], cutoff="remove")
    first = model.terms(model.vocabulary.id("b"), model.encoder.context("a"))[0]
    assert (first.weight, first.probability) == pytest.approx((1, 1 / 4))
    assert "nan" not in str(foreword.explain(model, "a", word="b"))
