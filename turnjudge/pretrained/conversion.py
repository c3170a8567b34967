"""Converting a Whisper model from the hub's layout to CTranslate2's, once, with weights of 8 bits."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from turnjudge.pretrained.hub import CONFIG, TOKENIZER, WEIGHTS

GENERATION = "generation_config.json"
SOURCES = (CONFIG, GENERATION, TOKENIZER, WEIGHTS)


def convert(files: dict[str, Path], folder: Path) -> None:
    """`files` are the SOURCES by name. The result is laid out as faster-whisper's models are."""
    from ctranslate2.specs import WhisperSpec
    from safetensors import safe_open

    config, generation, tokenizer = (json.loads(files[name].read_bytes()) for name in SOURCES[:3])
    spec = WhisperSpec(
        *(config[f"{part}_{size}"] for part in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    )
    with safe_open(files[WEIGHTS], "numpy") as tensors:
        Filler(lambda name: tensors.get_tensor(f"model.{name}").astype(np.float32)).fill(spec)
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    spec.register_vocabulary(tokens + [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    upper_half = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = generation.get("alignment_heads", upper_half)  # which follow the words in time
    spec.register_file(str(files[TOKENIZER]), TOKENIZER)
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))


class Filler:
    """Puts Whisper's weights, which `get` gives by name, into CTranslate2's specs."""

    def __init__(self, get: Callable[[str], np.ndarray]) -> None:
        self._get = get

    def fill(self, spec: Any) -> None:
        for part, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
            part.position_encodings.encodings = self._get(f"{name}.embed_positions.weight")
            self._norm(part.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(part.layer):
                self.layer(layer, f"{name}.layers.{number}")
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = self._get("decoder.embed_tokens.weight")

    def layer(self, layer: Any, name: str) -> None:
        self._attention(layer.self_attention, f"{name}.self_attn", ("q k v", "out"))
        if name.startswith("decoder"):
            self._attention(layer.attention, f"{name}.encoder_attn", ("q", "k v", "out"))
        self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
        self._linear(layer.ffn.linear_0, f"{name}.fc1")
        self._linear(layer.ffn.linear_1, f"{name}.fc2")

    def _attention(self, attention: Any, name: str, fused: tuple[str, ...]) -> None:
        self._norm(attention.layer_norm, f"{name}_layer_norm")
        for linear, parts in zip(attention.linear, fused, strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in parts.split()))

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _linear(self, linear: Any, *names: str) -> None:
        weights = [self._get(f"{name}.weight") for name in names]
        linear.weight = np.concatenate(weights)
        linear.bias = np.concatenate(
            [
                np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self._get(f"{name}.bias")
                for name, weight in zip(names, weights, strict=True)
            ]
        )
