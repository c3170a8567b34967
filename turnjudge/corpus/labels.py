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
    are_tags = _has(rows, "label") and not is_named and not _classes(of_files, options).count()
    if of_files.count() and are_tags:
        message = "%s: keeps its own labels. To use the sheet's or paths' (%s), give --dissatisfied and --satisfied."
        log.warning(message, source, _tally(of_files))
        return rows
    if of_files.count() and (one_turn() if one_turn else rows["call"][rows["role"] == "customer"].is_unique):
        if labels.count():
            others = (mapped(of_files, label_key) != mapped(labels, label_key))[of_files.notna() & labels.notna()]
            message = "%s: the sheet or paths label %d turns, and replace %d other labels of the table."
            log.warning(message, source, of_files.count(), others.sum())
        labels, rows = of_files.fillna(labels), rows.drop(columns=[OF_FILE, "label"], errors="ignore")
    else:
        if of_files.count():
            log.info(
                "%s: the recordings' labels are of whole calls and not of turns, so they are `%s`.", source, OF_FILE
            )
        if not is_named or (of_files.count() and not labels.count()):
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
    turns = _with_one_spelling(turns, source)
    is_named, is_rated = options.names_classes, _has(turns, "rating", "call_rating")
    if _has(turns, "label") and not (is_named and turns["label"].nunique() == 1):
        return turns
    labels = _labels(turns, OWN if _has(turns, OWN) else OF_FILE)
    classes = _classes(labels, options)
    if _has(turns, OWN):
        if is_named or classes.count() or not is_rated:
            raise _unnamed(f"{source}: has the labels", labels, options, command)
        log.warning("%s: `%s` is not learnt from, as no --dissatisfied and --satisfied are given.", source, OWN)
    elif labels.count() and (is_named or not is_rated):
        labels, classes = (values[~turns["call"].duplicated()] for values in (labels, classes))
        if classes.nunique() < 2:
            raise _unnamed(f"{source}: has calls with the labels", labels, options, command)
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
        raise _unnamed(f"{said} Or go by the folders", folders, options, command)
    return turns


def speaker_key(speaker: str) -> str:
    """The same for `P03` and `p3`, which hands and spreadsheets make of one id."""
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", speaker.casefold())


def _with_one_spelling(turns: pd.DataFrame, source: str) -> pd.DataFrame:
    """One person under two ids would be tested on their own voice. Two people under one do no such harm."""
    firsts: dict[str, str] = {}
    names = _labels(turns, "speaker").dropna().unique().tolist()
    twins = {name: first for name in names if (first := firsts.setdefault(speaker_key(name), name)) != name}
    if not twins:
        return turns
    message = "%s: %d speakers' ids differ from another only in case or zeros, and count as that one: %s."
    log.warning(message, source, len(twins), examples(f"{name} as {first}" for name, first in twins.items()))
    return turns.assign(speaker=mapped(turns["speaker"], lambda name: twins.get(name, name)))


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


def _unnamed(said: str, labels: pd.Series, options: ReadOptions, command: list[str]) -> TurnjudgeError:
    names = list({label_key(name): name for name in sorted(labels.dropna().unique())}.values())
    bad, good = ([name for name in names if options.class_of(name) == own] for own in _CLASSES)
    rest = [name for name in names if name not in bad and name not in good]
    bad = (bad or [name for name in rest if _UNHAPPY.match(name)] or rest[-1:])[:_MOST_SHOWN]
    good = (good or [name for name in rest if name not in bad])[:_MOST_SHOWN]
    if not (bad and good):
        return TurnjudgeError(f"{said} {_tally(labels)}, which make one class only. Add some of the other class.")
    words = ["turnjudge", *command]
    for name, own in zip(_CLASSES, (bad, good), strict=True):
        others = getattr(options, name) if options.several_tables else ()  # which the other table may need
        words += [f"--{name}", ",".join(dict.fromkeys([*others, *own]))]
    return TurnjudgeError(
        f"{said} {_tally(labels)}. Say which make each class; any others are left out. "
        f"If {examples(bad, _MOST_SHOWN)} means dissatisfied, run this, with any other options that you gave:\n"
        f"  {shlex.join(words)}"
    )
