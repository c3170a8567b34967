"""Time `compare` in CPU seconds, or with --reference set its estimates beside those of ppi-python.

python scripts/benchmark_compare.py [--reference]
"""

import argparse
import logging
import tempfile
import time
from pathlib import Path

import numpy as np

import turnjudge
from figures.common import print_markdown
from figures.comparing import releases, surveyed


def reference() -> None:
    """Against ppi-python 0.2.3, whose values a test holds. It is no test dependency: it installs a package `tests`."""
    import ppi_py

    rows = []
    for count, rated in ((300, 0.1), (1000, 0.15), (5000, 0.2)):
        calls = releases(np.random.RandomState(count), count, rated, bias=-0.3)
        ours, own = turnjudge.compare(calls, by="bot").groups.iloc[1], calls[count:]
        predicted, is_rated = own["predicted_call_rating"].to_numpy(), own["call_rating"].notna().to_numpy()
        arguments = own["call_rating"].dropna().to_numpy(), predicted[is_rated], predicted[~is_rated]
        mean, ends = ppi_py.ppi_mean_pointestimate(*arguments), ppi_py.ppi_mean_ci(*arguments, alpha=0.05)
        rows.append(
            {
                "Ratings": f"{ours['rated']:,} of {count:,}",
                "ppi-python": "{:.6f} ({:.6f} to {:.6f})".format(*np.ravel([mean, *ends])),
                "turnjudge": "{mean:.6f} ({low:.6f} to {high:.6f})".format(**ours),
            }
        )
    print_markdown(rows)


def speed(scratch: Path) -> None:
    rng, rows = np.random.default_rng(0), []
    for count in (1000, 100_000):
        own = {"queue": 8, "bot": 2, "agent": 200, "speaker": count // 2}
        calls = surveyed(
            rng,
            count,
            0.1,
            **{name: np.char.add(name, rng.integers(size, size=count).astype(str)) for name, size in own.items()},
        )
        began = np.datetime64("2026-01-01T00:00:00") + rng.integers(90 * 86400, size=count)
        turnjudge.write_table(calls.assign(began=began.astype(str)), path := scratch / "calls.csv")
        row = {"Calls": f"{count:,}"}
        for title, by in {"8 queues": "queue", "200 agents": "agent", "The latest week": None}.items():
            start = time.process_time()
            turnjudge.compare(path, by=by)
            row[title] = f"{time.process_time() - start:.2f} s"
        rows.append(row)
    print_markdown(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--reference", action="store_true", help="needs ppi-python, in an environment of its own")
    logging.getLogger("turnjudge").setLevel(logging.ERROR)
    if parser.parse_args().reference:
        reference()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            speed(Path(scratch))


if __name__ == "__main__":
    main()
