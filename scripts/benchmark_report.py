"""Time the report in Chromium and measure its size, and print the tables of docs/report.md.

    python scripts/benchmark_report.py [--calls 1000 10000]

The calls are the demo's synthetic ones, repeated, with new ids, jittered features and made-up columns. It needs
Playwright and `chromium` on PATH, and takes about a minute.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from playwright.sync_api import Browser, sync_playwright

import turnjudge
from turnjudge.audio.decode import decode
from turnjudge.batch.run import PART_TURNS
from turnjudge.report.call_columns import CallColumns
from turnjudge.report.page.writer import ReportWriter
from turnjudge.report.reasons import with_reasons
from turnjudge.report.tables import score_calls, worst_first
from turnjudge.report.unknown import Unknown
from turnjudge.schema.columns import feature_columns

AUDIO_CALLS, AUDIO_SECONDS = 200, 55
NO_PROBLEMS = pd.DataFrame(columns=["call", "file", "problem"])
Parts = list[tuple[pd.DataFrame, pd.DataFrame]]


def scored_parts(demo: pd.DataFrame, model: turnjudge.Model, count: int) -> Parts:
    rng, rows_of = np.random.default_rng(0), list(demo.groupby("call").indices.values())
    features, parts, step = feature_columns(demo), [], PART_TURNS * len(rows_of) // len(demo)
    for first in range(0, count, step):
        numbers = np.arange(first, min(first + step, count))
        rows = [rows_of[number % len(rows_of)] for number in numbers]
        part, number = demo.iloc[np.concatenate(rows)].reset_index(drop=True), np.repeat(numbers, list(map(len, rows)))
        jittered = part[features] + rng.normal(0, 0.2, part[features].shape) * demo[features].std().to_numpy()
        part = pd.concat([part.drop(columns=[*features, "file"]), jittered], axis=1).assign(
            call=[f"call-{one:06}" for one in number],
            speaker=[f"caller-{one // 2}" for one in number],
            date=(np.datetime64("2026-01-01") + number % 90).astype(str),
        )
        scored, calls = score_calls(part, model, Unknown(model), causal=False)
        parts.append((scored, with_reasons(calls, scored)))
    return parts


def write(parts: Parts, model: turnjudge.Model, folder: Path) -> float:
    """CPU seconds."""
    calls, began = worst_first(pd.concat([calls for _, calls in parts]), []), time.process_time()
    own = CallColumns(model)
    with ReportWriter(folder, model) as report:
        for turns, _ in parts:
            own.add(turns)
            report.add(turns)
        report.finish(own.joined(calls.assign(held_out_prediction=calls["predicted_call_rating"])), NO_PROBLEMS)
    return time.process_time() - began


def browse(browser: Browser, folder: Path) -> dict[str, float]:
    """Wall seconds from each action until its result is drawn."""
    page = browser.new_page()

    def timed(act: Callable[[], object], result: str) -> float:
        began = time.perf_counter()
        act()
        page.wait_for_function("(result) => document.querySelector(result)", arg=result)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - began

    times = {
        "Open": timed(lambda: page.goto((folder / "report.html").as_uri()), ".calls tbody tr"),
        "Sort": timed(lambda: page.click("[name=id]"), ".name[aria-sort]"),
        "Compare": timed(lambda: page.click("[data-view=compare]"), ".intervals"),
        "Search all words": timed(lambda: page.fill("[type=search]", "parcel"), ".results[aria-busy=false]"),
    }
    timed(lambda: page.click("[data-view=calls]"), ".calls")
    times["Open a call"] = timed(lambda: page.click(".calls a"), ".stage rect.block")
    page.close()
    return times


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def print_audio_costs(demo: pd.DataFrame, model: turnjudge.Model, folder: Path) -> None:
    """With the demo's calls stored as a phone system would: stereo G.711 at 8 kHz."""
    with decode(Path(demo["file"].iloc[0])) as stream:
        samples = np.concatenate(list(stream.blocks))[:: stream.rate // 8000]
    soundfile.write(folder / "call.wav", np.resize(samples, (AUDIO_SECONDS * 8000, 2)), 8000, "ULAW")
    parts = scored_parts(demo, model, AUDIO_CALLS)
    for turns, calls in parts:
        files = {call: str(shutil.copy(folder / "call.wav", folder / f"{call}.wav")) for call in calls["call"]}
        turns["file"] = turns["call"].map(files)
    first, again = (1000 * write(parts, model, folder / "audio") / AUDIO_CALLS for _ in range(2))
    print(
        f"With audio, a call of {AUDIO_SECONDS} s costs {first:.1f} ms of CPU, {again:.1f} ms if its copy is there, "
        f"and {size_of(folder / 'audio') / AUDIO_CALLS / 1000:.0f} kB."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, nargs="+", default=[1000, 10_000])
    counts = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = turnjudge.write_example(scratch)
        reading = {"turns": folder / "bot-log.csv", "ratings": folder / "ratings.csv", "customer": "left"}
        demo = turnjudge.extract(folder / "calls", **reading, band="telephone", features="extended", jobs=1)
        model = turnjudge.train(demo, jobs=1)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        write(scored_parts(demo, model, 1), model, folder / "empty")
        fixed, columns = size_of(folder / "empty"), {}
        for count in counts:
            parts, place = scored_parts(demo, model, count), folder / str(count)
            seconds, turns = write(parts, model, place), sum(len(turns) for turns, _ in parts)
            columns[f"{count:,} calls"] = {
                "Turns": f"{turns:,}",
                "Size without audio": f"{size_of(place) / 1e6:.1f} MB",
                f"Bytes a turn, past the fixed {fixed / 1000:.0f} kB": f"{(size_of(place) - fixed) / turns:.0f}",
                "CPU to write, a call": f"{1000 * seconds / count:.2f} ms",
                **{name: f"{wall:.2f} s" for name, wall in browse(browser, place).items()},
            }
        print("| | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
        for name, cells in pd.DataFrame(columns).iterrows():
            print(f"| {name} | " + " | ".join(cells) + " |")
        print()
        print_audio_costs(demo, model, folder)


if __name__ == "__main__":
    main()
