"""The user's own labels, from tables, sheets and folders, as the classes `satisfied` and `dissatisfied`."""

import re
import shlex
from collections import Counter
from collections.abc import Callable

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import ReadOptions, label_key
from turnjudge.formats.tables.load import mapped
from turnjudge.formats.tables.typed import as_text
from turnjudge.schema.scale import USUAL

OWN = "own_label"  # a turn's label as the user wrote it
OF_FILE = "sheet_label"  # that of a whole recording, from a sheet or its path
_CLASSES = ("dissatisfied", "satisfied")
# Only to make the example in a message the likely one. Nothing is ever judged by it.
_UNHAPPY = re.compile(r"(?i)ang|annoy|bad|disgust|dissat|frust|irrit|neg|sad|un(happy|sat)|upset")
_MOST_SHOWN = 12


def with_labels(
    rows: pd.DataFrame, options: ReadOptions, source: str, one_turn: Callable[[], bool] | None = None
) -> pd.DataFrame:
    """The rows with their class as `label`, as far as the options or the labels themselves name one.

    A recording's label is a turn's only where `one_turn()`: by default, where no call has two of the customer's.
    """
    is_named = options.names_classes
    if not _has(rows, "label", OWN, OF_FILE, "rating") and (folders := _folders(rows["call"], options)) is not None:
        rows, is_named = rows.assign(**{OF_FILE: folders}), True
    labels = _labels(rows, OWN if _has(rows, OWN) and (is_named or not _has(rows, "label")) else "label")
    if options.several_tables and _has(rows, "label") and not _present(labels, options):
        return rows
    of_files = _labels(rows, OF_FILE)
    is_given = _has(rows, OF_FILE) and (not labels.count() or _classes(of_files, options).count())
    if is_given and (one_turn() if one_turn else rows["call"][rows["role"] == "customer"].is_unique):
        labels, rows = of_files.fillna(labels), rows.drop(columns=[OF_FILE, "label"], errors="ignore")
    elif is_given and not labels.count():
        log.info("%s: the labels are those of whole calls and not of turns, so they are `%s`.", source, OF_FILE)
        return rows
    elif not is_named:
        return rows
    classes = _classes(labels, options)
    if is_named:
        _count(labels, classes, options, source, rows)
        return rows.assign(**{"label": classes, OWN: labels})
    if classes.count() == labels.count():
        return rows.assign(label=classes)
    message = "%s: the labels are kept as `%s`. To use them, name each class's with --dissatisfied and --satisfied."
    log.info(message, source, OWN)
    return rows.assign(**{OWN: labels})


def learnable(turns: pd.DataFrame, options: ReadOptions, source: str, command: list[str]) -> pd.DataFrame:
    """What `with_labels` gave, for a `command` that learns. Labels that it could not use are refused with the cure.

    Those of whole calls stand for the lowest and the highest rating.
    """
    is_named, is_rated = options.names_classes, _has(turns, "rating", "call_rating")
    if _has(turns, "label") and not (is_named and turns["label"].nunique() == 1):
        return turns
    labels = _labels(turns, OWN if _has(turns, OWN) else OF_FILE)
    classes = _classes(labels, options)
    if _has(turns, OWN):
        if is_named or classes.count() or not is_rated:
            raise _unnamed(f"{source}: has the labels", labels, classes, command)
        log.warning("%s: `%s` is not learnt from, as no --dissatisfied and --satisfied are given.", source, OWN)
    elif labels.count() and (is_named or not is_rated):
        labels, classes = (values[~turns["call"].duplicated()] for values in (labels, classes))
        if classes.nunique() < 2:
            raise _unnamed(f"{source}: has calls with the labels", labels, classes, command)
        _count(labels, classes, options, source, turns)
        log.info("A dissatisfied call counts as rated %g, and a satisfied one as rated %g.", *USUAL)
        ratings = classes.map(dict(zip(_CLASSES, USUAL, strict=True))).set_axis(turns["call"][classes.index])
        return turns.assign(call_rating=turns["call"].map(ratings))
    elif not is_rated and command[0] != "train":  # which can do without
        folders = mapped(turns["call"].drop_duplicates(), lambda call: call.rpartition("/")[0].rpartition("/")[2])
        said = (
            f"{source}: has no labels or ratings, so nothing to learn from. Give --ratings a sheet, point to a column "
            "of labels with --column label=HEADER, or extract with --from-path to take them from the paths."
        )
        if folders.nunique() < 2:
            raise TurnjudgeError(said)
        raise _unnamed(f"{said} Or go by the folders", folders, _classes(folders, options), command)
    return turns


