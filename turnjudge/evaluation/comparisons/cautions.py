"""What the user should know of the survey behind a comparison, in sentences."""

from collections.abc import Iterator

import pandas as pd

from turnjudge.errors import examples
from turnjudge.evaluation.comparisons.contrasts import MODEL, WORSE, Rows
from turnjudge.evaluation.comparisons.estimates import FEWEST_CALLERS, RISK, difference, estimate
from turnjudge.evaluation.comparisons.outcomes import FEWEST_RATINGS, Outcome


def on_opinions(table: pd.DataFrame, names: pd.Series, outcome: Outcome, figures: pd.DataFrame) -> Iterator[str]:
    """Why some verdicts in the `table` of contrasts are the model's alone, and what their few ratings say."""
    if not (is_opinion := table["verdict_basis"] == MODEL).any() or outcome.key == "predicted":
        return
    if not outcome.answer and figures["survey"].count() >= FEWEST_RATINGS:
        yield "The survey is on another scale than the model's cut, so it cannot back this. It does back --of rating."
        return
    yield (
        f"The survey backs a verdict where both sides have {FEWEST_RATINGS} ratings, of {FEWEST_CALLERS} callers. "
        "Elsewhere it is the model's opinion alone, and a change of wording may mislead the model."
    )
    if len(worse := names[is_opinion & (table["survey_verdict"] == WORSE)]):
        yield f"Few as they are, the ratings of {examples(worse, 8)} are clearly worse. --of survey goes by those."


def on_ratings(
    calls: pd.DataFrame, figures: pd.DataFrame, predicted: Outcome | None, groups: dict[str, Rows]
) -> Iterator[str]:
    """Which ratings the estimates cannot use as they should, and in which `groups` the rated calls are not typical."""
    if "call_rating" in calls and len(codes := calls["call_rating"][figures["survey"].isna()].dropna()):
        shown = examples(f"{code:g}" for code in codes.unique())
        yield f"{len(codes):,} ratings lie outside the model's scale, and count as none: {shown}."
    if unseen := (figures["held_out"].isna() & figures["prediction"].notna()).sum():
        yield (
            f"The model may have learnt from {unseen:,} of the rated calls, and kept no held-out predictions of them, "
            "so it does not narrow their intervals. Train it again."
        )
    if not predicted:
        return
    held_out, callers = figures["held_out"].to_numpy(), figures["caller"].to_numpy()
    is_rated, unlike = figures["survey"].notna().to_numpy(), []
    for name, rows in groups.items():
        rated, others = (
            estimate(held_out[own], held_out[own], callers[own], (0, 0), predicted.surprises[0])
            for own in (rows[is_rated[rows]], rows[~is_rated[rows]])
        )
        if (gap := difference(rated, others, RISK / len(groups))).low > 0 or gap.high < 0:
            unlike.append(f"{predicted.shown(rated.mean)} against {predicted.shown(others.mean)} in {name}")
    if unlike:
        yield (
            f"The rated calls are not like the others: their {predicted.title.lower()} is {examples(unlike)}. "
            "The estimates make up for only part of that, and may be far off."
        )
