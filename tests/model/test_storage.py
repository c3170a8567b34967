import json
from functools import cache

import pandas as pd
import pytest

from tests.fuzzing import accepted_share
from tests.moods import moody_calls
from turnjudge import TurnjudgeError, load_model, save_model, score, show_model, train
from turnjudge.model import storage
from turnjudge.model.storage import STARTERS, model_json

TABLE = moody_calls(8, 3, talk=True, speakers=4)
ODD = [None, True, -1, 0, 1, 2.5, 1e99, -1e99, 1e308, 10**400, float("nan"), "", "x", "1", [], {}, [[]], [0], {"a": 1}]


@cache
def trained():
    return train(TABLE, jobs=1)


def test_a_saved_model_scores_the_same(tmp_path):
    save_model(trained(), tmp_path / "model.json")
    pd.testing.assert_frame_equal(score(TABLE, tmp_path / "model.json").turns, score(TABLE, trained()).turns)
    saved = json.loads((tmp_path / "model.json").read_text())
    assert saved["version"] == 2 and saved["model"]["scale"] == {"low": 1, "high": 5, "cut": 3}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace('"version":2', '"version":3'), "format version 3"),
        (lambda text: text.replace('"feature_version":1', '"feature_version":0'), "version 0 of the features"),
        (lambda text: text[:1000], "damaged"),
        (lambda text: "[" * 100_000, "not a turnjudge model"),
        (lambda text: '{"weights": []}', "not a turnjudge model"),
    ],
)
def test_another_version_or_kind_of_file_is_refused(tmp_path, spoil, message):
    (tmp_path / "model.json").write_text(spoil(STARTERS["starter"].read_text()))
    with pytest.raises(TurnjudgeError, match=message):
        load_model(tmp_path / "model.json")


def test_a_missing_model_offers_both_ways_to_get_one(tmp_path):
    with pytest.raises(TurnjudgeError, match=r"turnjudge train.*--model starter"):
        load_model(tmp_path / "model.json")


def mangle(document, rng):
    """Change or drop one value, at any depth."""
    parent, key = document, "model"
    while isinstance(node := parent[key], dict | list) and node and (parent is document or rng.random() < 0.85):
        parent, key = node, (list(node) if isinstance(node, dict) else range(len(node)))[rng.integers(len(node))]
    if rng.random() < 0.2:
        del parent[key]
    else:
        parent[key] = ODD[rng.integers(len(ODD))]
    return document


def test_a_mangled_model_is_refused_or_works(tmp_path):
    def attempt(rng):
        (path := tmp_path / "mangled.json").write_text(json.dumps(mangle(json.loads(model_json(trained())), rng)))
        turns = score(TABLE, path).turns
        show_model(path)
        assert turns.loc[turns["status"] == "ok", "p_dissatisfied"].between(0, 1).all()

    assert 0.1 < accepted_share(attempt, 100) < 0.9


def test_older_formats_are_migrated_one_after_another(tmp_path, monkeypatch):
    save_model(trained(), tmp_path / "model.json")
    monkeypatch.setattr(storage, "FORMAT_VERSION", 4)
    for version in (2, 3):
        step = lambda stored, version=version: stored | {"encoder": f"{stored['encoder']}{version}"}  # noqa: E731
        monkeypatch.setitem(storage.MIGRATIONS, version, step)
    assert load_model(tmp_path / "model.json").encoder == "23"
