"""Sharing models among threads and processes, and what a new process pays."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from samples import TINY, zipf_lines

import foreword

EVERY_JOB = f"""
import foreword
foreword.train({TINY}, 3).save("m.arpa")
foreword.load("m.arpa").save("m.fw")
model = foreword.load("m.fw")
model.score("red"), model.score(["red"]), model.perplexity(["red"]), model.distribution("red")
model.advance(model.state(), "red")
print(model.predict("old", prefix="f")[0].word)
"""


def run(code, folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split(), done.stderr


def use(model, state):
    lines = zipf_lines(0, 300, 20)
    return model.score(lines).tolist(), model.predict("w1"), model.advance(state, "w2")


@pytest.fixture(scope="module")
def model():
    return foreword.train(zipf_lines(1, 2000, 300), 3)


@pytest.mark.parametrize(
    "method", sorted({"spawn", "fork"} & {*multiprocessing.get_all_start_methods()})
)
def test_workers_give_the_same_scores(model, method, tmp_path):
    model.save(tmp_path / "m.fw")
    state = model.state("w1")
    expected = use(model, state)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        for sent in (model, foreword.load(tmp_path / "m.fw")):
            assert pool.submit(use, sent, state).result(timeout=200) == expected


def test_threads_give_the_same_scores(model):
    fresh, state = pickle.loads(pickle.dumps(model)), model.state("w1")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, [fresh] * 12, [state] * 12)) == [use(model, state)] * 12


def test_a_saved_model_pickles_as_its_path_while_the_file_is_there(model, tmp_path):
    model.save(tmp_path / "m.fw")
    loaded = foreword.load(tmp_path / "m.fw", tokenizer="whitespace")
    by_path = pickle.dumps(loaded)
    assert len(by_path) < 1000 < len(pickle.dumps(model))
    assert pickle.loads(by_path).info() == loaded.info()
    (tmp_path / "m.fw").unlink()
    assert pickle.loads(pickle.dumps(loaded)).score("w1 W2") == loaded.score("w1 W2")
    with pytest.raises(foreword.ForewordError, match="has changed"):
        pickle.loads(by_path)


def test_ctrl_c_stops_training_and_its_threads():
    def interrupted():
        yield from TINY * 50_000
        signal.raise_signal(signal.SIGINT)
        pytest.fail("Reading went on.")

    before, handler = (
        threading.active_count(),
        signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        with pytest.raises(KeyboardInterrupt):
            foreword.train(interrupted())
    finally:
        signal.signal(signal.SIGINT, handler)
    assert threading.active_count() <= before


def test_importing_loads_no_numba(tmp_path):
    modules, _ = run("import sys, foreword; print(*sys.modules)", tmp_path)
    assert {"foreword", "numba", "numpy"} & set(modules) == {"foreword"}


def test_a_second_process_compiles_nothing(tmp_path):
    run(EVERY_JOB, tmp_path)
    watched = (
        "from numba.core import event\n"
        "with event.install_recorder('numba:compile') as compiled:\n"
        f"    exec({EVERY_JOB!r})\n"
        "print(len(compiled.buffer))"
    )
    assert run(watched, tmp_path)[0] == ["fox", "0"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_small_text_fits_in_1_gb(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))"
    # Each thread reserves address space, so fix their number.
    threads = {"FOREWORD_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    assert run(limit + EVERY_JOB, tmp_path, **threads)[0] == ["fox"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    code = (
        "import logging; logging.basicConfig(level='INFO')\n"
        "import numpy as np; from foreword.counts.sorting import tally\n"
        "totals = np.zeros(2, int); tally(np.array([1, 1, 0]), totals); print(*totals)"
    )
    output, notices = run(code, tmp_path, FOREWORD_CACHE=str(tmp_path / "file" / "cache"))
    assert output == ["1", "2"]
    assert "Set FOREWORD_CACHE" in notices
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
