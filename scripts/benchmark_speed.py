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
from benchmark_score import TRAINING_CALLS, Run, start, watch
from figures.common import TEST_SPEAKERS, TRAINING_SPEAKERS, Data

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "64ab96d"

Row = tuple[str, list[str]]  # the work, and a figure for each program


class Program:
    """One version of turnjudge, as just installed in `folder`."""

    def __init__(self, folder: Path, commit: str | None = None) -> None:
        self.folder = folder
        if commit:
            subprocess.run(["git", "archive", "-o", folder.with_suffix(".tar"), commit], cwd=ROOT, check=True)
            shutil.unpack_archive(folder.with_suffix(".tar"), folder)
        else:
            shutil.copytree(ROOT / "turnjudge", folder / "turnjudge", ignore=shutil.ignore_patterns("__pycache__"))
        compileall.compile_dir(folder / "turnjudge", quiet=1)

    def run(self, *words: object, output: str = "", repeats: int = 1) -> Run:
        """The quickest of some runs of a command. Each writes `output` into an empty folder."""
        runs = []
        for _ in range(repeats):
            with tempfile.TemporaryDirectory(dir=self.folder) as empty:
                where = ["-o", Path(empty, output)] if output else []
                runs.append(watch(start("-m", "turnjudge", *words, *where, cwd=self.folder)))
        return min(runs)


class Bench:
    def __init__(self, data: Data, programs: list[Program], size: float) -> None:
        self.data, self.programs, self.size = data, programs, size
        self.speech, self.extraction, self.model = cache(self._speech), cache(self._extraction), cache(self._model)
        self.call = data.shared / "calls/spokenwoz/SNG0072.flac"
        self.first_runs = [self.score(program, self.call, "starter", repeats=1) for program in programs]  # they compile

    def calls(self, count: int) -> Path:
        return self.data.staged(TEST_SPEAKERS, count, seed=1)

    def _speech(self, band: str, seconds: float) -> tuple[Path, Path]:
        """A handful of utterances, and many."""
        utterances = Utterances(self.data.shared, self.programs[0].folder, band)
        return utterances.folder(20), utterances.folder(20 + seconds * self.size)

    def _extraction(self, program: Program, band: str, features: str, seconds: float = 3600) -> float:
        """CPU seconds of `extract` for each second of speech, without start-up."""
        few, many = self.speech(band, seconds)
        words = ["--band", band, "--features", features, "--jobs", 1]
        runs = [program.run("extract", audio, *words, output="turns.csv", repeats=REPEATS) for audio in (few, many)]
        return (runs[1].cpu - runs[0].cpu) / (speech_seconds(many) - speech_seconds(few))

    def _model(self, program: Program) -> Path:
        staged, model = self.data.staged(TRAINING_SPEAKERS, TRAINING_CALLS, seed=0), program.folder / "model.json"
        program.run("train", staged / "calls", "--customer", "left", "--ratings", staged / "ratings.csv", "-o", model)
        return model

    def score(self, program: Program, audio: Path, model: Path | str, repeats: int = REPEATS) -> Run:
        return program.run("score", audio, "--customer", "left", "--model", model, output="scores", repeats=repeats)


def extract(bench: Bench) -> Iterator[Row]:
    for band in ("telephone", "wide"):
        many = bench.speech(band, 3600)[1]
        script = script_seconds(bench.data.shared, many / "turns.csv", band) / speech_seconds(many)
        costs = [bench.extraction(program, band, "paper") for program in bench.programs]
        figures = [f"{script / cost:.1f} times the script, {1 / cost:,.0f} times real time" for cost in costs]
        yield f"`extract`, the 64, a file an utterance: {band}", figures


def extended(bench: Bench) -> Iterator[Row]:
    for band in ("telephone", "wide"):
        costs = [[bench.extraction(one, band, name) for name in ("extended", "paper")] for one in bench.programs]
        yield f"`extract --features extended`: {band}", [f"{a / b:.2f} times the time of the 64" for a, b in costs]


def score(bench: Bench) -> Iterator[Row]:
    staged = bench.calls(round(1000 * bench.size))
    script = script_seconds(bench.data.shared, staged / "truth.csv", "telephone")
    runs = [bench.score(program, staged / "calls", bench.model(program), repeats=1) for program in bench.programs]
    yield "`score` on raw stereo calls, to the report", [f"{script / run.cpu:.1f} times the script" for run in runs]


def neural(bench: Bench) -> Iterator[Row]:
    costs = [bench.extraction(program, "telephone", "neural", 300) for program in bench.programs]
    yield "`extract --features neural`", [f"{1 / cost:.0f} times real time" for cost in costs]


def loso_eval(bench: Bench) -> Iterator[Row]:
    turnjudge.write_table(bench.data.features("ravdess", "extended"), ravdess := bench.data.scratch / "ravdess.csv")
    hazumi = bench.data.shared / "corpora/hazumi.csv.gz"
    for name, words in {"RAVDESS extended": [ravdess], "Hazumi with ten folds": [hazumi, "--folds", 10]}.items():
        yield f"`loso-eval` on {name}", _seconds([program.run("loso-eval", *words) for program in bench.programs])


def one_call(bench: Bench) -> Iterator[Row]:
    yield "`score` on one call, the first run after installing", _seconds(bench.first_runs)
    runs = [bench.score(program, bench.call, "starter") for program in bench.programs]
    yield "`score` on one call, with the starter", _seconds(runs)
    runs = [bench.score(program, bench.call, bench.model(program)) for program in bench.programs]
    yield "`score` on one call, with a trained model", _seconds(runs)


def main_process(bench: Bench) -> Iterator[Row]:
    counts, figures = (10, round(1000 * bench.size)), []
    for program in bench.programs:
        few, many = (bench.score(program, bench.calls(n) / "calls", bench.model(program), repeats=1) for n in counts)
        each = Run(*np.subtract(many, few) / (counts[1] - counts[0]))
        cores = (each.cpu - each.parent_cpu) / each.parent_cpu
        figures.append(f"{1000 * each.parent_cpu:.1f} ms, which keeps {cores:.0f} cores busy")
    yield "`score`: the main process's time for each call", figures


def train(bench: Bench) -> Iterator[Row]:
    turns, table = round(200_000 * bench.size), bench.data.scratch / "synthetic.csv"
    turnjudge.write_table(synthetic_table(bench.data, turns), table)
    runs = [program.run("train", table, output="model.json") for program in bench.programs]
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
        bench = Bench(
            data, [Program(Path(temporary, "released"), RELEASE), Program(Path(temporary, "now"))], options.size
        )
        print("| Work | First release | Now |\n|---|---|---|")
        for measure in chosen:
            for work, (released, now) in measure(bench):
                print(f"| {work} | {released} | {now} |", flush=True)


if __name__ == "__main__":
    main()
