import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import turnjudge
from tests.hmm.dialogues import COMMON, OWN, sample_dialogues, with_voice
from turnjudge.evidence.exchanges import acts_of
from turnjudge.hmm import topologies
from turnjudge.hmm.sequences import ActSequences, parties_of
from turnjudge.hmm.speaker_hmm import SMOOTHING, Sequences, SpeakerHMM, fit_by_em
from turnjudge.hmm.topologies import COMMON_SLOTS, merge, split, train_supervised, train_topology

SYMBOL_PARTY = np.array([0, 0, 1, 1])


@pytest.fixture(scope="module")
def corpus():
    turns = sample_dialogues()
    acts = ActSequences.of(acts_of(turns), pd.factorize(turns["call"])[0], (turns["role"] == "customer").to_numpy())
    level = np.unique(turns.groupby("call")["call_rating"].first(), return_inverse=True)[1]
    return acts.vocabulary(), acts.encode(acts.vocabulary()), level


def trained(name, corpus, seed=0):
    vocabulary, data, level = corpus
    return train_topology(name, data, level, parties_of(vocabulary), np.random.default_rng(seed))


@pytest.mark.parametrize("name", COMMON_SLOTS)
def test_shapes_and_arcs(name, corpus):
    model = trained(name, corpus)
    assert model.slots == 3 + {"0": 0, "1": 1, "2": 2}[name[-1]]
    assert model.initial.sum() == pytest.approx(1)
    np.testing.assert_allclose(model.transition.sum(axis=(1, 3)), 1)
    np.testing.assert_allclose(model.emission.sum(axis=0), 2)  # once for each party
    if name.startswith("ergodic"):
        np.testing.assert_allclose(np.r_[model.initial.ravel(), model.transition.ravel()], 1 / (2 * model.slots))
    else:
        assert not (model.transition[:, :, :3, :3] * (1 - np.eye(3))).any()


def test_a_ratings_states_emit_the_acts_of_its_dialogues():
    symbol = np.array([0, 2, 0, 3, 1, 2, 1, 3])
    data = Sequences(SYMBOL_PARTY[symbol], symbol, np.array([0, 6, 8]))
    model = train_topology("ergodic1", data, np.array([0, 1]), SYMBOL_PARTY, np.random.default_rng(0))
    counts = np.array([[2, 0, 2], [1, 1, 2], [2, 0, 2], [1, 1, 2]])  # rating 0, rating 1, all dialogues
    np.testing.assert_allclose(model.emission, (counts + SMOOTHING) / (np.array([3, 1, 4]) + 2 * SMOOTHING))


def test_ergodic1_never_visits_its_common_states_as_in_the_paper(corpus):
    assert (trained("ergodic1", corpus).viterbi(corpus[1]) == trained("ergodic0", corpus).viterbi(corpus[1])).all()


def test_doubled_common_states_differ(corpus):
    emission = trained("ergodic2", corpus).emission
    assert np.abs(emission[:, 3] - emission[:, 4]).sum() > 1


def test_concatenated_training_moves_common_acts_to_the_common_states(corpus):
    acts = np.array([name.partition(":")[2] for name in corpus[0]])
    before, after = (trained(name, corpus).emission / 2 for name in ("ergodic2", "concat2"))
    for slot, own in enumerate(OWN.values()):
        assert before[np.isin(acts, own), slot].sum() < 0.5
        assert after[np.isin(acts, own), slot].sum() > 0.8
    assert after[np.isin(acts, np.ravel(COMMON)), 3:].sum(axis=0).min() > 0.8


def test_objective_never_falls_between_merges_and_merging_converges(corpus, monkeypatch):
    runs = []

    def recording(*arguments, **options):
        fit = fit_by_em(*arguments, **options)
        runs.append(fit.objectives)
        return fit

    monkeypatch.setattr(topologies, "fit_by_em", recording)
    trained("concat2", corpus)
    assert min(np.diff(run).min() for run in runs if len(run) > 1) > -1e-9
    merges = (len(runs) - 3 - topologies.RESTARTS) / 3
    assert 2 <= merges < topologies.MOST_MERGES


