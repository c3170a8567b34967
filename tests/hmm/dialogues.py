"""Dialogues sampled from a known model with common and rating-specific acts."""

import numpy as np
import pandas as pd

COMMON = (["hello", "ask", "answer"], ["confirm", "thank", "inform"])  # two common moves, each with its own acts
OWN = {1: ["complain", "repeat"], 3: ["wonder", "wait"], 5: ["praise", "laugh"]}
ROLES = ("agent", "customer")


def sample_dialogues(count=60, exchanges=12, seed=0, strays=0.15):
    """A mood shows in its own acts and then lies hidden in common ones. `strays` of the moods are not the call's."""
    rng, rows = np.random.default_rng(seed), []
    for call in range(count):
        overall = mood = list(OWN)[call % len(OWN)]
        shown, move = True, 0
        for turn in range(2 * exchanges):
            role, act = ROLES[turn % 2], rng.choice(OWN[mood] if shown else COMMON[move])
            rows.append((f"call-{call:03}", role, act, mood if role == "agent" else np.nan, overall))
            if shown:
                shown, move = rng.random() < 0.5, 0
            elif rng.random() < 0.2:
                shown, mood = True, rng.choice(list(OWN)) if rng.random() < strays else overall
            else:
                move = 1 - move if role == "customer" else move
    return pd.DataFrame(rows, columns=["call", "role", "act", "rating", "call_rating"])


def with_voice(turns, seed=0):
    """The customer's turns get a feature that follows the mood, and labels."""
    mood, customer = turns["rating"].ffill(), turns["role"] == "customer"
    return turns.drop(columns="rating").assign(
        x_tension=(np.random.default_rng(seed).normal(size=len(turns)) - 0.6 * mood).where(customer),
        label=mood.le(3).map({True: "dissatisfied", False: "satisfied"}).where(customer),
    )
