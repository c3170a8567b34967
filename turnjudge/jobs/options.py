"""The options of the public functions and of their commands, each declared once. Nothing heavy is imported."""

import inspect
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from numbers import Real
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    TypedDict,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from turnjudge import choices
from turnjudge.arguments import check_type
from turnjudge.errors import TurnjudgeError
from turnjudge.limits import MOST_LIVE_CALLS, REPORT_AUDIO_MB

if TYPE_CHECKING:
    from turnjudge.corpus.ratings import Sheets
    from turnjudge.formats.options import Answers, ColumnMap, Labels
    from turnjudge.formats.tables.typed import Table

F = TypeVar("F", bound=Callable[..., object])
Place = str | os.PathLike[str]
DEFAULT_TABLE, DEFAULT_MODEL, DEFAULT_SCORES = "features/turns.csv", "model.json", "scores"


@dataclass(frozen=True)
class Option:
    help: str
    default: object = None
    cli: Any = None  # its type on the command line, if that is another
    metavar: str | None = None
    flag: str = ""  # if that is not its name
    least: int | None = None
    parse: Callable[[Any], object] | None = None  # from what the command line gives


def _pairs(texts: list[str]) -> dict[str, str]:
    if wrong := [text for text in texts if "=" not in text]:
        raise TurnjudgeError(f"--column {wrong[0]}: is not NAME=HEADER, such as call_rating=Q3.")
    return dict(text.split("=", 1) for text in texts)


def _wanted(texts: list[str]) -> dict[str, list[str]]:
    if wrong := [text for text in texts if "=" not in text]:
        raise TurnjudgeError(f"--where {wrong[0]}: is not COLUMN=VALUE, such as queue=billing.")
    pairs = [text.split("=", 1) for text in texts]
    return {column: [value for own, value in pairs if own == column] for column, _ in pairs}


class Reading(TypedDict, total=False):
    ratings: Annotated[
        "Sheets | None", Option("A sheet with a row a call. Repeat it, or give a folder.", cli=list[Path])
    ]
    columns: Annotated[
        "ColumnMap",
        Option("Read your column HEADER as NAME.", None, list[str], "NAME=HEADER", "--column", parse=_pairs),
    ]
    answers: Annotated[
        "Answers", Option("Worded ratings, unless they are common English ones.", None, str, "WORST,BEST")
    ]
    encoding: Annotated[str | None, Option("Of text that is not Unicode, such as gbk or cp1253.", metavar="NAME")]


class Classes(TypedDict, total=False):
    dissatisfied: Annotated[
        "Labels", Option("Your own labels that mean dissatisfied.", None, list[str], "A,B", parse=",".join)
    ]
    satisfied: Annotated[
        "Labels", Option("Those that mean satisfied. Any others are left out.", None, list[str], "C,D", parse=",".join)
    ]


class Workers(TypedDict, total=False):
    jobs: Annotated[int | None, Option("Worker processes. Default: all usable cores.", least=1)]


class Engine(TypedDict, total=False):
    engine: Annotated[choices.EngineName, Option("What computes the contours.", choices.DEFAULT_ENGINE)]


class Audio(Reading, Classes, Workers, Engine, total=False):
    turns: Annotated[
        "Table | None", Option("A turn table or transcript. Default: the folder's, else found turns.", cli=Path)
    ]
    customer: Annotated[str | None, Option("left, right, only, first, second, in, out, or a name.", metavar="WHO")]
    from_path: Annotated[
        str | None, Option("Take columns from each file's path: '{label}/{speaker}_*'.", metavar="PATTERN")
    ]
    transcribe: Annotated[
        bool | None,
        Option("Give turns their words. Default: if the model was trained so.", flag="--transcribe/--no-transcribe"),
    ]
    language: Annotated[str | None, Option("To transcribe: en, de and so on. Default: auto, per call.", metavar="CODE")]
    recogniser: Annotated[str | None, Option("To transcribe: a Whisper model's name or folder.", metavar="NAME")]
    trust_customer: Annotated[bool, Option("Do not refuse a call whose customer talks like an agent.", False)]
    keep_numbers: Annotated[bool, Option("Do not mask long numbers and e-mail addresses.", False)]
    scheduler: Annotated[str | None, Option("Work on this Dask cluster: tcp://host:8786.", metavar="ADDRESS")]


class Measuring(Engine, total=False):
    band: Annotated[choices.BandChoice, Option("auto is wide only if all the audio is.", "auto")]
    encoder: Annotated[str | None, Option("For --features neural: a Whisper model's name or folder.", metavar="NAME")]


