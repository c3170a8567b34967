"""`measure`: the features of one utterance that is held in memory."""

from contextlib import closing
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from turnjudge.acoustics.bands import BANDS
from turnjudge.acoustics.measure import Settings, encoder_name, measure_turn
from turnjudge.audio.bandwidth import is_narrow
from turnjudge.audio.recording import Recording
from turnjudge.audio.stream import Stream
from turnjudge.choices import BandName
from turnjudge.errors import TurnjudgeError
from turnjudge.jobs.options import MeasureOptions, takes
from turnjudge.limits import HIGHEST_RATE, LONGEST_TURN_SECONDS, LOWEST_RATE, MOST_CHANNELS

_LOUDEST = 16  # floats may pass 1 after filtering, but not by 24 dB


@takes(MeasureOptions)
def measure(samples: "ArrayLike", rate: int, **options: Unpack[MeasureOptions]) -> pd.Series:
    """One utterance's features by name, as `extract` gives them for a file of the same samples.

    `samples` are mono: floats from -1 to 1, or PCM as int16, int32 or uint8. Undefined features are NaN. The result's
    `attrs` has the `status` that says why, and the `band`. Name the band for utterances that are to be compared, as
    "auto" looks at this one alone.
    """
    if not (LOWEST_RATE <= rate <= HIGHEST_RATE and rate % 1 == 0):
        raise TurnjudgeError(f"rate is {rate!r}. Give whole samples a second, from {LOWEST_RATE} to {HIGHEST_RATE}.")
    frames, rate = _frames(samples), int(rate)
    if len(frames) > LONGEST_TURN_SECONDS * rate:
        raise TurnjudgeError(f"samples: last longer than a turn's limit of {LONGEST_TURN_SECONDS} s. Split them.")
    band: BandName = "wide" if options["band"] == "auto" else options["band"]
    if (mono := _in_band(frames, rate, band)) is None and options["band"] == "auto":
        mono = _in_band(frames, rate, band := "telephone")
    if mono is None:
        raise TurnjudgeError("samples: are telephone audio, too narrow for the wide band. Use band='telephone'.")
    features = options["features"]
    settings = Settings(band, features, options["engine"], encoder_name(features, options["encoder"]))
    values, status = measure_turn(mono, settings)
    measured = pd.Series(values, list(settings.names))
    measured.attrs = {"band": band, "status": status}
    return measured


def _frames(samples: ArrayLike) -> np.ndarray:
    """Floats as (frames, channels), on the scale that a file of such samples is decoded to."""
    if isinstance(samples, bytes | bytearray):
        raise TurnjudgeError("samples: are bytes, which do not say their format. Use np.frombuffer(samples, np.int16).")
    try:
        values = np.asarray(samples)
    except ValueError:  # lists of different lengths
        values = np.array(None)
    if values.ndim not in (1, 2) or not values.size or values.dtype.kind not in "fiu":
        raise TurnjudgeError("samples: must be an array of one utterance's samples. For a file, use `extract`.")
    if values.dtype.kind != "f":
        if values.dtype.newbyteorder("=") not in (np.int16, np.int32, np.uint8):
            raise TurnjudgeError(f"samples: are {values.dtype}, whose full scale is not known. Give floats or int16.")
        if values.itemsize == 4 and 0 < np.abs(values / 2**15).max() <= 1:
            raise TurnjudgeError("samples: are int32, and all within 16 bits. Give them as int16.")
        values = values / 2 ** (8 * values.itemsize - 1) - (values.dtype.kind == "u")
    elif np.abs(values).max() > _LOUDEST:
        raise TurnjudgeError("samples: lie far beyond -1 to 1. If they are 16-bit values, divide them by 32768.")
    values = values.reshape(len(values), -1)
    return values.T if len(values) <= MOST_CHANNELS < values.shape[1] else values  # as librosa and PyTorch hold them


def _in_band(frames: np.ndarray, rate: int, band: BandName) -> np.ndarray | None:
    """The samples at the band's rate, unless they are too narrow for it."""
    with closing(Recording(Path("samples"), BANDS[band].rate, samples=Stream.of(frames, rate))) as recording:
        if not recording.is_mono:
            raise TurnjudgeError("samples: have two different channels. Give the customer's alone.")
        track = recording.track("")
        return None if band == "wide" and is_narrow(recording, track) else track.cut(0, track.seconds)
