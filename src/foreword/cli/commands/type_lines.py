"""`foreword type`."""

import sys
from typing import Annotated

import typer

from foreword.cli import options, output
from foreword.cli.opening import open_model
from foreword.errors import ForewordError


def type_lines(
    model_path: options.ModelPath = None,
    k: Annotated[
        int, typer.Option("-k", metavar="N", min=1, max=9, help="How many suggestions.")
    ] = 5,
    block: options.BlockFiles = None,
    allow_offensive: options.AllowOffensive = False,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
) -> None:
    """Write in the terminal, with suggestions at every keystroke.

    Tab takes a suggestion, the arrows choose another, F2 turns learning on or off and Ctrl-D ends.

    \b
    Examples:
      foreword type
      foreword type -m model.fw > letter.txt
    """
    if not (sys.stdin and sys.stdin.isatty()):
        raise ForewordError("`type` needs a terminal; from a script, use `foreword predict`.")

    from prompt_toolkit.input import create_input
    from prompt_toolkit.output import create_output

    from foreword.cli.editor import Editor
    from foreword.tasks.suggestions.draft import Draft
    from foreword.tasks.suggestions.filters import read_block_list
    from foreword.tasks.suggestions.personal.store import PersonalStore
    from foreword.tasks.suggestions.suggester import Suggester

    blocked = read_block_list(block or [])
    with PersonalStore() as store:
        suggester = Suggester(
            open_model(model_path, tokenizer, lines), store, blocked, allow_offensive
        )
        suggester.warm_up()
        screen = create_output(always_prefer_tty=True)
        for line in Editor(Draft(suggester, k), store, k, create_input(), screen).lines():
            if not sys.stdout.isatty():
                output.write(line + "\n")
