"""`foreword serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from foreword.cli import options, output
from foreword.cli.opening import open_model, open_starter

DEFAULT_PORT = 8765


def serve(
    model_paths: Annotated[
        list[Path] | None,
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A model to offer; repeat it for several. Without it, a small English demo model.",
        ),
    ] = None,
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = DEFAULT_PORT,
    host: Annotated[
        str,
        Option("--host", metavar="ADDRESS", help="Any but a loopback address implies --shared."),
    ] = "127.0.0.1",
    open_browser: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
    shared: Annotated[
        bool, Option("--shared", help="For several people: no personal words and no uploads.")
    ] = False,
    origins: Annotated[
        list[str] | None,
        Option(
            "--allow-origin",
            metavar="ORIGIN",
            help="A site that may use the models, such as http://localhost:3000. Repeatable.",
        ),
    ] = None,
    hosts: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME", help="Another name of this server. Repeatable."),
    ] = None,
    block: options.BlockFiles = None,
    allow_offensive: options.AllowOffensive = False,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
) -> None:
    """Run the typing app for a browser, and its JSON API.

    \b
    Examples:
      foreword serve --open
      foreword serve -m mail.fw -m novels.fw --port 9000
    """
    from foreword.tasks.suggestions.filters import read_block_list
    from foreword.web import server
    from foreword.web.access import Access
    from foreword.web.app import Site

    with server.listen(host, port) as listener:
        access = Access(listener.getsockname()[0], origins or (), hosts or ())
        blocked = read_block_list(block or [])
        models = [(path.name, open_model(path, tokenizer, lines)) for path in model_paths or ()]
        site = Site(
            models or [("starter", open_starter(tokenizer, lines))],
            access,
            shared=shared,
            block=blocked,
            allow_offensive=allow_offensive,
        )
        url = server.url_of(listener)

        def announce() -> None:
            if not site.is_personal:
                output.tell(
                    "Personal words and uploads are off. Whoever reaches this server can query "
                    "its models, which can reveal their training text."
                )
            output.write(f"Foreword is ready at {url} (Ctrl-C stops it)\n")
            if open_browser:
                server.open_in_browser(url)

        server.serve(site, listener, announce)
