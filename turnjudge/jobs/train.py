"""`train`: fit a model, and say how good it is on speakers that it did not learn from."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from turnjudge.acoustics.catalogue import band_of, recorded, smallest_set
from turnjudge.choices import (
    DEFAULT_ENGINE,
    BandChoice,
    BandName,
    EngineName,
    FeatureSetName,
    LearnFrom,
    RecipeName,
    Topology,
)
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evaluation.folds import on_one_thread
from turnjudge.files import refuse_overwrite
from turnjudge.jobs.evaluate import cross_validate
from turnjudge.jobs.extract import extract
from turnjudge.jobs.inputs import DEFAULT_TABLE, Place, is_audio, open_table
from turnjudge.model.corrections import with_corrections
from turnjudge.model.learning import fit_model
from turnjudge.model.lesson import Lesson, Recipe, lesson_of
from turnjudge.model.model import Model
from turnjudge.model.storage import save_model
from turnjudge.tables.options import Answers, ColumnMap, ReadOptions
from turnjudge.tables.ratings import Sheets, sheets_in
from turnjudge.tables.typed import Table, name_of

QUALITY_FOLDS = 5


def train(
    source: Table = DEFAULT_TABLE,
    *,
    turns: Table | None = None,
    ratings: Sheets | None = None,
    corrections: Table | None = None,
    customer: str | None = None,
    columns: ColumnMap = None,
    answers: Answers = None,
    encoding: str | None = None,
    band: BandChoice = "auto",
    features: FeatureSetName = "extended",
    encoder: str | None = None,
    engine: EngineName = DEFAULT_ENGINE,
    recipe: RecipeName = "combined",
    learn_from: LearnFrom = "both",
    topology: Topology = "anchored",
    scale: tuple[float, float] | None = None,
    cut: float | None = None,
    turn_scale: tuple[float, float] | None = None,
    turn_cut: float | None = None,
    dissatisfied_share: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: Place | None = None,
    on_problem: Callable[[dict[str, str]], object] | None = None,
) -> Model:
    """Fit a model to a turn table or to recordings, and save it if `output` is given.

    The other arguments are the options of `turnjudge train`. Recordings that fail are logged and left out;
    `on_problem` is called with the `call`, `file` and `problem` of each.
    """
    how = Recipe(recipe, learn_from, topology, scale, cut, turn_scale, turn_cut, dissatisfied_share)
    if output is not None:
        refuse_overwrite([Path(output)], [source, turns, corrections, *sheets_in(ratings)])
    if is_audio(source):
        table = extract(
            cast(Place, source),
            turns=turns,
            ratings=ratings,
            customer=customer,
            columns=columns,
            answers=answers,
            encoding=encoding,
            band=band,
            features=features,
            encoder=encoder,
            engine=engine,
            jobs=jobs,
            scheduler=scheduler,
            store=None if output is None else Path(output).parent,
        )
        for problem in table.attrs.pop("problems"):
            if on_problem:
                on_problem(problem)
        if output is not None:
            refuse_overwrite([Path(output)], table["file"].dropna().unique())
    else:
        table = open_table(source, ratings, ReadOptions.of(columns, encoding, answers), turns=turns, customer=customer)
    if not table["call"].is_monotonic_increasing:  # so that the order of the rows does not choose the folds
        table = table.sort_values("call", kind="stable", ignore_index=True)
    if corrections is not None:
        table = with_corrections(table, corrections)
    lesson, its_band, its_encoder = lesson_of(table, how, name_of(source)), band_of(table), recorded(table, "encoder")
    del table  # the largest thing in memory, and fitting needs none of it
    model = _fit(lesson, its_band, its_encoder, name_of(source), jobs)
    if output is not None:
        save_model(model, output)
    return model


def _fit(lesson: Lesson, band: str, encoder: str | None, source: str, jobs: int | None) -> Model:
    for line in lesson.describe():
        log.info("%s", line)
    if band not in ("telephone", "wide"):
        raise TurnjudgeError(
            f"{source}: `band` is '{band}'. It must be telephone or wide; rename a column of your own."
        )
    model, _ = on_one_thread(fit_model, lesson, np.arange(len(lesson.seen.rows)))
    by_turns = lesson.known.by_labels
    quality = cross_validate(lesson, QUALITY_FOLDS, jobs, by_turns=by_turns, with_paper=False).quality()
    feature_set = smallest_set(model.features)
    return replace(
        model,
        band=cast(BandName, band) if feature_set else None,
        feature_set=feature_set,
        encoder=(encoder or "") if feature_set == "neural" else "",
        learnt_from=lesson.material(),
        quality=quality,
    )
