"""`loso-eval` on the public corpora."""

from pathlib import Path

import pandas as pd

import turnjudge
from figures.common import Data, print_markdown, with_interval
from turnjudge.evaluation import metrics

PARTS = ("chance", "paper", "voice", "words", "acts")
TABLES = {"Hazumi": "hazumi", "USS MWOZ": "uss-mwoz", "USS SGD": "uss-sgd", "ConTurE": "conture"}
CONTURE = {"turn_scale": (0, 2), "turn_cut": 0}
HAZUMI_CALLS = {"scale": (1, 8), "dissatisfied_share": 0.5}


def _row(name: str, evaluation: turnjudge.Evaluation, measure: str) -> dict[str, str]:
    figures = evaluation.models[measure]
    parts = {part: f"{figures[part]:.3f}" if part in figures.dropna() else "" for part in PARTS}
    combined = evaluation.models.loc["combined"]
    return {"Data": name, **parts, "combined": with_interval(combined[measure], combined[f"{measure}_interval"])}


def _acted(data: Data, sets: tuple[str, ...]) -> None:
    rows = []
    for features in sets:
        for name in ("EmoDB", "RAVDESS"):
            evaluation = turnjudge.loso_eval(data.features(name.lower(), features))
            row = _row(f"{name}, `{features}`", evaluation, "uaf")
            rows.append({column: row[column] for column in ("Data", "chance", "paper", "combined")})
    print_markdown(rows)


def acted(data: Data) -> None:
    _acted(data, ("paper", "extended"))


def neural(data: Data) -> None:
    _acted(data, ("neural",))


def _dialogues(data: Data, learn_from: str, measure: str) -> None:
    rows, of_calls = [], []
    for name, stem in TABLES.items():
        options = CONTURE if stem == "conture" else HAZUMI_CALLS if (stem, learn_from) == ("hazumi", "calls") else {}
        path = data.shared / f"corpora/{stem}.csv.gz"
        evaluation = turnjudge.loso_eval(path, folds=10, learn_from=learn_from, **options)
        rows.append(_row(name, evaluation, measure))
        calls = evaluation.call_ratings
        errors = {"Mean error": f"{calls['mae']:.3f}", "A constant's": f"{calls['constant_mae']:.3f}"}
        of_calls.append({"Data": name, **errors, "rho": with_interval(calls["rho"], calls["rho_interval"])})
        if stem == "hazumi":
            own = _self_ratings(path, evaluation)
    print_markdown(rows)
    print(f"Hazumi, rho of `combined` against `self_rating`: {own}\n")
    print_markdown(of_calls)


def _self_ratings(path: Path, evaluation: turnjudge.Evaluation) -> str:
    own = pd.read_csv(path, usecols=["role", "self_rating"]).query("role == 'customer'")["self_rating"].to_numpy()
    order, group = -evaluation.predictions["p_dissatisfied"].to_numpy(), evaluation.predictions["group"].to_numpy()
    return with_interval(metrics.spearman(order, own), metrics.spearman_interval(order, own, group))


def labels(data: Data) -> None:
    _dialogues(data, "both", "uaf")


def ratings(data: Data) -> None:
    _dialogues(data, "calls", "rho")
