"""A wrong argument gets a ForewordError of one line."""

import io
from pathlib import Path

import numpy as np
import pytest
from samples import TINY

import foreword
from foreword import ForewordError, load, train

CALLS = [
    *(f"train({text})" for text in ["None", "3", "b'a b'", "[]", "['', ' ']", "[[]]", "[None]"]),
    *(f"train({text})" for text in ["[b'a']", "[[1]]", "[['a b']]", "[['']]", "['a', ['b']]"]),
    *(f"train(TINY, {order})" for order in ["0", "65", "2.0", "'3'", "None"]),
    "train(['\\ud800'])",
    "train('a\\0b')",
    "train(io.BytesIO(b'a b'))",
    "train([Path(__file__), 'a b'])",
    "train([Path(__file__)] * 1024 + [3])",
    "train(TINY, smoothing='other')",
    "train(TINY, tokenizer=str.split)",
    "train(TINY, lines=None)",
    "train([[1]], tokenizer='characters')",
    *(f"train(__file__, encoding={name})" for name in ["'other'", "'hex'", "None", "[]", "'\\0'"]),
    "train(__file__, errors='ignore')",
    *(f"load({path})" for path in ["None", "3", "''", "b'm.fw'"]),
    *(f"model.save({path})" for path in ["None", "''", "'a\\0b'"]),
    *(f"model.score({text})" for text in ["None", "b'a'", "[1]", "Path('a')", "'\\ud800'"]),
    "list(model.score_tokens(3))",
    "model.perplexity([''])",
    *(f"model.predict({context})" for context in ["None", "3", "b'a'", "['a b']", "[1]"]),
    *(f"model.predict('a', {rest})" for rest in ["-1", "1.5", "None", "3, None"]),
    *(f"model.probability({word})" for word in ["None", "''", "'a b'", "['a']", "'\\xad'"]),
    *(f"model.advance({state}, 'a')" for state in ["None", "b'a'", "b''", "b'a' * 16"]),
    "model.advance(model.state(), 3)",
]


@pytest.mark.parametrize("call", CALLS)
def test_wrong_arguments(tiny, call):
    names = {"model": tiny, "train": train, "load": load, "io": io, "Path": Path, "TINY": TINY}
    with pytest.raises(ForewordError, match=r"\A.{20,300}\Z"):
        eval(call, {"__file__": __file__, **names})


def test_a_wrong_thread_count(monkeypatch):
    monkeypatch.setenv("FOREWORD_THREADS", "0")
    with pytest.raises(ForewordError, match="FOREWORD_THREADS"):
        train(TINY)


def test_numpy_values_serve_as_python_ones(tiny):
    model = train(np.array(TINY), np.int64(3))
    assert model.predict(np.array(["red"]), np.int32(2)) == tiny.predict("red", 2)
    assert model.score(np.array(TINY)).tolist() == tiny.score(TINY).tolist()


def test_every_public_name_resolves():
    assert [getattr(foreword, name).__name__ for name in foreword.__all__] == foreword.__all__
