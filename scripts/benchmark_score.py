"""Measure `turnjudge score` on staged calls, and print the figures of docs/archives.md.

    python scripts/benchmark_score.py [speed] [scale] [long] [kills] [--calls 1000] [--scratch DIR] [--shared ../shared]

All four parts take about a quarter of an hour. Wall times need a quiet machine; `kills` needs the `dask` extra.
Calls and the model are kept in --scratch, if it is given, for the next run.
"""

import argparse
import os
import random
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil
import soundfile

from turnjudge.threads import ONE_THREAD

TABLES = ("turns.csv", "calls.csv", "problems.csv")
TRAINING_CALLS, KILLED_CALLS, KILLS, LONG_HOURS = 160, 300, 20, 4
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Run(NamedTuple):
    cpu: float  # seconds, workers included
    wall: float
    memory: float  # MB: the sum of each process's own peak
    parent_cpu: float
    parent_memory: float

    def __str__(self) -> str:
        return (
            f"{self.cpu:.1f} s CPU ({self.parent_cpu:.1f} in the main process), {self.wall:.1f} s wall, "
            f"{self.memory:.0f} MB ({self.parent_memory:.0f} in the main process)"
        )


def start(*words: object, **options: object) -> psutil.Popen:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return psutil.Popen([sys.executable, *map(str, words)], env=os.environ | ONE_THREAD, **quiet, **options)


def watch(process: psutil.Popen) -> Run:
    before, peaks, own = os.times(), dict[int, float](), 0.0
    while process.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):
            own = sum(process.cpu_times()[:2])
            for one in (process, *process.children()):
                status = Path(f"/proc/{one.pid}/status").read_text()
                peaks[one.pid] = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{' '.join(process.args)} ended with status {process.returncode}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(cpu, after.elapsed - before.elapsed, sum(peaks.values()), own, peaks[process.pid])


class Bench:
    def __init__(self, shared: Path, scratch: Path, calls: int) -> None:
        self.shared, self.scratch, self.model = shared, scratch, scratch / "model.json"
        self.staged = self.stage(calls, seed=1)
        self.files = sorted((self.staged / "calls").iterdir())
        training = self.stage(TRAINING_CALLS, seed=0)  # which also compiles the kernels, before any timing
        reading = ["--customer", "left", "--ratings", training / "ratings.csv"]
        watch(start("-m", "turnjudge", "train", training / "calls", *reading, "-o", self.model))
        watch(self.score(self.files[0], self.fresh("warm-up")))

    def stage(self, calls: int, seed: int) -> Path:
        folder = self.scratch / f"staged-{calls}-{seed}"
        if not (folder / "truth.csv").exists():
            tool, corpus = self.shared / "tools/stage_calls.py", self.shared / "corpora/ravdess"
            watch(start(tool, corpus, folder, "--calls", calls, "--seed", seed))
        return folder

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def linked(self, count: int) -> Path:
        """An archive of `count` calls, in which the staged ones repeat."""
        (folder := self.fresh(f"linked-{count}")).mkdir()
        for number in range(count):
            (folder / f"call-{number:06}.wav").symlink_to(self.files[number % len(self.files)])
        return folder

    def score(self, audio: Path, output: Path, *words: object, **options: object) -> psutil.Popen:
        fixed = ["--customer", "left", "--model", self.model, "-o", output]
        return start("-m", "turnjudge", "score", audio, *fixed, *words, **options)


def speed(bench: Bench) -> None:
    audio, output = bench.staged / "calls", bench.fresh("speed")
    words = ["--ratings", bench.staged / "ratings.csv", "--jobs", 2]
    hours = sum(soundfile.info(file).duration for file in bench.files) / 3600
    print(f"{len(bench.files)} calls, {hours:.1f} hours")
    print("first run:", first := watch(bench.score(audio, output, *words)))
    print("nothing changed:", again := watch(bench.score(audio, output, *words)))
    print(f"  {again.cpu / first.cpu:.3f} of the first run's CPU time, {again.wall / first.wall:.3f} of its wall time")
    print("scored anew from the store:", watch(bench.score(audio, output, *words, "--causal")))
    print(f"store: {(output / '.turnjudge/store.sqlite').stat().st_size / 1e6:.0f} MB")
    script = [bench.shared / "tools/praat_baseline.py", bench.staged / "truth.csv", "telephone", output / "praat.csv"]
    printed = subprocess.check_output([sys.executable, *script], env=os.environ | ONE_THREAD, text=True)
    baseline = float(printed.split()[-1])
    print(
        f"Praat script, features alone, without imports: {baseline:.1f} s CPU; score takes {first.cpu / baseline:.2f}"
    )


