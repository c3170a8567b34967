"""Some consecutive layers of Whisper's encoder, run by CTranslate2 on integers, from states to states.

CTranslate2's Whisper gives only its last state. Its Wav2Vec2, without a front end, is the same kind of layers and
takes states, so one stack can go on where another stopped.
"""

from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from turnjudge.pretrained.conversion import Filler
from turnjudge.pretrained.runtime import runtime

# A stack must end in a norm, which would lose each position's scale. With this much added to every value, their RMS
# is this number, so an RMS norm with it as gain changes nothing but their mean, which no later layer reads.
_OFFSET = 4096.0


class Stack:
    """The layers with these `numbers`. `weight` gives the encoder's weights by name."""

    def __init__(self, weight: Callable[[str], np.ndarray], numbers: range, heads: int) -> None:
        ctranslate2 = runtime()
        spec = _empty_spec(ctranslate2.specs, len(numbers), heads)
        for layer, number in zip(spec.encoder.layer, numbers, strict=True):
            Filler(weight).layer(layer, f"layers.{number}")
            for linear in (*layer.self_attention.linear, layer.ffn.linear_0, layer.ffn.linear_1):
                _quantise(linear)
        last = spec.encoder.layer[-1].ffn.linear_1
        last.bias += _OFFSET
        spec.encoder.layer_norm.gamma = np.full_like(last.bias, _OFFSET)
        spec.validate()
        with TemporaryDirectory() as folder:
            spec.save(folder)
            # Never on a GPU, so that the values are alike on every machine.
            self._model = ctranslate2.models.Wav2Vec2(folder, "cpu", compute_type="int8", intra_threads=1)
        self._view = ctranslate2.StorageView.from_array

    def __call__(self, states: np.ndarray) -> np.ndarray:
        """(positions, width) in float32, each position less its mean."""
        return np.array(self._model.encode(self._view(states[None])))[0] - _OFFSET


def _empty_spec(specs: Any, layers: int, heads: int) -> Any:
    spec = specs.Wav2Vec2Spec(feat_layers=1, num_layers=layers, num_heads=heads, vocab_size=1, return_hidden=True)
    for front_end in ("feat_layer0", "feat_layer", "fp_layer_norm", "fp_projection", "pos_conv_embed"):
        delattr(spec.encoder, front_end)
    spec.encoder.layer_norm = specs.common_spec.LayerNormSpec(rms_norm=True)
    spec.register_vocabulary(["unused"])
    return spec


def _quantise(linear: Any) -> None:
    """Two neighbours must fit a byte together too, as CPUs without VNNI add their products in 16 bits."""
    pairs = linear.weight[:, ::2] + linear.weight[:, 1::2]
    linear.weight_scale = 127 / np.abs(np.hstack([linear.weight, pairs])).max(axis=1).clip(min=1e-20)
    linear.weight = np.rint(linear.weight * linear.weight_scale[:, None]).astype(np.int8)