def pair(to_rating, emission):
    """A rating's slot and a common one; every state leads to each of the rating's two states with `to_rating`."""
    arcs = np.array([to_rating, 0.5 - to_rating])
    return SpeakerHMM(np.tile(arcs, (2, 1)), np.tile(arcs, (2, 2, 2, 1)), np.array(emission * 2), SYMBOL_PARTY)


def test_merging_and_splitting_worked_out_on_paper():
    merged = merge([pair(0.1, [[0.9, 0.2], [0.1, 0.8]]), pair(0.3, [[0.3, 0.6], [0.7, 0.4]])])
    np.testing.assert_allclose(merged.emission[:2], [[0.9, 0.3, 0.4], [0.1, 0.7, 0.6]])
    np.testing.assert_allclose(merged.initial[0], [0.05, 0.15, 0.3])
    np.testing.assert_allclose(merged.transition[0, 1], [[0.1, 0, 0.4], [0, 0.3, 0.2], [0.05, 0.15, 0.3]])
    # From a common state, 0.3 led to the other rating: 0.15 goes to its self-loop and 0.075 to each of the two states.
    first = split(merged, 0, 2)
    np.testing.assert_allclose(first.transition[0, 0], [[0.1, 0.4], [0.125, 0.45]])
    np.testing.assert_allclose(first.transition[0, 1], [[0.1, 0.4], [0.125, 0.3]])
    np.testing.assert_allclose(first.emission[:2], [[0.9, 0.4], [0.1, 0.6]])


def test_supervised_training_counts():
    symbol, level = np.array([0, 2, 1, 3, 1]), np.array([0, 0, 1, 1, 0])
    model = train_supervised(Sequences(SYMBOL_PARTY[symbol], symbol, np.array([0, 5])), level, 2, SYMBOL_PARTY)
    np.testing.assert_allclose(model.emission, [[0.5, 0], [0.5, 1], [1, 0], [0, 1]], atol=0.02)
    np.testing.assert_allclose(model.transition[1, 0], [[0, 1], [1, 0]], atol=0.03)
    assert model.initial[0, 0] > 0.95


@pytest.mark.parametrize("name", COMMON_SLOTS)
@pytest.mark.slow
def test_each_topology_saves_loads_and_scores(name, tmp_path):
    training, new = (with_voice(sample_dialogues(24, 8, seed), seed) for seed in (1, 2))
    options = {"learn_from": "calls", "jobs": 1}
    model = turnjudge.train(training, topology=name, output=tmp_path / "model.json", **options)
    assert turnjudge.load_model(tmp_path / "model.json").fusion.hmm.topology == name
    new.loc[1, "act"], new.loc[3, "act"] = "unheard of", None
    scored, from_file = (turnjudge.score(new, given).turns for given in (model, tmp_path / "model.json"))
    pd.testing.assert_frame_equal(scored, from_file)
    customers = scored[scored["role"] == "customer"]
    assert customers["predicted_rating"].between(1, 5).all()
    assert roc_auc_score(customers["label"] == "dissatisfied", customers["p_dissatisfied"]) > 0.8
    # The same acts with a calmer voice must be judged milder: the posteriors are emissions too.
    calmer = turnjudge.score(new.assign(x_tension=new["x_tension"] - 2), model).turns
    assert calmer["p_dissatisfied"].mean() < scored["p_dissatisfied"].mean() - 0.05
    assert turnjudge.score(new, model, causal=True).turns["p_dissatisfied"].count() == len(customers)


def test_loso_eval_takes_a_topology():
    turns = with_voice(sample_dialogues(24, 8))
    usual, concat = (turnjudge.loso_eval(turns, topology=name, folds=2, jobs=1) for name in ("anchored", "concat1"))
    assert concat.models.loc["combined", "uaf"] > 0.8
    assert not np.allclose(usual.predictions["p_dissatisfied"], concat.predictions["p_dissatisfied"])


def test_a_topology_needs_call_ratings_with_few_levels():
    turns = with_voice(sample_dialogues(30, 2))
    with pytest.raises(turnjudge.TurnjudgeError, match="needs call ratings"):
        turnjudge.train(turns.drop(columns="call_rating"), topology="concat1")
    with pytest.raises(turnjudge.TurnjudgeError, match="30 whole values"):
        turnjudge.train(turns.assign(call_rating=turns.index // 4), topology="concat1", scale=(0, 30))
