"""Measure speaker separation on mono mixes whose two sides are known.

    python -m scripts.evaluate_diarisation [--shared ../shared] [--calls 100] [--rate 8000] [--cost] [SET ...]

Purity is the share of the speech returned as the customer's in which the customer alone speaks. Coverage is the share
of the customer's speech that is returned. Both are pooled over the calls that were not refused. The customer is named
as first or second by who truly speaks first, so a swap counts in full.
"""

import argparse
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.evaluate_turns import RATE, as_track, during, real_calls
from scripts.mono_mixes import VOICES, Mix, mixes
from turnjudge.audio.track import Track
from turnjudge.errors import TurnjudgeError
from turnjudge.turns.diarisation.separate import separate_speakers
from turnjudge.turns.finding import Span, find_speech

STEP = 0.01


def compare(mix: Mix, found: tuple[list[Span], list[Span]]) -> dict[str, float]:
    """Seconds of each kind, for one call."""
    clock = np.arange(0, len(mix.samples) / RATE, STEP)
    returned = found[mix.customer[0] > mix.agent[0]]
    scored, customer, agent = (during(spans, clock) for spans in (returned, mix.customer, mix.agent))
    pure, wrong = (scored & customer & ~agent).sum(), (scored & agent & ~customer).sum()
    return {
        "pure": pure * STEP,
        "scored": (scored & (customer | agent)).sum() * STEP,
        "covered": (scored & customer).sum() * STEP,
        "spoken": customer.sum() * STEP,
        "overlap": (customer & agent).sum() * STEP,
        "overlap_scored": (scored & customer & agent).sum() * STEP,
        "swapped": wrong > pure,
    }


def summarise(rows: pd.DataFrame) -> str:
    line = f"{len(rows):4} calls, {rows.refused.sum():3} refused"
    if "pure" not in rows or rows.refused.all():
        return line
    total = rows.drop(columns="group").sum()
    purity, coverage = total.pure / total.scored, total.covered / total.spoken
    line += f", {total.swapped:2.0f} swapped, purity {purity:.3f}, coverage {coverage:.3f}"
    return f"{line}, {total.overlap_scored:.0f} of {total.overlap:.0f} s of overlap kept"


def measure_cost(shared: Path) -> None:
    """CPU time, against that of finding the speech alone, and peak array memory, on one real call played in a loop."""
    samples = next(real_calls(shared))[1].mean(axis=1).astype(np.float32)
    separate_speakers(as_track(samples))
    for repeats in (1, 15, 120):
        track = Track(RATE)
        for _ in range(repeats):
            track.append(samples)
        started = time.process_time()
        find_speech([track])
        finding = time.process_time() - started
        turns = separate_speakers(track).turns
        whole = time.process_time() - started - finding
        tracemalloc.start()
        separate_speakers(track)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(
            f"{track.seconds / 60:4.0f} min: {whole:5.2f} s, {track.seconds / whole:4.0f} times real time, "
            f"{whole / finding:.1f} times finding speech, {peak:.0f} MiB, {len(turns[0])} and {len(turns[1])} turns"
        )


def main() -> None:
    sets = [f"real-{style}" for style in ("whole", "minute", "crossed", "announced", "alone")]
    sets += [f"{voices}-{style}" for voices in VOICES for style in ("strict", "loose", "alone", "monologue")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", default=sets, help=", ".join(sets))
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--calls", type=int, default=100, help="staged calls in each set")
    parser.add_argument("--rate", type=int, default=RATE, choices=(8000, 16000))
    parser.add_argument("--seed", type=int, default=1, help="settings were chosen with 0")
    parser.add_argument("--cost", action="store_true", help="measure time and memory instead")
    args = parser.parse_args()
    if args.cost:
        measure_cost(args.shared)
        return
    for name in args.sets:
        rows = []
        for mix in mixes(args.shared, name, args.calls, np.random.default_rng(args.seed)):
            try:
                found = separate_speakers(as_track(mix.samples, args.rate)).turns
            except TurnjudgeError:
                rows.append({"group": mix.group, "refused": True})
            else:
                rows.append({"group": mix.group, "refused": False, **(compare(mix, found) if mix.agent else {})})
        table = pd.DataFrame(rows)
        for group, part in [*table.groupby("group"), ("all", table)]:
            print(f"{name:19}{group:16}{summarise(part)}", flush=True)


if __name__ == "__main__":
    main()
