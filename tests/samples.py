"""Texts and models to test with."""

import io
import itertools
import random

import foreword
from foreword.formats.arpa_writer import write_arpa

TINY = ["red fox runs", "red hen sits", "old fox sits"]


def arpa_text(model):
    file = io.BytesIO()
    write_arpa(file, model.contents)
    return file.getvalue().decode()


def zipf_lines(seed, lines, words, longest=12):
    """Random lines in which a few words are common and most are rare."""
    rng = random.Random(seed)
    names = [f"w{rank}" for rank in range(words)]
    weights = list(itertools.accumulate(1 / (rank + 1) for rank in range(words)))
    return [
        " ".join(rng.choices(names, cum_weights=weights, k=rng.randint(1, longest)))
        for _ in range(lines)
    ]


def random_arpa(seed, order, words=6, size=40):
    """Unsorted entries with many ties, that lack contexts, suffixes and perhaps markers."""
    rng = random.Random(seed)
    names = [f"w{rank}" for rank in range(words)] + rng.sample(["<unk>", "</s>", "é", "\\x"], 3)
    sections = [[(name,) for name in [*names, "<s>"]]]
    for length in range(2, order + 1):
        ngrams = (
            (rng.choice([*names[:6], "<s>"]), *rng.choices(names, k=length - 1))
            for _ in range(rng.choice([0, size // 8, size, size]))
        )
        sections.append(list(dict.fromkeys(ngrams)))
    lines = ["\\data\\", *(f"ngram {n}={len(s)}" for n, s in enumerate(sections, 1))]
    for length, section in enumerate(sections, 1):
        lines += ["", f"\\{length}-grams:"]
        for ngram in rng.sample(section, len(section)):
            backoff = rng.choice(["", "\t0", "\t-0.5", "\t-1.25", "\t0.25"]) * (length < order)
            lines.append(f"{-rng.randint(8, 24) / 4}\t{' '.join(ngram)}{backoff}")
    return "\n".join([*lines, "", "\\end\\", ""])


def listed(counted):
    """Each n-gram's count, by way of a count file."""
    file = io.BytesIO()
    counted.write(file)
    entries = (line.split("\t") for line in file.getvalue().decode().split("\n")[:-1])
    return {tuple(ngram.split(" ")): int(count) for ngram, count in entries}


class ProtocolOnly(foreword.LanguageModel):
    """Offers the protocol and nothing else."""

    def __init__(self, model):
        super().__init__(model.tokenizer, model.vocabulary, model.order)
        self.inner = model

    def score_ids(self, ids):
        return self.inner.score_ids(ids)

    def log_distribution(self, context):
        return self.inner.log_distribution(context)

    def best_ids(self, context, k, word_range):
        return self.inner.best_ids(context, k, word_range)
