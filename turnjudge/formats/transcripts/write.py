"""Scored turns as annotations that open beside the audio, in Praat or Audacity."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from turnjudge.choices import AnnotationKind
from turnjudge.schema.cue import WORDLESS

SUFFIXES: dict[AnnotationKind, str] = {"textgrid": ".TextGrid", "audacity": ".txt"}
_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|^\.|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE)
_LONGEST_NAME = 200  # bytes; file systems allow 255


class _Mark(NamedTuple):
    start: float
    end: float
    role: str
    text: str
    verdict: str  # such as `dissatisfied, 0.81`; empty if the turn was not scored


def annotations_of(scored_turns: pd.DataFrame, kind: AnnotationKind) -> Iterator[tuple[Path, str]]:
    """A relative path and a text for each call, named after it. Turns without times are left out.

    Times are those of the audio, so a call in several files gets one for each: `call/file.TextGrid`.
    """
    suffix, render = SUFFIXES[kind], _textgrid if kind == "textgrid" else _audacity
    rows = scored_turns.reindex(columns=["call", "file", "role", "text", "judgment", "start", "end", "p_dissatisfied"])
    rows = rows[rows["end"] > rows["start"]].sort_values("start", kind="stable")
    texts = rows.iloc[:, :5].astype(object).fillna("")
    calls: dict[str, dict[str, list[_Mark]]] = {}
    columns = [texts[name].tolist() for name in texts] + [
        rows[name].astype(float).tolist() for name in rows.columns[5:]
    ]
    for call, file, role, text, judgment, start, end, p in zip(*columns, strict=True):
        verdict = ", ".join(filter(None, [judgment, "" if math.isnan(p) else f"{p:.2f}"]))
        mark = _Mark(start, end, role or "customer", " ".join(str(text).split()), verdict)
        calls.setdefault(str(call), {}).setdefault(file, []).append(mark)
    for call, files in calls.items():
        if len(files) == 2 and "" in files:  # agents' rows need not name the call's one file
            files = {"": sorted(mark for marks in files.values() for mark in marks)}
        stems = [Path(file).stem for file in files]
        for number, (stem, marks) in enumerate(zip(stems, files.values(), strict=True), 1):
            own = stem if stem and stems.count(stem) == 1 else f"{stem}-{number}"
            parts = [_safe(part) for part in (call if len(files) == 1 else f"{call}/{own}").split("/")]
            yield Path(*parts[:-1], parts[-1] + suffix), render(marks)


def _safe(name: str) -> str:
    """A name that stays in its folder on every system. A changed one gets a digest, so that no two coincide."""
    safe = _UNSAFE.sub("_", name).encode()[:_LONGEST_NAME].decode(errors="ignore")
    return name if name and safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _audacity(marks: Sequence[_Mark]) -> str:
    return "".join(
        f"{start:.6f}\t{end:.6f}\t{role}{verdict and f' ({verdict})'}:{text and ' '}{text}\n"
        for start, end, role, text, verdict in marks
    )


def _textgrid(marks: Sequence[_Mark]) -> str:
    from praatio.utilities.textgrid_io import getTextgridAsStr

    labelled = {
        "customer": [(mark, mark.text or WORDLESS) for mark in marks if mark.role == "customer"],
        "judgment": [(mark, mark.verdict) for mark in marks if mark.verdict],
        "agent": [(mark, mark.text or WORDLESS) for mark in marks if mark.role != "customer"],
    }
    span = {"xmin": 0.0, "xmax": round(max(mark.end for mark in marks), 6)}
    tiers = [
        {"class": "IntervalTier", "name": name, **span, "entries": _intervals(own)} for name, own in labelled.items()
    ]
    return getTextgridAsStr({**span, "tiers": tiers}, "long_textgrid", includeBlankSpaces=True)


def _intervals(labelled: Sequence[tuple[_Mark, str]]) -> list[tuple[float, float, str]]:
    """A tier's intervals may not overlap, so a turn that starts early is cut, or joins the one that holds it."""
    intervals: list[tuple[float, float, str]] = []
    for mark, label in labelled:
        start, end = max(round(mark.start, 6), intervals[-1][1] if intervals else 0.0), round(mark.end, 6)
        if end > start:
            intervals.append((start, end, label))
        elif intervals:
            intervals[-1] = (*intervals[-1][:2], f"{intervals[-1][2]} / {label}")
    return intervals
