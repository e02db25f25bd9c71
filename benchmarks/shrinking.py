"""Pruning's speed and a phone-sized model. Run by itself, it draws and tabulates docs/shrink.md.

python -m benchmarks.shrinking docs/shrink.png
"""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import foreword
from benchmarks.harness import FOREWORD, Row, duration, in_turn, timed, within, writing
from benchmarks.setting import DATA, Setting
from foreword.models.yardstick import Yardstick

SWIFTKEY = DATA / "swiftkey"
SIZES_MB = (0.1, 0.25, 0.6, 1.4, 3.5, 10)
NGRAMS = (160_000, 510_000, 2_600_000)
WAYS = {
    "`robust`": {},
    "`robust --no-reestimate`": {"reestimate": False},
    "`entropy --reestimate`": {"method": "entropy", "reestimate": True},
    "`entropy`": {"method": "entropy"},
    "`weighted-difference`": {"method": "weighted-difference"},
}


def rows(setting: Setting) -> Iterator[Row]:
    def pruning(method: str) -> float:
        small, options = setting.work / "pruned.fw", ("--threshold", 1e-7, "--method", method)
        command = FOREWORD, "shrink", "-m", setting.large.model, "-o", small, *options
        return writing(small, *command).seconds

    methods = "entropy", "robust"
    measures = (partial(pruning, method) for method in methods)
    training, *times = in_turn(setting.rounds, lambda: setting.large.train().seconds, *measures)
    for method, seconds in zip(methods, times, strict=True):
        job, ratio = f"`shrink --threshold 1e-7 --method {method}`", seconds / training
        peer = f"{duration(training)} (training)"
        yield Row(job, duration(seconds), peer, f"{ratio:.2f}", "≤ 2", ratio <= 2)
    if SWIFTKEY.is_dir():
        yield from _phone_rows()


def _swiftkey() -> foreword.Model:
    return foreword.train(SWIFTKEY / "train.tok", tokenizer="whitespace")


def _phone_rows() -> Iterator[Row]:
    small, test = foreword.shrink(_swiftkey(), size="1.4MB"), SWIFTKEY / "test.tok"
    top3 = foreword.evaluate(small, test).top3
    yield Row("Top 3 of SwiftKey in 1.4 MB", f"{top3:.2%}", "", "", "≥ 22.7%", top3 >= 0.227)
    lines = [line.split() for line in test.read_text("utf-8").split("\n")[:200]]
    contexts = [" ".join(words[:at]) for words in lines for at in range(len(words))]
    median = statistics.median(timed(partial(small.predict, text))() for text in contexts)
    yield within("Its `predict`, median", median, 100e-6)


def main(picture: Path) -> None:
    model, text = _swiftkey(), SWIFTKEY / "dev.tok"
    yardstick = Yardstick(model, text)

    def figures(small: foreword.Model) -> tuple[float, float]:
        return yardstick.perplexity(small), 100 * foreword.evaluate(small, text).top3

    whole, points = figures(model), []
    print("Unpruned: {:.1f}, {:.2f}%".format(*whole))
    for size in SIZES_MB:
        small = foreword.shrink(model, size=f"{size}MB")
        points.append(figures(small))
        cells = len(small.vocabulary), sum(small.ngrams), small.info()["bits"], *points[-1]
        print("| {} MB | {:,} | {:,} | {} | {:.0f} | {:.2f}% |".format(size, *cells), flush=True)
    _draw(points, whole, picture)
    for name, way in WAYS.items():
        results = (figures(foreword.shrink(model, ngrams=number, **way)) for number in NGRAMS)
        print(f"| {name} |", *("{:.0f}, {:.2f}% |".format(*pair) for pair in results), flush=True)


def _draw(points: list[tuple[float, float]], whole: tuple[float, float], picture: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    titles = "Perplexity (lower is better)", "Next word among the top 3 (%)"
    columns = zip(*points, strict=True)
    for axes, title, values, limit in zip(
        figure.subplots(1, 2), titles, columns, whole, strict=True
    ):
        axes.semilogx(SIZES_MB, values, "o-", label="shrink --size")
        axes.axhline(limit, color="grey", linestyle="--", label="Unpruned")
        axes.set_xticks(SIZES_MB, map(str, SIZES_MB))
        axes.minorticks_off()
        axes.set(title=title, xlabel="File size (MB)")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False)
    figure.savefig(picture)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
