"""Rebuild the weights by which turnjudge tells an agent's words from a customer's, from the model-written examples.

python scripts/train_roles.py
"""

import json
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from turnjudge.transcription.roles import WEIGHTS_FILE, terms_of

SPOKEN_COPIES = 5  # so that the few spoken turns count beside the thousands of others


def spoken_turns() -> pd.DataFrame:
    lines = pd.Series(Path(__file__).with_name("role_examples.txt").read_text().splitlines()[1:])
    role = lines.str.extract(r"^\[(\w+)\]$")[0]
    turns = pd.DataFrame({"role": role.ffill().str.replace("both", "agent customer").str.split(), "text": lines})
    return turns[role.isna()].explode("role")


def main() -> None:
    examples = pd.concat(map(pd.read_csv, sorted(Path(__file__).with_name("starter_examples").glob("*.csv"))))
    written = examples.melt(value_vars=["agent", "customer"], var_name="role", value_name="text")
    turns = pd.concat([written.dropna().drop_duplicates(), *[spoken_turns()] * SPOKEN_COPIES])
    terms = TfidfVectorizer(analyzer=terms_of, min_df=3, use_idf=False)
    model = LogisticRegression(C=3, fit_intercept=False, class_weight="balanced")
    model.fit(terms.fit_transform(turns["text"]), turns["role"] == "agent")
    weights = dict(zip(terms.get_feature_names_out(), model.coef_[0].round(2).tolist(), strict=True))
    WEIGHTS_FILE.write_text(json.dumps(weights, separators=(",", ":")) + "\n")
    print(f"Wrote {len(weights)} weights from {len(turns)} turns to {WEIGHTS_FILE}.")


if __name__ == "__main__":
    main()
