"""The lower half of Whisper's encoder (Radford et al., 2022), on a clip of any length up to 30 s.

Speech recognisers pad every clip to 30 s, which for a usual turn is ten times the work.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from turnjudge.pretrained.encoders import Encoder
from turnjudge.pretrained.stack import Stack
from turnjudge.pretrained.transformer import gelu

RATE = 16_000
WINDOW, HOP = 400, 160
STRIDE = 2  # spectra to a state
_DYNAMIC_RANGE = 8.0  # bels


def log_mel(mel_power: np.ndarray) -> np.ndarray:
    bels = np.log10(np.maximum(mel_power, 1e-10))
    return (np.maximum(bels, bels.max() - _DYNAMIC_RANGE) + 4) / 4


class Whisper:
    def __init__(self, encoder: Encoder) -> None:
        self.architecture, weight = encoder.architecture, encoder.weight
        self._convolutions = [(weight(f"{name}.weight"), weight(f"{name}.bias")) for name in ("conv1", "conv2")]
        self._positions = weight("embed_positions.weight")
        heads = self.architecture.encoder_attention_heads
        spans = (range(*span) for span in pairwise((0, *self.architecture.depths)))
        self._stacks = [Stack(weight, span, heads) if span else None for span in spans]

    def states(self, mel_power: np.ndarray) -> list[np.ndarray]:
        """(frames / 2, width) at each of the architecture's depths. A frame's mean is not kept."""
        x = log_mel(mel_power)
        for (kernel, bias), stride in zip(self._convolutions, (1, STRIDE), strict=True):
            windows = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
            x = gelu(windows.reshape(len(windows), -1) @ kernel.reshape(len(kernel), -1).T + bias)
        x += self._positions[: len(x)]
        states = []
        for stack in self._stacks:
            x = stack(x) if stack else x
            states.append(x)
        return states
