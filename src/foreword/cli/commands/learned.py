"""`foreword learned`."""

from typing import Annotated

import typer

import foreword
from foreword.cli import options, output

learned = typer.Typer(rich_markup_mode=None)


@learned.callback(invoke_without_command=True)
def status(context: typer.Context) -> None:
    """Manage personal learning and the words it has learned.

    Without a command, it says whether learning is on and where the words are kept.

    \b
    Examples:
      foreword learned on
      foreword learned import letters/
      foreword learned forget Zoë
    """
    if context.invoked_subcommand is None:
        with foreword.PersonalStore() as store:
            rows = [
                ("Learning", "on" if store.enabled else "off"),
                ("Words", f"{len(store.words()):,}"),
                ("File", str(store.path)),
            ]
        output.write_table(rows, "<<")


@learned.command()
def on() -> None:
    """Learn from what you write in `type` and `serve`, and suggest it."""
    foreword.PersonalStore().enabled = True
    output.tell("Learning is on.")


@learned.command()
def off() -> None:
    """Stop learning, and stop suggesting what was learned. It is kept."""
    foreword.PersonalStore().enabled = False
    output.tell("Learning is off. To erase what was learned, run `foreword learned forget --all`.")


@learned.command("list")
def list_words(
    k: Annotated[
        int | None, typer.Option("-k", metavar="N", min=1, help="Only the most frequent N.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the learned words with their counts, most frequent first."""
    words = foreword.PersonalStore().words(k)
    if as_json:
        output.write_json([{"word": word, "count": count} for word, count in words])
    elif words:
        output.write_table([(word, str(count)) for word, count in words], "<>")
    else:
        output.tell("Nothing has been learned.")


@learned.command("import")
def import_texts(
    texts: options.Texts,
    lines: options.Lines = "sentence",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
) -> None:
    """Learn from texts, or from an export. All of them are learned, or none."""
    with foreword.PersonalStore() as store:
        count = store.learn_files(
            texts, lines=lines, encoding=encoding or options.UTF8, errors=errors
        )
    output.tell(f"Learned {output.counted(count, 'word')}.")


@learned.command()
def export() -> None:
    """Print every learned word, pair and triple with its count. `import` reads it back."""
    output.write(foreword.PersonalStore().export())


@learned.command()
def forget(
    words: Annotated[list[str] | None, typer.Argument(metavar="WORD")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Forget every word.")] = False,
) -> None:
    """Erase words from the file, with all that was learned about them."""
    if everything == bool(words):
        raise typer.BadParameter("name some words, or pass --all alone.")
    store = foreword.PersonalStore()
    count = store.forget("\n".join(words)) if words else store.forget_all()
    output.tell(f"Forgot {output.counted(count, 'word')}.")
