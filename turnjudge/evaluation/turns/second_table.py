"""Checking a second table against the first: other turns for `--test`, and the same turns for `--versus`."""

import numpy as np
import pandas as pd

from turnjudge.corpus.labels import speaker_key
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.evidence.observations import Observations
from turnjudge.formats.ids import CallIndex
from turnjudge.schema.columns import band_of, feature_columns, recorded
from turnjudge.schema.features import smallest_set
from turnjudge.training.copies import copied_calls

_SAME_TURNS = "--versus needs two tables of the same turns; to evaluate on other turns, use --test."


def check_test(turns: pd.DataFrame, test: pd.DataFrame, source: str, other: str) -> None:
    """Refuse a `test` table in which the features of `turns` are missing or mean something else."""
    if smallest_set(turns.columns) and smallest_set(test.columns):
        if band_of(turns) != band_of(test):
            raise TurnjudgeError(
                f"{other}: was measured in the {band_of(test)} band, and {source} in the {band_of(turns)} band. "
                "Extract both with --band telephone."
            )
        encoders = {recorded(table, "encoder") for table in (turns, test) if smallest_set(table.columns) == "neural"}
        if len(encoders) > 1:
            raise TurnjudgeError(f"{other}: has another encoder's features than {source}. Use one --encoder for both.")
    ours, theirs = (_filled(table, [*feature_columns(table), "text", "act"]) for table in (turns, test))
    if missing := [name for name in ours if name not in theirs and name not in ("text", "act")]:
        raise TurnjudgeError(
            f"{other}: lacks {len(missing)} features of {source}: {examples(missing)}. "
            "Extract both with the same --features, or pick those that they share with --use."
        )
    if ours and not {*ours} & {*theirs}:
        raise TurnjudgeError(f"{other}: has no {' or '.join(ours)}, which is all that {source} teaches. Add it.")
    for name in {*ours} - {*theirs}:
        log.warning("%s: has no `%s`, so what is learnt from that goes unused.", other, name)
    tested = _speakers(test)
    if shared := [name for key, name in _speakers(turns).items() if key in tested]:
        message = "%d speakers' ids are in both tables: %s. If they are the same people, the figures are optimistic."
        log.warning(message, len(shared), examples(shared))


def _filled(turns: pd.DataFrame, columns: list[str]) -> list[str]:
    return [name for name in columns if name in turns and turns[name].count()]


def _speakers(turns: pd.DataFrame) -> dict[str, str]:
    names = turns["speaker"][turns["role"] == "customer"].dropna().unique() if "speaker" in turns else []
    return {speaker_key(name): name for name in names}


def without_tested(turns: pd.DataFrame, test: pd.DataFrame, source: str, other: str) -> pd.DataFrame:
    """The calls to learn from: those that `test` does not hold too, as the same stretch of a file or as a copy."""
    places = [name for name in ("file", "start") if name in turns and name in test]
    tested = set()
    if "file" in places:
        ours, theirs = (table[table["role"] == "customer"].dropna(subset="file") for table in (turns, test))
        tested = set(ours[["call", *places]].merge(theirs[places].drop_duplicates())["call"])
    ids, columns = turns["call"].unique(), [*feature_columns(turns), "call", "role", "start", "end", "text"]
    both = pd.concat([turns.filter(columns), test.filter(columns).assign(call=f"{other}: " + test["call"])])
    both = both.reset_index(drop=True)
    pairs = np.sort(copied_calls(both, Observations.of(both, ["voice"])))
    tested.update(ids[pairs[(pairs[:, 0] < len(ids)) & (pairs[:, 1] >= len(ids)), 0]])
    if len(tested) == len(ids) or turns.filter(columns).equals(test.filter(columns)):
        raise TurnjudgeError(
            f"{other}: holds all the calls of {source}, so none is new to the model. Leave out --test."
        )
    if not tested:
        return turns
    log.warning("%d calls are in %s too, and are not learnt from: %s.", len(tested), other, examples(sorted(tested)))
    return turns[~turns["call"].isin(tested)].reset_index(drop=True)


def aligned(turns: pd.DataFrame, versus: pd.DataFrame, source: str, other: str) -> pd.DataFrame:
    """`versus` with the ids and in the order of `turns`. In both, every call must have a customer's turn."""
    ids = turns["call"].unique().tolist()
    matches = CallIndex(ids).match(versus["call"].unique().tolist())
    known = {name: found[0] for name, found in matches.items() if len(found) == 1}
    for lacking, calls in ((source, matches.keys() - known), (other, {*ids} - {*known.values()})):
        if calls:
            raise TurnjudgeError(f"{lacking}: lacks {len(calls)} calls: {examples(sorted(calls))}. {_SAME_TURNS}")
    versus = versus.assign(call=versus["call"].map(known))
    versus = versus.iloc[np.argsort(pd.Index(ids).get_indexer(versus["call"]), kind="stable")].reset_index(drop=True)
    ours, theirs = (
        table[table["role"] == "customer"].reindex(columns=["call", "start", "end", "label"]).reset_index(drop=True)
        for table in (turns, versus)
    )
    counts = [table["call"].value_counts(sort=False) for table in (ours, theirs)]
    for call in counts[0].index[counts[0] != counts[1]][:1]:
        raise TurnjudgeError(
            f"{other}: call {call} has {counts[1][call]} customer turns, and {counts[0][call]} in {source}. "
            + _SAME_TURNS
        )
    labels = [table["label"].astype("str") for table in (ours, theirs)]
    for what, differs in (
        ("lies at another time", (ours["start"] > theirs["end"]) | (theirs["start"] > ours["end"])),
        ("has another label", (labels[0] != labels[1]) & labels[0].notna() & labels[1].notna()),
    ):
        for call in ours["call"][differs][:1]:
            raise TurnjudgeError(f"{other}: a turn of call {call} {what} than in {source}. {_SAME_TURNS}")
    return versus


def with_customers(turns: pd.DataFrame) -> pd.DataFrame:
    """Without the calls in which the customer has no turn."""
    return turns[turns["call"].isin(turns["call"][turns["role"] == "customer"])].reset_index(drop=True)
