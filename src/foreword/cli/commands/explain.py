"""`foreword explain`."""

import dataclasses
from typing import Annotated

from typer import Argument, BadParameter, Option

import foreword
from foreword.cli import options, output
from foreword.cli.opening import notice_starter, open_model


def explain(
    text: Annotated[
        list[str] | None,
        Argument(metavar="TEXT", help="A sentence; or, with --word or --table, the context."),
    ] = None,
    model_path: options.ModelPath = None,
    word: Annotated[
        str | None, Option("--word", "-w", metavar="WORD", help="Explain this word after TEXT.")
    ] = None,
    mid_sentence: Annotated[
        bool, Option("--mid-sentence", help="With --word: TEXT does not open a sentence.")
    ] = False,
    table: Annotated[
        str | None,
        Option(metavar="WORDS", help="Tabulate counts and probabilities of each after each."),
    ] = None,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    as_json: options.Json = False,
) -> None:
    """Show the counts, discounts and weights behind a probability.

    \b
    Examples:
      foreword explain -m model.fw "I am Sam"
      foreword explain -m model.fw "I am" --word Sam
      foreword explain -m model.fw --table "i want to eat"
    """
    if word is not None and table is not None:
        raise BadParameter("it cannot go with --word.", param_hint="--table")
    if mid_sentence and word is None:
        raise BadParameter("it needs --word.", param_hint="--mid-sentence")
    if not text and word is None and table is None:
        raise BadParameter("give a sentence, --word or --table.", param_hint="TEXT")
    model, context = open_model(model_path, tokenizer, lines), " ".join(text or ())
    notice_starter(model_path)
    result: foreword.Tables | foreword.Explanation | foreword.SentenceExplanation
    if table is not None:
        result = foreword.tabulate(model, table, context)
    elif word is not None:
        result = foreword.explain(model, context, word=word, sentence_start=not mid_sentence)
    else:
        result = foreword.explain(model, context)
    if as_json:
        output.write_json(dataclasses.asdict(result))
    else:
        output.write(f"{result}\n")
