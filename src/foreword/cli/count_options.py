"""The options that say what is counted, shared by `train` and `count`."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Option

from foreword.cli.options import Texts

_PADDINGS = "Start markers before a sentence. single: one. full: order - 1, as in textbooks."

TextsOrNone = Annotated[list[Path] | None, get_args(Texts)[1]]
MinCount = Annotated[
    int, Option("--min-count", metavar="N", min=1, help="Words seen less often become <unk>.")
]
VocabularySize = Annotated[
    int | None,
    Option(
        "--vocabulary-size",
        metavar="N",
        min=1,
        help="Keep the N commonest words; the rest become <unk>.",
    ),
]
Vocabulary = Annotated[
    Path | None,
    Option("--vocabulary", metavar="FILE", help="The words to know, one a line."),
]
ClosedVocabulary = Annotated[
    bool,
    Option("--closed-vocabulary", help="No <unk>: n-grams with an unknown word are left out."),
]
Padding = Annotated[Literal["single", "full"], Option("--padding", help=_PADDINGS)]
Weighted = Annotated[
    bool, Option("--weighted", help="Each line starts with how many times it counts.")
]
FromCounts = Annotated[
    bool,
    Option(
        "--from-counts",
        help="TEXT holds n-grams and their counts: SRILM, Web 1T, Google Books or CSV.",
    ),
]
