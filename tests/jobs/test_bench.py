"""`loso-eval`'s choice of features, its second tables and its paired intervals."""

import json
import logging

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score
from typer.testing import CliRunner

import turnjudge
from tests.moods import moody_calls
from turnjudge import TurnjudgeError, loso_eval
from turnjudge.cli.commands import app
from turnjudge.evaluation import metrics
from turnjudge.evaluation.turns.selection import with_features
from turnjudge.evidence.voice import KernelVoice
from turnjudge.schema.columns import feature_columns


def corpus(seed, size=90):
    table = moody_calls(size, 1, seed=seed, speakers=6, strength=2.5).query("role == 'customer'")
    return table.drop(columns=["call_rating", "start", "end"]).assign(speaker=f"{seed}-" + table["speaker"])


TABLE, OTHER = corpus(0), corpus(1, 60)
NOISE = TABLE.drop(columns=["x_up", "x_down"])
MIXED = TABLE.assign(pitch_mean=1.0, f1_mean=2.0, jitter_mean=3.0, self_mean="4", **{"mfcc_sma[1]": "0,5"}, city="Ely")


@pytest.mark.parametrize(
    ("patterns", "features"),
    [
        (["X_?", "pitch_*"], ["x_a", "x_b", "x_c", "x_d", "pitch_mean"]),
        (["*_mean"], ["pitch_mean", "f1_mean", "jitter_mean"]),
        (["!x_*", "!f1*"], ["pitch_mean", "jitter_mean"]),
        (["paper", "mfcc_sma[1]"], ["pitch_mean", "f1_mean", "x_mfcc_sma[1]"]),
    ],
)
def test_patterns_pick_features_and_other_numbers_only_by_name(patterns, features):
    (table,) = with_features([MIXED], patterns, ["t"])
    assert feature_columns(table) == features
    assert (table.filter(like="x_mfcc") == 0.5).all(axis=None)


@pytest.mark.parametrize("patterns", ["x_up,pich_*", "city", "label", "call_rating", "!*"])
def test_patterns_that_pick_nothing_are_refused(patterns):
    with pytest.raises(TurnjudgeError, match="--use"):
        loso_eval(MIXED.assign(call_rating=1), use=patterns)


@pytest.mark.parametrize("values", [np.arange(90), TABLE["label"].str.len() + np.arange(90) % 2])
def test_a_column_that_numbers_the_rows_or_labels_is_no_feature(values):
    table = TABLE.rename(columns=lambda name: name.replace("x_", "f")).assign(number=values, takes=np.arange(90) % 3)
    with pytest.raises(TurnjudgeError, match="Add '!number'"):
        loso_eval(table, use="*")
    assert len(feature_columns(with_features([table], ["*", "!number"], ["t"])[0])) == 7


def test_the_other_table_may_have_one_speaker():
    assert loso_eval(TABLE, test=OTHER.assign(speaker="z")).quality().beats_chance


def test_versus_checks_own_labels_too():
    one, other = (TABLE.assign(label=(TABLE["label"] == name) * 1) for name in ("dissatisfied", "satisfied"))
    with pytest.raises(TurnjudgeError, match="another label"):
        loso_eval(one, versus=other, dissatisfied=1, satisfied=0)


def test_use_equals_a_table_without_the_rest_and_says_what_it_left(caplog):
    caplog.set_level(logging.INFO)
    some = loso_eval(TABLE.assign(age=30).drop(columns="speaker"), use="x_?", folds=2, jobs=1)
    pd.testing.assert_frame_equal(some.models, loso_eval(NOISE.drop(columns="speaker"), folds=2, jobs=1).models)
    assert (some.features, some.left_out) == (["x_a", "x_b", "x_c", "x_d"], ["age"])
    for said in ("Using 4 features: x_a, x_b", "left out: age", "no speakers to hold out, so the figures are optim"):
        assert said in caplog.text


def test_another_table_is_judged_as_train_and_score_would_and_its_labels_teach_nothing(caplog):
    evaluation = loso_eval(TABLE, test=OTHER)
    assert "optimistic" not in caplog.text and (evaluation.count, evaluation.folds) == (60, 1)
    scored = turnjudge.score(OTHER, turnjudge.train(TABLE, jobs=1)).turns
    np.testing.assert_allclose(evaluation.predictions["p_dissatisfied"], scored["p_dissatisfied"], atol=1e-5)
    uaf = evaluation.models.loc["combined", "uaf"]
    assert uaf == pytest.approx(f1_score(OTHER["label"], scored["judgment"], average="macro")) and uaf > 0.75
    own = OTHER.assign(label=OTHER["label"].map({"satisfied": "sad", "dissatisfied": "glad"})).iloc[:, ::-1]
    turned = loso_eval(TABLE, test=own, dissatisfied="sad", satisfied="glad")
    columns = ["p_paper", "p_dissatisfied", "judgment"]
    pd.testing.assert_frame_equal(turned.predictions[columns], evaluation.predictions[columns])
    assert turned.models.loc["combined", "uaf"] < 0.25


