"""Saving and loading. A damaged file gives an error, and a failed save loses nothing."""

import errno
import io
import os
import random

import numpy as np
import pytest
from samples import TINY, arpa_text, zipf_lines

import foreword
from foreword import ForewordError
from foreword.formats.container import read_container, write_container


@pytest.fixture
def path(tiny, tmp_path):
    tiny.save(tmp_path / "m.fw")
    return tmp_path / "m.fw"


def test_everything_survives(tmp_path):
    lines = ["in London", *zipf_lines(0, 600, 50)]
    model = foreword.train(lines, 4, lines="wrapped")
    model.save(tmp_path / "m.fw")
    loaded = foreword.load(str(tmp_path / "m.fw"))
    assert (loaded.info(), arpa_text(loaded)) == (model.info(), arpa_text(model))
    assert loaded.vocabulary.spelling("london") == "London"
    assert np.array_equal(loaded.contents.counts.unpack(), model.contents.counts.unpack())
    assert foreword.load(tmp_path / "m.fw", tokenizer="whitespace").perplexity(["London"]).oov == 1


def loads_or_refuses(path, image):
    path.unlink()  # Writing in place would change a model that is still mapped.
    path.write_bytes(image)
    try:
        return foreword.load(path)
    except ForewordError:
        return None


def test_a_flipped_bit_gives_an_error_or_the_same_model(tiny, path):
    image = path.read_bytes()
    for at in range(len(image)):
        flipped = image[:at] + bytes([image[at] ^ 1 << at % 8]) + image[at + 1 :]
        if model := loads_or_refuses(path, flipped):
            assert image[at] == 0  # Padding.
            assert (model.info(), arpa_text(model)) == (tiny.info(), arpa_text(tiny))


def test_a_file_of_the_wrong_length_is_refused(path):
    image = path.read_bytes()
    for size in [*range(30), *range(30, len(image), 7), len(image) - 1, len(image) + 1]:
        assert loads_or_refuses(path, (image + b"\0")[:size]) is None


def rewritten(image, change):
    """A file whose checksums are right, whatever `change` does to its header and arrays."""
    header, arrays = read_container(image, "")
    arrays = {name: array.copy() for name, array in arrays.items()}
    change(header, arrays)
    file = io.BytesIO()
    write_container(file, header, arrays)
    return file.getvalue()


def swap_successors(header, arrays):
    first = arrays["first_child"][1]
    arrays["word"][[first, first + 1]] = arrays["word"][[first + 1, first]]


def respell(old, new):
    def change(header, arrays):
        text = arrays["vocabulary"].tobytes().replace(old, new)
        arrays["vocabulary"] = np.frombuffer(text, np.uint8)

    return change


