"""Where a command saves its model: checked before the work, and reported after it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import foreword
from foreword.cli import output
from foreword.errors import ForewordError, log
from foreword.text.tokenizer import Tokenizer


def is_among(path: Path, inputs: Iterable[Path]) -> bool:
    """Whether saving to `path` would replace a file that is read, under whatever name."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in inputs)


def check_destination(path: Path, texts: Iterable[Path] = ()) -> None:
    """Refuse a path where saving would fail, or would destroy something other than a model."""
    from foreword.formats.files import is_model_file, names_arpa

    if path == Path("-"):
        raise ForewordError("A model is not saved to -; name a file, such as model.fw.")
    if path.is_dir():
        raise ForewordError(f"{path} is a folder; name a file, such as {path / 'model.fw'}.")
    is_named_as_model = names_arpa(path) or path.suffix.lower() == ".fw"
    if path.exists() and not path.is_file():  # A pipe or a device.
        return
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise ForewordError(f"There is no folder {folder}; create it, or save elsewhere.")
    if not os.access(folder, os.W_OK):
        raise ForewordError(f"The folder {folder} is not writable; save elsewhere.")
    if not path.exists():
        return
    if is_among(path, texts):
        raise ForewordError(f"{path} is among the texts to read; save the model elsewhere.")
    if path.stat().st_size and not is_named_as_model and not is_model_file(path):
        raise ForewordError(
            f"{path} exists and is not a model file; choose another name, or delete it first."
        )


def check_not_among(path: Path, models: Iterable[Path], role: str) -> None:
    """Refuse to replace a model with one that has lost something of it."""
    if is_among(path, models):
        raise ForewordError(f"{path} is {role}, which could not be got back; save elsewhere.")


def save(model: "foreword.Model", path: Path) -> dict[str, Any]:
    """Save, and describe the model and its file as JSON values."""
    from foreword.formats.files import names_arpa

    model.save(path)
    is_arpa = names_arpa(path)
    if is_arpa and model.tokenizer != Tokenizer("whitespace"):
        log.warning(
            "ARPA does not record how text is read. Use %s with --tokenizer %s%s.",
            path,
            model.tokenizer.name,
            f" --lines {model.tokenizer.lines}" * (model.tokenizer.lines != "sentence"),
        )
    return {
        **model.info(),
        "path": str(path),
        "format": "arpa" if is_arpa else "foreword",
        "bytes": path.stat().st_size,
    }


def tell_saved(saved: dict[str, Any]) -> None:
    kind = "ARPA" if saved["format"] == "arpa" else "Foreword's format"
    output.tell(
        f"Saved {saved['path']} ({kind}, {output.file_size(saved['bytes'])}): "
        f"order {saved['order']}, {output.counted(saved['vocabulary'], 'word')}, "
        f"{output.counted(sum(saved['ngrams']), 'n-gram')}."
    )