def test_calls_that_are_in_both_tables_are_not_learnt_from(caplog):
    table = TABLE.assign(file=TABLE["call"] + ".wav")
    whole, apart = (loso_eval(own, test=table[60:]).predictions for own in (table, table[:60]))
    pd.testing.assert_frame_equal(whole, apart)
    assert "30 calls are in the second table too" in caplog.text and "speakers' ids are in both" in caplog.text


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"test": OTHER.drop(columns="x_a")}, "lacks 1 features of the table: x_a"),
        ({"test": OTHER.drop(columns="label")}, "second table: has no labels or ratings"),
        ({"test": TABLE}, "none is new"),
        ({"test": OTHER, "folds": 3}, "no folds"),
        ({"versus": TABLE.rename(columns=lambda name: name.replace("x_", "f"))}, "only fup, fdown.*--use"),
        ({"versus": TABLE[1:]}, "lacks 1 calls: c000"),
        ({"versus": pd.concat([TABLE, TABLE[:1]])}, "c000 has 2 customer turns"),
        ({"versus": TABLE.assign(label=TABLE["label"].to_numpy()[::-1])}, "another label"),
    ],
)
def test_second_tables_that_do_not_fit(options, complaint):
    with pytest.raises(TurnjudgeError, match=complaint):
        loso_eval(TABLE, **options)


def test_another_band_is_refused():
    with pytest.raises(TurnjudgeError, match="Extract both with --band telephone"):
        loso_eval(TABLE.assign(pitch_mean=1.0, band="wide"), test=OTHER.assign(pitch_mean=1.0, band="telephone"))


def test_versus_finds_a_real_difference_in_a_table_of_features_alone_in_any_order(tmp_path):
    TABLE.to_csv(first := tmp_path / "a.csv", index=False)
    NOISE.drop(columns=["label", "speaker"])[::-1].to_csv(second := tmp_path / "b.csv", index=False)
    words = ["loso-eval", str(first), "--versus", str(second), "--jobs", "1", "--folds", "3"]
    figures = json.loads(CliRunner().invoke(app, [*words, "--json"], catch_exceptions=False).stdout)
    combined, paper, pair = *(figures["models"][name] for name in ("combined", "paper")), figures["versus"]["models"]
    assert pair["combined"]["first"] == combined["uaf"] and figures["versus"]["differs"]
    assert pair["combined"]["second"] == loso_eval(NOISE, folds=3, jobs=1).models.loc["combined", "uaf"]
    assert combined["vs_paper"] == pytest.approx(combined["uaf"] - paper["uaf"]) and paper["vs_paper"] is None
    assert figures["models"]["chance"]["vs_paper_interval"][1] < 0
    assert "this table is better than" in CliRunner().invoke(app, words, catch_exceptions=False).stdout


def test_versus_compares_calls_by_rho_and_a_table_equals_itself():
    table = moody_calls(24, 3).drop(columns="label")
    evaluation = loso_eval(table, versus=table, folds=2, jobs=1)
    first, _, difference, interval = evaluation.versus.models.loc["combined"]
    assert first == pytest.approx(evaluation.models.loc["combined", "rho"])
    assert (difference, interval, evaluation.versus.differs) == (0, [0, 0], False)


def test_for_a_mean_the_paired_interval_is_students():
    one, other = np.random.default_rng(0).normal(size=(2, 15))
    terms = [np.column_stack([np.ones(15), own]) for own in (one, other)]
    ours = metrics.paired_interval(
        lambda sums: sums[..., 1] / sums[..., 0], terms, np.arange(15), cross_validated=False
    )
    assert ours == pytest.approx(list(stats.ttest_rel(one, other).confidence_interval()))


@pytest.mark.slow
def test_no_evaluation_on_emodb_profits_from_the_starter(shared, monkeypatch):
    def clips(corpus, step):
        turns = pd.read_csv(shared / "corpora" / corpus / "turns.csv")[::step]
        return turnjudge.extract(
            shared / "corpora" / corpus, turns=turns, band="telephone", features="extended", jobs=1
        )

    emodb, spanish, started = clips("emodb", 11), clips("spanish", 11), []
    continued = KernelVoice.continued
    monkeypatch.setattr(KernelVoice, "continued", lambda *arguments: started.append(continued(*arguments)))
    loso_eval(spanish, test=emodb)
    loso_eval(emodb.loc[:, :"mfcc12_mean"], versus=emodb, folds=2, jobs=1)
    assert not any(started)
    loso_eval(spanish[:20], test=spanish[20:])
    assert any(started)


@pytest.mark.parametrize(
    ("speakers", "said"),
    [(np.arange(90) % 6, ""), (np.arange(90), "a speaker of its own"), ([None, "a", "b"] * 30, "30 calls have no")],
)
def test_speakers_that_may_not_keep_people_apart(speakers, said, caplog):
    loso_eval(TABLE.drop(columns="call").assign(speaker=speakers), folds=2, jobs=1)
    assert said in caplog.text and ("optimistic" in caplog.text) == bool(said)


def test_the_command_for_another_table_keeps_the_firsts_labels():
    one, other = (
        table.assign(label=np.where(table["label"] == "satisfied", good, bad))
        for table, good, bad in ((TABLE, "N", "W"), (OTHER, "calm", "angry"))
    )
    with pytest.raises(TurnjudgeError, match=r"--dissatisfied W,anger,angry --satisfied N,calm$"):
        loso_eval(one, test=other, dissatisfied="W,anger", satisfied="N,calm")


def test_a_comparison_says_if_one_table_lacks_values():
    gappy = TABLE[["call"]].assign(x_up=TABLE["x_up"].where(np.arange(90) % 3 == 0))
    assert "no values for 0 and 60 turns" in loso_eval(TABLE, versus=gappy, folds=2, jobs=1).versus.summary
