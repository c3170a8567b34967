"""What `calls.csv` takes from the user: each call's queue, date, survey rating and the like."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from turnjudge.corpus.ratings import with_ratings
from turnjudge.errors import examples
from turnjudge.evidence.prompts import PROMPT
from turnjudge.formats.tables.dates import date_readings
from turnjudge.model.model import Model
from turnjudge.report.privacy import private_columns
from turnjudge.report.tables import in_words
from turnjudge.schema.call_columns import AFTER_OWN, BEFORE_OWN, CALLER_NUMBER, HELD_OUT, RESULTS, SURVEY_JUDGMENT
from turnjudge.schema.columns import PATH_COLUMNS, RATING_TOP, TURN_COLUMNS, is_feature
from turnjudge.schema.scale import USUAL, Scale

_OF_TURNS = (TURN_COLUMNS | {"evidence", PROMPT, "url", *PATH_COLUMNS}) - {"speaker", "call_rating", RATING_TOP}
_MOST_CHANGING = 0.5  # a column that changes within a larger share of calls describes turns
_LEAST_ON_SCALE = 0.9  # of a survey's ratings. Then the others are codes, such as 99 for no answer.
_DATES_TRIED = 50
USUAL_SCALE = Scale(*USUAL, sum(USUAL) / 2)


class CallColumns:
    """Collects the columns that describe whole calls. With columns to `keep`, even none, it is private."""

    def __init__(self, model: Model, keep: Sequence[str] | None = None) -> None:
        self._model, self._keep = model, keep
        self._firsts: list[pd.DataFrame] = []
        self._distinct: list[pd.DataFrame] = []  # how many values each call has
        self.notes: list[str] = []

    def add(self, turns: pd.DataFrame) -> None:
        """Keep a row for each of some whole calls, from their scored turns."""
        own = turns[[name for name in turns if name not in _OF_TURNS and not is_feature(name)]]
        if "speaker" in own:
            own = own.assign(speaker=own["speaker"].where(turns["role"] == "customer"))
        by_call = own.groupby(turns["call"], sort=False)
        self._firsts.append(by_call.first())
        self._distinct.append(by_call.nunique())

    def joined(self, calls: pd.DataFrame, sheet: pd.DataFrame | None = None) -> pd.DataFrame:
        """The whole of `calls.csv`. Failed calls have no turns, and take their columns from the matched `sheet`."""
        if sheet is not None and len(failed := calls["call"][~calls["call"].isin(pd.concat(self._firsts).index)]):
            self.add(with_ratings(failed.to_frame().assign(role="customer"), sheet))
        own = self._of_calls().reindex(calls["call"]).set_axis(calls.index)
        p = calls["p_dissatisfied"]  # an earlier release left no judgment of the calls whose recordings are gone
        calls = calls.fillna({"judgment": in_words(p > self._model.call_threshold).where(p.notna())})
        if "call_rating" in own:
            ratings, scale = own["call_rating"], self._model.scale or USUAL_SCALE
            is_on_scale = ratings.between(scale.low, scale.high)
            if is_on_scale.sum() < _LEAST_ON_SCALE * ratings.count() or not holds(
                scale, ratings[is_on_scale], own.get(RATING_TOP)
            ):
                is_on_scale[:] = False
            calls[SURVEY_JUDGMENT] = in_words(ratings <= scale.cut).where(is_on_scale)
            calls[HELD_OUT] = calls[HELD_OUT].where(ratings.notna())
        else:
            calls = calls.drop(columns=HELD_OUT)
        if self._keep is not None:
            if "speaker" in own and "speaker" not in self._keep:  # `compare` must know which calls share a caller
                calls[CALLER_NUMBER] = (own.groupby("speaker", sort=False).ngroup() + 1).astype("Int64")
            own = own.drop(columns=private_columns(own, self._keep))
        own = own.drop(columns=RATING_TOP, errors="ignore")
        table = pd.concat([calls, own.rename(columns=lambda name: _free_name(name, own.columns))], axis=1)
        return table.filter([*BEFORE_OWN, *table.columns.difference([*RESULTS], sort=False), *AFTER_OWN])

    def _of_calls(self) -> pd.DataFrame:
        firsts, distinct = pd.concat(self._firsts), pd.concat(self._distinct)
        for name in firsts.columns[(distinct > 1).any()]:
            changing = distinct[name] > 1
            if name in ("call_rating", "speaker"):  # neither of two is more likely to be right
                firsts[name] = firsts[name].mask(changing)
            elif changing.sum() <= _MOST_CHANGING * firsts[name].count():
                self.notes.append(
                    f"`{name}` changes within {changing.sum():,} calls, which count under its first value: "
                    f"{examples(firsts.index[changing])}."
                )
            elif not _are_dates(firsts[name]):  # a call's first timestamp is its date
                del firsts[name]
        return firsts


def holds(scale: Scale, ratings: pd.Series | np.ndarray, tops: pd.Series | None = None) -> bool:
    """Whether the ratings are on this scale, by their values and by the `tops` that their sheet states."""
    is_outside = ((ratings < scale.low) | (ratings > scale.high)).any()
    return not is_outside and (tops is None or bool((tops.dropna() == scale.high).all()))


def _free_name(name: str, taken: pd.Index) -> str:
    """A column of the user's makes way for a result of the same name."""
    if name in RESULTS and name != "topic":
        name = f"sheet_{name}"
        while name in taken:
            name += "_"
    return name


def _are_dates(values: pd.Series) -> bool:
    return any(days.notna().all() for days in date_readings(values.dropna()[:_DATES_TRIED].astype("str")))
