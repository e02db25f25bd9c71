"""Published figures, and KenLM's own programs and module."""

import subprocess

import kenlm
import naive
import numpy as np
import pytest
from samples import TINY, arpa_text, zipf_lines

import foreword

PTB = "ptb/ptb.train.txt", "ptb/ptb.test.txt"
WIKITEXT = "wikitext-2/wiki.train.tokens", "wikitext-2/wiki.test.tokens"
SWIFTKEY = "swiftkey/train.tok", "swiftkey/test.tok"


@pytest.mark.parametrize(
    ("files", "order", "expected"),
    [
        (PTB, 3, {"perplexity": 148.28, "tokens": 82_430}),
        (PTB, 5, {"perplexity": 141.19, "tokens": 82_430}),
        (WIKITEXT, 5, {"perplexity": 224.81, "tokens": 244_102}),
        (
            SWIFTKEY,
            5,
            {
                "perplexity": 471.41,
                "perplexity_excluding_oov": 412.72,
                "tokens": 86_318,
                "oov": 1211,
            },
        ),
    ],
)
def test_reference_perplexities(data, files, order, expected):
    result = foreword.train(data / files[0], order, tokenizer="whitespace").perplexity(
        data / files[1]
    )
    for name, figure in expected.items():
        tolerance = 1e-4 if isinstance(figure, float) else 0
        assert getattr(result, name) == pytest.approx(figure, rel=tolerance)


def check_against_lmplz(lmplz, lines, order, folder):
    command = [lmplz, "-o", str(order), "-S", "100M", "-T", folder, "--discount_fallback"]
    text = "".join(f"{line}\n" for line in lines).encode()
    output = subprocess.run(command, input=text, capture_output=True, check=True).stdout
    theirs = naive.Arpa(output.decode()).entries
    ours = naive.Arpa(arpa_text(foreword.train(lines, order, tokenizer="whitespace"))).entries
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose([ours[g] for g in theirs], list(theirs.values()), rtol=0, atol=1e-4)


@pytest.mark.parametrize("order", range(1, 7))
def test_every_entry_equals_lmplz(lmplz, order, tmp_path):
    check_against_lmplz(lmplz, zipf_lines(order, 1500, 1000), order, tmp_path)


@pytest.mark.parametrize("lines", [TINY, ["hi there"], TINY * 1000])
def test_fallback_discounts_equal_lmplz(lmplz, lines, tmp_path):
    check_against_lmplz(lmplz, lines, 3, tmp_path)


def test_every_entry_equals_lmplz_on_real_text(lmplz, data, tmp_path):
    text = (data / "ptb/ptb.valid.txt").read_text().replace("<unk>", "UNK")
    check_against_lmplz(lmplz, text.splitlines(), 5, tmp_path)


@pytest.mark.parametrize(
    ("lines", "order"),
    [
        *((zipf_lines(0, 400, 200), order) for order in range(2, 7)),
        (["hi", "ho"], 6),
        (["the <unk> ran", "<unk> hid"], 3),
        (["\ufeffa b\r\n", "a\vb\0c\fd", "a\xa0b c\u3000d \x85 \u2028 \x1c", "\\end\\ -1 é"], 3),
    ],
    ids=[*"23456", "empty top orders", "unknown words", "odd white space"],
)
def test_kenlm_loads_our_arpa_and_agrees(lines, order, tmp_path):
    model = foreword.train(lines, order, tokenizer="whitespace")
    model.save(tmp_path / "m.arpa")
    peer = kenlm.Model(str(tmp_path / "m.arpa"))
    tests = [line.removeprefix("\ufeff") for line in [*lines, *zipf_lines(1, 100, 300)]]
    for line, ours in zip(tests, model.score_tokens(tests), strict=True):
        scores, lengths, oov = zip(
            *peer.full_scores(" ".join(naive.split(line.strip("\n"), "whitespace"))), strict=True
        )
        assert [token.log_probability for token in ours] == pytest.approx(scores, abs=1e-5)
        assert [(t.ngram_length, t.oov) for t in ours] == list(zip(lengths, oov, strict=True))
