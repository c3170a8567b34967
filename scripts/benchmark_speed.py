"""Time what a user waits for, against the Parselmouth script and the first release, and print one table.

    python scripts/benchmark_speed.py [ROW ...] [--size 1] [--scratch DIR] [--shared ../shared]

Times are CPU seconds, workers included. The working tree and the release, which comes from git, each run from a fresh
copy whose bytecode is compiled as pip does it. All rows take about a quarter of an hour. `--size 0.2` shrinks the
inputs for a quick look. Staged calls are kept in --scratch, if it is given, for the next run.
"""

import argparse
import compileall
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

import turnjudge
from benchmark_extract import REPEATS, Utterances, script_seconds, speech_seconds
from benchmark_learning import synthetic_table
from benchmark_score import TRAINING_CALLS, Run, linked, start, watch
from figures.common import TEST_SPEAKERS, TRAINING_SPEAKERS, Data
from turnjudge.acoustics.bands import BANDS

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "64ab96d"
MODEL = "model.json"  # each version's own, in its folder
ONE_CALL = "calls/spokenwoz/SNG0072.flac"

Row = tuple[str, list[str]]  # the work, and a figure for each version


def installed(folder: Path, commit: str | None = None) -> Path:
    """A copy of a commit or of the working tree, which has its bytecode and no compiled kernels yet."""
    if commit:
        subprocess.run(["git", "archive", "-o", folder.with_suffix(".tar"), commit], cwd=ROOT, check=True)
        shutil.unpack_archive(folder.with_suffix(".tar"), folder)
    else:
        shutil.copytree(ROOT / "turnjudge", folder / "turnjudge", ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder / "turnjudge", quiet=1)
    return folder


class Bench:
    """Each method gives a result for the release, and then one for the working tree."""

    def __init__(self, data: Data, scratch: Path, size: float) -> None:
        self.data, self.scratch, self.size = data, scratch, size
        self.versions = [installed(scratch / "released", RELEASE), installed(scratch / "now")]
        self.speech, self.extraction, self.model = cache(self._speech), cache(self._extraction), cache(self._model)
        self.first_runs = self.score(data.shared / ONE_CALL, "starter")  # they compile the kernels for all others

    def run(self, *words: object, output: str = "", repeats: int = 1) -> list[Run]:
        """The quickest runs of a command, at which the versions take turns. Each writes `output` to an empty folder."""

        def once(version: Path) -> Run:
            with tempfile.TemporaryDirectory(dir=self.scratch) as empty:
                where = ["-o", Path(empty, output)] if output else []
                return watch(start("-m", "turnjudge", *words, *where, cwd=version))

        return [min(runs) for runs in zip(*(list(map(once, self.versions)) for _ in range(repeats)), strict=True)]

    def score(self, audio: Path, model: str, repeats: int = 1) -> list[Run]:
        return self.run("score", audio, "--customer", "left", "--model", model, output="scores", repeats=repeats)

    def calls(self, count: int) -> Path:
        return self.data.staged(TEST_SPEAKERS, count, seed=1)

    def _speech(self, band: str, seconds: float) -> tuple[Path, Path]:
        """A handful of utterances, and many."""
        utterances = Utterances(self.data.shared, self.scratch, band)
        return utterances.folder(20), utterances.folder(20 + seconds * self.size)

    def _extraction(self, band: str, features: str, seconds: float = 3600) -> np.ndarray:
        """CPU seconds of `extract` for each second of speech, without start-up."""
        few, many = self.speech(band, seconds)
        words = ["--band", band, "--features", features, "--jobs", 1]
        runs = [self.run("extract", audio, *words, output="turns.csv", repeats=REPEATS) for audio in (few, many)]
        spent = [long.cpu - short.cpu for short, long in zip(*runs, strict=True)]
        return np.array(spent) / (speech_seconds(many) - speech_seconds(few))

    def _model(self) -> str:
        staged = self.data.staged(TRAINING_SPEAKERS, TRAINING_CALLS, seed=0)
        self.run("train", staged / "calls", "--customer", "left", "--ratings", staged / "ratings.csv", "-o", MODEL)
        return MODEL


