"""Shrinking to a file size, and the `shrink` command."""

import json
import math
from pathlib import Path

import pytest
from samples import zipf_lines

import foreword
from foreword.cli.app import run

LINES, HELD_OUT = zipf_lines(1, 2000, 1500), zipf_lines(2, 200, 1500)


@pytest.fixture(scope="module")
def model():
    return foreword.train([line.replace("w1", "W1") for line in LINES], order=3)


@pytest.fixture
def cli(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("m.fw")
    Path("dev.txt").write_text("\n".join(HELD_OUT))
    return lambda line: (run(line.split()), *capsys.readouterr())


@pytest.mark.parametrize("size", [4000, 7001, 20_000])
@pytest.mark.parametrize(
    "options", [{}, {"bits": 8}, {"heldout": HELD_OUT}, {"method": "entropy"}], ids=list
)
def test_the_file_nearly_fills_the_size_and_never_exceeds_it(model, size, options, tmp_path):
    small = foreword.shrink(model, size=size, **options)
    small.save(tmp_path / "small.fw")
    # One more n-gram can double the table of levels.
    assert size - 1800 < (tmp_path / "small.fw").stat().st_size <= size
    assert foreword.load(tmp_path / "small.fw").score(HELD_OUT) == pytest.approx(
        small.score(HELD_OUT)
    )


def test_rare_words_go_and_leave_their_mass_to_unk(model):
    small = foreword.shrink(model, size=6000, bits=8)
    lost = set(model.vocabulary) - set(small.vocabulary)
    text = " ".join(LINES).split()
    assert not lost & {f"w{rank}" for rank in range(30)}
    share = sum(word in lost for word in text) / (len(text) + len(LINES))
    assert small.probability("<unk>", sentence_start=False) == pytest.approx(share, rel=0.25)
    assert small.distribution("w0").sum() == pytest.approx(1, abs=0.01)
    assert [small.vocabulary.spelling(word) for word in small.vocabulary] == [
        model.vocabulary.spelling(word) for word in small.vocabulary
    ]


def test_a_model_that_fits_as_it_is_keeps_its_numbers(model):
    assert (foreword.shrink(model, size="1GB").score(HELD_OUT) == model.score(HELD_OUT)).all()


def test_with_room_for_all_once_packed_nothing_goes(model):
    same = foreword.shrink(model, size=foreword.shrink(model, bits=16).file_size + 1000)
    assert same.ngrams == model.ngrams
    assert same.score(HELD_OUT) == pytest.approx(model.score(HELD_OUT), rel=0.01)


def test_a_packed_model_shrinks_again(model):
    assert sum(foreword.shrink(foreword.shrink(model, bits=8), ngrams=2000).ngrams) == 2000


def test_the_report_spreads_unk_over_the_words_that_went(cli, model):
    status, printed, _ = cli("shrink -m m.fw --size 6kB --heldout dev.txt -o s.fw --json")
    report, small = json.loads(printed), foreword.load("s.fw")
    assert (status, report["bytes"]) == (0, Path("s.fw").stat().st_size)
    assert (report["before"]["ngrams"], report["ngrams"]) == (model.ngrams, small.ngrams)
    assert report["before"]["perplexity"] == pytest.approx(
        model.perplexity(HELD_OUT).perplexity_excluding_oov
    )
    sharing = len(model.vocabulary) - len(small.vocabulary) + 1
    logs = [
        math.log(small.probability(word, words[:at]) / (1 if word in small.vocabulary else sharing))
        - math.log(small.distribution(words[:at]).sum())
        for words in ([*line.split(), "</s>"] for line in HELD_OUT)
        for at, word in enumerate(words)
        if word in model.vocabulary
    ]
    assert report["perplexity"] == pytest.approx(math.exp(-sum(logs) / len(logs)))
    assert "words, about" in cli("shrink -m m.fw --size 6kB -o s.fw")[1]


def test_bits_alone_keep_every_ngram(cli, model):
    report = json.loads(cli("shrink -m m.fw --bits 8 -o s.fw --json")[1])
    assert (report["ngrams"], report["bits"]) == (model.ngrams, 8)
    assert report["bytes"] < Path("m.fw").stat().st_size / 2


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("-o s.fw", 2, "Say how small"),
        ("-o s.fw --size 1MB --ngrams 5", 2, "give one"),
        ("-o s.fw --size big", 2, "such as 1.4MB"),
        ("-o s.fw --size 1.4", 1, "No model fits in 1 byte"),
        ("-o s.fw --threshold -1", 2, "from 0 to 1"),
        ("-o s.fw --threshold nan", 2, "from 0 to 1"),
        ("-o s.fw --bits 1", 2, "from 2 to 16"),
        ("-o s.fw --bits 8 --method entropy", 2, "are for pruning"),
        ("-o s.fw --bits 8 --bloom 0.01", 2, "leave out --bits"),
        ("-o s.fw --ngrams 5", 1, "use --size"),
        ("-o s.fw --ngrams 5000 --heldout absent", 1, "absent"),
        ("-o s.arpa --size 1MB", 1, "save as .fw"),
        ("-o m.fw --ngrams 5000", 1, "the model to shrink"),
        ("-o dev.txt --ngrams 5000 --heldout dev.txt", 1, "among the texts"),
    ],
)
def test_mistakes_get_one_line_and_lose_nothing(cli, line, status, message):
    files = {path: path.read_bytes() for path in Path().iterdir()}
    got, printed, told = cli(f"shrink -m m.fw {line}")
    assert (got, printed, told.count("\n")) == (status, "", 1)
    assert message in told
    assert {path: path.read_bytes() for path in Path().iterdir()} == files


@pytest.mark.parametrize("smoothing", ["stupid-backoff", "linear-interpolation"])
def test_models_that_are_not_back_off_distributions_are_refused(smoothing):
    with pytest.raises(foreword.ForewordError, match="foreword smooth"):
        foreword.shrink(foreword.train(LINES[:100], 2, smoothing), ngrams=500)


@pytest.mark.parametrize("text", [[], [""], ["\n"]])
def test_empty_held_out_text_is_refused(model, text):
    with pytest.raises(foreword.ForewordError):
        foreword.shrink(model, size=6000, heldout=text)


def test_the_command_makes_a_bloom_model(cli):
    status, printed, _ = cli("shrink -m m.fw --bloom 0.01 -o s.fw --json")
    assert (status, json.loads(printed)["error_rate"]) == (0, 0.01)
    assert foreword.load("s.fw").score("w0 w2") < 0


@pytest.mark.parametrize("order", [1, 2, 4])
def test_the_reported_perplexity_is_of_normalised_distributions(cli, order):
    source = foreword.train(LINES, order)
    source.save("m.fw")
    report = json.loads(cli("shrink -m m.fw --bits 3 --heldout dev.txt -o s.fw --json")[1])
    packed, logs = foreword.load("s.fw"), []
    for line in HELD_OUT:
        words = [*line.split(), "</s>"]
        for place, word in enumerate(words):
            if word in source.vocabulary:
                shares = packed.distribution(words[:place])
                logs.append(math.log(shares[packed.vocabulary.id(word)] / shares.sum()))
    assert report["perplexity"] == pytest.approx(math.exp(-sum(logs) / len(logs)), rel=1e-5)
