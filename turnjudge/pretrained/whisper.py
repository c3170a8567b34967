"""The lower half of Whisper's encoder (Radford et al., 2022), on a clip of any length up to 30 s.

Speech recognisers pad every clip to 30 s, which for a usual turn is ten times the work.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from turnjudge.pretrained.encoders import Encoder

RATE = 16_000
WINDOW, HOP = 400, 160
STRIDE = 2  # spectra to a state
_DYNAMIC_RANGE = 8.0  # bels


class Whisper:
    def __init__(self, encoder: Encoder) -> None:
        self.architecture, self._weights = encoder.architecture, encoder.weights()

    def states(self, mel_power: np.ndarray) -> list[np.ndarray]:
        """(frames / 2, width) before the first layer, and after each one up to the middle."""
        bels = np.log10(np.maximum(mel_power, 1e-10))
        x = (np.maximum(bels, bels.max() - _DYNAMIC_RANGE) + 4) / 4
        x = self._convolve("conv2", self._convolve("conv1", x, 1), STRIDE)
        states = [x + self._weights["embed_positions.weight"][: len(x)]]
        for number in range(self.architecture.depth):
            x, layer = states[-1], f"layers.{number}"
            x = x + self._attend(f"{layer}.self_attn", self._normalise(f"{layer}.self_attn_layer_norm", x))
            inner = self._linear(f"{layer}.fc1", self._normalise(f"{layer}.final_layer_norm", x))
            states.append(x + self._linear(f"{layer}.fc2", _gelu(inner)))
        return states

    def _linear(self, name: str, x: np.ndarray) -> np.ndarray:
        weight = self._weights[f"{name}.weight"]
        product = x @ weight.reshape(len(weight), -1).T
        product += self._weights.get(f"{name}.bias", 0)
        return product

    def _convolve(self, name: str, x: np.ndarray, stride: int) -> np.ndarray:
        windows = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        return _gelu(self._linear(name, windows.reshape(len(windows), -1)))

    def _normalise(self, name: str, x: np.ndarray) -> np.ndarray:
        return standardise(x) * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _attend(self, name: str, x: np.ndarray) -> np.ndarray:
        heads = self.architecture.encoder_attention_heads
        query, key, value = (
            self._linear(f"{name}.{part}_proj", x).reshape(len(x), heads, -1).swapaxes(0, 1) for part in "qkv"
        )
        attention = (query * query.shape[2] ** -0.5) @ key.swapaxes(1, 2)
        attention -= attention.max(axis=2, keepdims=True)
        np.exp(attention.clip(min=-50, out=attention), out=attention)  # denormal numbers are very slow to multiply
        mixed = attention @ value / attention.sum(axis=2, keepdims=True)
        return self._linear(f"{name}.out_proj", mixed.swapaxes(0, 1).reshape(len(x), -1))


def standardise(states: np.ndarray) -> np.ndarray:
    """Each frame with mean 0 and variance 1."""
    centred = states - states.mean(axis=1, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + 1e-5)


def _gelu(x: np.ndarray) -> np.ndarray:
    """In its tanh form, which lies within 0.0005 of the exact one and has vector instructions."""
    return 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))
