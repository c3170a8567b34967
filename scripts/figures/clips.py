"""The acted corpora as researchers use them: in folders, and one against another."""

import shutil
from itertools import permutations

import pandas as pd

import turnjudge
from figures.common import Data, print_markdown, with_interval

CORPORA = {"EmoDB": "emodb", "RAVDESS": "ravdess", "Spanish": "spanish"}
CLASSES = {"dissatisfied": "anger,disgust,sadness", "satisfied": "neutral,calm,happiness"}


def _uaf(models: pd.DataFrame) -> str:
    return with_interval(*models.loc["combined", ["uaf", "uaf_interval"]])


def folders(data: Data) -> None:
    """RAVDESS in a folder for each emotion, with no table."""
    source, audio, rows = data.shared / "corpora/ravdess", data.scratch / "ravdess-folders", []
    for clip in pd.read_csv(source / "turns.csv").itertuples():
        (audio / clip.emotion).mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / clip.file, audio / clip.emotion)
    for name, customer in (("Whole files", None), ("`--customer only`", "only")):
        options = {"from_path": "{label}/*-{speaker}", "band": "telephone", "features": "extended"}
        evaluation = turnjudge.loso_eval(turnjudge.extract(audio, customer=customer, **options), **CLASSES)
        figures = {"`paper`": f"{evaluation.models.loc['paper', 'uaf']:.3f}", "`combined`": _uaf(evaluation.models)}
        rows.append({"UAF": name, "Turns": f"{evaluation.count:,}", **figures})
    print_markdown(rows)


def crossed(data: Data) -> None:
    tables = {
        features: {name: data.features(corpus, features) for name, corpus in CORPORA.items()}
        for features in ("extended", "neural")
    }
    rows = []
    for first, second in permutations(CORPORA, 2):
        rows.append(row := {"Learnt from": first, "Tested on": second})
        for features, own in tables.items():
            models = turnjudge.loso_eval(own[first], test=own[second]).models
            row.setdefault("`paper`", "{:.3f} / {:.3f}".format(*models.loc["paper", ["uaf", "auc"]]))
            row[f"`combined`, {features}"] = f"{_uaf(models)} / {models.loc['combined', 'auc']:.3f}"
    print_markdown(rows)
