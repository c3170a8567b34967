"""Compare live calls with `score --causal`, and check the alert on new callers. Prints the figures of docs/live.md.

python scripts/evaluate_live.py [--shared ../shared] [--scratch FOLDER] [--calls 100] [--only real,staged]
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

import turnjudge
from figures.common import TEST_SPEAKERS, TRAINING_SPEAKERS, Data

NEAR, PROMPT = 0.3, 0.7  # seconds
CHUNK = 160


def live_events(file: Path, model: turnjudge.Model) -> list[dict]:
    """Each with the second of audio `at` which it came."""
    samples, rate = soundfile.read(file, dtype="float32")
    call, events = turnjudge.LiveCall(model, rate), []
    for first in range(0, len(samples), CHUNK):
        events += [(call.seconds, event) for event in call.feed(*samples[first : first + CHUNK].T)]
    events += [(call.seconds, event) for event in call.close()]
    return [{"call": file.stem, "at": at, **asdict(event)} for at, event in events]


def compare(name: str, folder: Path, model: turnjudge.Model) -> pd.DataFrame:
    scored = turnjudge.score(folder, model, customer="left", causal=True, jobs=1).turns.query("role == 'customer'")
    events = pd.DataFrame([event for file in sorted(folder.iterdir()) for event in live_events(file, model)])
    turns = events.query("kind == 'turn'")
    final = turns.drop_duplicates(["call", "turn"], keep="last")
    pairs = scored.merge(final, on="call", suffixes=("", "_live"))
    pairs = pairs[(abs(pairs.start - pairs.start_live) <= NEAR) & (abs(pairs.end - pairs.end_live) <= NEAR)]
    same = (pairs.judgment.fillna("") == pairs.judgment_live.fillna("")).sum()
    delays = final["at"] - final.end
    print(
        f"{name}: {len(pairs) / len(scored):.1%} of {len(scored)} turns found within {NEAR} s, "
        f"{len(pairs) / len(final):.1%} of {len(final)} live ones are such; "
        f"{same / len(scored):.1%} found and judged alike, {(scored.judgment == 'dissatisfied').mean():.0%} flagged; "
        f"{(delays <= PROMPT).mean():.1%} judged within {PROMPT} s, 95% within {np.quantile(delays, 0.95):.2f} s; "
        f"{len(turns) / len(final):.2f} judgments a turn",
        flush=True,
    )
    return events


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--scratch", type=Path, help="keeps the staged calls")
    parser.add_argument("--calls", type=int, default=100)
    parser.add_argument("--only", default="real,queued,staged")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        data, wanted = Data(arguments.shared, arguments.scratch or Path(temporary)), arguments.only.split(",")
        calls, starter = data.shared / "calls", turnjudge.load_model("starter")
        if "real" in wanted:
            compare("Real calls", calls / "spokenwoz", starter)
        if "queued" in wanted:
            sources = [calls / name for name in ("spokenwoz", "spokenwoz-words.csv", "queue")]
            tool = [sys.executable, data.shared / "tools/stage_queue.py", *sources, data.scratch / "queued"]
            subprocess.run(tool, check=True, stdout=subprocess.DEVNULL)
            compare("Real calls behind a queue", data.scratch / "queued/stereo", starter)
        if "staged" in wanted:
            learnt, new = (data.staged(who, arguments.calls, 1) for who in (TRAINING_SPEAKERS, TEST_SPEAKERS))
            ratings, path = learnt / "ratings.csv", data.scratch / "live/model.json"
            model = turnjudge.train(learnt / "calls", customer="left", ratings=ratings, output=path, jobs=1)
            print(model.alert.summary)
            alerts = compare("Staged calls", new / "calls", model).query("kind == 'alert'")
            rated = pd.read_csv(new / "ratings.csv")
            raised = rated["call"].isin(alerts["call"]).groupby(rated["call_rating"] > 3).agg(["sum", "count"])
            print("Alerts for new callers: {} of {} badly rated calls, {} of {} well rated".format(*raised.stack()))


if __name__ == "__main__":
    main()