class RatingScale(TypedDict, total=False):
    scale: Annotated[tuple[float, float] | None, Option("The ratings' scale, if not 1 to 5.", metavar="LOW HIGH")]
    cut: Annotated[float | None, Option("This rating or less is dissatisfied. Default: the scale's middle.")]


class Learning(RatingScale, total=False):
    learn_from: Annotated[choices.LearnFrom, Option("Turn labels, call ratings, or all there is.", "both")]
    words: Annotated[choices.WordsName, Option("neural adds a pretrained text encoder.", "basic")]
    topology: Annotated[choices.Topology, Option("The rating HMM's shape.", "anchored")]
    turn_scale: Annotated[tuple[float, float] | None, Option("The turn ratings', if another.", metavar="LOW HIGH")]
    turn_cut: Annotated[float | None, Option("The turn ratings' cut, if it is another.")]
    dissatisfied_share: Annotated[float | None, Option("Of turns, without labels. Default: estimated from ratings.")]


class MeasureOptions(Measuring, total=False):
    features: Annotated[choices.FeatureSetName, Option("Which features to measure.", "paper")]


class ExtractOptions(Audio, MeasureOptions, total=False):
    pass


class TrainOptions(Audio, Measuring, Learning, total=False):
    features: Annotated[choices.FeatureSetName, Option("Which features to learn from.", "extended")]
    corrections: Annotated["Table | None", Option("Marks that were downloaded from the report.", cli=Path)]
    recipe: Annotated[choices.RecipeName, Option("paper is Engelbrecht's classifier alone.", "combined")]


class ScoreOptions(Audio, total=False):
    causal: Annotated[bool, Option("Judge each turn only by what came before it.", False)]
    annotations: Annotated[choices.AnnotationKind | None, Option("Also write files that open beside the audio.")]
    private: Annotated[bool, Option("Leave out audio, words, callers' ids and your own columns.", False)]
    keep: Annotated["str | Sequence[str]", Option("With --private: columns that stay.", (), list[str], parse=",".join)]
    forget_missing: Annotated[bool, Option("Drop the results of recordings that are gone.", False)]
    audio_mb: Annotated[float, Option("Megabytes of the worst calls' audio in the report.", REPORT_AUDIO_MB, least=0)]


class Evaluating(Reading, Workers, total=False):
    predictions: Annotated[Place | None, Option("Write the held-out predictions to this table.", cli=Path)]


class LosoOptions(Evaluating, Classes, Learning, total=False):
    folds: Annotated[int | None, Option("Use this many grouped folds, not one for each speaker.")]
    report: Annotated[Place | None, Option("Also write the results as a web page, with charts.", cli=Path)]
    causal: Annotated[bool, Option("Judge each held-out turn only by what came before it.", False)]
    use: Annotated[
        "str | Sequence[str]",
        Option("Only these features: 'pitch_*,f1_*', or all but '!mfcc*'.", (), list[str], "PATTERNS", parse=",".join),
    ]
    test: Annotated["Table | None", Option("Learn from the whole table, and evaluate on this one.", cli=Path)]
    versus: Annotated["Table | None", Option("Compare with this table of the same turns, on the same folds.", cli=Path)]


class RankOptions(Reading, Classes, RatingScale, total=False):
    pass


class HMMOptions(Evaluating, RatingScale, total=False):
    rating: Annotated[
        "str | Sequence[str]", Option("Turn ratings to predict; repeatable.", "rating", list[str], "COLUMN")
    ]
    call_rating: Annotated["str | Sequence[str]", Option("One for each --rating.", "call_rating", list[str], "COLUMN")]
    models: Annotated[
        "str | Sequence[str]",
        Option(
            f"Run only these: {', '.join(choices.RATING_MODELS)}.", choices.RATING_MODELS, list[str], "NAME", "--model"
        ),
    ]
    folds: Annotated[int, Option("Folds over the dialogues that have turn ratings.", 10)]
    seed: Annotated[int, Option("Of the folds, the random starts and the random baseline.", 0)]


