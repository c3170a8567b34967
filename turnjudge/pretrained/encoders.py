"""Finding a Whisper model by name or in a folder, and reading its encoder's weights.

Only `config.json` and `model.safetensors` are ever fetched or read. Both are plain data, so a name in a model file
cannot make anything run.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from turnjudge.choices import DEFAULT_ENCODER
from turnjudge.errors import TurnjudgeError
from turnjudge.pretrained.hub import CONFIG, WEIGHTS, locate, require_extra

_CURE = f"Give --encoder a Whisper model such as {DEFAULT_ENCODER}, or a folder with its {CONFIG} and {WEIGHTS}."


class Architecture(BaseModel, frozen=True):
    """What matters of a `config.json`."""

    model_type: Literal["whisper"]
    d_model: int = Field(gt=0)
    encoder_layers: int = Field(ge=2, le=1000)
    encoder_attention_heads: int = Field(gt=0)
    encoder_ffn_dim: int
    num_mel_bins: int
    max_source_positions: int = Field(ge=500)
    activation_function: Literal["gelu"] = "gelu"

    @property
    def depths(self) -> tuple[int, int]:
        """The layers whose states count. The upper half turns to the words, and tells less of how they were said."""
        return self.encoder_layers // 3, self.encoder_layers // 2

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of the weights that are needed, by name."""
        width, inner = self.d_model, self.encoder_ffn_dim
        layer: dict[str, tuple[int, ...]] = {
            **{f"self_attn.{part}_proj": (width, width) for part in ("q", "k", "v", "out")},
            "self_attn_layer_norm": (width,),
            "final_layer_norm": (width,),
            "fc1": (inner, width),
            "fc2": (width, inner),
        }
        modules: dict[str, tuple[int, ...]] = {"conv1": (width, self.num_mel_bins, 3), "conv2": (width, width, 3)}
        modules |= {f"layers.{n}.{name}": shape for n in range(self.depths[-1]) for name, shape in layer.items()}
        biases = {f"{name}.bias": shape[:1] for name, shape in modules.items() if not name.endswith("k_proj")}
        modules["embed_positions"] = (self.max_source_positions, width)
        return {f"{name}.weight": shape for name, shape in modules.items()} | biases


@dataclass(frozen=True)
class Encoder:
    """A checked model on disk. Its weights are read only by the processes that measure."""

    architecture: Architecture
    file: Path
    prefix: str  # of the encoder's tensors

    def weight(self, name: str) -> np.ndarray:
        from safetensors import safe_open

        with safe_open(self.file, "numpy") as tensors:
            return tensors.get_tensor(self.prefix + name).astype(np.float32)


@lru_cache(maxsize=4)
def open_encoder(name: str) -> Encoder:
    """Fetch the model if it is not yet on disk, and check it without reading its weights."""
    require_extra("The neural features", "ctranslate2")
    if not name:
        raise TurnjudgeError(
            "The model's table did not say which encoder made its neural features. "
            "Score a table like it, or train again on one with an `encoder` column."
        )
    from safetensors import SafetensorError, safe_open

    try:
        architecture = Architecture.model_validate_json(locate(name, CONFIG, _CURE).read_bytes())
        file = locate(name, WEIGHTS, _CURE)
        with safe_open(file, "numpy") as tensors:
            slices = {key: tensors.get_slice(key) for key in tensors.keys()}  # noqa: SIM118 - it is no mapping
            found = {key: tuple(part.get_shape()) for key, part in slices.items() if part.get_dtype() in ("F32", "F16")}
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise TurnjudgeError(f"{name}: is no Whisper model ({CONFIG}, {place}: {first['msg']}). {_CURE}") from None
    except (OSError, SafetensorError) as error:
        raise TurnjudgeError(f"{name}: the encoder cannot be read ({error}). {_CURE}") from None
    prefix = "encoder." if "encoder.conv1.weight" in slices else "model.encoder."
    lacking = [key for key, shape in architecture.shapes().items() if found.get(prefix + key) != shape]
    if lacking or architecture.d_model % architecture.encoder_attention_heads:
        raise TurnjudgeError(
            f"{name}: its weights are not the float32 or float16 ones that {CONFIG} describes. {_CURE}"
        )
    return Encoder(architecture, file, prefix)