def extract(bench: Bench) -> Iterator[Row]:
    for band in BANDS:
        many = bench.speech(band, 3600)[1]
        script = script_seconds(bench.data.shared, many / "turns.csv", band) / speech_seconds(many)
        costs = bench.extraction(band, "paper")
        figures = [f"{script / cost:.1f} times the script, {1 / cost:,.0f} times real time" for cost in costs]
        yield f"`extract`, the 64, a file an utterance: {band}", figures


def extended(bench: Bench) -> Iterator[Row]:
    for band in BANDS:
        ratios = bench.extraction(band, "extended") / bench.extraction(band, "paper")
        yield f"`extract --features extended`: {band}", [f"{ratio:.2f} times the time of the 64" for ratio in ratios]


def score(bench: Bench) -> Iterator[Row]:
    staged = bench.calls(round(1000 * bench.size))
    script = script_seconds(bench.data.shared, staged / "truth.csv", "telephone")
    runs = bench.score(staged / "calls", bench.model())
    yield "`score` on raw stereo calls, to the report", [f"{script / run.cpu:.1f} times the script" for run in runs]


def neural(bench: Bench) -> Iterator[Row]:
    costs = bench.extraction("telephone", "neural", 300)
    yield "`extract --features neural`", [f"{1 / cost:.0f} times real time" for cost in costs]


def loso_eval(bench: Bench) -> Iterator[Row]:
    turnjudge.write_table(bench.data.features("ravdess", "extended"), ravdess := bench.scratch / "ravdess.csv")
    yield "`loso-eval` on RAVDESS extended", _seconds(bench.run("loso-eval", ravdess))
    hazumi = bench.data.shared / "corpora/hazumi.csv.gz"
    yield "`loso-eval` on Hazumi with ten folds", _seconds(bench.run("loso-eval", hazumi, "--folds", 10))


def one_call(bench: Bench) -> Iterator[Row]:
    yield "`score` on one call, the first run after installing", _seconds(bench.first_runs)
    for name, model in {"the starter": "starter", "a trained model": bench.model()}.items():
        yield f"`score` on one call, with {name}", _seconds(bench.score(bench.data.shared / ONE_CALL, model, REPEATS))


def main_process(bench: Bench) -> Iterator[Row]:
    """Without the report's audio, whose copies stop at a fixed size. Below --size 0.3, workers score no calls."""
    files = sorted((bench.calls(round(1000 * bench.size)) / "calls").iterdir())
    counts, figures = (10, 4 * len(files)), []
    words = ["--customer", "left", "--model", bench.model(), "--audio-mb", 0]
    archives = (linked(files, bench.scratch / f"linked-{count}", count) for count in counts)
    for few, many in zip(*(bench.run("score", audio, *words, output="scores") for audio in archives), strict=True):
        each = Run(*np.subtract(many, few) / (counts[1] - counts[0]))
        cores = (each.cpu - each.parent_cpu) / each.parent_cpu
        figures.append(f"{1000 * each.parent_cpu:.2f} ms, which keeps {cores:.0f} cores busy")
    yield "`score`: the main process's time for each call", figures


def train(bench: Bench) -> Iterator[Row]:
    turns = round(200_000 * bench.size)
    turnjudge.write_table(synthetic_table(bench.data, turns), table := bench.scratch / "synthetic.csv")
    runs = bench.run("train", table, output=MODEL)
    yield f"`train` on {turns:,} turns", [f"{run.memory / 1000:.1f} GB, {run.cpu:.0f} s" for run in runs]


def _seconds(runs: list[Run]) -> list[str]:
    released, now = runs
    return [f"{released.cpu:.3g} s", f"{now.cpu:.3g} s, {now.cpu / released.cpu:.2f} of that"]


ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    row.__name__.replace("_", "-"): row
    for row in (extract, extended, score, neural, loso_eval, one_call, main_process, train)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=list(ROWS), metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--size", type=float, default=1, help="of the inputs, as a share of the full ones")
    parser.add_argument("--scratch", type=Path)
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    options = parser.parse_args()
    chosen = [ROWS.get(name) or parser.error(f"no row is called {name}") for name in options.rows]
    with tempfile.TemporaryDirectory() as temporary:
        data = Data(options.shared.resolve(), (options.scratch or Path(temporary)).resolve())
        bench = Bench(data, Path(temporary), options.size)
        print("| Work | First release | Now |\n|---|---|---|")
        for measure in chosen:
            for work, (released, now) in measure(bench):
                print(f"| {work} | {released} | {now} |", flush=True)


if __name__ == "__main__":
    main()
