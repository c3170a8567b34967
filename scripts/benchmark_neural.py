"""Speed and memory of the neural features beside the extended ones, on one core in the telephone band.

python scripts/benchmark_neural.py [ENCODER ...] [--corpus FOLDER] [--turns 40]

Each set runs in a process of its own, on the corpus's utterances and then on one turn made of all of them.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import soxr
from threadpoolctl import threadpool_limits

from turnjudge.acoustics.measure import Settings, encoder_name, measure_turn

RATE = 8000


def run(files: list[Path], encoder: str | None) -> tuple[int, float, float, float]:
    """Columns, times real time on short turns and on a long one, and peak megabytes."""
    features = "neural" if encoder else "extended"
    settings = Settings("telephone", features, encoder=encoder_name(features, encoder))
    clips = [soxr.resample(*soundfile.read(file, dtype="float32"), RATE) for file in files]
    measure_turn(clips[0], settings)  # loads kernels and weights
    speeds = []
    for turns in (clips, [np.concatenate(clips)]):
        with threadpool_limits(1):
            began = time.process_time()
            for turn in turns:
                measure_turn(turn, settings)
            speeds.append(sum(map(len, turns)) / RATE / (time.process_time() - began))
    return len(settings.names), speeds[0], speeds[1], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("encoders", nargs="*", default=[f"openai/whisper-{size}" for size in ("tiny", "base", "small")])
    parser.add_argument("--corpus", type=Path, default=Path(__file__).resolve().parents[2] / "shared/corpora/emodb")
    parser.add_argument("--turns", type=int, default=40)
    options = parser.parse_args()
    files = sorted(options.corpus.glob("*.flac"))[: options.turns]
    print(f"{'features':24}{'columns':>8}{'short turns':>13}{'long turn':>11}{'peak MB':>9}")
    for encoder in (None, *options.encoders):
        with ProcessPoolExecutor(1) as pool:
            columns, short, long, megabytes = pool.submit(run, files, encoder).result()
        print(f"{encoder or 'extended':24}{columns:8}{short:12.0f}x{long:10.0f}x{megabytes:9.0f}")


if __name__ == "__main__":
    main()
