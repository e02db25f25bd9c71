"""The table of commands, and how a command's failure becomes one line and an exit status."""

from collections.abc import Sequence
from typing import Annotated

import typer

from foreword.cli import output
from foreword.cli.commands import (
    convert,
    count,
    evaluate,
    explain,
    generate,
    info,
    lab,
    learned,
    mix,
    perplexity,
    predict,
    report,
    score,
    serve,
    shrink,
    train,
    type_lines,
    update,
)
from foreword.cli.progress import progress_bars
from foreword.errors import ForewordError

# Plain help, because importing Rich takes longer than all the rest of `--help`.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)

for command in (
    train.train,
    train.smooth,
    update.update,
    mix.mix,
    predict.predict,
    generate.generate,
    perplexity.perplexity,
    score.score,
    explain.explain,
    evaluate.evaluate,
    count.count,
    shrink.shrink,
    convert.convert,
    info.info,
    serve.serve,
    report.report,
):
    app.command()(command)
app.command("type")(type_lines.type_lines)
app.add_typer(learned.learned, name="learned")
app.add_typer(lab.commands, name="lab")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        output.write(f"foreword {version('foreword')}\n")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def foreword(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Show the version and exit."),
    ] = False,
) -> None:
    """Train n-gram language models, score text with them and predict the next word.

    \b
    Examples:
      foreword predict "looking forward"
      foreword train corpus.txt -o model.fw
      foreword perplexity -m model.fw test.txt
    """
    if context.invoked_subcommand is None:
        output.write(context.get_help() + "\n")


def run(arguments: Sequence[str] | None) -> int:
    """Run a command line (None for this process's own), and return its exit status."""
    try:
        with output.notices(), progress_bars():
            return (
                typer.main.get_command(app).main(arguments, "foreword", standalone_mode=False) or 0
            )
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "foreword")
        message = " ".join(error.format_message().split())
        stop = "" if message.endswith((".", "?")) else "."
        output.tell(f"Error: {message}{stop} See `{path} --help`.")
        return error.exit_code
    except ForewordError as error:
        output.tell(f"Error: {error}")
    except MemoryError:
        output.tell("Error: Out of memory. Use less text, a lower --order or a smaller model.")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        output.tell(f"Error: {where}{error.strerror or error}. Check the path and its permissions.")
    return 1
