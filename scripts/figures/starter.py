"""The starter model on data that it did not learn from."""

import pandas as pd

import turnjudge
from figures.common import Data, flagged, print_markdown, share_of, uaf_of

POLITE = {"spokenwoz": "left", "two-files/bank-customer.wav": "only"}
DEALER = "mixed/dealer.wav"  # polite too; who the customer is comes from separating the voices


def acted_anger(data: Data, model: turnjudge.Model) -> str:
    table = data.features("ravdess", "extended").query("emotion in ['anger', 'neutral', 'calm', 'happiness']")
    turns = turnjudge.score(table, model).turns
    return uaf_of(turns["emotion"] == "anger", flagged(turns), turns["speaker"])


def false_alarms(data: Data, model: turnjudge.Model) -> dict[str, pd.Series]:
    return {
        name: flagged(turnjudge.score(data.shared / "calls" / name, model, customer=customer).turns)
        for name, customer in (POLITE | {DEALER: "second"}).items()
    }


def starter(data: Data) -> None:
    model = turnjudge.load_model("starter")
    rows = [{"Data": "RAVDESS", "Measure": "UAF", "Result": acted_anger(data, model)}]
    for name, flags in false_alarms(data, model).items():
        rows.append({"Data": name, "Measure": f"Flagged, of {len(flags)} turns", "Result": share_of(flags)})
    print_markdown(rows)
