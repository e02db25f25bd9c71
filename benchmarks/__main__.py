"""Install the peers, run them and Foreword in turn, and print the tables for docs/benchmarks.md."""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    counts,
    generation,
    http_load,
    lab,
    packing,
    queries,
    shrinking,
    smoothing,
    startup,
    suggestions,
    training,
    update,
)
from benchmarks.harness import table
from benchmarks.setting import DATA, Corpus, Setting, cleaned, large_corpus

# A feature adds its rows by adding a module with `rows(setting)`.
GROUPS = {
    "training": training,
    "counts": counts,
    "lab": lab,
    "smoothing": smoothing,
    "update": update,
    "shrinking": shrinking,
    "packing": packing,
    "queries": queries,
    "startup": startup,
    "generation": generation,
    "suggestions": suggestions,
    "http": http_load,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--train", type=Path, help="UTF-8, a sentence a line (default: large)")
    parser.add_argument("--test", type=Path, help="text to score; needed with --train")
    parser.add_argument("--order", type=int, default=5, choices=range(2, 7))
    parser.add_argument("--rounds", type=int, default=3, help="each figure is a median")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--work", type=Path, help="where to put the files; the default needs 6 GB")
    options = parser.parse_args()
    if bool(options.train) != bool(options.test):
        parser.error("give both --train and --test, or neither")

    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        setting = _setting(Path(folder), options)
        for name in options.only:
            print(f"Measuring {name}...", file=sys.stderr)
            print(f"## {name}\n\n{table(list(GROUPS[name].rows(setting)))}\n", flush=True)


def _setting(work: Path, options: argparse.Namespace) -> Setting:
    train, test = (options.train, options.test) if options.train else large_corpus(work)
    large = Corpus(cleaned(train, work / "train.txt"), options.order)
    tiny = Corpus(work / "tiny.txt", options.order)
    with large.text.open("rb") as lines:
        tiny.text.write_bytes(b"".join(itertools.islice(lines, 500)))
    treebank, small = DATA / "ptb" / "ptb.train.txt", None
    if treebank.exists() and not options.train:
        small = Corpus(cleaned(treebank, work / "ptb.txt"), options.order)
    return Setting(work, large, small, tiny, cleaned(test, work / "test.txt"), options.rounds)


if __name__ == "__main__":
    main()
