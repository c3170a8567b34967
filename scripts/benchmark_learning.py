"""Time the commands that read a table, on a small one and on one ten times as large, for docs/archives.md.

    python scripts/benchmark_learning.py [--turns 200000] [--shared ../shared]

The tables are synthetic: USS dialogues, repeated, with their words, acts and ratings. Each customer turn gets the
extended features of a RAVDESS utterance with its label, plus noise. Only time and memory mean anything here.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import turnjudge
from benchmark_score import start, watch
from figures.common import Data, print_markdown
from turnjudge.schema.columns import feature_columns

CALLS_A_SPEAKER = 5


def synthetic_table(data: Data, customer_turns: int) -> pd.DataFrame:
    rng, voices = np.random.default_rng(0), data.features("ravdess", "extended")
    dialogues = pd.concat(pd.read_csv(data.shared / f"corpora/uss-{name}.csv.gz") for name in ("mwoz", "sgd"))
    copies = range(customer_turns // (dialogues["role"] == "customer").sum() + 1)
    table = pd.concat([dialogues.assign(call=dialogues["call"] + f"-{copy}") for copy in copies], ignore_index=True)
    table = table[(table["role"] == "customer").cumsum() <= customer_turns]
    names, parts = feature_columns(voices), []
    for label, rows in table[table["role"] == "customer"].groupby("label").groups.items():
        drawn = voices.loc[voices["label"] == label, names].sample(len(rows), replace=True, random_state=rng)
        parts.append(drawn.set_axis(rows) + rng.normal(size=drawn.shape) * voices[names].std().to_numpy())
    speaker = pd.Series(pd.factorize(table["call"])[0] // CALLS_A_SPEAKER, table.index, name="speaker")
    return pd.concat([table, speaker.map("caller {}".format), pd.concat(parts)], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, default=200_000, help="the customer's, with as many of the agent's")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    options, rows = parser.parse_args(), dict[str, dict[str, str]]()
    with tempfile.TemporaryDirectory() as scratch:
        data = Data(options.shared.resolve(), Path(scratch))
        table, model = data.scratch / "turns.csv", data.scratch / "model.json"
        commands = {
            "train": ["-o", model],
            "train --learn-from calls": ["-o", model],
            "loso-eval --folds 10": [],
            "rank": [],
            "score": ["--model", model, "-o", data.scratch / "scores"],
        }
        for turns in (options.turns // 10, options.turns):
            turnjudge.write_table(synthetic_table(data, turns), table)
            for command, rest in commands.items():
                run = watch(start("-m", "turnjudge", *command.split(), table, *rest))
                row = rows.setdefault(command, {"Command": f"`{command}`"})
                row[f"{turns:,} turns"] = f"{run.wall:.0f} s, {run.memory / 1000:.1f} GB"
    print_markdown(list(rows.values()))


if __name__ == "__main__":
    main()
