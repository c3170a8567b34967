"""The commands, in the order of the help. Each loads its public function and its printing only when it runs."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import turnjudge
from turnjudge.cli.demo import demo
from turnjudge.cli.loading import load
from turnjudge.errors import log
from turnjudge.jobs import options as o

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(demo)
TurnTable = Annotated[Path, Argument(help="A turn table, such as the one that `extract` writes.")]
ModelOption = Annotated[str, Option(help="A model from `train`, `starter` or `starter-neural`.")]
AsJson = Annotated[bool, Option("--json", help="Print the results as JSON.")]
TABLE, MODEL, SCORES = Path(o.DEFAULT_TABLE), Path(o.DEFAULT_MODEL), Path(o.DEFAULT_SCORES)


def command(options: type) -> Callable[[Callable[..., None]], None]:
    """Register a command, whose `**options` are those of its public function."""
    declared, keywords = o.declared(options), {}
    for name, (kind, own) in declared.items():
        flag = own.flag or f"--{name.replace('_', '-')}"
        option = Option(flag, help=own.help, metavar=own.metavar, min=own.least)
        keywords[name] = (
            (Annotated[own.cli | None, option], None) if own.cli else (Annotated[kind, option], own.default)
        )

    def register(function: Callable[..., None]) -> None:
        def run(**values: Any) -> None:
            given = {name: value for name, value in values.items() if value is not None}
            parsed = {
                name: own.parse(given[name]) for name, (_, own) in declared.items() if own.parse and name in given
            }
            load(function.__name__)
            function(**given | parsed)

        run.__signature__, run.__annotations__ = o.with_keywords(function, keywords), {}  # type: ignore[attr-defined]
        app.command(function.__name__.replace("_", "-"), help=function.__doc__)(run)

    return register


@command(o.TrainOptions)
def train(
    source: Annotated[str, Argument(metavar="[TABLE_OR_AUDIO]", help="A turn table, or recordings.")] = o.DEFAULT_TABLE,
    output: Annotated[Path, Option("--output", "-o", help="The model to write.")] = MODEL,
    **options: Any,
) -> None:
    """Fit a model to your ratings, save it, and say how good it is on held-out speakers."""
    problems: list[dict[str, str]] = []
    model = turnjudge.train(source, output=output, on_problem=problems.append, **options)
    print(f"{model.description} {model.alert.summary}".strip())
    log.info("Wrote %s.", output)
    raise Exit(1 if problems else 0)


@command(o.ScoreOptions)
def score(
    source: Annotated[str, Argument(metavar="AUDIO_OR_TABLE", help="Recordings (file, folder or URL), or a table.")],
    model: ModelOption = o.DEFAULT_MODEL,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the tables and the report.")] = SCORES,
    **options: Any,
) -> None:
    """Judge every customer turn and every call, and write the tables and the report."""
    from turnjudge.cli.printing import print_scores

    print_scores(scores := turnjudge.score(source, model, output=output, **options))
    log.info("Open %s. The tables are beside it.", output / "report.html")
    raise Exit(1 if len(scores.problems) else 0)


@command(o.CompareOptions)
def compare(
    scores: Annotated[Path, Argument(help="The folder that `score` wrote.")] = SCORES,
    fail_if_worse: Annotated[bool, Option("--fail-if-worse", help="End with status 3 if a group is worse.")] = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Set groups or periods of scored calls side by side, or list what changed in the latest week."""
    from turnjudge.cli.compare_printing import print_comparison

    (_print_json if as_json else print_comparison)(comparison := turnjudge.compare(scores, **options))
    raise Exit(3 if fail_if_worse and comparison.worse else 0)


@command(o.ServeOptions)
def serve(model: ModelOption = o.DEFAULT_MODEL, **options: Any) -> None:
    """Judge live calls from Twilio or over a plain WebSocket, and print their events as JSON lines."""
    turnjudge.serve(model, **options)


@command(o.ReplayOptions)
def replay(
    audio: Annotated[Path, Argument(help="One recording.")],
    model: ModelOption = o.DEFAULT_MODEL,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Play a recording as a live call, and show each judgment and alert with the time at which it would come."""
    from turnjudge.cli.live_printing import in_words

    for seconds, event in turnjudge.replay(audio, model, **options):
        print(event.to_json(audio.stem) if as_json else in_words(seconds, event))


@command(o.ExtractOptions)
def extract(
    audio: Annotated[str, Argument(help="A recording, or a folder that is searched recursively; also as a URL.")],
    output: Annotated[Path, Option("--output", "-o", help="The table: .csv, .tsv, .parquet, .arff, .jsonl.")] = TABLE,
    **options: Any,
) -> None:
    """Write the turn table, with acoustic features on the customer's rows."""
    table = turnjudge.extract(audio, output=output, return_rows=False, **options)
    log.info("Wrote %s.", output)
    raise Exit(1 if table.attrs["problems"] else 0)


@command(o.LosoOptions)
def loso_eval(table: TurnTable = TABLE, as_json: AsJson = False, **options: Any) -> None:
    """Evaluate every model that the table allows, leaving one speaker out at a time."""
    from turnjudge.cli.evaluation_printing import print_evaluation

    (_print_json if as_json else print_evaluation)(turnjudge.loso_eval(table, **options))


@command(o.RankOptions)
def rank(
    table: TurnTable = TABLE,
    top: Annotated[int | None, Option(min=1, help="Show only this many features.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Order the features by squared SVM weight, with the class that higher values speak for."""
    from turnjudge.cli.evaluation_printing import print_ranking

    ranking = turnjudge.rank(table, **options).iloc[:top]
    if as_json:
        print(ranking.to_json(orient="records", indent=2))
    else:
        print_ranking(ranking)


@command(o.HMMOptions)
def hmm_eval(
    table: Annotated[Path, Argument(help="A turn table with acts, overall ratings and some turn ratings.")],
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Rerun the rating-HMM paper's experiment: predict turn ratings from overall ratings alone."""
    from turnjudge.cli.hmm_printing import print_dimensions

    (_print_json if as_json else print_dimensions)(turnjudge.hmm_eval(table, **options))


@app.command()
def show(
    model: Annotated[str, Argument(help="A model from `train`, `starter` or `starter-neural`.")] = o.DEFAULT_MODEL,
    picture: Annotated[Path | None, Option("--output", "-o", help="Also draw it: .svg, .png or .pdf.")] = None,
) -> None:
    """Show a model's states and transitions, and which acts go with unhappy callers."""
    from turnjudge.cli.hmm_printing import print_view

    print_view(turnjudge.show_model(model, picture=picture))
    if picture:
        log.info("Wrote %s.", picture)


def _print_json(evaluation: Any) -> None:
    print(json.dumps(evaluation.to_dict(), indent=2, allow_nan=False))


def _version(asked: bool) -> None:
    if asked:
        print(f"turnjudge {turnjudge.__version__}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """Find which calls went wrong, and at which turn. Start with `turnjudge demo`."""
