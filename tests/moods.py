"""Synthetic turn tables with a known mood per turn, which shows in features, words and acts."""

import numpy as np
import pandas as pd

from turnjudge.evaluation import metrics

WORDS = (["thanks", "yes", "fine", "please", "the", "order"], ["wrong", "no", "again", "please", "the", "order"])


def moody_calls(calls=60, turns=8, *, seed=0, share=0.4, strength=1.6, speakers=10, talk=False):
    """`x_up` rises with dissatisfaction and `x_down` falls; the others are noise. `talk` adds words and acts."""
    rng, rows = np.random.default_rng(seed), []
    for call in range(calls):
        moods = [rng.random() < share]
        for _ in range(turns - 1):
            moods.append(rng.random() < share if rng.random() < 0.35 else moods[-1])
        rating = float(np.clip(round(5 - 4 * np.mean(moods) + rng.normal(0, 0.4)), 1, 5))
        shared = {"call": f"c{call:03}", "call_rating": rating}
        for turn, unhappy in enumerate(moods):
            features = rng.normal(size=6) + unhappy * strength * np.array([1, -0.6, 0, 0, 0, 0])
            agent = {"role": "agent", "start": 6.0 * turn, "end": 6.0 * turn + 2}
            customer = {"role": "customer", "start": 6.0 * turn + 3, "end": 6.0 * turn + 5}
            customer |= {"speaker": f"s{call % speakers}", "label": "dissatisfied" if unhappy else "satisfied"}
            customer |= dict(zip(["x_up", "x_down", "x_a", "x_b", "x_c", "x_d"], features, strict=True))
            if talk:
                agent["act"] = "misheard" if rng.random() < (0.6 if unhappy else 0.05) else rng.choice(["ask", "tell"])
                customer["text"] = " ".join(rng.choice(WORDS[int(unhappy)], 2))
            rows += [shared | agent, shared | customer]
    return pd.DataFrame(rows)


def rated_by_people(table, seed=0):
    """Without labels, and with call ratings that are no mean of the moods, which is what turnjudge's estimates assume.

    These callers remember whether anything went wrong and how the call ended, and some are harsher than others.
    """
    moods = (table["label"].dropna() == "dissatisfied").groupby(table["call"])
    harshness = np.random.default_rng(seed).gamma(1, 0.4, moods.ngroups)
    ratings = (5.2 - 1.2 * moods.any() - 1.8 * moods.last() - harshness).round().clip(1, 5)
    return table.drop(columns="label").assign(call_rating=table["call"].map(ratings))


def uaf_of(scored):
    turns = scored.dropna(subset="label")
    truth, flagged = ((turns[column] == "dissatisfied").to_numpy(float) for column in ("label", "judgment"))
    return float(metrics.uaf(metrics.confusion(truth, flagged, np.zeros(len(turns), int))[0]))
