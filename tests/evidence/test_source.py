"""A fourth source needs only its own code and an entry in the registry."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import turnjudge
from tests.moods import moody_calls, uaf_of
from turnjudge.evidence.registry import SOURCES
from turnjudge.evidence.source import Source


@dataclass(frozen=True)
class Keys(Source):
    """How often the caller pressed a key during the turn."""

    title, needs = "the keys pressed", "`keys`"
    weight: float
    mean: float

    @classmethod
    def observe(cls, exchanges):
        return exchanges.turns.reindex(columns=["keys"])["keys"].to_numpy(float)[exchanges.rows]

    @classmethod
    def learner(cls, inputs, call, caller):
        return KeysLearner(inputs) if np.isfinite(inputs).any() else None

    def is_in(self, turns):
        return "keys" in turns

    def scores(self, inputs):
        return self.weight * (inputs - self.mean)

    def explain(self, inputs, turns, call, causal):
        return [[(self.scores(count), f"{count:.0f} keys pressed")] for count in inputs[turns]]


@dataclass
class KeysLearner:
    counts: np.ndarray
    training: np.ndarray | None = None
    start = None
    penalties, sizes, usual_penalty, cotraining_penalty = (1.0,), (1,), 1.0, 1.0

    def basis(self, turns, problem, size, rough=False):
        return KeysLearner(self.counts, self.counts[turns])

    def solve(self, problem, penalties):
        x = np.concatenate([block.centred(block.rows @ self.training) for block in problem])
        return np.array([x @ np.concatenate([block.target for block in problem]) / (x @ x + np.array(penalties))])

    def scores(self, turns, weights):
        return np.outer(self.counts[turns] - self.training.mean(), weights[0])

    def model(self, weights):
        return Keys(float(weights[0]), float(self.training.mean()))


def with_keys(seed):
    table = moody_calls(40, seed=seed, strength=0)
    return table.assign(keys=np.random.default_rng(seed).poisson(np.where(table["label"] == "dissatisfied", 6, 1)))


def test_a_new_source_is_trained_saved_loaded_and_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(SOURCES, "keys", Keys)
    model = turnjudge.train(with_keys(0), jobs=1, output=tmp_path / "model.json")
    assert turnjudge.load_model(tmp_path / "model.json").sources["keys"] == model.sources["keys"]
    turns = turnjudge.score(with_keys(1), tmp_path / "model.json", output=tmp_path / "scores").turns
    assert uaf_of(turns) > 0.85 and turns["evidence"].dropna().str.contains(r"\d keys pressed").mean() > 0.9
    assert "the keys pressed" in (tmp_path / "scores/report.html").read_text()
    assert pd.notna(turnjudge.loso_eval(with_keys(0), folds=3, jobs=1).models.loc["keys", "uaf"])
