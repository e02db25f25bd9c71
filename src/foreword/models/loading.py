"""`load`: a file to a model."""

from pathlib import Path

import numpy as np

from foreword.errors import ForewordError
from foreword.formats.files import is_model_file
from foreword.models.ngram import Model, map_model
from foreword.text.events import FIRST_WORD
from foreword.text.reading import TextFile
from foreword.text.sources import PathLike, as_path
from foreword.text.tokenizer import LineMode, Tokenizer, TokenizerName


def load(
    path: PathLike,
    *,
    tokenizer: TokenizerName | None = None,
    lines: LineMode | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Model:
    """Map a model file, or read an ARPA file, compressed or not.

    `tokenizer` and `lines` replace the model's own, which for ARPA are whitespace and sentence.
    `encoding` and `errors` say how an ARPA file is decoded.
    """

    def retokenize(own: Tokenizer) -> Tokenizer:
        return Tokenizer(tokenizer or own.name, lines or own.lines)

    path = as_path(path)
    try:
        if is_model_file(path):
            model = map_model(path, retokenize)
            return _checked_for_case(model, path) if tokenizer else model
    except OSError as error:
        raise ForewordError(f"Cannot read {path}: {error.strerror}. Check the path.") from error

    # Imported here because each kernel that is merely defined adds to start-up.
    from foreword.formats.arpa_reader import read_arpa

    file = TextFile(path, encoding, errors)
    return _checked_for_case(Model(read_arpa(file, retokenize(Tokenizer("whitespace")))), path)


def _checked_for_case(model: Model, path: Path) -> Model:
    """Folded text would find next to nothing in a vocabulary that is all in capitals."""
    if model.tokenizer.name == "words":
        words = np.frombuffer(model.vocabulary.words.text, np.uint8)
        first = words[model.vocabulary.words.offsets[FIRST_WORD:-1]]
        if np.count_nonzero(first - ord("A") < 26) > 9 * np.count_nonzero(first - ord("a") < 26):
            raise ForewordError(
                f"The words of {path} are in capitals, which --tokenizer words would never "
                "match. Use --tokenizer whitespace, with text in the model's case."
            )
    return model
