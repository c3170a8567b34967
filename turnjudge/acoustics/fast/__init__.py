"""The fast engine: Praat's contours and librosa's spectra, from numba kernels."""

import numpy as np

from turnjudge.acoustics.bands import Band
from turnjudge.acoustics.contours import Contours
from turnjudge.acoustics.fast.formants import measure_formants
from turnjudge.acoustics.fast.intensity import measure_intensity
from turnjudge.acoustics.fast.pitch import measure_pitch
from turnjudge.acoustics.fast.spectra import measure_spectra


def analyse(samples: np.ndarray, band: Band) -> Contours:
    """Contours of mono `samples` at the band's rate."""
    samples = np.require(samples, np.float32, "CAW")  # any other kind of array would be compiled for anew
    return Contours(
        *measure_pitch(samples, band.rate),
        measure_intensity(samples, band.rate),
        measure_formants(samples, band),
        *measure_spectra(samples, band),
    )
