from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hmm.reference import as_hmmlearn
from turnjudge.hmm.speaker_hmm import UNKNOWN, Sequences, SpeakerHMM, fit_by_em

SYMBOL_PARTY = np.array([0, 0, 0, 1, 1])


def random_case(seed, slots, lengths, extra=False):
    rng = np.random.default_rng(seed)
    symbol = rng.integers(5, size=sum(lengths))
    evidence = rng.random((len(symbol), slots)) + 0.01 if extra else None
    data = Sequences(SYMBOL_PARTY[symbol], symbol, np.r_[0, np.cumsum(lengths)], evidence)
    return SpeakerHMM.start(slots, SYMBOL_PARTY, rng), data


def path_probabilities(model, data, length):
    """Every path over the first `length` positions, with its probability multiplied out."""
    paths = np.array(list(product(range(model.slots), repeat=length)))
    probability = model.initial[data.party[0], paths[:, 0]]
    for t in range(length):
        probability = probability * model.emission[data.symbol[t], paths[:, t]] * data.extra[t, paths[:, t]]
        if t:
            probability *= model.transition[data.party[t - 1], data.party[t], paths[:, t - 1], paths[:, t]]
    return paths, probability


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 6))
def test_recursions_equal_enumeration(seed, slots, length):
    model, data = random_case(seed, slots, [length], extra=True)
    paths, probability = path_probabilities(model, data, length)
    assert model.expect(data)[1] == pytest.approx(np.log(probability.sum()))
    assert model.viterbi(data).tolist() == paths[probability.argmax()].tolist()
    for t in range(length):
        assert model.posteriors(data)[t] == pytest.approx(np.bincount(paths[:, t], probability) / probability.sum())
        so_far, weight = path_probabilities(model, data, t + 1)
        assert model.posteriors(data, causal=True)[t] == pytest.approx(np.bincount(so_far[:, t], weight) / weight.sum())


@pytest.mark.parametrize("lengths", [[1, 7, 30, 2], [100_000]])
def test_decoding_equals_hmmlearn(lengths):
    model, data = random_case(1, 3, lengths)
    flat, observed = as_hmmlearn(model), data.symbol[:, None]
    log_likelihood, posteriors = flat.score_samples(observed, lengths)
    assert model.expect(data)[1] == pytest.approx(log_likelihood)
    np.testing.assert_allclose(model.posteriors(data), posteriors.reshape(-1, 2, 3).sum(axis=1), atol=1e-7)
    # Paths may tie, so their probabilities are compared.
    states = data.party * 3 + model.viterbi(data)
    steps = np.r_[0, np.log(flat.transmat_[states[:-1], states[1:]])]
    steps[data.edges[:-1]] = np.log(flat.startprob_[states[data.edges[:-1]]])
    ours = steps.sum() + np.log(flat.emissionprob_[states, data.symbol]).sum()
    assert ours == pytest.approx(flat.decode(observed, lengths)[0], rel=1e-10)


def test_training_equals_hmmlearn():
    lengths = [40, 1, 25, 60]
    model, data = random_case(2, 3, lengths)
    flat = as_hmmlearn(model, n_iter=8, tol=-np.inf).fit(data.symbol[:, None], lengths)
    ours = as_hmmlearn(fit_by_em(model, data, rounds=8, tolerance=-np.inf).model)
    for name in ("startprob_", "transmat_", "emissionprob_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(flat, name), atol=1e-9)


@given(st.integers(0, 10**6), st.integers(1, 4), st.lists(st.integers(1, 30), min_size=1, max_size=5), st.booleans())
def test_objective_never_falls(seed, slots, lengths, extra):
    model, data = random_case(seed, slots, lengths, extra)
    assert np.diff(fit_by_em(model, data, rounds=30, tolerance=-np.inf).objectives).min() > -1e-9


def test_unknown_symbols_carry_no_evidence():
    model, data = random_case(3, 2, [1])
    start = model.initial[data.party[0]]
    assert model.posteriors(replace(data, symbol=np.array([UNKNOWN])))[0] == pytest.approx(start / start.sum())


@pytest.mark.parametrize("causal", [False, True])
def test_the_recursions_give_the_same_bits_in_python_and_compiled(causal, monkeypatch):
    model, data = random_case(0, 5, [40, 1, 17], extra=True)
    results = []
    for steps_left in (10**9, 0):
        monkeypatch.setattr("turnjudge.compiled._steps_left", steps_left)
        results.append(model.posteriors(data, causal=causal).tobytes())
    assert results[0] == results[1]
