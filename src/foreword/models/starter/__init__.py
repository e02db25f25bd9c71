"""The starter English model: built on first use, then kept in the user's cache."""

from contextlib import suppress
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from foreword.errors import ForewordError, log
from foreword.models.ngram import Model, map_model
from foreword.runtime.folders import cache_folder
from foreword.runtime.packages import package_file
from foreword.text import offensive


def load_starter() -> Model:
    """A small English bigram model, for trying Foreword before training one."""
    words = package_file("symspellpy", "frequency_dictionary_en_82_765.txt")
    pairs = package_file("symspellpy", "frequency_bigramdictionary_en_243_342.txt")
    folder = cache_folder("starter")
    path = folder and folder / f"english-{_fingerprint(words, pairs)}.fw"
    if path:
        with suppress(OSError, ValueError, ForewordError):  # Absent, empty or damaged.
            return map_model(path, lambda tokenizer: tokenizer)

    from foreword.models.starter.estimate import estimate
    from foreword.models.starter.reading import read_counts

    log.info("Building the starter English model.")
    model = Model(estimate(read_counts(words, pairs)))
    if path:
        with suppress(ForewordError):  # A full disk costs only another build.
            model.save(path)
            # Opening a file has kernels of its own, which the next run need not then compile.
            return map_model(path, lambda tokenizer: tokenizer)
    return model


def _fingerprint(*count_files: Path) -> str:
    """Changes with the recipe and with anything that it reads."""
    recipe = [*sorted(Path(__file__).parent.glob("*.py")), Path(offensive.__file__)]
    checksum = 0
    for file in (*recipe, offensive.word_list_file(), *count_files):
        checksum = crc32(file.read_bytes(), checksum)
    return f"{checksum:08x}"
