"""From raw staged calls and their ratings to judgments of turns, and what the line does to those."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

import turnjudge
from figures.common import TEST_SPEAKERS, TRAINING_SPEAKERS, Data, flagged, print_markdown, share_of, uaf_of

RATE = 8000
LEAST_OVERLAP = 0.5  # of the time that a true turn and a found one cover together


def _trained(data: Data, share: float, given: float | None = None) -> turnjudge.Model:
    folder = data.staged(TRAINING_SPEAKERS, 160, 0, share)
    options = {"customer": "left", "ratings": folder / "ratings.csv", "dissatisfied_share": given}
    return turnjudge.train(folder / "calls", output=folder / "model.json", **options)


def _judged(folder: Path, model: turnjudge.Model, *, causal: bool = False) -> pd.DataFrame:
    """The true turns. One that was not found counts as not flagged."""
    scored = turnjudge.score(folder / "calls", model, customer="left", causal=causal).turns
    truth = pd.read_csv(folder / "truth.csv").merge(pd.read_csv(folder / "ratings.csv"))
    pairs = truth.reset_index().merge(scored.query("role == 'customer'"), on="call", suffixes=("", "_found"))
    starts, ends = pairs[["start", "start_found"]], pairs[["end", "end_found"]]
    overlap = (ends.min(axis=1) - starts.max(axis=1)) / (ends.max(axis=1) - starts.min(axis=1))
    judgment = pairs[overlap > LEAST_OVERLAP].groupby("index")["judgment"].first().reindex(truth.index)
    return truth.assign(found=judgment.notna(), flagged=judgment == "dissatisfied")


def staged(data: Data) -> None:
    usual, mixed = _trained(data, 0.45), data.staged(TEST_SPEAKERS, 40, 1)
    rare = data.staged(TEST_SPEAKERS, 40, 1, 0.05)
    one_mood = [_judged(data.staged(TEST_SPEAKERS, 40, 2 + share, share), usual) for share in (0, 1)]
    tests = {
        "Moods change within calls": _judged(mixed, usual),
        "The same, with `--causal`": _judged(mixed, usual, causal=True),
        "Each caller keeps one mood": pd.concat(one_mood),
        "Moods change, and the true share is given": _judged(mixed, _trained(data, 0.45, 0.45)),
        "5% of turns unhappy, in training too": _judged(rare, _trained(data, 0.05)),
        "The same, and the true share is given": _judged(rare, _trained(data, 0.05, 0.05)),
    }
    print_markdown(
        [
            {
                "Test calls": name,
                "Turns found": f"{turns['found'].mean():.1%}",
                "Flagged": f"{turns['flagged'].mean():.1%}",
                "UAF": uaf_of(turns["label"] == "dissatisfied", turns["flagged"], turns["speaker"]),
            }
            for name, turns in tests.items()
        ]
    )


def line(data: Data) -> None:
    table = data.features("ravdess", "extended")
    model = turnjudge.train(table[table["speaker"].isin(TRAINING_SPEAKERS)])
    turns = table.loc[table["speaker"].isin(TEST_SPEAKERS), ["file", "start", "end"]]
    clips = [soxr.resample(*soundfile.read(file), RATE) for file in turns["file"]]
    folder, rng = data.scratch / "line", np.random.default_rng(0)
    folder.mkdir(exist_ok=True)
    turns = turns.assign(file=[str(folder / f"{number}.wav") for number in range(len(turns))])

    def judged(change: Callable[[np.ndarray], np.ndarray], coding: str) -> pd.Series:
        for clip, file in zip(clips, turns["file"], strict=True):
            # As recorded, but for the loudest, which would clip at +12 dB.
            soundfile.write(file, change(clip / max(4.1 * np.abs(clip).max(), 1)), RATE, coding)
        return flagged(turnjudge.score(folder, model, turns=turns).turns)

    changes = {
        "Gain +12 dB": (lambda clip: clip * 10**0.6, "PCM_16"),
        "Gain -12 dB": (lambda clip: clip / 10**0.6, "PCM_16"),
        "Mu-law coding": (np.copy, "ULAW"),
        "White noise 30 dB below the recording": (lambda clip: rng.normal(clip, clip.std() / 10**1.5), "PCM_16"),
        "GSM coding": (np.copy, "GSM610"),
    }
    before = judged(np.copy, "PCM_16")
    print_markdown(
        [{"Change": name, "Judgments that change": share_of(judged(*how) != before)} for name, how in changes.items()]
    )