FAULTS = {
    "no orders": lambda header, arrays: header.update(nodes=[]),
    "huge order": lambda header, arrays: header.update(nodes=[9, 2**70]),
    "fractional size": lambda header, arrays: header.update(nodes=[9.5, 9, 8]),
    "other kind": lambda header, arrays: header.update(kind="other"),
    "other tokenizer": lambda header, arrays: header.update(tokenizer={"name": "other"}),
    "no training": lambda header, arrays: header.update(training=3),
    "missing array": lambda header, arrays: arrays.pop("log_backoff"),
    "short array": lambda header, arrays: arrays.update(log_backoff=arrays["log_backoff"][1:]),
    "wrong type": lambda header, arrays: arrays.update(word=arrays["word"].astype(np.int64)),
    "word out of range": lambda header, arrays: arrays["word"].put(-1, 9),
    "child out of range": lambda header, arrays: arrays["first_child"].put(4, 2**31),
    "implied out of range": lambda header, arrays: arrays.update(implied=np.array([99])),
    "successors out of order": swap_successors,
    "nan": lambda header, arrays: arrays["log_probability"].put(4, np.nan),
    "probability above 1": lambda header, arrays: arrays["log_probability"].put(4, 1),
    "infinite back-off": lambda header, arrays: arrays["log_backoff"].put(4, np.inf),
    "a word too few": respell(b"fox\n", b""),
    "not utf-8": respell(b"fox", b"f\xff"),
    "empty word": respell(b"fox", b""),
    "repeated word": respell(b"fox", b"hen"),
    "words out of order": respell(b"fox", b"zebra"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_invalid_contents_under_valid_checksums_are_refused(path, fault):
    assert loads_or_refuses(path, rewritten(path.read_bytes(), FAULTS[fault])) is None


def test_any_trie_that_loads_is_consistent(tmp_path):
    lines, path, rng, loaded = zipf_lines(0, 100, 60), tmp_path / "m.fw", random.Random(0), 0
    foreword.train(lines, 3).save(path)
    image = path.read_bytes()

    def change(header, arrays):
        array = arrays[rng.choice(["word", "first_child"])]
        at = rng.randrange(len(array))
        array[at] = (int(array[at]) + rng.choice([-20, -1, 1, 20, 2**31])) % 2**32

    for _ in range(150):
        if model := loads_or_refuses(path, rewritten(image, change)):
            loaded += 1
            (tmp_path / "m.arpa").write_text(arpa_text(model))
            assert np.array_equal(
                model.score(lines), foreword.load(tmp_path / "m.arpa").score(lines)
            )
    assert 0 < loaded < 150


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"red fox runs\n", "foreword train"),
        (b"mmap lm format version 5\n", "KenLM's binary format"),
        (b"\x89FWD\r\n\x1a\n\x63" + bytes(99), "version 99"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, content, message):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(ForewordError, match=message):
        foreword.load(tmp_path / "model")


def test_bad_paths(tiny, tmp_path):
    for path in (tmp_path, tmp_path / "absent" / "m.fw"):
        with pytest.raises(ForewordError, match="Cannot read"):
            foreword.load(path)
        with pytest.raises(ForewordError, match="Cannot write"):
            tiny.save(path)
    with pytest.raises(ForewordError, match="Only ARPA"):
        tiny.save(tmp_path / "m.fw.gz")


@pytest.mark.parametrize("name", ["m.fw", "m.arpa", "m.arpa.gz"])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_the_old_model(tiny, tmp_path, monkeypatch, name, fault):
    def fail(descriptor):
        raise fault

    (tmp_path / name).write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((ForewordError, KeyboardInterrupt)) as raised:
        tiny.save(tmp_path / name)
    assert raised.value is fault or f"folder {tmp_path}" in str(raised.value)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", ["m.fw", "m.arpa", "m.arpa.gz", "m.arpa.xz"])
def test_a_disk_that_fills_midway_leaves_the_old_model(tmp_path, name):
    resource = pytest.importorskip("resource")
    model, limits = (
        foreword.train(zipf_lines(0, 5000, 999)),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    arpa_text(model)  # The kernels are cached before the limit applies.
    (tmp_path / name).write_bytes(b"old")
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(ForewordError, match="has space"):
            model.save(tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(os.name != "posix", reason="needs links, modes and replacing a mapped file")
def test_saving_over_a_loaded_model_through_a_link(tiny, path):
    loaded, link = foreword.load(path), path.with_name("link.fw")
    link.symlink_to(path)
    path.chmod(0o600)
    foreword.train(["blue newt"]).save(link)
    assert loaded.score(TINY[0]) == tiny.score(TINY[0])
    assert "newt" in foreword.load(path).vocabulary
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("smoothing", "fault"),
    [
        ("stupid-backoff", {"constants": [0.4]}),
        ("stupid-backoff", {"constants": [0.4, 0]}),
        ("linear-interpolation", {"constants": [0.5, 0.5]}),
        ("linear-interpolation", {"constants": [1, 1, -1]}),
        ("linear-interpolation", {"constants": [1, 1, 1]}),
        ("linear-interpolation", {"constants": None}),
        ("linear-interpolation", {"uniform_size": 0}),
    ],
)
def test_invalid_constants_are_refused(path, smoothing, fault):
    foreword.train(["a b c"], 2, smoothing).save(path)
    image = rewritten(path.read_bytes(), lambda header, arrays: header.update(fault))
    assert loads_or_refuses(path, image) is None
