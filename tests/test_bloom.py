"""A Bloom-filter model errs as often as it was asked to, and only upwards."""

import copy
import io
import pickle

import naive
import numpy as np
import pytest
from samples import zipf_lines

import foreword
from foreword import ForewordError
from foreword.formats.container import read_container, write_container
from foreword.models.bloom import bloom
from foreword.models.packed import pack

LINES = zipf_lines(0, 3000, 700)
HELD_OUT = zipf_lines(1, 300, 800)


@pytest.fixture(scope="module")
def source():
    return foreword.train(LINES, 3, smoothing="kneser-ney")


@pytest.mark.parametrize("error_rate", [0.4, 0.1, 0.01, 0.002])
def test_the_error_rate_is_as_chosen(error_rate):
    model = bloom(foreword.train(LINES, 2), error_rate)
    seen = naive.count(naive.sentences(LINES), 2)
    words = list(model.vocabulary)[3:]
    is_seen = np.array([(first, second) in seen for first in words for second in words])
    ids = np.arange(3, 3 + len(words))
    pairs = np.stack(np.meshgrid(ids, ids, indexing="ij"), axis=-1)
    is_found = model.score_ids(pairs.ravel())[1][1::2] == 2
    assert is_found[is_seen].all()
    assert is_found[~is_seen].mean() == pytest.approx(error_rate, rel=0.1)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_small_counts_give_kneser_ney_exactly(order):
    """Levels are exact up to 5, and here no count or context's total passes that."""
    lines = ["a b c", "a b d", "e b c", "e f c d", "g f"]
    exact = foreword.train(lines, order, smoothing="kneser-ney")
    model = bloom(exact, 1e-9)
    discounts = model._counts.discounts[:, None].tolist()
    exact = foreword.train(lines, order, smoothing="kneser-ney", discounts=discounts)
    texts = [*lines, "a b x c", "d c b a", "", "e f c d a b"]
    assert model.score(texts) == pytest.approx(exact.score(texts), abs=1e-4)


def test_perplexity_is_near_that_of_kneser_ney(source):
    model = bloom(source, 0.001)
    expected = source.perplexity(HELD_OUT).perplexity
    assert model.perplexity(HELD_OUT).perplexity == pytest.approx(expected, rel=0.03)
    lengths = [
        [token.ngram_length for line in each.score_tokens(LINES[:200]) for token in line]
        for each in (model, source)
    ]
    assert lengths[0] == lengths[1]


def test_saving_pickling_and_states(source, tmp_path):
    model = bloom(source, 0.01)
    model.save(tmp_path / "m.fw")
    assert (tmp_path / "m.fw").stat().st_size == model.file_size
    loaded = foreword.load(tmp_path / "m.fw")
    assert loaded.info()["error_rate"] == 0.01
    for other in (loaded, pickle.loads(pickle.dumps(model)), pickle.loads(pickle.dumps(loaded))):
        assert np.array_equal(other.score(HELD_OUT), model.score(HELD_OUT))
    for line in HELD_OUT[:30]:
        state, total = loaded.state(), 0
        for word in [*line.split(), "</s>"]:
            score, state = loaded.advance(state, word)
            total += score
        assert total == pytest.approx(loaded.score(line))


def test_all_but_scoring_is_refused(source, tmp_path):
    model = bloom(source, 0.01)
    for call in [
        model.predict,
        model.distribution,
        lambda: foreword.generate(model),
        lambda: foreword.evaluate(model, HELD_OUT),
        lambda: model.save(tmp_path / "m.arpa"),
        lambda: pack(model),
    ]:
        with pytest.raises(ForewordError, match="only scores"):
            call()
    assert not list(tmp_path.iterdir())
    with pytest.raises(ForewordError, match="stores counts"):
        bloom(pack(source), 0.01)
    for error_rate in (0.0, 0.6, float("nan"), "0.1"):
        with pytest.raises(ForewordError, match="error rate"):
            bloom(source, error_rate)


def test_crafted_files_are_refused(tiny, tmp_path):
    bloom(tiny, 0.01).save(tmp_path / "m.fw")
    original = read_container((tmp_path / "m.fw").read_bytes(), "")
    for name, value in [
        *(("hashes", hashes) for hashes in (0, 2**70, 1.5)),
        ("unigram_total", 0),
        ("uniform_share", float("nan")),
        ("nodes", [5, 1]),
        ("filter", np.empty(0, np.uint8)),
        ("values", np.zeros(1, np.float32)),
        ("values", np.array([0, np.nan], np.float32)),
        ("discounts", np.full(65, 0.5, np.float32)),
        ("discounts", np.full(3, 2, np.float32)),
    ]:
        header, arrays = copy.deepcopy(original)
        (arrays if name in arrays else header)[name] = value
        image = io.BytesIO()
        write_container(image, header, arrays)
        (tmp_path / "bad.fw").write_bytes(image.getvalue())
        with pytest.raises(ForewordError, match="damaged"):
            foreword.load(tmp_path / "bad.fw")
