"""`foreword perplexity`."""

import dataclasses

from foreword.cli import options, output
from foreword.cli.opening import notice_starter, open_model


def perplexity(
    texts: options.Texts,
    model_path: options.ModelPath = None,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Measure how well a model predicts a text. Lower is better.

    Tokens include one </s> for each sentence. Blank lines add nothing.

    \b
    Example:
      foreword perplexity -m model.fw test.txt
    """
    model = open_model(model_path, tokenizer, lines)
    result = model.perplexity(texts, encoding=encoding or options.UTF8, errors=errors)
    notice_starter(model_path)
    if as_json:
        output.write_json(dataclasses.asdict(result))
        return
    rows = [
        ("Perplexity", f"{result.perplexity:.4f}"),
        ("Without unknown words", f"{result.perplexity_excluding_oov:.4f}"),
        ("Cross-entropy", f"{result.cross_entropy:.4f} bits a token"),
        ("Tokens", f"{result.tokens:,}"),
        ("Unknown words", f"{result.oov:,} ({result.oov / result.tokens:.2%})"),
        ("Sentences", f"{result.sentences:,}"),
    ]
    if result.zeros:
        rows.append(("Tokens of probability 0", f"{result.zeros:,}"))
    output.write_table(rows, "<<")
