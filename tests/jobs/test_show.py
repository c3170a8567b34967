from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from typer.testing import CliRunner

import turnjudge
from tests.hmm.dialogues import OWN, sample_dialogues, with_voice
from turnjudge.cli.commands import app
from turnjudge.model.rating_hmm import RatingHMM

ODD_ACT = "$\\x$ <b>&[red]"


@pytest.fixture(scope="module")
def turns():
    turns = with_voice(sample_dialogues(30, 8))
    return turns.assign(act=turns["act"].replace("repeat", ODD_ACT))


@pytest.fixture(scope="module")
def model(turns):
    return turnjudge.train(turns.drop(columns="x_tension"), jobs=1)


def with_hmm(model, vocabulary, emission):
    transition = np.zeros((2, 2, 2, 2))
    transition[0, 1] = [[0.95, 0.05], [0.05, 0.95]]
    transition[1, 0], transition[1, 1] = [[0.5, 0.1], [0.1, 0.5]], 0.4 * np.eye(2)
    initial, shares = np.array([[0, 0], [0.25, 0.75]]), np.array([1.0, 0.0])
    hmm = RatingHMM("anchored", vocabulary, initial, transition, np.array(emission), shares, 0.5, np.empty(0))
    return replace(model, fusion=replace(model.fusion, hmm=hmm))


def test_a_known_hmm_is_shown_as_it_is(model):
    emission = [[1, 1], [0.795, 0.195], [0.205, 0.805]]
    view = turnjudge.show_model(with_hmm(model, ("agent:ask", "customer:no", "customer:yes"), emission))
    assert view.likeliest("customer, satisfied") == [("yes", 0.805), ("no", 0.195)]
    assert view.states["initial"].tolist() == [0, 0, 0.25, 0.75]
    assert view.transitions.to_numpy().tolist()[:4:3] == [
        ["customer, dissatisfied", "agent, caller dissatisfied", 0.95],
        ["agent, caller dissatisfied", "agent, caller dissatisfied", 0.4],
    ]
    assert len(view.transitions) == 6
    assert view.telling("hmm").set_index("act")["odds"].to_dict() == pytest.approx({"no": 4, "yes": 0.21 / 0.81})


def test_the_acts_of_unhappy_callers_show_when_the_hmm_has_none(model):
    view = turnjudge.show_model(with_hmm(model, (), []))
    odds = view.acts[view.acts["party"] == "customer"].set_index("act")["odds"]
    assert odds[["complain", ODD_ACT]].min() > 1 > odds[OWN[5]].max()
    assert "The HMM's states emit no acts." in view.notes


@pytest.mark.parametrize("topology", ["ergodic0", "concat2"])
def test_the_papers_topologies(turns, topology, tmp_path):
    model = turnjudge.train(turns, topology=topology, learn_from="calls", jobs=1)
    view = turnjudge.show_model(model, picture=tmp_path / "model.png")
    assert (tmp_path / "model.png").read_bytes().startswith(b"\x89PNG")
    assert len(view.states) == {"ergodic0": 6, "concat2": 10}[topology]
    assert view.transitions.empty == (topology == "ergodic0")
    assert view.telling("hmm")["act"].iloc[-1] in OWN[5]


def test_names_stay_text_in_the_tables_and_the_picture(model, tmp_path):
    turnjudge.save_model(with_hmm(model, (f"agent:{ODD_ACT}",), [[1, 1]]), tmp_path / "model.json")
    result = CliRunner().invoke(app, ["show", str(tmp_path / "model.json"), "-o", str(tmp_path / "model.svg")])
    assert f"{ODD_ACT} 1.00" in result.stdout
    assert "Transitions above 0.1" in result.stdout
    texts = set(ElementTree.parse(tmp_path / "model.svg").getroot().itertext())
    assert {ODD_ACT, f"customer: {ODD_ACT}", "Customer, dissatisfied", "0.95", "0.40"} <= texts


def test_a_model_without_acts(turns, tmp_path):
    view = turnjudge.show_model(turnjudge.train(turns.drop(columns="act"), jobs=1), picture=tmp_path / "model.pdf")
    assert view.acts.empty
    assert "The model knows no acts." in view.notes
    assert (tmp_path / "model.pdf").read_bytes().startswith(b"%PDF")


def test_refusals(model, tmp_path):
    with pytest.raises(turnjudge.TurnjudgeError, match=r"\.svg"):
        turnjudge.show_model(model, picture=tmp_path / "model.json")
    turnjudge.save_model(model, tmp_path / "model.svg")
    with pytest.raises(turnjudge.TurnjudgeError, match="is an input"):
        turnjudge.show_model(tmp_path / "model.svg", picture=tmp_path / "model.svg")


def test_turns_that_alternate_show_no_transition_within_a_party(model):
    view = turnjudge.show_model(model)
    sources, targets = (view.states["party"][view.transitions[end]].to_numpy() for end in ("source", "target"))
    assert (sources != targets).all()
    assert view.transitions.groupby("source")["probability"].sum().between(0.9, 1 + 1e-9).all()
    assert view.states.groupby("party")["initial"].sum().tolist() == pytest.approx([1, 1])
