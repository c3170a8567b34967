"""Roles for the rows of a turn table, and a `speaker` column that holds nothing but people."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from turnjudge.corpus.roles import Doubt, Voice, customers_among, who_is_meant
from turnjudge.errors import examples, log
from turnjudge.formats.tables.load import mapped
from turnjudge.schema.parties import is_diarised, is_guessed_agent, names_nobody, role_of

_PARTIES = 2  # as many numbered callers as one call's transcript may have


def with_roles(
    rows: pd.DataFrame, customer_of: Callable[[str], tuple[str, str]]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows with a `role` each, and what is in doubt, by call. The rows of a call in doubt are all agents'.

    `customer_of` gives a call's value of --customer, and its customer's name in the rating sheet.
    """
    doubts: dict[str, str] = {}
    if "role" not in rows:
        rows = rows.assign(role=np.where(_is_customer(rows, customer_of, doubts), "customer", "agent"))
        agents = rows["speaker"][rows["role"] == "agent"].dropna().unique() if "speaker" in rows else []
        if guessed := list(filter(is_guessed_agent, agents)):
            log.warning("These speakers are taken for agents by their names: %s.", examples(guessed, 6))
    return _with_people(rows), doubts


def _is_customer(
    rows: pd.DataFrame, customer_of: Callable[[str], tuple[str, str]], doubts: dict[str, str]
) -> np.ndarray:
    given = rows.reindex(columns=["speaker", "channel"]).astype(object).fillna("")
    voices = list(map(Voice, given["speaker"].tolist(), given["channel"].tolist()))
    calls, by_call = rows["call"].tolist(), dict[str, dict[Voice, None]]()
    for row in np.argsort(rows["start"].fillna(0), kind="stable") if "start" in rows else range(len(rows)):
        by_call.setdefault(calls[row], {})[voices[row]] = None

    @cache
    def decide(own: tuple[Voice, ...], who: str, name: str) -> list[Voice] | Doubt:
        try:
            return customers_among(own, who_is_meant(own, who, name) if len(own) > 1 or who else "")
        except Doubt as doubt:
            return doubt

    customers: set[tuple[str, Voice]] = set()
    for call, own in by_call.items():
        if isinstance(found := decide(tuple(own), *customer_of(call)), Doubt):
            doubts[call] = str(found)
        else:
            customers.update((call, voice) for voice in found)
    return np.array([pair in customers for pair in zip(calls, voices, strict=True)], bool)


def _with_people(rows: pd.DataFrame) -> pd.DataFrame:
    """Words such as `Customer`, and numbers that start afresh in each call, would make all callers one."""
    if "speaker" not in rows:
        return rows
    speakers, calls = rows["speaker"], rows["call"]
    callers = speakers[rows["role"] == "customer"].dropna().unique()
    by_diariser = all(map(is_diarised, callers)) and (speakers.groupby(calls).nunique() > 1).any()
    by_role = all(map(role_of, callers)) and len(callers) <= _PARTIES < calls.nunique()
    if len(callers) and (by_diariser or by_role):
        return rows.drop(columns="speaker")
    people = mapped(speakers, lambda name: None if names_nobody(name) else name)
    return (
        rows.assign(speaker=people) if people.notna().any() or speakers.isna().all() else rows.drop(columns="speaker")
    )
