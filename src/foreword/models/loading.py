"""`load`: a file to a model."""

from foreword.errors import ForewordError
from foreword.formats.files import is_model_file
from foreword.models.ngram import Model, map_model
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
            return map_model(path, retokenize)
    except OSError as error:
        raise ForewordError(f"Cannot read {path}: {error.strerror}. Check the path.") from error

    # Imported here because each kernel that is merely defined adds to start-up.
    from foreword.formats.arpa_reader import read_arpa

    return Model(read_arpa(TextFile(path, encoding, errors), retokenize(Tokenizer("whitespace"))))
