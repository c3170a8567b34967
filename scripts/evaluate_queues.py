"""Measure the division of calls into queue, conversation and hold, and print the figures of docs/queues.md.

    python -m scripts.evaluate_queues [--shared ../shared] [--seeds 5] [--once] [--list] [SOUNDS ...]

The calls are staged by stage_queue.py. Each SOUNDS is a folder with welcome.flac, wait.flac and music.flac, as
`python -m scripts.queue_sounds` makes them; by default, the one beside the calls.
"""

import argparse
import runpy
import sys
import tempfile
from contextlib import closing
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from scripts.evaluate_turns import NEAR_WORD, RATE, during
from turnjudge.audio.recording import Recordings
from turnjudge.corpus.locate import locate_turns
from turnjudge.errors import TurnjudgeError
from turnjudge.schema.call import Call
from turnjudge.turns.course import Course
from turnjudge.turns.spans import total

PRECISION, COVERAGE, SLACK = 0.9, 0.75, 5.0


def stage(shared: Path, sounds: Path, seed: int, folder: Path, *, once: bool = False) -> pd.DataFrame:
    """Writes the calls, and returns the truth.

    With `once` nothing recurs and nothing rings: the queue ends with an announcement, and a hold is music alone.
    """
    arguments = [shared / "calls/spokenwoz", shared / "calls/spokenwoz-words.csv", sounds, folder, "--seed", seed]
    main, is_queue = runpy.run_path(str(shared / "tools/stage_queue.py"))["main"], cycle([True, False])

    def waiting(sounds: dict[str, np.ndarray], _: int, rng: np.random.Generator) -> np.ndarray:
        music = sounds["music"][rng.integers(30 * RATE) :][: rng.integers(15 * RATE, 30 * RATE)]
        return np.r_[music, sounds["wait"] if next(is_queue) else [], np.zeros(RATE)]

    main.__globals__.update({"waiting": waiting} if once else {})
    with patch.object(sys, "argv", ["stage_queue.py", *map(str, arguments)]):
        main()
    return pd.read_csv(folder / "truth.csv")


def compare(path: Path, who: str, truth: pd.DataFrame) -> dict[str, object]:
    """One call's figures, or its refusal."""
    try:
        with closing(Recordings(RATE)) as recordings:
            turns = locate_turns(Call(path.stem, path, who), recordings)
    except TurnjudgeError as error:
        return {"scored": False, "refusal": str(error).partition(": ")[2][:100]}
    course = Course.of(turns)
    clock = np.arange(0, course.seconds, 0.01)
    true = {
        kind: truth.loc[truth.kind == kind, ["start", "end"]].to_numpy()
        for kind in ("customer", "agent", "queue", "hold")
    }
    found = during([(turn.start, turn.end) for turn in turns if turn.role == "customer"], clock)
    words, near = during(true["customer"], clock), during(true["customer"], clock, NEAR_WORD)
    return {
        "scored": True,
        "swapped": (found & during(true["agent"], clock)).sum() > (found & words).sum(),
        "precision": near[found].mean() if found.any() else float(not words.any()),
        "coverage": found[words].mean() if words.any() else 1.0,
        "queue": course.queue_end - total(true["queue"]),
        "hold": total(course.holds) - total(true["hold"]),
        "transfers": len(course.transfers) - ("transfer" in path.stem),
    }


def measure(shared: Path, sounds: Path, seed: int, *, once: bool) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        truth, rows = stage(shared, sounds, seed, Path(scratch), once=once), []
        for path in sorted(Path(scratch).glob("*/*.wav")):
            layout = path.parent.name
            figures = compare(path, "left" if layout == "stereo" else "second", truth[truth.call == path.stem])
            rows.append({"sounds": sounds.name, "seed": seed, "layout": layout, "call": path.stem, **figures})
    return pd.DataFrame(rows)


def summary(calls: pd.DataFrame) -> str:
    scored = calls[calls.scored]
    counts = [
        len(calls),
        len(scored),
        int(scored.swapped.sum()),
        ((scored.precision >= PRECISION) & (scored.coverage >= COVERAGE)).sum(),
        f"{scored.precision.min():.0%}, {scored.coverage.min():.0%}",
        (scored[["queue", "hold"]].abs().max(axis=1) <= SLACK).sum(),
        (scored.transfers == 0).sum(),
    ]
    return " | ".join(map(str, counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sounds", nargs="*", type=Path, metavar="SOUNDS")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--once", action="store_true", help="each announcement plays once, and nothing rings")
    parser.add_argument("--list", action="store_true", help="also print each call that misses a target")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    folders = args.sounds or [args.shared / "calls/queue"]
    calls = pd.concat(
        [measure(args.shared, sounds, seed, once=args.once) for sounds in folders for seed in seeds], ignore_index=True
    )
    print(
        "| Calls | Number | Scored | Swapped | Turns right | Least precision, cover | Times right | Transfers right |"
    )
    for layout, own in calls.groupby("layout"):
        print(f"| {layout} | {summary(own)} |")
    if args.list:
        is_right = (calls.precision >= PRECISION) & (calls.coverage >= COVERAGE) & (calls.transfers == 0)
        is_right &= calls[["queue", "hold"]].abs().max(axis=1) <= SLACK
        print(calls[~is_right].drop(columns=["layout", "scored"]).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
