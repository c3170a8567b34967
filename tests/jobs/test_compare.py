"""`compare`, as a bot team and a morning's analyst use it."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import turnjudge
from tests.surveys import USUAL, WORSE, mean_of, releases, surveyed
from turnjudge import TurnjudgeError, compare
from turnjudge.cli.commands import app


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.fixture
def run(tmp_path):
    def command(calls, *options):
        turnjudge.write_table(calls, tmp_path / "calls.csv")
        return CliRunner().invoke(app, ["compare", str(tmp_path), *options], catch_exceptions=False)

    return command


def test_a_worse_release_fails_and_a_better_one_passes(run):
    calls = releases(rng(), 1000, 0.15, shares=WORSE)
    failed = run(calls, "--by", "bot", "--fail-if-worse", "--json")
    told = json.loads(failed.stdout)
    assert (failed.exit_code, told["baseline"], told["worse"]) == (3, "v1", ["v2"])
    first, second = told["groups"]
    assert (first["verdict"], first["difference"], second["verdict_basis"]) == ("baseline", None, "survey")
    assert second["difference_low"] < mean_of(WORSE) - mean_of(USUAL) < second["difference_high"] < 0
    shown = run(calls, "--by", "bot")
    assert shown.exit_code == 0 and "Worse: v2." in shown.stdout and f"{second['difference']:.2f}" in shown.stdout
    assert run(calls, "--by", "bot", "--baseline", "v2", "--fail-if-worse").exit_code == 0
    assert compare(calls, by="bot", of="dissatisfied").worse == ["v2"]


def test_a_change_that_moves_only_the_model_fails_nothing():
    calls = releases(rng(), 1000, 0.15, bias=-0.3)
    backed, alone, model = (compare(calls, by="bot", of=of) for of in ("rating", "survey", "predicted"))
    assert backed.summary == "No group clearly differs." and model.summary.startswith("Worse, in the model's opinion")
    assert np.diff(backed.groups["model"]) == pytest.approx(-0.3, abs=0.08)
    assert ((backed.groups["high"] - backed.groups["low"]) < 0.93 * (alone.groups["high"] - alone.groups["low"])).all()


def test_with_few_ratings_the_models_opinion_fails_a_release_only_on_request(run):
    calls = pd.concat([surveyed(rng(), 500, 0.2, bot="v1"), surveyed(rng(1), 500, 0.01, bias=-0.5, bot="v2")])
    rows = compare(calls, by="bot").groups
    assert rows[["basis", "verdict"]].to_numpy().tolist() == [["survey", "baseline"], ["model", "worse"]]
    assert rows["difference"][1] == pytest.approx(rows["model"][1] - rows["model"][0]) and np.isnan(rows["low"][1])
    passed = run(calls, "--by", "bot", "--fail-if-worse")
    assert passed.exit_code == 0 and "worse*" in passed.stdout and "* The model's opinion alone." in passed.stdout
    assert "only with --trust-model" in passed.stdout
    assert run(calls, "--by", "bot", "--fail-if-worse", "--trust-model").exit_code == 3


@pytest.mark.parametrize(
    "names",
    [("old", "new"), ("control", "candidate"), ("1.9", "1.10"), ("1.9", "1.12"), ("2.0.0-rc1", "2.0.0"), ("a", "b")],
)
def test_the_alphabet_lets_no_worse_release_pass(names):
    calls = releases(rng(), 600, 0.3, shares=WORSE).replace({"bot": dict(zip(("v1", "v2"), names, strict=True))})
    assert compare(calls, by="bot").worse == [names[1]]


def test_a_model_without_ratings_is_brought_onto_the_surveys_scale():
    calls = releases(rng(), 1000, 0.15, shares=WORSE)
    chances = calls.assign(p_dissatisfied=(6 - calls["predicted_call_rating"]) / 50, predicted_call_rating=np.nan)
    rated, unrated = (compare(own, by="bot").groups for own in (calls, chances))
    np.testing.assert_allclose(unrated["mean"], rated["mean"], atol=0.02)
    assert unrated["model"].between(3.5, 4.5).all()
    alone = compare(chances.drop(columns=["call_rating", "survey_judgment"]), by="bot")
    assert alone.outcome.title == "Chance of satisfaction" and alone.groups["basis"].tolist() == ["model"] * 2


def test_calls_that_the_model_may_have_learnt_by_heart_leave_the_survey_alone():
    calls = releases(rng(), 300, 0.2, bias=-0.5)
    by_heart = calls.assign(predicted_call_rating=calls["call_rating"].fillna(calls["predicted_call_rating"]))
    unknown, alone = (
        compare(by_heart.assign(held_out_prediction=np.nan), by="bot"),
        compare(calls, by="bot", of="survey"),
    )
    pd.testing.assert_frame_equal(unknown.groups[["mean", "low", "high"]], alone.groups[["mean", "low", "high"]])
    assert "Train it again" in unknown.notes[0]
    known = compare(by_heart.assign(held_out_prediction=calls["predicted_call_rating"]), by="bot")
    np.testing.assert_allclose(known.groups["mean"], compare(calls, by="bot").groups["mean"])


def test_rated_calls_unlike_the_others_are_pointed_out():
    calls = releases(rng(), 500, 0.5)
    assert compare(calls, by="bot").notes == []
    answers = (calls["predicted_call_rating"] > 4.4) | (calls["bot"] == "v1")
    unlike = compare(calls.assign(call_rating=calls["call_rating"].where(answers)), by="bot")
    assert "not like the others" in unlike.notes[0] and " in v2." in unlike.notes[0] and " in v1" not in unlike.notes[0]
    assert unlike.groups["rated_gap"][1] > 0.3


def test_a_change_too_small_to_show_gets_no_verdict():
    calls = pd.DataFrame({"predicted_call_rating": np.repeat([4.0, 3.999], 500), "bot": np.repeat(["v1", "v2"], 500)})
    assert compare(calls, by="bot").groups["verdict"].tolist() == ["baseline", "no clear difference"]


@pytest.fixture(scope="module")
def month():
    """Five weeks of calls. In the last, billing got worse."""
    days, parts = pd.date_range("2026-03-02", periods=35), []
    for number, day in enumerate(days):
        for place, queue in enumerate(["billing", "delivery", "sales"]):
            shares = WORSE if queue == "billing" and number >= 28 else USUAL
            own = {"Queue": queue, "day": f"{day.month}/{day.day}/26", "bot": f"1.{8 + number // 14}"}
            parts.append(surveyed(rng(3 * number + place), 60, 0.4, shares=shares, **own))
    calls = pd.concat(parts, ignore_index=True)
    return calls.assign(site=rng().integers(12, size=len(calls)), note=[f"remark {row}" for row in calls.index])


def test_the_latest_weeks_change_comes_first(month, run):
    found = compare(month)
    assert (found.week, found.baseline) == ("2026-03-30 to 2026-04-05", "2026-03-02 to 2026-03-29")
    assert found.worse[0] == "Queue=billing" and set(found.groups["column"].dropna()) == {"Queue", "bot", "site"}
    assert not [name for name in found.worse if name.startswith(("Queue=d", "Queue=s"))]
    assert compare(month, where={"day": "..2026-03-29"}).summary == "Nothing clearly changed."
    shown = run(month, "--fail-if-worse")
    assert shown.exit_code == 3 and "the 10 clearest changes of 17" in shown.stdout


def test_a_new_release_is_set_against_all_earlier_calls(month):
    calls = month.assign(bot=month["bot"].mask((month.index >= 28 * 180) & (month["Queue"] == "billing"), "2.0"))
    row = compare(calls.drop(columns="Queue")).groups.iloc[0]
    assert row[["column", "group", "against", "verdict"]].tolist() == ["bot", "2.0", "all calls", "worse"]
    assert "2.0" in set(compare(month.assign(bot=np.where(month.index >= 28 * 180, "2.0", "1.9"))).groups["group"])


def test_periods_ranges_and_filters(month, run):
    def groups(**options):
        return compare(month, **options).groups.set_index("group")["calls"].to_dict()

    assert list(groups(by="day")) == [f"Week of 2026-03-{day:02}" for day in (2, 9, 16, 23, 30)]
    assert groups(by="day", per="month", where={"queue": "sales"}) == {"2026-03": 1800, "2026-04": 300}
    assert len(groups(by="day", where={"day": "2026-04"})) == 5
    assert groups(by="day", split="2026-03-30") == {"Before 2026-03-30": 5040, "From 2026-03-30": 1260}
    assert groups(by="bot", where={"bot": "1.9..", "queue": ["SALES", "billing"]}) == {"1.9": 1680, "1.10": 840}
    assert list(groups(by="site", where={"site": [3, 10.0]})) == ["3", "10"]
    assert compare(month, by="day", per="week", baseline="2026-03-11").baseline == "Week of 2026-03-09"
    shown = run(month, "--by", "queue", "--where", "queue=sales", "--where", "queue=billing", "--json")
    assert [row["group"] for row in json.loads(shown.stdout)["groups"]] == ["billing", "sales"]


def test_calls_without_a_prediction_keep_their_ratings_and_the_rest_are_counted():
    calls = releases(rng(), 100, 0.5).assign(status="ok")
    calls.loc[:1, "status"], calls.loc[5:8, "bot"] = "failed", None
    calls.loc[140:, ["status", "predicted_call_rating", "judgment"]] = "no customer", np.nan, None
    calls.loc[140:, ["call_rating", "survey_judgment"]] = np.nan, None
    calls.loc[170:, ["call_rating", "survey_judgment"]] = 1, "dissatisfied"  # they hung up, and said so
    found = compare(calls, by="bot")
    assert found.groups["calls"].tolist() == [94, 70] and found.worse == ["v2"]
    assert found.notes == [
        "2 calls could not be scored, and are left out.",
        "4 calls have no `bot`, and are left out.",
        "30 calls have neither a prediction nor a rating, and are left out: 30 of the 100 in v2.",
    ]


def test_a_baseline_means_its_value_and_not_a_range_around_it():
    calls = releases(rng(), 600, 0.3, shares=WORSE)
    deploy = np.r_[380 + np.arange(300) % 31, [411] * 300, [412] * 600]
    for own, baseline in ((deploy, 411), (pd.to_datetime(deploy + 20_109, unit="D"), "2026-03-08")):
        assert len(compare(calls.assign(own=own), by="own", baseline=baseline).worse) == 1
    assert compare(calls.assign(own=deploy), by="own", where={"own": "411.."}).worse == ["412"]


def test_a_few_ratings_are_shown_and_named_if_they_are_clearly_worse():
    calls = pd.concat([surveyed(rng(), 500, 0.3, bot="v1"), surveyed(rng(1), 100, 0, bot="v2")], ignore_index=True)
    calls.loc[591:, ["call_rating", "survey_judgment"]] = 1, "dissatisfied"
    found = compare(calls, by="bot")
    assert found.groups.loc[1, ["survey", "basis", "survey_verdict"]].tolist() == [1, "model", "worse"]
    assert "the ratings of v2 are clearly worse" in found.notes[1] and compare(calls, by="bot", of="survey").worse


def test_a_survey_on_another_scale_backs_no_share():
    calls = releases(rng(), 200, 0.3).assign(survey_judgment=None)
    assert "another scale" in compare(calls, by="bot", of="dissatisfied").notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "team"}, "has no column `team`. Choose among Queue, day, bot, site, note"),
        ({"by": "bot", "where": {"queue": "biling"}}, "No call has the `Queue` 'biling'. There are billing"),
        ({"by": "bot", "where": {"bot": "1.9"}}, "all fall in the group '1.9'"),
        ({"by": "bot", "baseline": "1.7"}, "No call has the `bot` '1.7'"),
        ({"by": "bot", "baseline": "1.8", "where": {"bot": "1.9.."}}, "is not one of the groups 1.9, 1.10"),
        ({"by": "bot", "per": "week"}, "`bot` holds text"),
        ({"by": "day", "split": "Easter"}, "is not a day such as"),
        ({"by": "note"}, "makes 6,300 groups"),
        ({"by": "bot", "of": "silence"}, "no figures for --of silence"),
        ({"baseline": "1.8"}, "no use without --by"),
        ({"date": "bot"}, "has no dates in bot"),
        ({"where": {"day": "..2026-03-05"}}, "has too few callers from 2026-01-30 to 2026-02-26"),
        ({"by": "queue", "where": {"bot": "1.10", "day": "2026-03-02"}}, "no call meets all"),
        ({"by": "call_rating"}, "would compare the survey with itself"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(month, options, message):
    with pytest.raises(TurnjudgeError, match=message):
        compare(month, **options)


def test_what_is_no_table_of_calls_is_refused(tmp_path, month):
    with pytest.raises(TurnjudgeError, match="is not there"):
        compare(tmp_path)
    with pytest.raises(TurnjudgeError, match="is no table of scored calls"):
        compare(month.assign(role="customer"))
    with pytest.raises(TurnjudgeError, match="Score again with a sheet"):  # as the first release wrote it
        compare(month[["predicted_call_rating"]], by="queue")
    with pytest.raises(TurnjudgeError, match="if 2026-04-30 is a mistake"):
        compare(month.assign(day=month["day"].mask(month.index == 0, "4/30/26")))
    with pytest.raises(TurnjudgeError, match="has dates in day, born"):
        compare(month.assign(born="1970-01-20"))
    assert compare(month.assign(born="1970-01-20").rename(columns={"day": "Date"})).week.endswith("2026-04-05")
