"""The scored turn table and the table of calls."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from turnjudge.evidence.observations import Observations
from turnjudge.evidence.prompts import PROMPT, prompts_of
from turnjudge.evidence.topics import topics_of
from turnjudge.model.explain import explain
from turnjudge.model.model import Judgments, Model
from turnjudge.report.unknown import Unknown
from turnjudge.schema.call_columns import BEFORE_OWN, COUNTS
from turnjudge.schema.features import is_acoustic
from turnjudge.schema.statuses import FAILED, NO_CUSTOMER, NO_EVIDENCE, OK
from turnjudge.turns.timing import talk_figures, timeline

RESULTS = ["p_voice", "p_dissatisfied", "judgment", "predicted_rating", "evidence", "status"]
DECIMALS = 6


def score_calls(
    turns: pd.DataFrame,
    model: Model,
    unknown: Unknown,
    *,
    causal: bool,
    on_judged: Callable[[Observations, Judgments], object] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables for some whole calls. Agents' rows are kept and get no scores."""
    observed = model.observe(turns, causal)
    results = pd.DataFrame(index=turns.index, columns=RESULTS, dtype=float)
    of_calls = pd.DataFrame(columns=["predicted_call_rating", "p_dissatisfied", "dissatisfied"], dtype=float)
    if len(observed.rows):
        judged = model.judge(observed)
        unknown.count(turns, judged)
        if on_judged:
            on_judged(observed, judged)
        results = _turn_results(turns, model, observed, judged).reindex(turns.index)
        figures = {
            "predicted_call_rating": judged.call_rating,
            "p_dissatisfied": judged.call_p,
            "dissatisfied": 1.0 * judged.call_dissatisfied,
        }
        of_calls = pd.DataFrame(figures, turns["call"].iloc[observed.rows].unique())
    kept = [column for column in turns.columns if not is_acoustic(column) or column == "duration"]
    scored = pd.concat([turns[kept].drop(columns=[*RESULTS, PROMPT], errors="ignore"), results], axis=1)
    if model.prompts:
        scored[PROMPT] = prompts_of(turns, model.prompts)
    if model.topics and "topic" not in scored:  # a user's own stays
        scored["topic"] = topics_of(turns, model.topics)
    scored = scored[[*scored.columns.drop(RESULTS), *RESULTS]]  # by which a later run knows the file
    return scored, _call_rows(scored, of_calls)


def _turn_results(turns: pd.DataFrame, model: Model, observed: Observations, judged: Judgments) -> pd.DataFrame:
    rows = turns.index[observed.rows]
    status = turns["status"].iloc[observed.rows].fillna(OK) if "status" in turns else pd.Series(OK, rows)
    results = pd.DataFrame(
        {
            "p_voice": judged.sources.get("voice", np.nan),
            "p_dissatisfied": judged.p,
            "judgment": np.where(judged.dissatisfied, "dissatisfied", "satisfied"),
            "predicted_rating": judged.rating,
            "evidence": [text or None for text in explain(model, observed, judged)],
        },
        rows,
    ).astype({"evidence": "str"})
    status = status.where(judged.has_evidence | (status != OK), NO_EVIDENCE)
    return results[judged.has_evidence].round(DECIMALS).reindex(rows).assign(status=status)


def _call_rows(scored: pd.DataFrame, of_calls: pd.DataFrame) -> pd.DataFrame:
    calls = scored["call"]
    flagged = (scored["judgment"] == "dissatisfied").astype(float).where(scored["judgment"].notna())
    share, count = (flagged.groupby(calls, sort=False).agg(how) for how in ("mean", "count"))
    of_calls, turning = of_calls.reindex(share.index).where(count > 0), turning_points(scored).reindex(share.index)
    rows = pd.DataFrame(
        {
            "predicted_call_rating": of_calls["predicted_call_rating"],
            "dissatisfied_share": share,
            "turning_point": turning["seconds"],
            "turning_turn": turning["turn"].astype("Int64"),
            "p_dissatisfied": of_calls["p_dissatisfied"],
            "customer_turns": count,
        }
    )
    has_customer = (scored["role"] == "customer").groupby(calls, sort=False).any()
    status = pd.Series(np.select([count > 0, has_customer], [OK, NO_EVIDENCE], NO_CUSTOMER), share.index, name="status")
    rows = pd.concat([rows.round(DECIMALS), talk_figures(scored), status], axis=1).reset_index()
    return rows.filter(BEFORE_OWN).assign(judgment=in_words(of_calls["dissatisfied"]).array)


def in_words(dissatisfied: pd.Series) -> pd.Series:
    """Judgments from 1, 0 and NaN."""
    return dissatisfied.astype(float).map({1: "dissatisfied", 0: "satisfied"}).astype("str")


def turning_points(scored: pd.DataFrame) -> pd.DataFrame:
    """Per call, where its weightiest dissatisfied run starts: in seconds, and as a turn's number from 1."""
    starts = pd.DataFrame(
        {"seconds": timeline(scored)["start"], "turn": scored.groupby("call", sort=False).cumcount() + 1}
    )
    judged = scored[["call", "judgment", "p_dissatisfied"]].dropna()
    run = (judged[["call", "judgment"]] != judged[["call", "judgment"]].shift()).any(axis=1).cumsum()
    unhappy = judged[judged["judgment"] == "dissatisfied"]
    weight = unhappy["p_dissatisfied"].groupby(run).transform("sum")
    firsts = weight.groupby(unhappy["call"], sort=False).idxmax()
    return starts.loc[firsts].set_axis(firsts.index)


def worst_first(calls: pd.DataFrame, failed: list[str]) -> pd.DataFrame:
    """All calls in their final order, with a row for each that could not be scored at the end."""
    ordered = calls.sort_values(
        ["predicted_call_rating", "p_dissatisfied", "call"], ascending=[True, False, True], ignore_index=True
    )
    if failed:
        ordered = pd.concat([ordered, pd.DataFrame({"call": failed, "status": FAILED})], ignore_index=True)
    return ordered.astype(dict.fromkeys(COUNTS, "Int64"))
