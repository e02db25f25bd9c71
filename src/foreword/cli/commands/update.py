"""`foreword update`."""

import time

from foreword.cli import options, output, saving
from foreword.cli.opening import open_model


def update(
    texts: options.Texts,
    model_path: options.TrainedModel,
    destination: options.Output,
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Add text to a model, as if it had been trained on it too.

    -o may name the model itself.

    \b
    Example:
      foreword update -m model.fw today.txt -o model.fw
    """
    from foreword.text.sources import text_files

    started, encodings = time.perf_counter(), encoding or options.UTF8
    saving.check_destination(destination, [file.path for file in text_files(texts, encodings)])
    old = open_model(model_path, None, None)
    saved = saving.save(old.update(texts, encoding=encodings, errors=errors), destination)
    added, seconds = saved["tokens"] - old.info()["tokens"], time.perf_counter() - started
    if as_json:
        output.write_json({**saved, "added_tokens": added, "seconds": round(seconds, 3)})
        return
    output.tell(f"Added {output.counted(added, 'token')} in {seconds:.1f} s.")
    saving.tell_saved(saved)
