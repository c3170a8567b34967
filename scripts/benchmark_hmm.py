"""Time Baum-Welch against hmmlearn: the same 18-state model, from the same start, on one core.

python scripts/benchmark_hmm.py [TABLE] [--iterations 20] [--repeats 5]

Eighteen states are concat2 on a seven-point scale. Fails unless both reach the same likelihood.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.hmm.reference import as_hmmlearn  # noqa: E402
from turnjudge.evidence.exchanges import acts_of  # noqa: E402
from turnjudge.hmm.sequences import ActSequences, parties_of  # noqa: E402
from turnjudge.hmm.speaker_hmm import SpeakerHMM, fit_by_em  # noqa: E402
from turnjudge.jobs.inputs import open_table  # noqa: E402

STATES = 18


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", nargs="?", default=ROOT.parent / "shared/corpora/uss-mwoz.csv.gz")
    parser.add_argument("--iterations", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    turns = open_table(options.table).fillna({"act": "other"})  # hmmlearn has no missing symbol
    acts = ActSequences.of(acts_of(turns), pd.factorize(turns["call"])[0], (turns["role"] == "customer").to_numpy())
    data = acts.encode(acts.vocabulary())
    start = SpeakerHMM.start(STATES // 2, parties_of(acts.vocabulary()), np.random.default_rng(0))
    observed, lengths = data.symbol[:, None], np.diff(data.edges)
    start.expect(data)  # loads the kernels

    ours, theirs = [], []
    with threadpool_limits(1):
        for _ in range(options.repeats):
            reference = as_hmmlearn(start, n_iter=options.iterations, tol=-np.inf, implementation="scaling")
            began = time.process_time()
            model = fit_by_em(start, data, rounds=options.iterations, tolerance=-np.inf).model
            ours.append(time.process_time() - began)
            began = time.process_time()
            reference.fit(observed, lengths)
            theirs.append(time.process_time() - began)

    likelihoods = model.expect(data)[1], reference.score(observed, lengths)
    print(f"{len(lengths):,} dialogues, {len(observed):,} acts, {STATES} states, {options.iterations} iterations")
    for name, seconds, likelihood in zip(("turnjudge", "hmmlearn"), (ours, theirs), likelihoods, strict=True):
        print(f"{name:10} {np.median(seconds):7.3f} s of CPU   log-likelihood {likelihood:.6f}")
    print(f"turnjudge is {np.median(theirs) / np.median(ours):.1f} times as fast.")
    return 0 if np.isclose(*likelihoods, rtol=1e-9) else 1


if __name__ == "__main__":
    sys.exit(main())
