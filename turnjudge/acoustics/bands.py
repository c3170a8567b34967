"""The two bandwidths that speech is measured in."""

from dataclasses import dataclass

from turnjudge.choices import BandName


@dataclass(frozen=True)
class Band:
    """A sample rate and the analysis settings that go with it."""

    name: BandName
    rate: int
    formant_ceiling: int
    formant_count: int

    @property
    def fft_size(self) -> int:
        """Samples in one 32 ms spectral frame."""
        return self.rate * 32 // 1000

    @property
    def hop(self) -> int:
        """Samples in the 10 ms between spectral frames."""
        return self.rate // 100


BANDS: dict[BandName, Band] = {
    "telephone": Band("telephone", rate=8000, formant_ceiling=4000, formant_count=4),
    "wide": Band("wide", rate=16000, formant_ceiling=5500, formant_count=5),
}
