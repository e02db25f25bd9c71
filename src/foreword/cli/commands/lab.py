"""`foreword lab`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Context, Option, Typer

from foreword.cli import lab_options as shared
from foreword.cli import options, output
from foreword.text.tokenizer import LineMode, TokenizerName

commands = Typer(rich_markup_mode=None)


@commands.callback(invoke_without_command=True)
def overview(context: Context) -> None:
    """Understand a corpus and choose a model.

    Several texts are shown side by side. `foreword report` puts every analysis in one page.
    """
    if context.invoked_subcommand is None:
        output.write(context.get_help() + "\n")


@commands.command()
def stats(
    texts: options.Texts,
    order: options.Order = 3,
    top: shared.Top = 50,
    test: Annotated[
        Path | None, Option(metavar="TEXT", help="Look for unseen n-grams here, not at the end.")
    ] = None,
    tokenizer: options.Tokenizer = "words",
    lines: options.Lines = "sentence",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
    csv: shared.Csv = None,
    plot: shared.Plot = None,
    table: shared.TableName = None,
) -> None:
    """Sizes, the commonest n-grams, Zipf's law, vocabulary growth and unseen n-grams.

    \b
    Example:
      foreword lab stats corpus.txt --table 2-grams --csv bigrams.csv --plot stats.png
    """
    from foreword import lab

    job = shared.Job(encoding, errors, as_json, csv, plot, table)
    read = job.open([*texts, *filter(None, [test])])
    tested = read.pop() if test else None
    analyse = partial(lab.stats, top=top, test=tested, tokenizer=tokenizer, lines=lines)
    job.show([analyse(text, order) for text in read])


@commands.command()
def entropy(
    texts: options.Texts,
    history: Annotated[
        int, Option(metavar="N", min=1, help="Condition on up to N previous tokens.")
    ] = 3,
    tokenizer: options.Tokenizer = "whitespace",
    lines: options.Lines = "stream",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
    csv: shared.Csv = None,
    plot: shared.Plot = None,
    table: shared.TableName = None,
) -> None:
    """Entropy, conditional entropy and their perplexities, for words or characters.

    \b
    Example:
      foreword lab entropy corpus.txt --tokenizer characters --history 5
    """
    from foreword import lab

    job = shared.Job(encoding, errors, as_json, csv, plot, table)
    job.show([lab.entropy(t, history, tokenizer=tokenizer, lines=lines) for t in job.open(texts)])


@commands.command()
def noise(
    texts: options.Texts,
    probabilities: Annotated[
        str | None, Option(metavar="P,P", help="By default, seven from 0.2 to 0.00001.")
    ] = None,
    replace: Annotated[
        Literal["characters", "words", "both"], Option(help="What is replaced.")
    ] = "both",
    repeats: Annotated[int, Option(metavar="N", min=1, help="Runs at each probability.")] = 10,
    seed: shared.Seed = 0,
    tokenizer: options.Tokenizer = "whitespace",
    lines: options.Lines = "stream",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
    csv: shared.Csv = None,
    plot: shared.Plot = None,
    table: shared.TableName = None,
) -> None:
    """Conditional entropy as characters, or words, are replaced at random.

    \b
    Example:
      foreword lab noise english.txt czech.txt --plot noise.png
    """
    from foreword import lab

    job = shared.Job(encoding, errors, as_json, csv, plot, table)
    settings: dict[str, Any] = {} if replace == "both" else {"replace": replace}
    if probabilities is not None:
        settings["probabilities"] = shared.listed("--probabilities", probabilities, float)
    analyse = partial(lab.noise, repeats=repeats, seed=seed, tokenizer=tokenizer, lines=lines)
    job.show([analyse(text, **settings) for text in job.open(texts)])


@commands.command()
def sweep(
    texts: options.Texts,
    order: options.Order = 3,
    heldout_size: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Tokens. By default 40,000, or a fifth if less."),
    ] = None,
    test_size: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Tokens. By default 20,000, or a tenth if less."),
    ] = None,
    unseen_history: Annotated[
        Literal["uniform", "zero"],
        Option(help="An order's estimate after an unseen history. zero does not sum to one."),
    ] = "uniform",
    tokenizer: options.Tokenizer = "whitespace",
    lines: options.Lines = "stream",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
    csv: shared.Csv = None,
    plot: shared.Plot = None,
    table: shared.TableName = None,
) -> None:
    """Interpolation weights by EM, and test cross-entropy as the top weight moves.

    \b
    Example:
      foreword lab sweep corpus.txt --plot sweep.png
    """
    from foreword import lab

    job = shared.Job(encoding, errors, as_json, csv, plot, table)
    analyse = partial(lab.sweep, unseen_history=unseen_history, tokenizer=tokenizer, lines=lines)
    job.show(
        [analyse(t, order, heldout_size=heldout_size, test_size=test_size) for t in job.open(texts)]
    )


@commands.command()
def compare(
    text: Annotated[
        Path | None, Argument(metavar="[TEXT]", help="To train on or, with -m, to rank on.")
    ] = None,
    models: Annotated[
        list[Path] | None,
        Option("--model", "-m", metavar="MODEL", help="A saved model. Give -m once for each."),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="TEXT", help="To rank on. By default, a part of TEXT.")
    ] = None,
    test: Annotated[Path | None, Option(metavar="TEXT", help="To score the winner on.")] = None,
    order: Annotated[str | None, Option(metavar="N,N", help="By default 2,3,4.")] = None,
    smoothing: Annotated[
        str | None,
        Option(
            metavar="NAME,NAME",
            help="By default modified-kneser-ney,katz,witten-bell,jelinek-mercer.",
        ),
    ] = None,
    discounts: Annotated[
        str | None, Option(metavar="D,D", help="Each is tried beside the estimated discount.")
    ] = None,
    cutoff: Annotated[
        str | None, Option(metavar="WAY,WAY", help="Any of none (the default), hide and remove.")
    ] = None,
    prune: Annotated[
        str | None, Option(metavar="N,N", help="The thresholds of --cutoff. By default 0,1.")
    ] = None,
    subsets: Annotated[
        int | None, Option(metavar="N", help="How many parts of the dev text. By default 100.")
    ] = None,
    tokenizer: Annotated[
        TokenizerName | None, Option(help="By default words, or the models' own.")
    ] = None,
    lines: Annotated[
        LineMode | None, Option(help="By default sentence, or the models' own.")
    ] = None,
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
    csv: shared.Csv = None,
    plot: shared.Plot = None,
    table: shared.TableName = None,
) -> None:
    """Rank a grid of settings, or saved models, with tests of significance.

    \b
    Examples:
      foreword lab compare train.txt --order 2,3,5 --cutoff none,hide,remove
      foreword lab compare -m old.fw -m new.fw --dev dev.txt --test test.txt
    """
    from foreword import lab

    job = shared.Job(encoding, errors, as_json, csv, plot, table)
    axes = (
        ("orders", "--order", order, int),
        ("smoothing", "--smoothing", smoothing, str),
        ("discounts", "--discounts", discounts, float),
        ("cutoffs", "--cutoff", cutoff or (prune and "none,hide,remove"), str),
        ("prune", "--prune", prune, int),
    )
    grid: dict[str, Any] = {
        key: shared.listed(flag, given, kind)
        for key, flag, given, kind in axes
        if given is not None
    }
    if models and grid:
        raise BadParameter("saved models take no options of a grid.", param_hint="--model")
    if models and bool(text) == bool(dev):
        raise BadParameter("give one text to rank the models on.", param_hint="--dev")
    if not models and not text:
        raise BadParameter("give a text to train on, or models with -m.", param_hint="TEXT")

    first, *others = job.open(list(filter(None, (text, dev, test))))
    tested = others.pop() if test else None
    if models:
        result = lab.compare_models(
            models, first, tested, subsets=subsets, tokenizer=tokenizer, lines=lines
        )
    else:
        grid |= {"tokenizer": tokenizer or "words", "lines": lines or "sentence"}
        result = lab.compare(first, others.pop() if dev else None, tested, subsets=subsets, **grid)
    job.show([result])
    if result.winner.options and not as_json:
        output.tell(f"To train the best: foreword train TEXT -o model.fw {result.winner.options}")


@commands.command()
def collocations(
    texts: options.Texts,
    min_count: Annotated[int, Option(metavar="N", min=1, help="Leave out rarer pairs.")] = 5,
    top: shared.Top = 50,
    tokenizer: options.Tokenizer = "words",
    lines: options.Lines = "sentence",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
    csv: shared.Csv = None,
    plot: shared.Plot = None,
    table: shared.TableName = None,
) -> None:
    """Pairs of words that go together, by log-likelihood ratio and by PMI.

    \b
    Example:
      foreword lab collocations corpus.txt --min-count 10 --table pmi
    """
    from foreword import lab

    job = shared.Job(encoding, errors, as_json, csv, plot, table)
    analyse = partial(lab.collocations, top=top, tokenizer=tokenizer, lines=lines)
    job.show([analyse(text, min_count) for text in job.open(texts)])
