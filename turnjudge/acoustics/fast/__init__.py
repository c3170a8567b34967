"""The fast engine: Praat's contours and librosa's spectra, from numba kernels."""

import numpy as np

from turnjudge.acoustics.bands import Band
from turnjudge.acoustics.contours import Contours
from turnjudge.acoustics.fast.formants import measure_formants
from turnjudge.acoustics.fast.intensity import measure_intensity
from turnjudge.acoustics.fast.pitch import measure_pitch
from turnjudge.acoustics.fast.spectra import measure_spectra

# glibc gives large blocks back to the system at once, until it has seen a larger one freed. Without this one, which
# is never touched, every turn's buffers would be paged in anew, at up to a fifth of the engine's time.
np.empty(24 * 2**20, np.uint8)


def analyse(samples: np.ndarray, band: Band) -> Contours:
    """Contours of mono `samples` at the band's rate."""
    samples = np.require(samples, np.float32, ("C", "A", "W"))  # any other kind of array would be compiled for anew
    return Contours(
        *measure_pitch(samples, band.rate),
        measure_intensity(samples, band.rate),
        measure_formants(samples, band),
        *measure_spectra(samples, band),
    )
