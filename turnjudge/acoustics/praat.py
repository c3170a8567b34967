"""The reference engine: contours from Praat, through Parselmouth, and from librosa."""

import warnings
from contextlib import suppress

import librosa
import numpy as np
import parselmouth

from turnjudge.acoustics.bands import Band
from turnjudge.acoustics.contours import FORMANT_WINDOW, MEL_BANDS, Contour, Contours
from turnjudge.schema.features import FORMANT_SLOTS, MFCC_COUNT


def analyse(samples: np.ndarray, band: Band) -> Contours:
    """Contours of mono `samples` at the band's rate."""
    sound = parselmouth.Sound(samples.astype(np.float64), band.rate)
    return Contours(*_pitch(sound), _intensity(sound), _formants(sound, band), *_spectra(samples, band))


def _pitch(sound: parselmouth.Sound) -> tuple[Contour, Contour]:
    with suppress(parselmouth.PraatError):  # shorter than one window
        pitch = sound.to_pitch_ac()
        chosen = pitch.selected_array
        voiced = chosen["frequency"] > 0
        return (
            Contour(pitch.xs(), np.where(voiced, chosen["frequency"], np.nan)),
            Contour(pitch.xs(), np.where(voiced, chosen["strength"], np.nan)),
        )
    return Contour.empty(), Contour.empty()


def _intensity(sound: parselmouth.Sound) -> Contour:
    with suppress(parselmouth.PraatError):  # shorter than one window
        intensity = sound.to_intensity()
        return Contour(intensity.xs(), intensity.values[0].copy())
    return Contour.empty()


def _formants(sound: parselmouth.Sound, band: Band) -> Contour:
    # Praat would shrink its window to fit, and can crash the process on a handful of samples.
    if sound.n_samples <= FORMANT_WINDOW * band.rate:
        return Contour.empty(FORMANT_SLOTS)
    formants = sound.to_formant_burg(max_number_of_formants=band.formant_count, maximum_formant=band.formant_ceiling)
    tracks = [parselmouth.praat.call(formants, "To Matrix", slot + 1).values[0] for slot in range(FORMANT_SLOTS)]
    hertz = np.column_stack(tracks)
    return Contour(formants.xs(), np.where(hertz > 0, hertz, np.nan))


def _spectra(samples: np.ndarray, band: Band) -> tuple[Contour, Contour]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "n_fft=.* is too large")
        power = np.abs(librosa.stft(samples.astype(np.float32), n_fft=band.fft_size, hop_length=band.hop)) ** 2
    mel = librosa.feature.melspectrogram(S=power, sr=band.rate, n_mels=MEL_BANDS)
    mfcc = librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=MFCC_COUNT)
    times = np.arange(power.shape[1]) * band.hop / band.rate
    return Contour(times, power.T), Contour(times, mfcc.T)
