"""Time `turnjudge extract` on short and long turns, beside the Parselmouth script and openSMILE, for docs/engines.md.

    python scripts/benchmark_extract.py [--minutes 30] [--shared ../shared]

It takes about two minutes. openSMILE is timed if it is installed.
Start-up is excluded by subtracting the time of the same command on a handful of clips.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

from benchmark_score import start, watch
from figures.common import print_markdown
from turnjudge.acoustics.bands import BANDS
from turnjudge.threads import ONE_THREAD

SIDE_SECONDS = 120  # of audio, for the script and openSMILE
REPEATS = 3  # of short runs. The quickest counts, since other programs can only slow one down.
OPENSMILE = """
import sys, time, pathlib, opensmile, pandas, soundfile
smile, table = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02), pathlib.Path(sys.argv[1])
turns, started = pandas.read_csv(table), time.process_time()
for turn in turns.itertuples():
    samples, rate = soundfile.read(table.parent / turn.file, dtype="float32")
    smile.process_signal(samples[round(turn.start * rate) : round(turn.end * rate)], rate)
print(time.process_time() - started)
"""


class Utterances:
    """EmoDB and RAVDESS, shuffled, to make folders of 16-bit WAV files at one band's rate."""

    def __init__(self, shared: Path, scratch: Path, band: str) -> None:
        self.scratch, self.rate, self.utterances = scratch, BANDS[band].rate, []
        for corpus in (shared / "corpora/emodb", shared / "corpora/ravdess"):
            for turn in pd.read_csv(corpus / "turns.csv").itertuples():
                samples, rate = soundfile.read(corpus / turn.file, dtype="float32")
                speech = samples[round(turn.start * rate) : round(turn.end * rate)]
                self.utterances.append(soxr.resample(speech, rate, self.rate))
        np.random.default_rng(0).shuffle(self.utterances)

    def folder(self, seconds: float, length: float | None = None) -> Path:
        """A file for each utterance or, given a `length`, files of a minute that are cut into turns that long."""
        folder, rows, written = Path(tempfile.mkdtemp(dir=self.scratch)), [], 0.0
        utterances = itertools.cycle(self.utterances)
        for number in itertools.count():
            samples = next(utterances)
            while length and len(samples) < 60 * self.rate:
                samples = np.concatenate((samples, next(utterances)))
            # The gain differs, so that no file repeats another.
            soundfile.write(folder / f"{number}.wav", samples * 0.9 * 0.9999**number, self.rate, "PCM_16")
            edges = np.arange(round(60 / length) + 1) * length if length else [0, len(samples) / self.rate]
            rows += [(f"{number}.wav", start, end) for start, end in itertools.pairwise(edges)]
            written += edges[-1]
            if written >= seconds:
                break
        pd.DataFrame(rows, columns=["file", "start", "end"]).to_csv(folder / "turns.csv", index=False)
        return folder


def speech_seconds(folder: Path) -> float:
    turns = pd.read_csv(folder / "turns.csv")
    return float((turns["end"] - turns["start"]).sum())


def script_seconds(shared: Path, turns: Path, band: str) -> float:
    """The CPU time of the Parselmouth script on a table of turns, without its imports."""
    return _reported(shared / "tools/praat_baseline.py", turns, band, os.devnull)


def _reported(*words: str | Path) -> float:
    return float(subprocess.check_output([sys.executable, *words], env=os.environ | ONE_THREAD).split()[-1])


def _extract_seconds(folder: Path, band: str) -> float:
    words = ["-m", "turnjudge", "extract", folder, "--band", band, "--jobs", 1, "-o"]
    return min(watch(start(*words, Path(tempfile.mkdtemp(dir=folder.parent), "t.csv"))).cpu for _ in range(REPEATS))


def measure(shared: Path, scratch: Path, band: str, seconds: float) -> dict[str, str]:
    figures, utterances = {}, Utterances(shared, scratch, band)
    if find_spec("opensmile"):
        some = utterances.folder(SIDE_SECONDS)
        speed = speech_seconds(some) / _reported("-c", OPENSMILE, some / "turns.csv")
        figures["openSMILE eGeMAPS (88 other features)"] = f"{speed:,.0f}x real time"
    start_up = _extract_seconds(few := utterances.folder(20), band)
    for length in (0.3, 30):
        some, many = utterances.folder(SIDE_SECONDS, length), utterances.folder(seconds, length)
        theirs = speech_seconds(some) / script_seconds(shared, some / "turns.csv", band)
        ours = (speech_seconds(many) - speech_seconds(few)) / (_extract_seconds(many, band) - start_up)
        figures[f"`extract`, turns of {length} s"] = f"{ours:,.0f}x real time, {ours / theirs:.1f}x the script"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        columns = {f"`{band}`": measure(options.shared, Path(scratch), band, 60 * options.minutes) for band in BANDS}
    print_markdown(pd.DataFrame(columns).reset_index(names="").to_dict("records"))


if __name__ == "__main__":
    main()
