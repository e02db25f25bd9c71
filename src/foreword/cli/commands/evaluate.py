"""`foreword evaluate`."""

import dataclasses

from foreword.cli import options, output
from foreword.cli.opening import notice_starter, open_model

_LABELS = {
    "top1": "Top 1",
    "top3": "Top 3",
    "top5": "Top 5",
    "top10": "Top 10",
    "keystroke_savings": "Keystrokes saved",
}


def evaluate(
    texts: options.Texts,
    model_path: options.ModelPath = None,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Measure top-k accuracy and keystrokes saved.

    Each line is typed alone, with three suggestions on show before each character.

    \b
    Example:
      foreword evaluate -m model.fw test.txt
    """
    from foreword.tasks.suggestions import evaluation

    model = open_model(model_path, tokenizer, lines)
    result = evaluation.evaluate(model, texts, encoding=encoding or options.UTF8, errors=errors)
    notice_starter(model_path)
    if as_json:
        output.write_json(dataclasses.asdict(result))
        return
    intervals = {name: "{:.2%} to {:.2%}".format(*ends) for name, ends in result.intervals.items()}
    rows = [
        *([("", "", "95% interval")] if intervals else []),
        *(
            (label, f"{getattr(result, n):.2%}", intervals.get(n, ""))
            for n, label in _LABELS.items()
        ),
        ("Words", f"{result.words:,}", ""),
        ("Unknown words", f"{result.oov:,}", ""),
        ("Lines", f"{result.lines:,}", ""),
    ]
    output.write_table(rows, "<><")