def scale(bench: Bench) -> None:
    runs = []
    for count in (len(bench.files), 10 * len(bench.files)):
        runs.append(watch(bench.score(bench.linked(count), bench.fresh("scale"), "--jobs", 2)))
        print(f"{count} calls: {runs[-1]}")
    print("  ratios:", {name: round(large / small, 2) for name, small, large in zip(Run._fields, *runs, strict=True)})


def long(bench: Bench) -> None:
    path = bench.scratch / "long.wav"
    with soundfile.SoundFile(path, "w", 8000, 2, "ULAW") as call:
        while call.frames < LONG_HOURS * 3600 * 8000:
            call.write(soundfile.read(bench.files[call.frames % len(bench.files)])[0])
    print(f"a stereo call of {LONG_HOURS} hours:", watch(bench.score(path, output := bench.fresh("long"))))
    print(f"  {pd.read_csv(output / 'calls.csv')['customer_turns'][0]} customer turns")


def kills(bench: Bench) -> None:
    audio = bench.linked(KILLED_CALLS)
    watch(bench.score(audio, expected := bench.fresh("one-worker"), "--jobs", 1))

    def same(output: Path, *, where_written: bool = False) -> bool:
        names = [name for name in TABLES if (output / name).exists() or not where_written]
        return all((output / name).read_bytes() == (expected / name).read_bytes() for name in names)

    watch(bench.score(audio, output := bench.fresh("two-workers"), "--jobs", 2))
    print("two workers give the same tables:", same(output))
    output, draw, counts, whole = bench.fresh("killed"), random.Random(0), [], True
    # Most kills fall at random places in the measuring, and the last few at random times in the writing.
    for goal in [*sorted(draw.sample(range(KILLED_CALLS), KILLS - 5)), *[None] * 5]:
        run, begun = bench.score(audio, output, "--jobs", 2, start_new_session=True), time.time()
        while run.poll() is None and not (_writes(output, run.pid) if goal is None else _stored(output) >= goal):
            time.sleep(0.005)
        time.sleep(draw.uniform(0, 0.6 if goal is None else 0.1) if time.time() - begun > 0.1 else draw.uniform(0, 1))
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
        if run.wait() == -signal.SIGKILL:
            counts.append(_stored(output))
        whole &= same(output, where_written=True)
    watch(bench.score(audio, output, "--jobs", 2))
    print(f"killed {len(counts)} times, with {counts} calls stored")
    print(f"  never a half table: {whole}; the same tables: {same(output)}; left: {list(output.rglob('.part-*'))}")
    _on_a_cluster(bench, audio, output := bench.fresh("cluster"))
    print("  the same tables:", same(output))


def _on_a_cluster(bench: Bench, audio: Path, output: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, own = f"tcp://127.0.0.1:{port}", ["--no-nanny", "--nthreads", 1, "--local-directory", bench.scratch]
    with ExitStack() as stack:
        servers = []
        for words in (["scheduler", "--port", port], ["worker", address, *own], ["worker", address, *own]):
            servers.append(server := stack.enter_context(start("-m", "dask", *words, *LOOPBACK)))
            stack.callback(lambda server=server: server.poll() is None and server.kill())
        run, spent = bench.score(audio, output, "--scheduler", address), []
        for goal in (KILLED_CALLS // 10, KILLED_CALLS // 2):
            while run.poll() is None and _stored(output) < goal:
                time.sleep(0.005)
            spent.append([_stored(output), *(sum(one.cpu_times()[:2]) for one in (servers[0], run))])
        servers[1].kill()
        watch(run)
    calls, scheduler, main = (after - before for before, after in zip(*spent, strict=True))
    print(f"a Dask worker killed after {spent[1][0]} calls")
    print(f"  CPU a call: {1000 * scheduler / calls:.1f} ms in the scheduler, {1000 * main / calls:.1f} in the client")


def _stored(output: Path) -> int:
    address = f"file:{output}/.turnjudge/store.sqlite?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as store:
        return store.execute("SELECT count(*) FROM calls").fetchone()[0]
    return 0


def _writes(output: Path, process: int) -> bool:
    return any(output.glob(f".part-{process}-*"))


def main() -> None:
    parts = {part.__name__: part for part in (speed, scale, long, kills)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART", help=", ".join(parts))
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--scratch", type=Path)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    options = parser.parse_args()
    chosen = [parts.get(name) or parser.error(f"no part is called {name}") for name in options.parts]
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(options.shared.resolve(), (options.scratch or Path(temporary)).resolve(), options.calls)
        for part in chosen:
            part(bench)


if __name__ == "__main__":
    main()
