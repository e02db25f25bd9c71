"""Slow, obvious oracles. They share no code with the package."""

import math
import re
from collections import Counter, defaultdict

BLANKS = " \t\r\v\f\0"


def split(line, tokenizer):
    """A line's tokens, with </s> at each end of a sentence. `words` knows only plain words."""
    if tokenizer == "whitespace":
        return re.findall(f"[^{BLANKS}]+", line)
    if tokenizer == "words":
        return re.findall(r"<unk>|</?s>|\w+", re.sub("[!?]", " </s> ", line.lower()))
    spaced = re.sub(f"[{BLANKS}]", "▁", line.replace("\r", ""))
    return re.findall("<unk>|</?s>|.", spaced) if line.strip(BLANKS) else []


def sentences(lines, tokenizer="whitespace", mode="sentence"):
    """Lists of tokens: <s> words </s> for each sentence, or one bare list for a stream."""
    runs = [[]]
    for line in lines:
        tokens = split(line, tokenizer)
        has_words = bool(set(tokens) - {"<s>", "</s>"})
        if tokenizer == "characters" and has_words and runs[-1]:
            runs[-1].append("▁")
        for token in tokens:
            if token not in ("<s>", "</s>"):
                runs[-1].append(token)
            elif mode != "stream":
                runs.append([])
        if mode == "sentence" or (mode == "wrapped" and not has_words):
            runs.append([])
    return [run if mode == "stream" else ["<s>", *run, "</s>"] for run in runs if run]


def count(runs, order):
    return Counter(
        tuple(run[start : start + length])
        for run in runs
        for length in range(1, order + 1)
        for start in range(len(run) - length + 1)
    )


def discounts(counts):
    n = Counter(counts)
    if n[1] and n[2] and n[3]:
        y = n[1] / (n[1] + 2 * n[2])
        found = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        if min(found) > 0:
            return [0, *found]
    return [0, 0.5, 1, 1.5]


class KneserNey:
    """Interpolated modified Kneser-Ney, as a recursion."""

    def __init__(self, runs, order):
        counts = count(runs, order)
        self.order = order
        self.words = {gram[0] for gram in counts} - {"<s>"} | {"<unk>", "</s>"}
        preceded = Counter(gram[1:] for gram in counts)
        adjusted = {
            gram: seen if len(gram) == order or gram[0] == "<s>" else preceded[gram]
            for gram, seen in counts.items()
            if gram != ("<s>",)
        }
        self.discounts = [
            discounts(seen for gram, seen in adjusted.items() if len(gram) == length + 1)
            for length in range(order)
        ]
        self.after = defaultdict(dict)
        for gram, seen in adjusted.items():
            self.after[gram[:-1]][gram[-1]] = seen

    def probability(self, word, context):
        context = tuple(context[max(0, len(context) - self.order + 1) :])
        lower = self.probability(word, context[1:]) if context else 1 / len(self.words)
        after, discount = self.after[context], self.discounts[len(context)]
        if not (total := sum(after.values())):
            return lower
        seen = after.get(word, 0)
        freed = sum(discount[min(other, 3)] for other in after.values())
        return (seen - discount[min(seen, 3)] + freed * lower) / total


class Arpa:
    """`entries` maps each n-gram to its log probability and back-off weight."""

    def __init__(self, text):
        self.entries, self.order = {}, 0
        for line in re.split(r"(?m)^\\data\\\s*$", text)[-1].split("\n"):
            fields = split(line, "whitespace")
            if heading := re.match(r"\\(\d+)-grams:", line):
                self.order = int(heading[1])
            elif self.order and len(fields) > 1:
                gram, backoff = fields[1 : self.order + 1], fields[self.order + 1 :] or [0]
                self.entries[tuple(gram)] = float(fields[0]), float(backoff[0])
        self.words = {gram[0] for gram in self.entries if len(gram) == 1}
        self.unknown = "<UNK>" if "<UNK>" in self.words else "<unk>"
        self.words |= {"<s>", "</s>", self.unknown}

    def log_probability(self, word, context):
        gram = [w if w in self.words else self.unknown for w in (*context, word)]
        gram, backoff = tuple(gram[-self.order :]), 0.0
        while gram not in self.entries and len(gram) > 1:
            backoff += self.entries.get(gram[:-1], (0, 0))[1]
            gram = gram[1:]
        return backoff + self.entries.get(gram, (-100,))[0]

    def scores(self, words):
        run = ["<s>", *words, "</s>"]
        return [self.log_probability(run[at], run[:at]) for at in range(1, len(run))]

    def score(self, words):
        return math.fsum(self.scores(words))


def ranked(model, context, prefix=""):
    """Every word but the markers, by sorting the whole distribution."""
    pairs = list(zip(model.vocabulary, model.distribution(context).tolist(), strict=True))[3:]
    return sorted((p for p in pairs if p[0].startswith(prefix)), key=lambda p: (-p[1], p[0]))
