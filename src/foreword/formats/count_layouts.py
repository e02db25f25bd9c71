"""Telling which files hold counts, and how a file lays them out."""

import re

from foreword.errors import ForewordError
from foreword.formats.count_lines import BOOKS_2, BOOKS_3, PLAIN, TABLE, Layout
from foreword.text.reading import TextFile

_SAMPLE_LINES = 40
_WEB_1T_FOLDER = re.compile(r"\dgms")
_WEB_1T_EXTRAS = re.compile(r"total|\dgm\.idx")
_BOOKS_TOTALS = re.compile(r"(googlebooks-.*)?totalcounts.*")

_NGRAM_COLUMN = re.compile(r"((n|\d|uni|bi|tri)[-_ ]?gram|word|token|term|phrase)s?")
_COUNT_COLUMN = re.compile(r"freq|frequency|(match[_ ])?counts?|occurrences|n")
_DELIMITERS = ",\t;|"


def without_indexes(files: list[TextFile]) -> list[TextFile]:
    """Leave out the totals, indexes and second copy of the words that Google's sets come with."""
    stems = {(file.path.parent, file.path.name.removesuffix(".gz")) for file in files}

    def holds_counts(file: TextFile) -> bool:
        folder, stem = file.path.parent, file.path.name.removesuffix(".gz")
        if not _WEB_1T_FOLDER.fullmatch(folder.absolute().name):
            return not _BOOKS_TOTALS.fullmatch(stem)
        is_copy = stem == "vocab_cs" and (folder, "vocab") in stems
        return not is_copy and not _WEB_1T_EXTRAS.fullmatch(stem)

    return list(filter(holds_counts, files))


def detect_layout(name: str, text: bytes) -> tuple[Layout, int]:
    """The layout of a file that starts with `text`, and how many lines come before its entries."""
    head = [line.decode() for line in text.split(b"\n", _SAMPLE_LINES)[:-1]]
    for number, line in enumerate(head, 1):
        if layout := _named_by_header(line):
            return layout, number
        if re.search(r"[\t,;]\d+$", line):  # An entry, so no header can follow.
            break
    lines = [line.rstrip() for line in head if line.strip()]

    def most_match(pattern: str) -> bool:
        return 2 * sum(bool(re.fullmatch(pattern, line)) for line in lines) > len(lines)

    if most_match(r"[^\t]+(\t\d+,\d+,\d+)+") and not most_match(r"[^\t]+\t\d{1,3}(,\d{3})+"):
        return Layout(BOOKS_3), 0
    if most_match(r"[^\t]+\t\d{4}(\t\d+){2,3}"):
        return Layout(BOOKS_2), 0
    if most_match(r'[^\t]*(\t"?\d[^\ta-df-z]*){2,}'):
        raise ForewordError(
            f"{name} has several columns of numbers. Add a first line that names its columns, "
            "with `ngram` and `count` among them."
        )
    if not most_match(r".*\s[\d,.]+"):
        for delimiter in _DELIMITERS:
            if most_match(rf'[^\t]+[{delimiter}] *"?\d+"?'):
                return Layout(TABLE, ord(delimiter)), 0
    return Layout(PLAIN), 0


def _named_by_header(line: str) -> Layout | None:
    for delimiter in _DELIMITERS:
        names = [name.strip(' "').lower() for name in line.split(delimiter)]
        ngram, count = (
            [index for index, name in enumerate(names) if pattern.fullmatch(name)]
            for pattern in (_NGRAM_COLUMN, _COUNT_COLUMN)
        )
        if ngram and count and not names[-1].isdecimal():
            return Layout(TABLE, ord(delimiter), ngram[0], count[0], len(names))
    return None
