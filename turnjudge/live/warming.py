"""Loading the kernels, the detector and any encoders, so that no caller waits for that."""

from collections.abc import Callable
from importlib.resources import as_file, files

import soundfile
import soxr

from turnjudge.audio.bandwidth import WIDE_RATE
from turnjudge.live.call import LiveCall

_SECONDS = 7  # of an example call, which hold one turn


def warm_up(new_call: Callable[[int], LiveCall]) -> None:
    with as_file(files("turnjudge") / "example/calls/call-01.opus") as path:
        samples, rate = soundfile.read(path, dtype="float32")
    call = new_call(WIDE_RATE)
    call.feed(*soxr.resample(samples[: _SECONDS * rate], rate, WIDE_RATE).T)
    call.say("customer", "That is not what I said.")
