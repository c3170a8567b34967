"""Running a fuzz test so that a reader which refuses everything, or nothing, fails it."""

import numpy as np

from turnjudge import TurnjudgeError


def accepted_share(attempt, tries):
    """Of seeded attempts, each with a generator of its own. One may only pass or raise `TurnjudgeError`."""
    accepted = 0
    for seed in range(tries):
        try:
            attempt(np.random.default_rng(seed))
        except TurnjudgeError:
            continue
        accepted += 1
    return accepted / tries


def mangled(text, pieces, rng):
    """With one to three short stretches replaced."""
    for _ in range(rng.integers(1, 4)):
        place = rng.integers(len(text))
        text = text[:place] + pieces[rng.integers(len(pieces))] + text[place + rng.integers(7) :]
    return text
