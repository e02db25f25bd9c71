"""Input that could give a wrong answer in silence, and failures that must leave no harm."""

import os
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import foreword
from foreword import ForewordError

T = ["red fox runs", "red hen sits", "old fox sits"]


def arpa_text(tmp_path, lines):
    foreword.train(lines, 2, tokenizer="whitespace").save(tmp_path / "m.arpa")
    return (tmp_path / "m.arpa").read_text()


def test_irstlm_intermediate_files_are_refused(tmp_path):
    (tmp_path / "m.ilm").write_text("iARPA\n\n" + arpa_text(tmp_path, T))
    with pytest.raises(ForewordError, match="compile-lm"):
        foreword.load(tmp_path / "m.ilm")


def test_a_model_in_capitals_refuses_the_folding_tokenizer(tmp_path):
    arpa_text(tmp_path, [line.upper() for line in T])
    with pytest.raises(ForewordError, match="capitals"):
        foreword.load(tmp_path / "m.arpa", tokenizer="words")
    arpa_text(tmp_path, T)
    assert foreword.load(tmp_path / "m.arpa", tokenizer="words").perplexity(["RED fox"]).oov == 0


def test_a_folder_may_hold_files_with_no_text(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("\n".join(T))
    (tmp_path / "blank.txt").write_text("\n")
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("inner.txt", "blue newt")
    assert foreword.train(tmp_path).vocabulary == foreword.train(T).vocabulary
    assert "b.zip" in caplog.text
    with pytest.raises(ForewordError, match="unzip"):
        foreword.train(tmp_path / "b.zip")


def test_no_is_an_abbreviation_only_before_a_number():
    model = foreword.train(["Ranked No. 1. She said no. Acme Inc. agreed"])
    assert model.info()["sentences"] == 3


def test_best_ids_takes_any_array_and_range():
    model = foreword.train(T, 3)
    expected = model.best_ids(np.array([1, 6, 3], np.uint32), 9, (3, 9))
    strided = np.array([1, 4, 6, 4, 3, 4], np.uint32)[::2]
    assert model.best_ids(strided, 9, (3, 10**9)) == expected


def test_a_damaged_kernel_cache_is_rebuilt(tmp_path):
    script = (
        "from foreword.text.word_list import np, select, word_list;"
        "print(select(word_list(b'a\\nb\\n'), np.array([1])).text)"
    )

    def run():
        environment = {**os.environ, "FOREWORD_CACHE": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", script], env=environment).strip()

    for pattern in ("*.nbc", "*.nbi"):
        run()
        [entry] = tmp_path.rglob(pattern)
        entry.write_bytes(b"")
        assert run() == rb"b'b\n'"
        assert entry.stat().st_size


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX signals")
def test_termination_unwinds_the_command(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    command = [sys.executable, "-m", "foreword", "train", pipe, "-o", tmp_path / "m.fw"]
    with subprocess.Popen(command) as process, pipe.open("w"):
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 143  # Killed outright, it would give -15 and skip its clean-up.
