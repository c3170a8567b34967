"""Which of a table's columns an evaluation takes as features: `--use`, and the sentences that say so."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from turnjudge.corpus.labels import OF_FILE, OWN
from turnjudge.errors import TurnjudgeError, examples
from turnjudge.formats.tables.typed import as_numbers, with_numbers
from turnjudge.schema.columns import TURN_COLUMNS, feature_columns, is_feature
from turnjudge.schema.features import EXTENDED_NAMES, PAPER_NAMES, is_acoustic, steady
from turnjudge.training.dataset import Dataset
from turnjudge.training.fit import paper_columns

_SETS = {"paper": frozenset(PAPER_NAMES), "extended": frozenset(PAPER_NAMES + EXTENDED_NAMES)}
_MOST_SHOWN = 8
_FEWEST_ROWS = 20  # with fewer, a column may follow the labels by chance


def other_numbers(turns: pd.DataFrame) -> list[str]:
    """The user's own columns of numbers that are no features."""
    known = {*TURN_COLUMNS, OWN, OF_FILE}
    return with_numbers(turns[[name for name in turns if name not in known and not is_feature(name)]])


def require_features(turns: pd.DataFrame, source: str) -> None:
    """Refuse a table whose only evidence is in columns that are not taken as features."""
    if not feature_columns(turns) and turns.filter(["text", "act"]).empty and (others := other_numbers(turns)):
        raise TurnjudgeError(
            f"{source}: has no columns that are known as features, only {examples(others, _MOST_SHOWN)}. "
            "Name those to learn from with --use, such as --use '*', or begin their names with x_."
        )


def with_features(
    tables: Sequence[pd.DataFrame], patterns: Sequence[str], sources: Sequence[str]
) -> list[pd.DataFrame]:
    """The tables with no features but those that `patterns` pick. Other numeric columns that they pick become `x_*`.

    Only a pattern that fits no feature reaches those, so that `*_mean` does not take in a column of ratings.
    """
    if not patterns:
        return list(tables)
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")] or ["*"]
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    offers = [(feature_columns(turns), other_numbers(turns)) for turns in tables]
    everything = [name for features, others in offers for name in (*features, *others)]
    for pattern in (*wanted, *unwanted):
        if not _fitting(everything, pattern):
            raise TurnjudgeError(
                f"--use {pattern}: fits no column of numbers in {' or '.join(sources)}. "
                f"There are {examples(dict.fromkeys(everything), _MOST_SHOWN) or 'none'}."
            )
    chosen = []
    for turns, (features, others), source in zip(tables, offers, sources, strict=True):
        picked = {name for pattern in wanted for name in _fitting(features, pattern) or _fitting(others, pattern)}
        picked -= {name for pattern in unwanted for name in _fitting([*picked], pattern)}
        if not picked:
            raise TurnjudgeError(f"--use {','.join(patterns)}: leaves {source} no feature. Give wider patterns.")
        added = as_numbers(turns[[name for name in others if name in picked]], source)
        if telling := _giving_away(added, turns):
            raise TurnjudgeError(
                f"{source}: `{telling[0]}` numbers the rows or the labels, so it would give the answer away. "
                f"Add '!{telling[0]}' to --use."
            )
        rest = turns.drop(columns=[*(name for name in features if name not in picked), *added])
        chosen.append(pd.concat([rest, added.add_prefix("x_")], axis=1))
    return chosen


def _giving_away(columns: pd.DataFrame, turns: pd.DataFrame) -> list[str]:
    """Columns of whole numbers that count up, or whose few values each go with one label."""
    labels = turns.reindex(columns=["label"])["label"].dropna()
    whole = columns.loc[labels.index, (columns.fillna(0) % 1 == 0).all()]
    return [
        name
        for name, own in whole.items()
        if len(own) >= _FEWEST_ROWS
        and (
            (own.diff()[1:] > 0).all()
            or (1 < own.nunique() <= len(own) / 4 and (labels.groupby(own).nunique() == 1).all())
        )
    ]


def _fitting(names: Sequence[str], pattern: str) -> list[str]:
    """Brackets are no wildcards, as openSMILE numbers its coefficients with them."""
    if pattern in _SETS:
        return [name for name in names if name in _SETS[pattern]]
    shape = pattern.casefold().replace("[", "[[]")
    return [name for name in names if fnmatchcase(name.casefold(), shape)]


def without_values(dataset: Dataset) -> int:
    """How many turns have none, if the table has features."""
    features = dataset.observed.features
    return int(np.isnan(features.values).all(axis=1).sum()) if features.filled else 0


def describe_features(dataset: Dataset, features: list[str], left_out: list[str]) -> list[str]:
    """`features` are the table's, and `left_out` its other columns of numbers."""
    said = []
    if features:
        own = sum(not is_acoustic(name) for name in features)
        kinds = f" ({own:,} of them your own)" if 0 < own < len(features) else ""
        said.append(
            f"Using {len(features):,} feature{'s' * (len(features) > 1)}{kinds}: {examples(features, _MOST_SHOWN)}."
        )
        columns = [name for name in dataset.observed.features.names if is_feature(name)]
        if empty := [name for name in columns if name not in features]:
            said.append(f"Of the table's {len(columns):,}, these are empty: {examples(empty)}.")
        if blank := without_values(dataset):
            said.append(f"{blank:,} of the {len(dataset.observed.rows):,} turns have no value of any.")
        papers = {*paper_columns(dataset.observed.features)}.intersection(features)
        if dataset.supervision.sampled.any() and len(papers) < len(features):
            said.append(f"`paper` chooses among {len(papers):,} of them.")
        if unsteady := sorted({*features} - {*steady(features)}, key=features.index):
            said.append(
                f"`voice` passes over {len(unsteady)} that follow the line's gain or noise: {examples(unsteady)}."
            )
    if left_out:
        said.append(
            f"Other columns of numbers are left out: {examples(left_out, _MOST_SHOWN)}. "
            "To learn from any, name them with --use."
        )
    return said
