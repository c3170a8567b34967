"""An example call, and ways to feed it."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile

import turnjudge

RATE = 8000
EXAMPLE = Path(turnjudge.__file__).with_name("example")
starter = cache(lambda: turnjudge.load_model("starter"))


@cache
def example(seconds=None, name="call-01"):
    """(samples, 2) of int16, the customer first. Its first turns end at 5.4, 10.0 and 14.7 s."""
    samples, rate = soundfile.read(EXAMPLE / f"calls/{name}.opus", dtype="int16")
    assert rate == RATE
    return samples[: seconds and round(seconds * RATE)]


def chunks(samples, size=160):
    return np.split(samples, range(size, len(samples), size))


def fed(samples, size=160, rate=RATE, model=None, **options):
    call = turnjudge.LiveCall(model or starter(), rate, **options)
    return [event for chunk in chunks(samples, size) for event in call.feed(*chunk.T)] + call.close()


def final(events):
    """Each turn's last judgment."""
    return list({event.turn: event for event in events if event.kind == "turn"}.values())
