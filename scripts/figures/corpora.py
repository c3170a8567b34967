"""`loso-eval` on the public corpora."""

from pathlib import Path

import numpy as np
import pandas as pd

import turnjudge
from figures.common import Data, print_markdown, with_interval
from turnjudge.evaluation import metrics
from turnjudge.training.dataset import Recipe, dataset_of
from turnjudge.training.fit import fit_model

PARTS = ("chance", "paper", "voice", "words", "meaning", "acts", "without_hmm")
# Each corpus's file and options, and its further options for learning from call ratings alone.
TABLES = {
    "Hazumi": ("hazumi", {}, {"scale": (1, 8), "dissatisfied_share": 0.5}),
    "USS MWOZ": ("uss-mwoz", {}, {"cut": 2}),
    "USS SGD": ("uss-sgd", {}, {"cut": 2}),
    "ConTurE": ("conture", {"turn_scale": (0, 2), "turn_cut": 0}, {}),
    "MAIA": ("maia", {}, {}),
    "MAIA, `--words neural`": ("maia", {"words": "neural"}, {}),
}
DRAWS = 10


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


def _dialogues(data: Data, learn_from: str) -> None:
    uafs, rhos, of_calls = [], [], []
    for name, (stem, options, from_calls) in TABLES.items():
        path, options = data.shared / f"corpora/{stem}.csv.gz", options | (from_calls if learn_from == "calls" else {})
        evaluation = turnjudge.loso_eval(path, folds=10, learn_from=learn_from, **options)
        turns = evaluation.predictions
        shares = {"Flagged": turns["judgment"], "True": turns["label"].dropna()}
        shares = {what: f"{(values == 'dissatisfied').mean():.0%}" for what, values in shares.items()}
        if learn_from == "calls":
            true = options | {"dissatisfied_share": (turns["label"].dropna() == "dissatisfied").mean()}
            given = turnjudge.loso_eval(path, folds=10, learn_from=learn_from, **true).models
            shares["Given the true share"] = f"{given.loc['combined', 'uaf']:.3f}"
        uafs.append(_row(name, evaluation, "uaf") | shares)
        rhos += [_row(name, evaluation, "rho")] * bool(turns["rating"].count())
        of_calls.append(_call_row(name, evaluation))
        if stem == "hazumi":
            print(f"Hazumi, rho of `combined` against `self_rating`: {_self_ratings(path, evaluation)}\n")
    print_markdown(uafs)
    if learn_from == "calls":
        print_markdown(rhos)
        convai = turnjudge.loso_eval(data.shared / "corpora/convai.csv.gz", folds=10)
        print_markdown([*of_calls, _call_row("ConvAI", convai)])


def _call_row(name: str, evaluation: turnjudge.Evaluation) -> dict[str, str]:
    calls = evaluation.call_ratings
    errors = {"Mean error": f"{calls['mae']:.3f}", "A constant's": f"{calls['constant_mae']:.3f}"}
    return {"Data": name, **errors, "rho": with_interval(calls["rho"], calls["rho_interval"])}


def _self_ratings(path: Path, evaluation: turnjudge.Evaluation) -> str:
    own = pd.read_csv(path, usecols=["role", "self_rating"]).query("role == 'customer'")["self_rating"].to_numpy()
    order, group = -evaluation.predictions["ranking_score"].to_numpy(), evaluation.predictions["group"].to_numpy()
    return with_interval(metrics.spearman(order, own), metrics.spearman_interval(order, own, group))


def labels(data: Data) -> None:
    _dialogues(data, "both")


def ratings(data: Data) -> None:
    _dialogues(data, "calls")


def few(data: Data) -> None:
    """The AUC on a fifth of MAIA's chats, from none, some or all of the others' ratings."""
    table = pd.read_csv(data.shared / "corpora/maia.csv.gz")
    starter, aucs = turnjudge.load_model("starter-neural"), {}
    observed, labels = starter.observe(table), table.query("role == 'customer'")["label"].eq("dissatisfied").to_numpy()
    dataset = dataset_of(table, Recipe(words="neural", learn_from="calls"), "MAIA")
    for draw in range(DRAWS):
        order = np.random.default_rng(draw).permutation(table["call"].nunique())
        held = np.isin(observed.call, order[90:])
        for count in (0, 20, 50, 90):
            model, seen = starter, observed
            if len(rated := np.flatnonzero(np.isin(observed.call, order[:count]))):
                own = dataset.with_prompts(rated)
                model, seen = fit_model(own, rated)[0], own.observed
            aucs[draw, count] = metrics.auc(labels[held], model.judge(seen.take(held)).p)
    means = pd.Series(aucs).groupby(level=1).mean()
    print_markdown([{"Rated calls": "Mean AUC", **{str(count): f"{auc:.3f}" for count, auc in means.items()}}])