def _has(rows: pd.DataFrame, *columns: str) -> bool:
    return any(column in rows and rows[column].count() for column in columns)


def _labels(rows: pd.DataFrame, column: str) -> pd.Series:
    return as_text(rows[column]) if column in rows else pd.Series(None, rows.index, "str")


def _classes(labels: pd.Series, options: ReadOptions) -> pd.Series:
    return mapped(labels, options.class_of)


def _folders(calls: pd.Series, options: ReadOptions) -> pd.Series | None:
    """Each call's folder at the depth where folders are named like the labels of both classes, if any are."""
    above = calls.str.replace("[^/]*$", "", regex=True)
    names = {path: path.split("/")[:-1] for path in above.unique().tolist()}
    named = {
        path: [(at, own) for at, own in enumerate(parts) if options.class_of(own)] for path, parts in names.items()
    }
    found = {path: own[-1] for path, own in named.items() if own}
    if len({options.class_of(name) for _, name in found.values()}) < (1 if options.names_classes else 2):
        return None
    depth = Counter(at for at, _ in found.values()).most_common(1)[0][0]
    log.info("The labels are taken from the names of the recordings' folders.")
    return mapped(above, lambda path: found[path][1] if path in found else "".join(names[path][depth : depth + 1]))


def _count(labels: pd.Series, classes: pd.Series, options: ReadOptions, source: str, rows: pd.DataFrame) -> None:
    """Say what became of each label, and refuse options that name none."""
    present = _present(labels, options)
    absent = [name for name in (*options.dissatisfied, *options.satisfied) if name not in present]
    if absent and not present:
        has = f"Its labels are {_tally(labels)}" if labels.count() else "It has no labels"
        text = rows.select_dtypes(exclude=float)
        holders = [name for name in text if _classes(as_text(text[name].drop_duplicates()), options).count()]
        holder = next((name for name in holders if name not in ("label", "call")), "HEADER")
        raise TurnjudgeError(
            f"{source}: has none of the labels {examples(absent, _MOST_SHOWN)}. {has}. "
            f"If another column holds them, add --column label={holder}; if the paths do, use --from-path."
        )
    for name in _CLASSES:
        log.info("%s: %s is %s.", source, name, _tally(labels[classes == name]) or "nothing")
    if (others := labels[classes.isna()]).count():
        log.warning("%s: %d with other labels are left out: %s.", source, others.count(), _tally(others))
    if absent and not options.several_tables:
        log.warning("%s: has no label %s.", source, examples(absent, _MOST_SHOWN))


def _present(labels: pd.Series, options: ReadOptions) -> list[str]:
    """Those that the options name, and that occur."""
    keys = set(map(label_key, labels.dropna().unique()))
    return [name for name in (*options.dissatisfied, *options.satisfied) if label_key(name) in keys]


def _tally(labels: pd.Series) -> str:
    counts = labels.value_counts().sort_index()
    return examples((f"{name} ({count:,})" for name, count in counts.items()), _MOST_SHOWN)


def _unnamed(said: str, labels: pd.Series, classes: pd.Series, command: list[str]) -> TurnjudgeError:
    names = sorted(labels.dropna().unique())
    bad, good = (sorted(labels[classes == name].unique()) for name in _CLASSES)
    rest = [name for name in names if name not in bad and name not in good]
    bad = (bad or [name for name in rest if _UNHAPPY.match(name)] or rest[-1:])[:_MOST_SHOWN]
    good = (good or [name for name in rest if name not in bad])[:_MOST_SHOWN]
    if not (bad and good):
        return TurnjudgeError(f"{said} {_tally(labels)}, which make one class only. Add some of the other class.")
    words = ["turnjudge", *command, "--dissatisfied", ",".join(bad), "--satisfied", ",".join(good)]
    return TurnjudgeError(
        f"{said} {_tally(labels)}. Say which make each class; any others are left out. "
        f"If {examples(bad, _MOST_SHOWN)} means dissatisfied, run this, with any other options that you gave:\n"
        f"  {shlex.join(words)}"
    )
