"""One likelihood for all supervision, and what it makes of the HMM."""

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import CategoricalHMM
from scipy.special import expit, logit

from tests.moods import moody_calls, uaf_of
from turnjudge import load_model, save_model, score
from turnjudge.hmm.sequences import ActSequences
from turnjudge.training.dataset import Recipe, dataset_of
from turnjudge.training.fit import fit_model
from turnjudge.training.hmm import anchored


def fit(table, for_causal=False, **recipe):
    dataset = dataset_of(table, Recipe(**recipe), "the table")
    return fit_model(dataset, np.arange(len(dataset.observed.rows)), for_causal=for_causal)[0]


def memory_of(model):
    arcs = 2 * model.fusion.hmm.transition[0, 1]
    return arcs[0, 0] - arcs[1, 0]


def test_no_single_label_switches_the_method():
    table, fresh = moody_calls(80, share=0.15), moody_calls(30, seed=1, share=0.15)
    place = table.groupby("label").cumcount()
    models = [fit(table.assign(label=table["label"].where(place < count))) for count in (0, 1, 24, 25)]
    p = [model.judge(model.observe(fresh)).p for model in models]
    for one in (0, 2):
        assert p[one].mean() == pytest.approx(p[one + 1].mean(), abs=0.03)
        assert models[one].dissatisfied_share == pytest.approx(models[one + 1].dissatisfied_share, abs=0.015)
    assert np.abs(p[2] - p[3]).mean() < 0.05


def test_memory_is_learnt_where_moods_last_and_shrinks_to_none_where_they_do_not():
    table = moody_calls(150, 10, strength=1.2).drop(columns=["call_rating", "start", "end"]).query("role == 'customer'")
    shuffled = table.sample(frac=1, random_state=0).assign(
        call=table["call"].to_numpy(), speaker=table["speaker"].to_numpy()
    )
    assert memory_of(fit(table)) == pytest.approx(0.65, abs=0.12)  # that of `moody_calls`
    assert memory_of(fit(shuffled.reset_index(drop=True))) < 0.1


@pytest.mark.parametrize("learn_from", ["calls", "turns"])
def test_the_states_emit_the_acts(learn_from):
    hmm = fit(moody_calls(60, talk=True), learn_from=learn_from).fusion.hmm
    unhappy, happy = hmm.emission[hmm.vocabulary.index("agent:misheard")]
    assert unhappy > happy and np.allclose(hmm.emission[hmm.hmm.symbol_party == 1].sum(axis=0), 1)


@pytest.mark.parametrize("with_agent", [False, True])
def test_decoding_is_a_plain_chain_over_the_customers_turns(with_agent):
    prior, memory, values = 0.3, 0.6, np.array([-1.5, 0.2, 2.0])
    symbols = np.random.default_rng(0).integers(3, size=30)
    is_customer = np.tile([False, True], 30) if with_agent else np.ones(30, bool)
    acts = ActSequences.of([None] * len(is_customer), np.zeros(len(is_customer), int), is_customer)
    ours = anchored(prior, memory).decode(acts, values[symbols])[0]
    ratios = np.array([expit(values) / prior, expit(-values) / (1 - prior)]) / 20
    peer = CategoricalHMM(2, n_features=4)
    peer.startprob_ = np.array([prior, 1 - prior])
    peer.transmat_ = memory * np.eye(2) + (1 - memory) * peer.startprob_
    peer.emissionprob_ = np.column_stack([ratios, 1 - ratios.sum(axis=1)])
    np.testing.assert_allclose(ours, logit(peer.predict_proba(symbols[:, None])[:, 0]), atol=1e-6)


