"""Sentence embeddings in some fifty languages: a MiniLM encoder's mean state (Reimers and Gurevych, 2020)."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from turnjudge.errors import TurnjudgeError
from turnjudge.pretrained.hub import TOKENIZER, WEIGHTS, locate, require_extra
from turnjudge.pretrained.transformer import Layers, gelu

TEXT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOLDER_VARIABLE = "TURNJUDGE_TEXT_ENCODER"
WIDTH, _DEPTH, _HEADS = 384, 12, 12
_TOKEN_TABLE = "embeddings.word_embeddings.weight"
_TOKENS_KNOWN = 250_037
_BATCH_TOKENS = 1024
_FEW_TEXTS, _REMEMBERED_TEXTS = 64, 8192  # a live call asks for its recent turns again with each new one
_CURE = f"Copy its {TOKENIZER} and {WEIGHTS} into a folder, and name that in {FOLDER_VARIABLE}."


def embed(texts: Sequence[str]) -> np.ndarray:
    """(texts, WIDTH), each of length 1. The tokenizer cuts a text at 128 tokens."""
    if len(texts) > _FEW_TEXTS:
        return _encoder(_name()).embed(texts)
    return np.array([_embedded(_name(), text) for text in texts], np.float32).reshape(-1, WIDTH)


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def _embedded(name: str, text: str) -> np.ndarray:
    return _encoder(name).embed([text])[0]


def fetch_text_encoder() -> list[Path]:
    require_extra("Neural words", "tokenizers")
    return [locate(_name(), file, _CURE) for file in (TOKENIZER, WEIGHTS)]


def _name() -> str:
    folder = os.environ.get(FOLDER_VARIABLE)
    return str(Path(folder).resolve()) if folder else TEXT_ENCODER


class _SentenceEncoder:
    def __init__(self, name: str) -> None:
        tokenizer, weights = fetch_text_encoder()
        from safetensors import safe_open
        from tokenizers import Tokenizer

        try:
            self._tokenizer, tensors = Tokenizer.from_file(tokenizer).compile(), safe_open(weights, "numpy")
            self._token_table = tensors.get_slice(_TOKEN_TABLE)  # four fifths of the file, of which few rows are read
        except Exception as error:  # `tokenizers` raises nothing more exact
            raise TurnjudgeError(f"{name}: the text encoder cannot be read ({error}). {_CURE}") from None
        if self._token_table.get_shape() != [_TOKENS_KNOWN, WIDTH]:
            raise TurnjudgeError(f"{name}: is not {TEXT_ENCODER}. {_CURE}")
        names = set(tensors.keys()) - {_TOKEN_TABLE}
        self._layers = Layers({name: tensors.get_tensor(name) for name in names}, _HEADS, epsilon=1e-12)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Texts of equal length go through together, so that nothing is padded."""
        tokens = [self._tokenizer.encode(text, padding=None, encode_special_tokens=True).ids for text in texts]
        by_length = defaultdict(list)
        for number, own in enumerate(tokens):
            by_length[len(own)].append(number)
        means = np.empty((len(texts), WIDTH), np.float32)
        for length, numbers in by_length.items():
            for batch in np.array_split(numbers, len(numbers) * length // _BATCH_TOKENS + 1):
                means[batch] = self._states(np.array([tokens[number] for number in batch])).mean(axis=1)
        return means / np.linalg.norm(means, axis=1, keepdims=True)

    def _states(self, tokens: np.ndarray) -> np.ndarray:
        layers, (distinct, index) = self._layers, np.unique(tokens, return_inverse=True)
        x = np.vstack([self._token_table[token : token + 1] for token in distinct.tolist()])[index]
        x += layers.weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        x = layers.normalise("embeddings.LayerNorm", x + layers.weights["embeddings.token_type_embeddings.weight"][0])
        for layer in (f"encoder.layer.{number}" for number in range(_DEPTH)):
            parts = ("self.query", "self.key", "self.value", "output.dense")
            x = x + layers.attend([f"{layer}.attention.{part}" for part in parts], x)
            x = layers.normalise(f"{layer}.attention.output.LayerNorm", x)
            x = x + layers.linear(f"{layer}.output.dense", gelu(layers.linear(f"{layer}.intermediate.dense", x)))
            x = layers.normalise(f"{layer}.output.LayerNorm", x)
        return x


_encoder = cache(_SentenceEncoder)
