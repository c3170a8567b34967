"""Layers on CTranslate2, with random weights, against the same in NumPy."""

import multiprocessing
import os

import numpy as np
import pytest

from turnjudge.pretrained.encoders import Architecture
from turnjudge.pretrained.runtime import once_a_process
from turnjudge.pretrained.stack import Stack
from turnjudge.pretrained.transformer import Layers, gelu

pytest.importorskip("ctranslate2", reason="needs the neural extra")

WIDTH, HEADS = 128, 2
SHAPES = Architecture(
    model_type="whisper",
    d_model=WIDTH,
    encoder_layers=4,
    encoder_attention_heads=HEADS,
    encoder_ffn_dim=4 * WIDTH,
    num_mel_bins=80,
    max_source_positions=500,
).shapes()
RANDOM = np.random.default_rng(0)
WEIGHTS = {name: RANDOM.uniform(-0.15, 0.15, shape).astype(np.float32) for name, shape in SHAPES.items()}
WEIGHTS |= {name: 1 + weight for name, weight in WEIGHTS.items() if name.endswith("norm.weight")}
STATES = RANDOM.normal(1, np.geomspace(0.1, 5, 40)[:, None], (40, WIDTH)).astype(np.float32)


def stack(*span):
    return Stack(WEIGHTS.__getitem__, range(*span), HEADS)


def in_numpy(x):
    layers = Layers(WEIGHTS | {f"layers.{n}.self_attn.k_proj.bias": 0 for n in range(2)}, HEADS, epsilon=1e-5)
    for layer in ("layers.0", "layers.1"):
        projections = [f"{layer}.self_attn.{part}_proj" for part in ("q", "k", "v", "out")]
        x = x + layers.attend(projections, layers.normalise(f"{layer}.self_attn_layer_norm", x))
        inner = layers.linear(f"{layer}.fc1", layers.normalise(f"{layer}.final_layer_norm", x))
        x = x + layers.linear(f"{layer}.fc2", gelu(inner))
    return x - x.mean(axis=1, keepdims=True)


_kept = once_a_process(lambda name: stack(0, 2))


def both_layers():
    return _kept("")(STATES)


def in_another_process(start_method):
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        return pool.apply_async(both_layers).get(60)


def error(states):
    return np.abs(states - in_numpy(STATES)).mean()


def test_one_stack_goes_on_where_another_stopped():
    assert error(both_layers()) < 0.04
    assert error(stack(1, 2)(stack(0, 1)(STATES))) < 0.04
    assert error(stack(0, 1)(STATES)) > 0.3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_model():
    np.testing.assert_array_equal(both_layers(), in_another_process("fork"))


def test_nothing_overflows_on_a_cpu_without_vnni(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    monkeypatch.setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2")
    assert error(in_another_process("spawn")) < 0.04