def test_causal_scoring_has_weights_that_never_looked_ahead(tmp_path):
    def apologetic(seed):
        """The agent's next turn gives the mood away, which a causal judgment cannot use."""
        table = moody_calls(80, seed=seed, strength=0.8, talk=True).drop(columns="text")
        after = table["label"].shift().where(table["call"] == table["call"].shift())
        return table.assign(act=table["act"].mask(after == "dissatisfied", "sorry"))

    save_model(fit(apologetic(0), for_causal=True), tmp_path / "model.json")
    model, fresh = load_model(tmp_path / "model.json"), apologetic(1)
    assert not any(term.startswith("ahead:") for term in model.looking_back.sources["acts"].terms)
    trained, borrowed = (score(fresh, one, causal=True).turns for one in (model, fit(apologetic(0))))
    assert uaf_of(trained) > uaf_of(borrowed) + 0.01
    assert score(fresh, model).turns["p_dissatisfied"].equals(score(fresh, fit(apologetic(0))).turns["p_dissatisfied"])


def test_ratings_that_the_turns_do_not_explain_give_a_usual_share():
    table, rng = moody_calls(120, 5, strength=0).drop(columns="label"), np.random.default_rng(0)
    shares = [
        fit(table.assign(call_rating=rng.choice(ratings, 120).repeat(10))).dissatisfied_share
        for ratings in ([3, 4, 4, 4, 5], [1, 1, 2, 5], [3] + [5] * 19)
    ]
    assert shares[0] == pytest.approx(1 / 7, abs=0.04) and shares[1] > 0.25 and shares[2] < 0.05


def test_what_every_call_has_once_is_not_blamed():
    """The sentences are model-written. A call's mean cannot show how an opening compares with the other turns."""
    rng, rows = np.random.default_rng(0), []
    for call in range(120):
        angry = np.arange(5) >= (rng.integers(2, 5) if call % 3 == 0 else 5)
        texts = ["My parcel has not arrived yet", *rng.choice(["Okay thanks", "Yes please", "Sure, go ahead"], 4)]
        for turn, text in enumerate(np.where(angry, "This is ridiculous, what a waste of time", texts)):
            shared = {"call": f"c{call}", "call_rating": rng.choice([1, 2]) if angry.any() else 4 + call % 2}
            rows.append(shared | {"role": "agent", "act": rng.choice(["ask", "tell"]) if turn else "greet"})
            rows.append(shared | {"role": "customer", "text": text})
    table = pd.DataFrame(rows)
    table["call_rating"] = table.groupby("call")["call_rating"].transform("first")
    turns = score(table, model := fit(table)).turns.dropna(subset="judgment")
    is_angry = turns["text"].str.contains("ridiculous")
    assert (turns["judgment"] == "dissatisfied").equals(is_angry)
    assert model.dissatisfied_share == pytest.approx(is_angry.mean(), abs=0.03)


def test_twenty_ratings_do_not_pin_the_starters_doubts_on_a_prompt():
    """The sentences are model-written. Every call has a calm report, which the starter finds a little unhappy."""
    reports = ["The router isn't working since this morning.", "I think I was charged twice this month."]
    rng, rows = np.random.default_rng(0), []
    for call in range(20):
        turns = [("ask", rng.choice(reports))] + [(rng.choice(["check", "tell"]), "Yes please") for _ in range(4)]
        if is_bad := call % 3 == 0:
            turns[rng.integers(1, 5)] = ("tell", "Useless. I'm fed up with this")
        for act, text in turns:
            shared = {"call": f"c{call}", "call_rating": 2 if is_bad else 4}
            rows += [shared | {"role": "agent", "act": act}, shared | {"role": "customer", "text": text}]
    table = pd.DataFrame(rows)
    model, texts = fit(table), table["text"].dropna()
    p = model.judge(model.observe(table)).p
    assert p[texts.str.startswith("Useless")].mean() > p[texts.isin(reports)].mean() + 0.1


@pytest.mark.parametrize("counts", [(25, 25), (0, 12)])
def test_labels_that_were_chosen_by_class_do_not_raise_the_share(counts):
    table = moody_calls(120, share=0.06, strength=2.5)
    wanted = table["label"].map(dict(zip(["satisfied", "dissatisfied"], counts, strict=True)))
    model = fit(table.assign(label=table["label"].where(table.groupby("label").cumcount() < wanted)))
    assert model.judge(model.observe(table)).dissatisfied.mean() == pytest.approx(0.06, abs=0.04)
