"""Every estimator as its textbook recursion over dictionaries."""

import functools
import math
import statistics
from collections import Counter, defaultdict

import naive


def one_discount(counts):
    n = Counter(counts)
    return [0, n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5]


def katz(counts):
    """A function from a count to the discounted count."""
    n = Counter(counts)
    k = max((r for r in range(1, 8) if n[r + 1]), default=0)

    def discounted(r):
        if r > k or not n[1] or (k + 1) * n[k + 1] == n[1]:
            return r
        ratio, m = (r + 1) * n[r + 1] / (r * n[r]), (k + 1) * n[k + 1] / n[1]
        d = (ratio - m) / (1 - m)
        return r * d if ratio <= 1 and 0 < d < 1 else r

    return discounted


def simple_good_turing(counts):
    """r* for each count r, or None."""
    n = Counter(counts)
    if len(seen := sorted(n)) < 2:
        return None
    fenced = [0, *seen, 2 * seen[-1] - seen[-2]]
    z = [math.log(2 * n[r] / (t - q)) for q, r, t in zip(fenced, seen, fenced[2:], strict=False)]
    slope = statistics.linear_regression(list(map(math.log, seen)), z).slope
    if slope > -1 - 1e-6:
        return None
    adjusted, trusted = {}, True
    for r in seen:
        line, turing = (r + 1) ** (slope + 1) / r**slope, (r + 1) * n[r + 1] / n[r]
        variance = (r + 1) ** 2 * n[r + 1] / n[r] ** 2 * (1 + n[r + 1] / n[r])
        trusted = trusted and 0 < turing < r and abs(turing - line) > 1.96 * math.sqrt(variance)
        adjusted[r] = turing if trusted else line
    return adjusted


class Oracle:
    """`parameters` are as `info` reports them. Only given and fitted ones are read."""

    def __init__(self, runs, order, name, parameters, prune=(), cutoff="hide", padding="single"):
        self.order, self.name, self.parameters = order, name, parameters
        self.pad = ["<s>"] * (order - 2) * (padding == "full" and name != "linear-interpolation")
        self.words = {word for run in runs for word in run} - {"<s>"} | {"<unk>", "</s>"}
        counts = naive.count([self.pad + run for run in runs], order)
        counts = {gram: seen for gram, seen in counts.items() if gram[-1] != "<s>"}

        def is_rare(gram):
            length = len(gram) - max(gram.count("<s>") - 1, 0)
            return bool(prune) and counts[gram] <= prune[length - 1]

        self.hidden = set(filter(is_rare, counts))
        if cutoff == "remove":
            counts = {gram: seen for gram, seen in counts.items() if gram not in self.hidden}
        if "kneser-ney" in name:
            preceded = Counter(gram[1:] for gram in counts)
            counts = {
                gram: seen
                if len(gram) == order or (gram[0] == "<s>" and not self.pad)
                else preceded[gram]
                for gram, seen in counts.items()
            }
        self.after = defaultdict(dict)
        for gram, seen in counts.items():
            if seen:
                self.after[gram[:-1]][gram[-1]] = seen
        self.by_order = [
            [seen for gram, seen in counts.items() if len(gram) == length + 1 and seen]
            for length in range(order)
        ]
        self.own = functools.cache(self._own)
        self.recursion = functools.cache(self._recursion)

    def distribution(self, context):
        if context[:1] == ("<s>",):
            context = (*self.pad, *context)
        context = context[max(0, len(context) - self.order + 1) :]
        if self.name in ("laplace", "add-k"):
            return self._additive(context)
        if self.name == "linear-interpolation":
            return self._flat(context)
        return self.recursion(context)

    def _own(self, context):
        """The probability that each visible successor keeps for itself."""
        name, after, level = self.name, self.after[context], len(context)
        total, counts = sum(after.values()), self.by_order[level]
        kept = {w: seen for w, seen in after.items() if (*context, w) not in self.hidden}
        if "kneser-ney" in name or "absolute" in name:
            table = (naive.discounts if "modified" in name else one_discount)(counts)
            table = [0, *self.parameters["given"]] if "given" in self.parameters else table
            kept = {w: seen - table[min(seen, len(table) - 1)] for w, seen in kept.items()}
        elif "witten-bell" in name:
            total += len(after)
        elif name == "katz":
            discounted = katz(counts)
            kept = {w: discounted(seen) for w, seen in kept.items()}
            total += sum(kept.values()) == total
        elif name == "good-turing":
            adjusted = simple_good_turing(counts)
            kept = {w: adjusted[seen] if adjusted else seen - 0.5 for w, seen in kept.items()}
            if adjusted and not context:
                total = sum(kept.values()) / (1 - max(counts.count(1), 1) / total)
        elif name == "jelinek-mercer" and total:
            row = self.parameters["weights"][level]
            weight = row[min(total.bit_length(), len(row)) - 1]
            kept = {w: weight * seen for w, seen in kept.items()}
        return {w: seen / total for w, seen in kept.items() if seen}

    def _recursion(self, context):
        own = self.own(context)
        if self.name == "stupid-backoff":
            once = dict.fromkeys(self.words, 1 / sum(self.after[()].values()))
            lower = self.recursion(context[1:]) if context else once
            factor = self.parameters["factors"][len(context)]
            return {w: own.get(w) or factor * lower[w] for w in self.words}
        uniform = dict.fromkeys(self.words, 1 / len(self.words))
        lower = self.recursion(context[1:]) if context else uniform
        spare = round(1 - math.fsum(own.values()), 14)
        unseen = sum(lower[w] for w in self.words - own.keys())
        if unseen and (self.name in ("katz", "good-turing") or self.name.endswith("-backoff")):
            return {w: own.get(w) or spare * lower[w] / unseen for w in self.words}
        return {w: own.get(w, 0) + spare * lower[w] for w in self.words}

    def _additive(self, context):
        is_whole = len(context) == self.order - 1 or context[:1] == ("<s>",)
        after, k = self.after[context] if is_whole else {}, self.parameters.get("k", 1)
        kept = {w: seen for w, seen in after.items() if (*context, w) not in self.hidden}
        added = k + (sum(after.values()) - sum(kept.values())) / len(self.words)
        total = sum(after.values()) + k * len(self.words)
        return {w: (kept.get(w, 0) + added) / total for w in self.words}

    def _flat(self, context):
        uniform, *weights = self.parameters["weights"]
        mixed = dict.fromkeys(self.words, uniform / len(self.words))
        for length, weight in enumerate(weights):
            own = self.own(context[max(0, len(context) - length) :])
            spare = (1 - sum(own.values())) / len(self.words)
            for word in mixed:
                mixed[word] += weight * (own.get(word, 0) + spare)
        return mixed
