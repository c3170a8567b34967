"""The starters on data that they did not learn from."""

import numpy as np
import pandas as pd

import turnjudge
from figures.common import Data, flagged, print_markdown, uaf_of
from turnjudge.evaluation import metrics

FEATURES = {"starter": "extended", "starter-neural": "neural"}
POLITE = {"spokenwoz": "left", "two-files/bank-customer.wav": "only", "mixed/dealer.wav": "second"}
ACTED = {"RAVDESS": "ravdess", "Spanish": "spanish"}
CONTENT = ["neutral", "calm", "happiness"]
ANGRY_SHARE = 0.2
LENGTHS = 8


def like_length_auc(turns: pd.DataFrame, p: pd.Series) -> float:
    """The mean AUC within quantiles of length, weighted by their dissatisfied turns."""
    table = pd.DataFrame({"truth": (turns["label"] == "dissatisfied") * 1.0, "p": p.fillna(p.median())})
    parts = table.groupby(pd.qcut(turns["text"].str.len(), LENGTHS, labels=False, duplicates="drop"))
    figures = [(metrics.auc(part["truth"].to_numpy(), part["p"].to_numpy()), part["truth"].sum()) for _, part in parts]
    aucs, weights = zip(*((auc, weight) for auc, weight in figures if auc is not None), strict=True)
    return float(np.average(aucs, weights=weights))


def _chats(data: Data, model: str) -> dict[str, str]:
    figures = {}
    for name, stem in {"English": "maia", "Portuguese": "maia-portuguese"}.items():
        if model == "starter-neural" or name == "English":
            turns = turnjudge.score(data.shared / f"corpora/{stem}.csv.gz", model).turns.query("role == 'customer'")
            figures[f"MAIA in {name}: AUC"] = f"{like_length_auc(turns, turns['p_dissatisfied']):.3f}"
            figures[f"MAIA in {name}: flagged"] = f"{flagged(turns).mean():.0%}"
    return figures


def _polite(data: Data, model: str) -> dict[str, str]:
    scored = (turnjudge.score(data.shared / "calls" / name, model, customer=who) for name, who in POLITE.items())
    turns = pd.concat([scores.turns for scores in scored], ignore_index=True)
    flags = flagged(turns)
    worst = flags.groupby(turns["call"]).mean().max()
    return {"Polite real calls: flagged": f"{flags.sum()} of {len(flags)}", "In the worst of them": f"{worst:.0%}"}


def _staged(data: Data, model: str, corpus: str) -> str:
    angry = data.scratch / f"{corpus}-anger"
    angry.mkdir(exist_ok=True)
    clips = pd.read_csv(data.shared / "corpora" / corpus / "turns.csv")
    clips = clips[clips["emotion"].isin(["anger", *CONTENT])]
    clips = clips[clips.groupby("speaker")["label"].transform("nunique") == 2]
    clips.assign(file=f"{data.shared}/corpora/{corpus}/" + clips["file"]).to_csv(angry / "turns.csv", index=False)
    folder = data.staged(sorted(clips["speaker"].unique()), 60, 0, ANGRY_SHARE, angry)
    truth = pd.read_csv(folder / "truth.csv")
    truth = truth.assign(file=f"{folder}/" + truth["file"])
    turns = turnjudge.score(folder / "calls", model, turns=truth).turns
    return uaf_of(turns["label"] == "dissatisfied", flagged(turns), turns["call"])


def _fitted(data: Data, model: str, corpus: str) -> dict[str, str]:
    """Each utterance is a call of its own, so only the line's other calls show what is usual."""
    table = data.features(corpus, FEATURES[model]).drop(columns="label")
    content, angry = table[table["emotion"].isin(CONTENT)], table[table["emotion"] == "anger"]
    mixed = pd.concat([content, angry.sample(round(len(content) * ANGRY_SHARE / (1 - ANGRY_SHARE)), random_state=0)])
    with_anger, without = (turnjudge.score(line, turnjudge.train(line)).turns for line in (mixed, content))
    return {
        "fitted to the line: UAF": uaf_of(with_anger["emotion"] == "anger", flagged(with_anger), with_anger["speaker"]),
        "fitted to a line without anger: flagged": f"{flagged(without).mean():.1%}",
    }


def starter(data: Data) -> None:
    columns = {}
    for model in FEATURES:
        columns[model] = figures = _chats(data, model) | _polite(data, model)
        for name, corpus in ACTED.items():
            figures[f"{name}, staged calls: UAF"] = _staged(data, model, corpus)
            figures |= {f"{name}, {what}": figure for what, figure in _fitted(data, model, corpus).items()}
    print_markdown(pd.DataFrame(columns).reindex(list(figures)).reset_index(names="").to_dict("records"))
