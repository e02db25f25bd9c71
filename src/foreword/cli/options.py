"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from foreword.text.tokenizer import LineMode, TokenizerName

UTF8 = "utf-8"

_TOKENIZERS = (
    "words: raw text, case folded, without punctuation. whitespace: tokens as they stand. "
    "characters: a token each."
)
_LINE_MODES = (
    "sentence: a line break ends a sentence. wrapped: only a blank line does. stream: no sentences."
)


def text_path(name: str) -> Path:
    # An unset shell variable gives "", which Path takes for the whole current folder.
    if not name:
        raise BadParameter("the name is empty.")
    return Path(name)


Texts = Annotated[
    list[Path],
    Argument(
        metavar="TEXT",
        parser=text_path,
        help="Files, compressed or not; folders; - for standard input.",
    ),
]
Encodings = Annotated[
    list[str] | None,
    Option(
        "--encoding",
        metavar="NAME",
        help="The text's encoding, if not UTF-8. Give it once, or once for each TEXT.",
    ),
]
HeldOutEncoding = Annotated[
    str, Option("--encoding", metavar="NAME", help="The held-out text's encoding, if not UTF-8.")
]
ArpaEncoding = Annotated[
    str, Option("--encoding", metavar="NAME", help="The encoding of an ARPA file that is read.")
]
Errors = Annotated[
    Literal["strict", "replace"],
    Option("--errors", help="Stop at bytes that do not decode, or replace them."),
]

Order = Annotated[int, Option(metavar="N", min=1, help="The length of the longest n-grams.")]
Tokenizer = Annotated[TokenizerName, Option("--tokenizer", help=_TOKENIZERS)]
Lines = Annotated[LineMode, Option("--lines", help=_LINE_MODES)]
ModelTokenizer = Annotated[
    TokenizerName | None,
    Option("--tokenizer", help="Replaces the model's tokenizer, which for ARPA is whitespace."),
]
ModelLines = Annotated[
    LineMode | None,
    Option("--lines", help="Replaces the model's line mode, which for ARPA is sentence."),
]

ModelPath = Annotated[
    Path | None,
    Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A model file or an ARPA file. Without it, a small English demo model.",
    ),
]
TrainedModel = Annotated[
    Path, Option("--model", "-m", metavar="MODEL", help="A .fw file made by train.")
]
Output = Annotated[
    Path,
    Option("--output", "-o", metavar="MODEL", help="Where to save: .fw, .arpa or .arpa.gz."),
]
BlockFiles = Annotated[
    list[Path] | None,
    Option("--block", metavar="FILE", help="A file of words never to suggest. Repeatable."),
]
AllowOffensive = Annotated[bool, Option("--allow-offensive", help="Suggest offensive words too.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
