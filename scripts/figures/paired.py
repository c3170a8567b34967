"""How often `--versus` finds a difference between two sets of features, with and without a real one."""

import numpy as np
import pandas as pd

import turnjudge
from figures.common import Data, print_markdown

TRIES, SPEAKERS, TURNS, FEATURES = 100, 10, 200, 6
# How far apart the classes lie in one feature of each table, in standard deviations.
DESIGNS = {"Both are noise": (0, 0), "Both tell as much": (1.5, 1.5), "One tells, and one is noise": (1.5, 0)}


def _differs(rng: np.random.Generator, strengths: tuple[float, float]) -> bool:
    """Speakers differ in their features and in how often they are unhappy."""
    speaker = np.arange(TURNS) % SPEAKERS
    unhappy = rng.random(TURNS) < rng.uniform(0.3, 0.6, SPEAKERS)[speaker]
    keys = {
        "call": np.arange(TURNS),
        "speaker": speaker + 1000,
        "label": np.where(unhappy, "dissatisfied", "satisfied"),
    }
    tables = []
    for strength in strengths:
        values = rng.normal(size=(TURNS, FEATURES)) + rng.normal(0, 0.5, (SPEAKERS, FEATURES))[speaker]
        values[:, 0] += strength * unhappy
        tables.append(pd.DataFrame(values).add_prefix("x_").assign(**keys))
    return turnjudge.loso_eval(tables[0], versus=tables[1], jobs=1).versus.differs


def paired(data: Data) -> None:
    rows = []
    for name, strengths in DESIGNS.items():
        found = sum(_differs(np.random.default_rng(seed), strengths) for seed in range(TRIES))
        rows.append({"The two tables": name, "Said to differ": f"{found} of {TRIES}"})
    print_markdown(rows)
