"""`foreword generate`."""

from typing import Annotated

from typer import Argument, Option

from foreword.cli import options, output
from foreword.cli.opening import notice_starter, open_model


def generate(
    prompt: Annotated[
        list[str] | None,
        Argument(metavar="PROMPT", help="The words so far. Without any, a sentence's start."),
    ] = None,
    model_path: options.ModelPath = None,
    count: Annotated[
        int, Option("--count", "-n", metavar="N", min=1, help="How many sentences.")
    ] = 1,
    seed: Annotated[
        int | None, Option(metavar="N", min=0, help="The same seed gives the same text.")
    ] = None,
    temperature: Annotated[
        float,
        Option(metavar="T", min=0, help="Below 1 is tamer, above 1 wilder; 0 takes the best word."),
    ] = 1.0,
    top_k: Annotated[
        int | None, Option(metavar="K", min=1, help="Draw from the K likeliest words.")
    ] = None,
    top_p: Annotated[
        float,
        Option(metavar="P", min=0, max=1, help="Draw from the fewest words that hold this share."),
    ] = 1.0,
    beam: Annotated[
        int | None,
        Option(metavar="WIDTH", min=1, help="Search for the likeliest sentences; draw nothing."),
    ] = None,
    min_tokens: Annotated[
        int | None,
        Option(metavar="N", min=0, help="Add this many tokens before a sentence may end."),
    ] = None,
    max_tokens: Annotated[
        int, Option(metavar="N", min=1, help="Cut a sentence short after adding this many.")
    ] = 200,
    unknown: Annotated[bool, Option("--unknown", help="Let <unk> be drawn too.")] = False,
    as_tokens: Annotated[
        bool, Option("--tokens", help="Print only the new tokens, as the model has them.")
    ] = False,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    as_json: options.Json = False,
) -> None:
    """Write sentences by drawing each word from the model.

    \b
    Examples:
      foreword generate -m model.fw -n 5 --seed 1
      foreword generate -m model.fw "once upon" --temperature 0.8 --top-p 0.9
      foreword generate -m model.fw "thank you" --beam 10 -n 3
    """
    from foreword.tasks.generation.generate import generate_batches

    model = open_model(model_path, tokenizer, lines)
    notice_starter(model_path)
    batches = generate_batches(
        model,
        " ".join(prompt or ()),
        count,
        seed=seed,
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        beam=beam,
        min_tokens=min_tokens,
        max_tokens=max_tokens,
        unknown=unknown,
    )
    if as_json:
        output.write_json_array([sample._asdict() for sample in batch] for batch in batches)
        return
    for batch in batches:
        output.write("".join((" ".join(s.tokens) if as_tokens else s.text) + "\n" for s in batch))
