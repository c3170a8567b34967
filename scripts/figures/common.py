"""What the experiments share: their data, and figures with intervals."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import turnjudge
from turnjudge.evaluation import metrics

TRAINING_SPEAKERS = [f"a{number:02}" for number in range(1, 17)]
TEST_SPEAKERS = [f"a{number}" for number in range(17, 25)]


@dataclass(frozen=True)
class Data:
    """The public data, and a folder that keeps what is made from it."""

    shared: Path
    scratch: Path

    def features(self, corpus: str, features: str) -> pd.DataFrame:
        output = self.scratch / f"{corpus}-{features}/turns.parquet"
        return turnjudge.extract(self.shared / "corpora" / corpus, band="telephone", features=features, output=output)

    def staged(
        self, speakers: list[str], calls: int, seed: int, share: float = 0.45, corpus: Path | None = None
    ) -> Path:
        folder = self.scratch / f"staged-{corpus.name if corpus else speakers[0]}-{calls}-{seed}-{share}"
        if not (folder / "truth.csv").exists():
            tool = [
                sys.executable,
                self.shared / "tools/stage_calls.py",
                corpus or self.shared / "corpora/ravdess",
                folder,
            ]
            options = ["--calls", calls, "--speakers", ",".join(speakers), "--seed", seed, "--unhappy-share", share]
            subprocess.run([*tool, *map(str, options)], check=True)
        return folder


def with_interval(value: float | None, interval: list[float] | None) -> str:
    return "-" if pd.isna(value) or not interval else f"{value:.3f} ({interval[0]:.2f} to {interval[1]:.2f})"


def uaf_of(truth: pd.Series, flagged: pd.Series, speakers: pd.Series) -> str:
    counts = metrics.confusion(truth.to_numpy(float), flagged.to_numpy(float), pd.factorize(speakers)[0])
    return with_interval(float(metrics.uaf(counts.sum(axis=0))), metrics.uaf_interval(counts))


def share_of(hits: pd.Series) -> str:
    low, high = binomtest(int(np.sum(hits)), len(hits)).proportion_ci(method="wilson")
    return f"{np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


def flagged(turns: pd.DataFrame) -> pd.Series:
    return turns.loc[turns["role"] == "customer", "judgment"] == "dissatisfied"


def print_markdown(rows: list[dict[str, str]]) -> None:
    table = pd.DataFrame(rows).fillna("")
    for cells in (table.columns, ["---"] * table.shape[1], *table.to_numpy()):
        print("| " + " | ".join(cells) + " |")
    print(flush=True)
