"""Measure `turnjudge score` on staged calls, and print the figures of docs/archives.md.

    python scripts/benchmark_score.py [speed] [scale] [cores] [long] [kills] [--calls 1000] [--scratch DIR]
        [--shared ../shared]

All parts take about twenty minutes. Wall times need a quiet machine; `cores` and `kills` need the `dask` extra.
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
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil
import soundfile

from turnjudge.threads import ONE_THREAD

TABLES = ("turns.csv", "calls.csv", "problems.csv")
TRAINING_CALLS, KILLED_CALLS, KILLS, LONG_HOURS = 160, 300, 20, 4
FEW_CALLS, IDLE_SECONDS = 10, 15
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
            own = _cpu(process)
            for one in (process, *process.children()):
                status = Path(f"/proc/{one.pid}/status").read_text()
                peaks[one.pid] = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{' '.join(process.args)} ended with status {process.returncode}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(cpu, after.elapsed - before.elapsed, sum(peaks.values()), own, peaks[process.pid])


def linked(files: list[Path], folder: Path, count: int) -> Path:
    """An archive of `count` calls, in which the `files` repeat."""
    folder.mkdir()
    for number in range(count):
        (folder / f"call-{number:06}.wav").symlink_to(files[number % len(files)])
    return folder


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
        return linked(self.files, self.fresh(f"linked-{count}"), count)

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


def cores(bench: Bench) -> None:
    """What each further call costs. The report's audio is left out, as its copies stop at a fixed size."""
    counts = FEW_CALLS, 4 * len(bench.files)
    archives, more = [bench.linked(count) for count in counts], counts[1] - counts[0]
    few, many = (watch(bench.score(own, bench.fresh("cores"), "--audio-mb", 0, "--jobs", 2)) for own in archives)
    main = (many.parent_cpu - few.parent_cpu) / more
    workers = (many.cpu - few.cpu) / more - main
    print(f"{counts[1]} calls: {many}\nworkers: {1000 * workers:.1f} ms a call")

    def show(process: str, seconds: float) -> None:
        print(f"{process}: {1000 * seconds:.2f} ms a call, which keeps {workers / seconds:.0f} cores busy", flush=True)

    show("the main process", main)
    with _cluster(bench) as (address, (scheduler, *_)):
        words = ["--audio-mb", 0, "--scheduler", address]
        few = watch(bench.score(archives[0], bench.fresh("cores"), *words))
        at_rest = _cpu(scheduler)
        time.sleep(IDLE_SECONDS)
        before = _cpu(scheduler)
        many = watch(bench.score(archives[1], bench.fresh("cores"), *words))
        spent = _cpu(scheduler) - before
    show("the main process, on a cluster", (many.parent_cpu - few.parent_cpu) / more)
    show("the scheduler", spent / counts[1])
    show("  without what it spends at rest", (spent - many.wall * (before - at_rest) / IDLE_SECONDS) / counts[1])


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
    with _cluster(bench) as (address, (_, worker, _)):
        run = bench.score(audio, output, "--scheduler", address)
        while run.poll() is None and _stored(output) < KILLED_CALLS // 4:
            time.sleep(0.005)
        worker.kill()
        print(f"a Dask worker killed after {_stored(output)} calls")
        watch(run)


@contextmanager
def _cluster(bench: Bench) -> Iterator[tuple[str, list[psutil.Popen]]]:
    """The address, and the processes of the scheduler and its two workers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, own = f"tcp://127.0.0.1:{port}", ["--no-nanny", "--nthreads", 1, "--local-directory", bench.scratch]
    with ExitStack() as stack:
        servers = []
        for words in (["scheduler", "--port", port], ["worker", address, *own], ["worker", address, *own]):
            servers.append(server := stack.enter_context(start("-m", "dask", *words, *LOOPBACK)))
            stack.callback(lambda server=server: server.poll() is None and server.kill())
        yield address, servers


def _cpu(process: psutil.Popen) -> float:
    return sum(process.cpu_times()[:2])


def _stored(output: Path) -> int:
    address = f"file:{output}/.turnjudge/store.sqlite?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as store:
        return store.execute("SELECT count(*) FROM features").fetchone()[0]
    return 0


def _writes(output: Path, process: int) -> bool:
    return any(output.glob(f".part-{process}-*"))


def main() -> None:
    parts = {part.__name__: part for part in (speed, scale, cores, long, kills)}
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
