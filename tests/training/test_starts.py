"""Learning begins from the starter's voice, but never on the utterances that the starter has heard."""

import numpy as np
import pandas as pd
import pytest

import turnjudge
from turnjudge.evaluation import metrics
from turnjudge.training.dataset import Recipe, dataset_of
from turnjudge.training.fit import fit_model


def measured(shared, corpus, step, columns=slice(None), band="telephone"):
    clips = pd.read_csv(shared / "corpora" / corpus / "turns.csv").query("emotion in ['anger', 'neutral', 'calm']")
    turns = clips[::step].loc[:, columns]
    return turnjudge.extract(shared / "corpora" / corpus, turns=turns, band=band, features="extended", jobs=1)


@pytest.fixture(scope="module")
def ravdess(shared):
    return measured(shared, "ravdess", 3)


def test_a_few_labels_keep_what_the_starter_hears(ravdess, tmp_path):
    few = ravdess[ravdess["speaker"] < "a03"].groupby(["speaker", "label"]).head(1)
    rest = ravdess[ravdess["speaker"] >= "a03"]
    turnjudge.train(few, jobs=1, output=tmp_path / "model.json")
    p = turnjudge.score(rest, tmp_path / "model.json").turns["p_dissatisfied"].to_numpy()
    assert len(few) == 4 and metrics.auc((rest["emotion"] == "anger").to_numpy(float), p) > 0.9


def test_labels_that_contradict_the_starter_overrule_it(ravdess):
    turned = ravdess.assign(label=np.where(ravdess["emotion"] == "anger", "satisfied", "dissatisfied"))
    assert turnjudge.loso_eval(turned, folds=2, jobs=1).models.loc["combined", "auc"] > 0.9


def test_emodb_is_recognised_uncut_in_another_band_and_among_other_turns(shared, ravdess):
    emodb = measured(shared, "emodb", 10, ["file", "speaker", "label"], band="wide")
    for table, starts in ((emodb, False), (pd.concat([ravdess, emodb], ignore_index=True), False), (ravdess, True)):
        dataset = dataset_of(table, Recipe(), "the table")
        assert bool(fit_model(dataset, np.arange(len(table)))[0].sources["voice"].start) == starts