class CompareOptions(TypedDict, total=False):
    by: Annotated[str | None, Option("Its values make the groups. Default: the latest week.", metavar="COLUMN")]
    where: Annotated[
        dict[str, object] | None,
        Option("Only these calls; repeatable. FROM..TO is a range.", None, list[str], "COLUMN=VALUE", parse=_wanted),
    ]
    baseline: Annotated[object, Option("The group that the others are set against.", None, str, "VALUE")]
    of: Annotated[choices.OutcomeName, Option("What to compare.", "rating")]
    per: Annotated[choices.GroupingName | None, Option("How dates or numbers are grouped.")]
    split: Annotated[object, Option("Make two groups: before this value, and from it on.", None, str, "VALUE")]
    date: Annotated[str | None, Option("Without --by: the calls' dates, if there are several.", metavar="COLUMN")]
    trust_model: Annotated[bool, Option("Let the model's opinion alone fail a release.", False)]


class Alerting(TypedDict, total=False):
    alert_threshold: Annotated[
        float | None, Option("The weight of a run that raises an alert. Default: the model's.", least=0)
    ]


class ServeOptions(Alerting, total=False):
    customer: Annotated[choices.TrackName | None, Option("The customer's track in Twilio's streams.")]
    host: Annotated[str, Option("The address to listen on. Any other needs a secret.", "127.0.0.1")]
    port: Annotated[int, Option("0 takes any free one.", 8765, least=0)]
    webhook: Annotated[str | None, Option("Also POST each event to this address.", metavar="URL")]
    public_url: Annotated[str | None, Option("The stream's address at Twilio, if a proxy changes it.", metavar="URL")]
    max_calls: Annotated[int, Option("Further calls are refused.", MOST_LIVE_CALLS, least=1)]


class ReplayOptions(Alerting, total=False):
    customer: Annotated[str | None, Option("left, right or only.", metavar="WHO")]
    turns: Annotated["Table | None", Option("A turn table with the call's times, words and acts.", cli=Path)]


def declared(options: type) -> dict[str, tuple[Any, Option]]:
    return {name: get_args(annotation) for name, annotation in options.__annotations__.items()}


def with_keywords(function: Callable[..., object], keywords: dict[str, Any]) -> inspect.Signature:
    """The function's signature with these types and defaults in place of its `**options`."""
    signature, kind = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(name, kind, annotation=own[0], default=own[1]) for name, own in keywords.items()]
    return signature.replace(parameters=[*list(signature.parameters.values())[:-1], *added])


def _check(name: str, value: Any, kind: Any, option: Option) -> None:
    """As the command line does: choices, switches and numbers."""
    kinds = (kind, *get_args(kind))
    named = [own for one in kinds if get_origin(one) is Literal for own in get_args(one)] or [False, True] * (
        kind is bool
    )
    if value is option.default:
        return
    if named and value not in named:
        raise TurnjudgeError(f"{name} is {value!r}. It must be one of {', '.join(map(str, named))}.")
    if (is_pair := tuple[float, float] in kinds) or int in kinds or float in kinds:
        numbers = list(value) if isinstance(value, Iterable) else [value]
        fit = [isinstance(own, Real) and (math.isfinite(own) or (float(own) > 0 and not is_pair)) for own in numbers]
        if len(fit) != 1 + is_pair or not all(fit):
            raise TurnjudgeError(f"{name} is {value!r}. It must be {'two finite numbers' if is_pair else 'a number'}.")
        if option.least is not None and value < option.least:
            raise TurnjudgeError(f"{name} is {value!r}. It must be {option.least} or more.")


def _types(options: type) -> dict[str, Any]:
    from turnjudge.corpus.ratings import Sheets
    from turnjudge.formats import options as reading
    from turnjudge.formats.tables.typed import Table

    return get_type_hints(options, localns={**vars(reading), "Sheets": Sheets, "Table": Table})


def takes(options: type) -> Callable[[F], F]:
    """For a public function: its `**options` are checked, and it gets every one, given or not."""

    def decorate(function: F) -> F:
        signature = with_keywords(
            function, {name: (kind, own.default) for name, (kind, own) in declared(options).items()}
        )

        types = {name: own.annotation for name, own in signature.parameters.items()} | _types(options)

        @wraps(function)
        def checked(*arguments: object, **keywords: object) -> object:
            for name, value in zip(types, arguments[:1], strict=False):  # before any complaint about a `rate`
                check_type(name, value, types[name])
            (bound := signature.bind(*arguments, **keywords)).apply_defaults()
            for name, (kind, own) in declared(options).items():
                _check(name, bound.arguments[name], kind, own)
            for name, value in bound.arguments.items():
                if value is not None or signature.parameters[name].default != ():  # an empty list may be None
                    check_type(name, value, types[name])
            return function(**bound.arguments)

        cast(Any, checked).__signature__ = signature
        return cast(F, checked)

    return decorate
