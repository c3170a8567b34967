"""`train`: fit a model, and say how good it is on speakers that it did not learn from."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np

from turnjudge.choices import (
    BandName,
)
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evaluation.turns.folds import on_one_thread
from turnjudge.files import refuse_overwrite
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.jobs.evaluate import cross_validate
from turnjudge.jobs.extract import extract
from turnjudge.jobs.inputs import inputs_of, is_audio, open_table
from turnjudge.jobs.options import DEFAULT_TABLE, ExtractOptions, Place, TrainOptions, declared, takes
from turnjudge.model.learnt_calls import digests_of
from turnjudge.model.model import Model
from turnjudge.model.storage import save_model
from turnjudge.schema.columns import band_of, recorded
from turnjudge.schema.features import smallest_set
from turnjudge.training.corrections import with_corrections
from turnjudge.training.dataset import Dataset, Recipe, dataset_of
from turnjudge.training.fit import fit_model

QUALITY_FOLDS = 5


@takes(TrainOptions)
def train(
    source: Table = DEFAULT_TABLE,
    *,
    output: Place | None = None,
    on_problem: Callable[[dict[str, str]], object] | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Fit a model to a turn table or to recordings, and save it if `output` is given.

    The other arguments are the options of `turnjudge train`. Recordings that fail are logged and left out;
    `on_problem` is called with the `call`, `file` and `problem` of each.
    """
    recipe = Recipe.of(options)
    if output is not None:
        refuse_overwrite([Path(output)], inputs_of(source, options))
    if is_audio(source):
        measuring: Any = {name: value for name, value in options.items() if name in declared(ExtractOptions)}
        table = extract(cast(Place, source), store=None if output is None else Path(output).parent, **measuring)
        for problem in table.attrs.pop("problems"):
            if on_problem:
                on_problem(problem)
        if output is not None:
            refuse_overwrite([Path(output)], table["file"].dropna().unique())
    else:
        table = open_table(source, options)
    if not table["call"].is_monotonic_increasing:  # so that the order of the rows does not choose the folds
        table = table.sort_values("call", kind="stable", ignore_index=True)
    if (corrections := options["corrections"]) is not None:
        table = with_corrections(table, corrections)
    dataset, its_band, its_encoder = (
        dataset_of(table, recipe, name_of(source)),
        band_of(table),
        recorded(table, "encoder"),
    )
    del table  # the largest thing in memory, and fitting needs none of it
    model = _fit(dataset, its_band, its_encoder, name_of(source), options["jobs"])
    if output is not None:
        save_model(model, output)
    return model


def _fit(dataset: Dataset, band: str, encoder: str | None, source: str, jobs: int | None) -> Model:
    for line in dataset.describe():
        log.info("%s", line)
    if band not in ("telephone", "wide"):
        raise TurnjudgeError(
            f"{source}: `band` is '{band}'. It must be telephone or wide; rename a column of your own."
        )
    model, _ = on_one_thread(fit_model, dataset, np.arange(len(dataset.observed.rows)))
    by_turns = dataset.supervision.by_labels
    quality = cross_validate(dataset, QUALITY_FOLDS, jobs, by_turns=by_turns, with_paper=False).quality()
    feature_set = smallest_set(model.features)
    return replace(
        model,
        band=cast(BandName, band) if feature_set else None,
        feature_set=feature_set,
        encoder=(encoder or "") if feature_set == "neural" else "",
        learnt_from=dataset.material(),
        quality=quality,
        learnt_calls=digests_of(
            model, dataset.observed, dataset.turn_keys, dataset.supervision.label, dataset.supervision.call_rating
        ),
    )
