"""`train`: fit a model, and say how good it is on speakers that it did not learn from."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np
import pandas as pd

from turnjudge.choices import (
    BandName,
)
from turnjudge.corpus.labels import learnable
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evaluation.turns.folds import on_one_thread
from turnjudge.evidence.clusters import Clusters, callers_of
from turnjudge.evidence.features import in_single_precision
from turnjudge.evidence.prompts import Sentences, learn_prompts
from turnjudge.evidence.topics import learn_topics
from turnjudge.files import refuse_overwrite
from turnjudge.formats.options import ReadOptions
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.jobs.evaluate import cross_validate
from turnjudge.jobs.extract import extract
from turnjudge.jobs.inputs import OnProblem, inputs_of, is_audio, open_table, warn_of
from turnjudge.jobs.options import DEFAULT_TABLE, ExtractOptions, Place, TrainOptions, declared, takes
from turnjudge.model.fit import check_fit
from turnjudge.model.learnt_calls import digests_of
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model, save_model
from turnjudge.schema.columns import band_of, recorded
from turnjudge.schema.features import PAPER_NAMES, is_acoustic, smallest_set
from turnjudge.schema.masking import masked_table
from turnjudge.training.corrections import with_corrections
from turnjudge.training.dataset import CORRECTION, Dataset, Recipe, dataset_of
from turnjudge.training.fit import fit_model
from turnjudge.training.unrated import fit_unrated

QUALITY_FOLDS = 5
_JUDGED = ["label", "rating", "call_rating"]


@takes(TrainOptions)
def train(
    source: Table = DEFAULT_TABLE,
    *,
    output: Place | None = None,
    on_problem: OnProblem | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Fit a model to a turn table or to recordings, and save it if `output` is given.

    The other arguments are the options of `turnjudge train`. Recordings that fail are logged and left out;
    `on_problem` is called with the `call`, `file` and `problem` of each.
    """
    recipe = Recipe.of(options)
    if output is not None:
        refuse_overwrite([Path(output)], inputs_of(source, options))
    table = _table(source, options, None if output is None else Path(output), on_problem)
    table = learnable(table, ReadOptions.of(**options), name_of(source), ["train", name_of(source)])
    table = masked_table(table) if options["keep_numbers"] else table  # a model never holds them
    recogniser = recorded(table, "recogniser") or ""
    if not table["call"].is_monotonic_increasing:  # so that the order of the rows does not choose the folds
        table = in_single_precision(table)  # as a model reads them, and half as much to copy
        table = table.sort_values("call", kind="stable", ignore_index=True)
    if (corrections := options["corrections"]) is not None:
        table = with_corrections(table, corrections)
    topics = learn_topics(table)
    if _is_unrated(table, options):
        model = _fitted_starter(table, options, topics, name_of(source))
    else:
        dataset = dataset_of(table, recipe, name_of(source))
        band, encoder = band_of(table), recorded(table, "encoder")
        del table  # the largest thing in memory, and fitting needs none of it
        model = replace(_fit(dataset, band, encoder, name_of(source), options["jobs"]), topics=topics)
    if recogniser:
        model = replace(model, recogniser=recogniser, language=options["language"] or "")
    if output is not None:
        save_model(model, output)
    return model


def _table(source: Table, options: TrainOptions, output: Path | None, on_problem: OnProblem | None) -> pd.DataFrame:
    if not is_audio(source):
        unread: list[dict[str, str]] = []
        table = open_table(source, options, on_problem=unread.append)
        for problem in unread:
            warn_of(problem)
            if on_problem:
                on_problem(problem)
        return _as_asked(table, options, name_of(source))
    measuring: Any = {name: value for name, value in options.items() if name in declared(ExtractOptions)}
    measure = partial(extract, cast(Place, source), store=output and output.parent)
    table = measure(**measuring)
    if options["band"] == "auto" and band_of(table) == "wide" and _is_unrated(table, options):
        table = measure(**measuring | {"band": "telephone"})  # the starter's
    for problem in table.attrs.pop("problems"):
        if on_problem:
            on_problem(problem)
    if output:
        refuse_overwrite([output], table["file"].dropna().unique())
    return table


def _as_asked(table: pd.DataFrame, options: TrainOptions, source: str) -> pd.DataFrame:
    """A table was measured already, so the options can only choose among its features."""
    if options["features"] == "neural" and smallest_set(table.columns) != "neural":
        raise TurnjudgeError(f"{source}: has no neural features. Extract it with --features neural.")
    if smallest_set(table.columns) and options["band"] not in ("auto", band := band_of(table)):
        raise TurnjudgeError(f"{source}: was measured in the {band} band. Extract it with --band {options['band']}.")
    if options["features"] == "paper":
        return table.drop(columns=[name for name in table if is_acoustic(name) and name not in PAPER_NAMES])
    return table


def _is_unrated(table: pd.DataFrame, options: TrainOptions) -> bool:
    """Whether no ratings or labels were meant. Any that were given and cannot be used must be an error."""
    plain = Recipe(words=options["words"])
    return options["ratings"] is None and Recipe.of(options) == plain and table.filter(_JUDGED).columns.empty


def _fitted_starter(table: pd.DataFrame, options: TrainOptions, topics: Clusters | None, source: str) -> Model:
    measured = smallest_set(table.columns)
    starter = load_model("starter-neural" if "neural" in (options["words"], measured) else "starter")
    if measured and measured != starter.feature_set:
        raise TurnjudgeError(
            f"{source}: has nothing to learn from. Add --ratings FILE or labels, or measure with "
            f"--features {starter.feature_set} to fit the starter without them."
        )
    if CORRECTION in table or measured:
        check_fit(table, starter, source)
    prompts = learn_prompts(Sentences.of(table), callers_of(table))
    return on_one_thread(fit_unrated, replace(starter, prompts=prompts, topics=topics), table, source)


def _fit(dataset: Dataset, band: str, encoder: str | None, source: str, jobs: int | None) -> Model:
    for line in dataset.describe():
        log.info("%s", line)
    if band not in ("telephone", "wide"):
        raise TurnjudgeError(
            f"{source}: `band` is '{band}'. It must be telephone or wide; rename a column of your own."
        )
    whole = dataset.with_prompts(everything := np.arange(len(dataset.observed.rows)))
    model, _ = on_one_thread(partial(fit_model, for_causal=True), whole, everything)
    log.info(
        "It takes %.0f%% of the turns to be dissatisfied; see --dissatisfied-share.", 100 * model.dissatisfied_share
    )
    by_turns = dataset.supervision.by_labels
    evaluation = cross_validate(dataset, QUALITY_FOLDS, jobs, by_turns=by_turns)
    answers = dataset.supervision.label, dataset.supervision.call_rating
    feature_set = smallest_set(model.features)
    return replace(
        model,
        band=cast(BandName, band) if feature_set else None,
        feature_set=feature_set,
        encoder=(encoder or "") if feature_set == "neural" else "",
        learnt_from=dataset.material(),
        quality=evaluation.quality(),
        learnt_calls=digests_of(model, whole.observed, dataset.turn_keys, *answers, held_out=evaluation.predictions),
    )
