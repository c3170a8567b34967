"""How well topics match MultiWOZ's domains, and whether a prompt planted before SGD's falls heads "Before trouble".

    python scripts/evaluate_topics.py [topics] [prompts]

Both corpora lose their acts first. The planted sentences are model-written.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

import turnjudge
from turnjudge.evidence.topics import learn_topics, topics_of
from turnjudge.report.page.precursors import Precursors

CORPORA = Path(__file__).resolve().parents[2] / "shared/corpora"
WORDINGS = [
    "Sorry, I didn't catch that. Could you say it again?",
    "I'm sorry, I didn't catch that, could you repeat it?",
    "Sorry, I did not understand. Please say that again.",
    "I didn't quite get that. Can you repeat it, please?",
    "Apologies, I missed that. Would you say it once more?",
]


def topics() -> None:
    turns = pd.read_csv(CORPORA / "uss-mwoz.csv.gz")
    domain = turns["act"].str.extract(r"(?:^|\|)(?!general|Booking)(\w+)-")[0].groupby(turns["call"]).first().dropna()
    turns, calls = turns.drop(columns="act"), domain.index.to_numpy()
    for name, learnt, judged in (("all calls", calls, calls), ("half, judged on the rest", calls[::2], calls[1::2])):
        found = topics_of(turns, learn_topics(turns[turns["call"].isin(learnt)])).groupby(turns["call"]).first()
        score = normalized_mutual_info_score(domain[judged], found[judged])
        print(f"Learnt from {name}: NMI {score:.2f} on {len(judged)} calls; {found.value_counts().to_dict()}")


def planted(wordings: list[str], *, in_front: bool) -> tuple[pd.DataFrame, np.ndarray]:
    """SGD with one of `wordings` as, or in front of, the agent's turn before every fourth turn to dissatisfied."""
    turns = pd.read_csv(CORPORA / "uss-sgd.csv.gz").drop(columns="act")
    before = turns.groupby("call")["label"].shift(2)
    rows = np.flatnonzero((turns["label"] == "dissatisfied") & (before == "satisfied"))[::4] - 1
    said = pd.Series(np.resize(wordings, len(rows)), rows)
    turns.loc[rows, "text"] = said + " " + turns["text"][rows] if in_front else said
    return turns, rows


def prompts() -> None:
    for wordings, in_front in ((WORDINGS[:1], False), (WORDINGS, False), (WORDINGS, True)):
        turns, rows = planted(wordings, in_front=in_front)
        scored = turnjudge.score(turns, turnjudge.train(turns, jobs=1)).turns
        precursors = Precursors()
        precursors.add(scored)
        print(f"{len(wordings)} wordings {'in front of' if in_front else 'in place of'} {len(rows)} turns:")
        for event in precursors.summary()["events"][:7]:
            print(f"  {event['change']:+.2f} {'clear' if event['worse'] else '     '} {event['n']:4} {event['name']}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["topics", "prompts"]:
        {"topics": topics, "prompts": prompts}[part]()
