"""Measure every accuracy figure in the docs, and print the tables as Markdown.

    python scripts/accuracy.py [PART ...] [--shared ../shared] [--scratch DIR]

Intervals are 95%: from resampling speakers (or calls, where there are none), and Wilson's for shares.
"""

import argparse
import logging
import tempfile
from pathlib import Path

from figures import calls, clips, comparing, corpora, noise, paired, stages, starter
from figures.common import Data

PARTS = {
    part.__name__: part
    for part in (
        corpora.acted,
        corpora.neural,
        clips.folders,
        clips.crossed,
        corpora.labels,
        corpora.ratings,
        calls.staged,
        calls.line,
        starter.starter,
        corpora.few,
        noise.noise,
        paired.paired,
        comparing.coverage,
        comparing.alarms,
        comparing.saved,
        stages.turns,
        stages.mono,
        stages.engines,
        stages.hmm,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--scratch", type=Path, help="keep features and staged calls here, for the next run")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    logging.getLogger("turnjudge").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as temporary:
        data = Data(args.shared.resolve(), (args.scratch or Path(temporary)).resolve())
        for name in args.parts or PARTS:
            print(f"## {name}\n", flush=True)
            PARTS[name](data)


if __name__ == "__main__":
    main()
