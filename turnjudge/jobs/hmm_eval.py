"""`hmm_eval`: the experiment of Higashinaka et al. (2010) on any table of rated dialogues."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from turnjudge.choices import RATING_MODELS
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.evaluation.higashinaka.folds import Dialogues, predict_ratings
from turnjudge.evaluation.higashinaka.results import HMMEvaluation, dimension_of
from turnjudge.files import refuse_overwrite
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.formats.tables.write import check_format, write_table
from turnjudge.jobs.inputs import inputs_of, open_table
from turnjudge.jobs.options import HMMOptions, RatingScale, takes
from turnjudge.schema.scale import scale_of
from turnjudge.training.dataset import CORRECTION, Recipe, dataset_of
from turnjudge.training.hmm import require_few_levels, whole_levels

_NEUTRAL_SHARE = 0.5  # the anchored HMM's prior where no cut divides the overall ratings


@takes(HMMOptions)
def hmm_eval(table: Table, **options: Unpack[HMMOptions]) -> HMMEvaluation:
    """Predict held-out turn ratings from overall ratings with the paper's HMMs, its baselines and the anchored HMM.

    `rating` and `call_rating` name the columns of each dimension, in pairs; a single name serves all pairs.
    The other arguments are the options of `turnjudge hmm-eval`.
    """
    pairs, chosen = (
        _pairs(_names(options["rating"]), _names(options["call_rating"])),
        _models(_names(options["models"])),
    )
    folds, seed, predictions, jobs = options["folds"], options["seed"], options["predictions"], options["jobs"]
    if folds < 2:
        raise TurnjudgeError(f"{folds} folds cannot hold anything out. Give 2 or more.")
    if seed < 0:
        raise TurnjudgeError(f"The seed {seed} is negative. Give 0 or more.")
    if predictions is not None:
        check_format(predictions)
        refuse_overwrite([Path(predictions)], inputs_of(table, options))
    source, named = name_of(table), tuple(dict.fromkeys(name for pair in pairs for name in pair))
    turns = _with_customers(open_table(table, options, named), source)
    values = pd.DataFrame({name: _numbers(turns, name, source) for name in named})
    # No model may see a rating among its evidence, whatever its column is called.
    evidence = turns.drop(columns=[*named, "rating", "label", CORRECTION], errors="ignore")
    if "anchored" not in chosen:
        evidence = evidence.filter(["call", "role", "speaker", "act", "file", "file_offset", "start", "end"])
    checked = [_dialogues(evidence, values[own], values[overall], options, source) for own, overall in pairs]
    dimensions = [
        dimension_of(pair, turns, dialogues, predict_ratings(dialogues, chosen, folds, seed, jobs), chosen)
        for pair, dialogues in zip(pairs, checked, strict=True)
    ]
    if predictions is not None:
        parts = [part.predictions.assign(dimension=f"{part.rating} from {part.call_rating}") for part in dimensions]
        write_table(pd.concat(parts, ignore_index=True), predictions)
    return HMMEvaluation(dimensions, seed)


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _pairs(own: list[str], overall: list[str]) -> list[tuple[str, str]]:
    if not own or not overall or (len(own) != len(overall) and min(len(own), len(overall)) > 1):
        raise TurnjudgeError(
            f"{len(own)} --rating and {len(overall)} --call-rating columns do not pair up. "
            "Give as many of one as of the other, or a single one for all."
        )
    return [(own[number % len(own)], overall[number % len(overall)]) for number in range(max(len(own), len(overall)))]


def _models(names: list[str]) -> list[str]:
    if (unknown := [name for name in names if name not in RATING_MODELS]) or not names:
        raise TurnjudgeError(f"There is no model '{examples(unknown)}'. Choose from {', '.join(RATING_MODELS)}.")
    return [name for name in RATING_MODELS if name in names]


def _with_customers(turns: pd.DataFrame, source: str) -> pd.DataFrame:
    spoken = (turns["role"] == "customer").groupby(turns["call"]).transform("any")
    if spoken.all() or not spoken.any():
        return turns
    log.warning(
        "%s: calls without a customer turn are left out: %s.", source, examples(turns["call"][~spoken].unique())
    )
    return turns[spoken].reset_index(drop=True)


def _numbers(turns: pd.DataFrame, column: str, source: str) -> pd.Series:
    if column not in turns or turns[column].isna().all():
        raise TurnjudgeError(
            f"{source}: has no `{column}` values. The experiment needs turn ratings and overall ratings: add them, "
            f"or choose with --rating and --call-rating among {examples(turns.columns, 12)}."
        )
    values = pd.to_numeric(turns[column], errors="coerce").astype(float)  # a rating sheet's own columns are text
    if (bad := turns[column].notna() & ~np.isfinite(values)).any():
        call, cell = turns["call"][bad.idxmax()], turns[column][bad.idxmax()]
        raise TurnjudgeError(f"{source}: call {call} has `{column}` '{cell}', which is no number. Correct or empty it.")
    return values


def _dialogues(
    evidence: pd.DataFrame, own: pd.Series, overall: pd.Series, options: RatingScale, source: str
) -> Dialogues:
    scale, cut = options["scale"], options["cut"]
    rated = overall.dropna().to_numpy()
    levels = np.unique(whole_levels(np.r_[own.dropna(), rated]))
    require_few_levels(levels, f"{source}: `{own.name}` and `{overall.name}`")
    known_scale = scale_of(rated, str(overall.name), scale, cut)
    is_divided = known_scale is not None and np.ptp(known_scale.labels(rated)) > 0
    share = None if is_divided else _NEUTRAL_SHARE
    recipe = Recipe(learn_from="calls", scale=scale, cut=cut, dissatisfied_share=share, ratings_are_means=True)
    place = source if overall.name == "call_rating" else f"{source} (with `{overall.name}` as `call_rating`)"
    dataset = dataset_of(evidence.assign(call_rating=overall), recipe, place)
    dialogues = Dialogues(dataset, pd.factorize(evidence["call"])[0], own.to_numpy(), levels)
    if not dialogues.acts.vocabulary():
        raise TurnjudgeError(
            f"{source}: has no dialogue acts, which the paper's HMMs are made of. Add an `act` column, or `start` and "
            "`end` so that timing can stand in. For text alone, use `turnjudge loso-eval --learn-from calls`."
        )
    if len(np.unique(dialogues.group[dialogues.has_turn_ratings])) < 2:
        raise TurnjudgeError(
            f"{source}: has `{own.name}` values for one {dataset.grouped_by} only, so there is nothing to train "
            f"`supervised` on. Rate the turns of more {dataset.grouped_by}s."
        )
    spans = [f"`{column.name}` runs from {column.min():g} to {column.max():g}" for column in (own, overall)]
    log.info("%s, and %s. They are compared as whole levels of one scale.", *spans)
    return dialogues
