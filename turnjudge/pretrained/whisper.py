"""The lower half of Whisper's encoder (Radford et al., 2022), on a clip of any length up to 30 s.

Speech recognisers pad every clip to 30 s, which for a usual turn is ten times the work.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from turnjudge.pretrained.encoders import Encoder
from turnjudge.pretrained.transformer import Layers, gelu

RATE = 16_000
WINDOW, HOP = 400, 160
STRIDE = 2  # spectra to a state
_DYNAMIC_RANGE = 8.0  # bels


def log_mel(mel_power: np.ndarray) -> np.ndarray:
    bels = np.log10(np.maximum(mel_power, 1e-10))
    return (np.maximum(bels, bels.max() - _DYNAMIC_RANGE) + 4) / 4


class Whisper:
    def __init__(self, encoder: Encoder) -> None:
        self.architecture = encoder.architecture
        self._layers = Layers(encoder.weights(), encoder.architecture.encoder_attention_heads)

    def states(self, mel_power: np.ndarray) -> list[np.ndarray]:
        """(frames / 2, width) before the first layer, and after each one up to the middle."""
        layers = self._layers
        x = self._convolve("conv2", self._convolve("conv1", log_mel(mel_power), 1), STRIDE)
        states = [x + layers.weights["embed_positions.weight"][: len(x)]]
        for number in range(self.architecture.depth):
            x, layer = states[-1], f"layers.{number}"
            projections = [f"{layer}.self_attn.{part}_proj" for part in ("q", "k", "v", "out")]
            x = x + layers.attend(projections, layers.normalise(f"{layer}.self_attn_layer_norm", x))
            inner = layers.linear(f"{layer}.fc1", layers.normalise(f"{layer}.final_layer_norm", x))
            states.append(x + layers.linear(f"{layer}.fc2", gelu(inner)))
        return states

    def _convolve(self, name: str, x: np.ndarray, stride: int) -> np.ndarray:
        windows = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        return gelu(self._layers.linear(name, windows.reshape(len(windows), -1)))
