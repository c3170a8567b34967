"""Time `turnjudge extract` against the Parselmouth script and openSMILE, and print the tables of docs/engines.md.

    python scripts/benchmark_extract.py [--minutes 60] [--shared ../shared]

It takes about five minutes, and needs a quiet machine with two cores or more. openSMILE is timed if it is installed.
Start-up is excluded by subtracting the time of the same command on a handful of clips.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile
import soxr

from turnjudge.acoustics.bands import BANDS

SIDE_SHARE = 1 / 30  # of the audio, for the slow side measurements
REPEATS = 2  # the quicker run counts, since other programs can only slow one down
OPENSMILE = """
import sys, time, pathlib, opensmile, pandas, soundfile
smile, table = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02), pathlib.Path(sys.argv[1])
turns, started = pandas.read_csv(table), time.process_time()
for turn in turns.itertuples():
    samples, rate = soundfile.read(table.parent / turn.file, dtype="float32")
    smile.process_signal(samples[round(turn.start * rate) : round(turn.end * rate)], rate)
print(time.process_time() - started)
"""


class Run(NamedTuple):
    cpu: float  # seconds, child processes included
    wall: float
    output: str


class Bench:
    """Folders of 16-bit WAV files at one band's rate, and the commands that measure them."""

    def __init__(self, shared: Path, scratch: Path, band: str) -> None:
        self.shared, self.scratch, self.band, self.rate = shared, scratch, band, BANDS[band].rate
        self.utterances = []
        for corpus in (shared / "corpora/emodb", shared / "corpora/ravdess"):
            for turn in pd.read_csv(corpus / "turns.csv").itertuples():
                samples, rate = soundfile.read(corpus / turn.file, dtype="float32")
                speech = samples[round(turn.start * rate) : round(turn.end * rate)]
                self.utterances.append(soxr.resample(speech, rate, self.rate))
        np.random.default_rng(0).shuffle(self.utterances)
        self.handful = self.folder(20)
        self._start_up: dict[tuple[int, str], np.ndarray] = {}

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

    def run(self, *arguments: object, **variables: str) -> Run:
        environment = os.environ | {"OMP_NUM_THREADS": "1"} | variables
        before, started = os.times(), time.perf_counter()
        done = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return Run(sum(os.times()[2:4]) - sum(before[2:4]), time.perf_counter() - started, done.stdout)

    def extract(self, folder: Path, jobs: int = 1, features: str = "paper") -> Run:
        with tempfile.TemporaryDirectory(dir=self.scratch) as fresh:
            options = ["--band", self.band, "--features", features, "--jobs", jobs, "-o", Path(fresh, "turns.csv")]
            return self.run("-m", "turnjudge", "extract", folder, *options, NUMBA_CACHE_DIR=str(self.scratch / "jit"))

    def work(self, folder: Path, jobs: int = 1, repeats: int = 1, features: str = "paper") -> np.ndarray:
        """CPU and wall seconds of `extract` for each second of speech, without start-up."""

        def quickest(audio: Path, runs: int) -> np.ndarray:
            return np.min([self.extract(audio, jobs, features)[:2] for _ in range(runs)], axis=0)

        if (jobs, features) not in self._start_up:
            self._start_up[jobs, features] = quickest(self.handful, REPEATS)
        seconds = speech_seconds(folder) - speech_seconds(self.handful)
        return (quickest(folder, repeats) - self._start_up[jobs, features]) / seconds

    def baseline(self, folder: Path) -> Run:
        script = self.shared / "tools/praat_baseline.py"
        return self.run(script, folder / "turns.csv", self.band, self.scratch / "baseline.csv")


def speech_seconds(folder: Path) -> float:
    turns = pd.read_csv(folder / "turns.csv")
    return float((turns["end"] - turns["start"]).sum())


def reported(run: Run, folder: Path) -> float:
    """CPU seconds for each second of speech, from the last line that a script prints."""
    return float(run.output.split()[-1]) / speech_seconds(folder)


def measure(bench: Bench, seconds: float) -> dict[str, str]:
    figures, clip, side = {}, bench.folder(0), seconds * SIDE_SHARE
    first_run = bench.extract(clip).wall

    utterances = bench.folder(seconds)
    script = reported(bench.baseline(utterances), utterances)
    figures["Parselmouth script"] = f"{1 / script:,.0f}x real time"
    if find_spec("opensmile"):
        some = bench.folder(side)
        smile = reported(bench.run("-c", OPENSMILE, some / "turns.csv"), some)
        figures["openSMILE eGeMAPS (88 other features)"] = f"{1 / smile:,.0f}x real time"

    def against(ours: float, theirs: float) -> str:
        return f"{1 / ours:,.0f}x real time, {theirs / ours:.1f}x the script"

    (one, alone), (two, together) = (bench.work(utterances, jobs, REPEATS) for jobs in (1, 2))
    figures["`extract`, one worker"] = against(one, script)
    figures["`extract`, two workers' CPU time together"] = against(two, script)
    figures["Throughput of two workers, by the clock"] = f"{alone / together:.2f}x that of one"
    extended = bench.work(utterances, 1, REPEATS, "extended")[0]
    figures["`extract --features extended`"] = (
        f"{1 / extended:,.0f}x real time, {extended / one:.2f}x the time of the 64"
    )
    for length in (0.3, 30):
        some = bench.folder(side, length)
        theirs = reported(bench.baseline(some), some)
        figures[f"`extract`, turns of {length} s"] = against(bench.work(bench.folder(seconds / 2, length))[0], theirs)

    ours, theirs = (min(command(clip).wall for _ in range(REPEATS)) for command in (bench.extract, bench.baseline))
    figures["One clip, whole process"] = f"{ours:.1f} s (the script: {theirs:.1f} s)"
    figures["One clip, first run after installation"] = f"{first_run:.1f} s"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--band", choices=list(BANDS), action="append")
    options = parser.parse_args()
    columns = {}
    for band in options.band or BANDS:
        print(f"Timing the {band} band...", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            columns[band] = measure(Bench(options.shared, Path(scratch), band), 60 * options.minutes)
    print("| | " + " | ".join(f"`{band}`" for band in columns) + " |\n|---|" + "---|" * len(columns))
    for name, row in pd.DataFrame(columns).iterrows():
        print(f"| {name} | " + " | ".join(row) + " |")


if __name__ == "__main__":
    main()
