"""Compare the fast engine with Praat, frame by frame and feature by feature, and print the table of docs/engines.md.

    python scripts/engine_agreement.py [--shared ../shared] [--every N] [--skip-uaf]

It takes a few minutes, nearly all of them Praat's. Real calls are cut into pieces of up to 20 s, pauses included.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from sklearn.metrics import f1_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from turnjudge import EngelbrechtClassifier
from turnjudge.acoustics import fast, paper, praat
from turnjudge.acoustics.bands import BANDS, Band
from turnjudge.acoustics.silence import find_gaps, without_gaps

CORPORA = {"EmoDB": "emodb", "RAVDESS": "ravdess"}
NEAR = 0.01  # relative, for pitch and formants
NEAR_DEVIATIONS = 0.05


def channels(path: Path, band: Band) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return np.ascontiguousarray((samples if rate == band.rate else soxr.resample(samples, rate, band.rate)).T)


def utterances(folder: Path, turns: pd.DataFrame, band: Band) -> Iterator[np.ndarray]:
    for turn in turns.itertuples():
        yield channels(folder / turn.file, band)[0, round(turn.start * band.rate) : round(turn.end * band.rate)]


def call_pieces(folder: Path, band: Band) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".wav", ".flac") and soundfile.info(path).samplerate >= band.rate:
            for samples in channels(path, band):
                cuts = np.cumsum(rng.integers(band.rate // 2, 20 * band.rate, len(samples) // band.rate))
                yield from np.split(samples, cuts[cuts < len(samples)])


def compare(clips: Iterator[np.ndarray], band: Band) -> tuple[dict[str, str], np.ndarray]:
    """The figures, and the (engines, clips, features) values behind the last of them."""
    frames, features = defaultdict(list), ([], [])
    for samples in clips:
        gaps = find_gaps(samples, band.rate)
        for side, engine in enumerate((fast, praat)):
            contours = engine.analyse(samples, band)
            for name in ("pitch", "intensity", "formants", "mfcc"):
                frames[name, side].append(getattr(contours, name).values)
            features[side].append(paper.paper_features(without_gaps(contours, gaps), len(samples) / band.rate))

    def both(name: str) -> tuple[np.ndarray, np.ndarray]:
        return np.concatenate(frames[name, 0]), np.concatenate(frames[name, 1])

    (pitch, praat_pitch), values = both("pitch"), np.array(features)
    defined = ~np.isnan(values[1])
    deviations = pd.DataFrame(values[1]).std().to_numpy()
    return {
        "Pitch frames": f"{len(pitch):,}",
        "Same voicing decision": share(np.isnan(pitch) == np.isnan(praat_pitch)),
        "Pitch within 1%, of Praat's voiced frames": share(np.isclose(pitch, praat_pitch, NEAR)[praat_pitch > 0]),
        "All formants of a frame within 1%": share(np.isclose(*both("formants"), NEAR, equal_nan=True).all(axis=1)),
        "Largest intensity difference (dB)": f"{np.abs(np.subtract(*both('intensity'))).max():.0e}",
        "Largest MFCC difference": f"{np.abs(np.subtract(*both('mfcc'))).max():.0e}",
        "Feature values within 0.05 SD": share(
            (np.abs(values[0] - values[1]) <= NEAR_DEVIATIONS * deviations)[defined]
        ),
        "Values empty in one engine only": str(np.count_nonzero(np.isnan(values[0]) == defined)),
    }, values


def share(agrees: np.ndarray) -> str:
    return "all" if agrees.all() else f"{np.floor(agrees.mean() * 1e5) / 1e3:.3f}%"


def paper_uaf(turns: pd.DataFrame, values: np.ndarray) -> float:
    """Of Engelbrecht's recipe, leaving one speaker out."""
    measured, folds = values[:, ~np.isnan(values).all(axis=0)], LeaveOneGroupOut()
    judged = cross_val_predict(EngelbrechtClassifier(), measured, turns["label"], groups=turns["speaker"], cv=folds)
    return f1_score(turns["label"], judged, average="macro")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--every", type=int, default=1, help="take one utterance in so many")
    parser.add_argument("--skip-uaf", action="store_true")
    options = parser.parse_args()
    columns = {}
    for band in BANDS.values():
        for title, name in CORPORA.items():
            folder = options.shared / "corpora" / name
            turns = pd.read_csv(folder / "turns.csv")[:: options.every].reset_index(drop=True)
            figures, values = compare(utterances(folder, turns, band), band)
            if not options.skip_uaf:
                figures["`paper` UAF, fast / Praat"] = " / ".join(f"{paper_uaf(turns, v):.3f}" for v in values)
            columns[f"{title}, {band.name}"] = figures
        columns[f"Calls, {band.name}"] = compare(call_pieces(options.shared / "calls", band), band)[0]
    print("| | " + " | ".join(columns) + " |\n|---|" + "---|" * len(columns))
    for name, row in pd.DataFrame(columns).fillna("").iterrows():
        print(f"| {name} | " + " | ".join(row) + " |")


if __name__ == "__main__":
    main()
