"""A packed model answers as its source does, but for rounding."""

import copy
import io
import pickle
import random

import naive
import numpy as np
import pytest
from samples import TINY, arpa_text, random_arpa, zipf_lines

import foreword
from foreword import ForewordError
from foreword.formats.container import read_container, write_container
from foreword.models.packed import PackedModel, pack
from foreword.runtime.bit_columns import bit_column, decode, is_sound_column, rising_column
from foreword.shrinking.quantising import quantise, quantise_logs

LINES = zipf_lines(0, 3000, 700)
HELD_OUT = zipf_lines(1, 300, 800)


@pytest.fixture(scope="module")
def source():
    return foreword.train(LINES, 4)


def saved_and_loaded(model, folder):
    model.save(folder / "packed.fw")
    assert (folder / "packed.fw").stat().st_size == model.file_size
    return foreword.load(folder / "packed.fw")


def check_queries(model, oracle, lines):
    for line, total in zip(lines, model.score(lines), strict=True):
        words, state, scores = line.split(), model.state(), []
        for word in [*words, "</s>"]:
            score, state = model.advance(state, word)
            scores.append(score)
        assert scores == pytest.approx(oracle.scores(words), abs=1e-5)
        assert [total, model.score(line)] == pytest.approx([sum(scores)] * 2)
    for line in lines[:12]:
        context = line.split()[:-1]
        expected = [oracle.log_probability(word, ["<s>", *context]) for word in model.vocabulary]
        found = model.distribution(context)
        assert found[1] == 0
        assert np.log10(found[2:]) == pytest.approx(expected[2:], abs=1e-5)
        for prefix, k in [("", 10**6), ("", 3), ("w1", 20), ("w3", 1), ("x", 5)]:
            best = [word for word, _ in naive.ranked(model, context, prefix)[:k]]
            assert [word for word, _ in model.predict(context, k, prefix)] == best


