"""`calls.csv` as a feed for other tools: the user's columns, the judgment, and predictions that are held out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import turnjudge
from tests.report.calls import call_table
from turnjudge.cli.printing import print_scores

FIRST_RELEASE = (
    "call,predicted_call_rating,dissatisfied_share,turning_point,turning_turn,p_dissatisfied,customer_turns,"
    "customer_talk,agent_talk,silence,overlap,interruptions,status"
)
FEW = call_table(8, seed=2)


def test_a_call_back_list_is_a_filter_and_the_terminal_counts_the_same(scored, table, capsys):
    calls = pd.read_csv(scored[1] / "calls.csv").set_index("call")
    own = table.groupby("call")[["call_rating", "bot", "day", "comment"]].first().loc[calls.index]
    pd.testing.assert_frame_equal(calls[own.columns], own)
    assert (scored[1] / "calls.csv").read_text().startswith(FIRST_RELEASE + ",")
    assert ((calls["survey_judgment"] == "dissatisfied") == (own["call_rating"] <= 3)).all()
    assert calls["judgment"].is_monotonic_increasing and (calls["judgment"] == calls["survey_judgment"]).mean() > 0.8
    print_scores(scored[0])
    assert f"Scored 60 calls. {(calls['judgment'] == 'dissatisfied').sum()} of them" in capsys.readouterr().out


def test_columns_of_turns_stay_out_and_a_timestamp_gives_the_date(model):
    said_at = pd.Timestamp("2026-03-01 23:59:58") + pd.to_timedelta(FEW["start"], "s")
    scores = turnjudge.score(FEW.assign(confidence=FEW["start"] / 10, said_at=said_at.astype("str")), model)
    assert "confidence" not in scores.calls and set(scores.calls["said_at"]) == {"2026-03-01 23:59:58"}


def test_the_users_columns_make_way_for_results_and_stay_text(model, tmp_path):
    sheet = pd.DataFrame({"call": FEW["call"].unique(), "silence": ["=1+1", "b"] * 4, "length": 3, "a\n,b": "c"})
    for _ in range(2):  # the second run must know the table for its own
        scores = turnjudge.score(FEW, model, ratings=sheet, output=tmp_path)
    assert set(pd.read_csv(tmp_path / "calls.csv")["sheet_silence"]) == {"'=1+1", "b"}
    assert scores.calls["silence"].dtype == float
    assert turnjudge.compare(tmp_path, by="silence").groups["group"].tolist() == ["=1+1", "b"]


def test_a_private_folder_compares_as_an_open_one(model, table, tmp_path):
    table = table.drop(columns="file")
    table["speaker"] = "pat-" + (table["call"].str[-2:].astype(int) // 3).astype(str)
    turnjudge.score(table, model, output=tmp_path, private=True, keep="bot")
    text = (tmp_path / "calls.csv").read_text()
    assert "v2" in text and not [secret for secret in ("pat-", "remark", "2026-03") if secret in text]
    private, whole = (turnjudge.compare(own, by="bot").groups for own in (tmp_path, turnjudge.score(table, model)))
    pd.testing.assert_frame_equal(private, whole)


def test_the_first_releases_table_is_written_anew(model, tmp_path):
    turnjudge.score(FEW, model, output=tmp_path).calls[FIRST_RELEASE.split(",")].to_csv(
        tmp_path / "calls.csv", index=False
    )
    turnjudge.score(FEW, model, output=tmp_path)
    assert {"bot", "judgment"} <= set(pd.read_csv(tmp_path / "calls.csv"))


def test_a_code_for_no_answer_is_no_rating(model, table):
    coded = table.drop(columns="file").assign(call_rating=table["call_rating"].mask(table["call"] < "call-003", 99))
    found = turnjudge.compare(turnjudge.score(coded, model), by="bot")
    assert found.groups["rated"].sum() == 57 and found.groups["mean"].max() < 5
    assert found.notes == ["3 ratings lie outside the model's scale, and count as none: 99."]


def test_a_survey_on_another_scale_is_not_cut(model):
    assert turnjudge.score(FEW.assign(call_rating=2 * FEW["call_rating"]), model).calls["survey_judgment"].isna().all()


@pytest.mark.slow
@pytest.mark.parametrize("learn_from", ["calls", "turns"])
def test_calls_that_the_model_learnt_from_get_their_out_of_fold_predictions(learn_from):
    home = call_table(30, seed=1).drop(columns=["text", "act"])
    new = call_table(10, seed=5).assign(call=lambda own: "new-" + own["call"])
    model = turnjudge.train(home, learn_from=learn_from, jobs=1)
    calls = turnjudge.score(pd.concat([home, new]), model).calls.set_index("call").sort_index()
    own = calls["predicted_call_rating"].fillna(1 - calls["p_dissatisfied"])
    np.testing.assert_allclose(calls["held_out_prediction"][30:], own[30:], atol=1e-6)
    assert (calls["held_out_prediction"][:30] != own[:30]).all()
    if learn_from == "calls":
        folds = turnjudge.loso_eval(home, learn_from=learn_from, folds=5, jobs=1).predictions
        out_of_fold = folds.groupby("call")["predicted_call_rating"].first()
        np.testing.assert_allclose(calls["held_out_prediction"][:30], out_of_fold, atol=1e-5)


def test_an_older_model_holds_nothing_out(model):
    home, digests = call_table(40, seed=1), model.learnt_calls.partition(":")[0]
    new = FEW.assign(call="new-" + FEW["call"])
    for table, stored, known in ((home, digests, False), (new, digests, True), (new, "", False)):
        calls = turnjudge.score(table, replace(model, learnt_calls=stored)).calls
        assert (calls["held_out_prediction"].notna() == known).all()


def test_a_failed_call_has_its_row_of_the_sheet(tmp_path):
    folder = turnjudge.write_example(tmp_path) / "calls"
    for path in sorted(folder.iterdir())[1:]:
        path.unlink()
    (folder / "call-02.opus").write_text("no audio")
    calls = turnjudge.score(folder, "starter", customer="left", ratings=tmp_path / "ratings.csv", jobs=1).calls
    assert calls[["status", "queue", "call_rating"]].to_numpy().tolist() == [
        ["ok", "billing", 2],
        ["failed", "delivery", 2],
    ]
    assert calls["judgment"].isna().tolist() == [False, True]
