"""The figures on the pages of single stages, from the commands that those pages name."""

import subprocess
import sys
from pathlib import Path

from figures.common import Data


def _run(*words: object) -> None:
    subprocess.run([sys.executable, "-m", *map(str, words)], cwd=Path(__file__).resolve().parents[2], check=True)
    print(flush=True)


def turns(data: Data) -> None:
    _run("scripts.evaluate_turns", "--shared", data.shared)


def mono(data: Data) -> None:
    _run("scripts.evaluate_diarisation", "--calls", 60, "--shared", data.shared)


def engines(data: Data) -> None:
    _run("scripts.engine_agreement", "--shared", data.shared)


def hmm(data: Data) -> None:
    for name in ("uss-mwoz", "uss-sgd", "hazumi"):
        _run("turnjudge", "hmm-eval", data.shared / f"corpora/{name}.csv.gz")