@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 1000])
@pytest.mark.parametrize("limit", [1, 2, 1000, 2**32 - 1])
def test_columns_give_back_their_numbers(size, limit):
    values = np.random.default_rng(size).integers(limit, size=size).astype(np.uint32)
    steps = np.where(values > limit // 2, limit, 0).astype(np.uint32)
    for make, numbers in [
        (bit_column, values),
        (rising_column, np.sort(values)),
        (rising_column, np.sort(steps)),
    ]:
        assert is_sound_column(make(numbers), size)
        assert decode(make(numbers), 0, size).tolist() == numbers.tolist()


def test_quantising_reaches_the_known_error_for_a_normal_distribution():
    values = np.random.default_rng(0).normal(size=200_000).astype(np.float32)
    for bits, error in [(2, 0.1175), (3, 0.03454), (4, 0.009497)]:  # Max (1960), table I.
        levels, codes = quantise(values, np.ones(len(values)), bits, values[:0])
        assert np.mean((levels[codes] - values) ** 2) == pytest.approx(error, rel=0.03)


def test_rounding_keeps_the_mass():
    values = np.random.default_rng(0).uniform(-6, -2, 5000).astype(np.float32)
    mass = 10 ** values.astype(float)
    levels, codes = quantise_logs(values, mass, 3, values[:0])
    assert (10 ** levels[codes].astype(float)).sum() == pytest.approx(mass.sum(), rel=1e-5)


def test_zeros_and_ones_stay_exact():
    values = np.array([-np.inf, -100, 0, *np.linspace(-5, -0.01, 500)], np.float32)
    levels, codes = quantise_logs(values, np.ones(len(values)), 2, np.zeros(1))
    assert levels[codes].tolist()[:3] == [-np.inf, -100, 0]
    assert levels[codes][3:].min() > -5


@pytest.mark.parametrize("seed", range(30))
def test_arpa_files_that_lack_suffixes_contexts_and_markers(seed, tmp_path):
    text = random_arpa(seed, 1 + seed % 6)
    (tmp_path / "m.arpa").write_text(text, encoding="utf-8")
    plain = foreword.load(tmp_path / "m.arpa")
    packed = saved_and_loaded(pack(plain), tmp_path)  # Its few values all get a level.
    listed = [" ".join(gram).removeprefix("<s>") for gram in naive.Arpa(text).entries]
    lines = [f"{line} w0" for line in listed[::-1] if "s>" not in line] + zipf_lines(seed, 40, 7)
    check_queries(packed, naive.Arpa(text), lines)
    check_queries(packed, naive.Arpa(arpa_text(packed)), lines[:20])
    assert packed.ngrams[0] == plain.ngrams[0]


@pytest.mark.parametrize("bits", [2, 5, 8, 11])
def test_queries_equal_the_exported_file(source, bits, tmp_path):
    packed = saved_and_loaded(pack(source, bits), tmp_path)
    assert packed.info() == source.info() | {"bits": bits, "backoff_bits": bits}
    packed.save(tmp_path / "m.arpa")
    oracle = naive.Arpa((tmp_path / "m.arpa").read_text())
    assert oracle.entries.keys() == naive.Arpa(arpa_text(source)).entries.keys()
    assert len({p for gram, (p, _) in oracle.entries.items() if len(gram) == 3}) <= 2**bits
    check_queries(packed, oracle, LINES[:6] + HELD_OUT[:60])


def test_contexts_with_thousands_of_successors():
    words = zipf_lines(0, 60_000, 20_000, longest=1)
    lines = [f"{'ab'[at % 3 == 0]} c {word}" for at, word in enumerate(words)]
    model = foreword.train(lines, 4)
    packed = pack(model, 16)
    assert np.array_equal(packed.score(lines[::7]), model.score(lines[::7]))
    for context in ("a c", "b c", "c c", "w1", ""):
        for prefix in ("", "w1", "w999"):
            assert packed.predict(context, 300, prefix) == model.predict(context, 300, prefix)


def test_eight_bits_cost_little(source, tmp_path):
    packed = pack(source)
    expected = source.perplexity(HELD_OUT).perplexity
    assert packed.perplexity(HELD_OUT).perplexity == pytest.approx(expected, rel=0.005)
    assert packed.distribution("w0").sum() == pytest.approx(1, abs=0.01)
    assert pack(source, 4).file_size < packed.file_size < 3.5 * sum(source.ngrams)


def test_tasks_need_no_unpacking(source, tmp_path):
    packed = saved_and_loaded(pack(source), tmp_path)
    unpacked = foreword.Model(pack(source).contents)
    assert foreword.generate(packed, temperature=0) == foreword.generate(unpacked, temperature=0)
    assert foreword.generate(packed, seed=1) == foreword.generate(packed, seed=1)
    offers = [foreword.Suggester(model).suggest("w0 w1") for model in (packed, unpacked)]
    assert offers[0] == offers[1]
    assert "contents" not in vars(packed)


def test_words_and_spellings_survive(tmp_path):
    long = "x" * 300
    model = foreword.train([f"in London {long}a {long}b the USA an iPhone to Éire éa éb"] * 2, 2)
    loaded = saved_and_loaded(pack(model), tmp_path)
    assert loaded.vocabulary == model.vocabulary
    assert loaded.vocabulary.spellings == model.vocabulary.spellings
    assert loaded.vocabulary.spelling("london") == "London"


def test_pickling(source, tmp_path):
    packed = pack(source, 6)
    for model in (packed, saved_and_loaded(packed, tmp_path)):
        restored = pickle.loads(pickle.dumps(model))
        assert isinstance(restored, PackedModel)
        assert np.array_equal(restored.score(HELD_OUT), packed.score(HELD_OUT))


def test_refusals(tiny):
    for bits in (1, 17, 8.0, "8"):
        with pytest.raises(ForewordError, match="choose 2 to 16"):
            pack(tiny, bits)
    with pytest.raises(ForewordError, match="foreword smooth"):
        pack(foreword.train(TINY, 2, smoothing="stupid-backoff"))


def test_leaves_of_a_pruned_model_cost_little(tmp_path):
    model = foreword.train(LINES, 4, prune=[0, 1, 1, 1])
    packed = saved_and_loaded(pack(model, 16), tmp_path)
    assert np.array_equal(packed.score(HELD_OUT), model.score(HELD_OUT))
    arrays = read_container((tmp_path / "packed.fw").read_bytes(), "")[1]
    with_successors = np.count_nonzero(np.diff(model.contents.backoff.trie.first_child))
    assert np.unpackbits(arrays["contexts"]).sum() == with_successors


@pytest.mark.parametrize("prune", [None, [0, 0, 1, 1]])
def test_a_crafted_file_is_refused_or_harmless(prune, tmp_path):
    """Checksums are right, so only the reader's own checks stand in the way."""
    lines, path, rng = zipf_lines(2, 60, 40), tmp_path / "m.fw", random.Random(0)
    pack(foreword.train(lines, 4, prune=prune), 5).save(path)
    original, refused = read_container(path.read_bytes(), ""), 0
    for _ in range(500):
        header, arrays = copy.deepcopy(original)
        name = rng.choice([*arrays, "bits", "nodes", "implied"])
        if name in header:
            header[name] = rng.choice([0, -1, 6, 2**70, 1.5, None, [], [5], [43, 0, 9, 2**40]])
        elif rng.random() < 0.1 or not len(arrays[name]):
            arrays[name] = arrays[name][: rng.choice([0, 1, -1])]
        else:
            arrays[name].view(np.uint8)[rng.randrange(arrays[name].nbytes)] ^= 1 << rng.randrange(8)
        image = io.BytesIO()
        write_container(image, header, arrays)
        path.unlink()
        path.write_bytes(image.getvalue())
        try:
            model = foreword.load(path)
            assert not np.isnan(model.score(lines)).any()
            for line in lines[:20]:
                model.predict(line.split()[:3], 50)
                model.log_distribution(model.encoder.context(line.split()[:3]))
            arpa_text(model)
        except ForewordError:
            refused += 1
    assert 250 < refused < 500
