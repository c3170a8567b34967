"""Writing `report.html` and the files that it loads, while calls are still being scored."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import pandas as pd

from turnjudge.audio.suffixes import REPORT_FOLDER
from turnjudge.evaluation.comparisons.outcomes import figures_of
from turnjudge.files import refuse_foreign, whole_file
from turnjudge.limits import REPORT_AUDIO_MB
from turnjudge.model.model import Model
from turnjudge.report.page.audio import Copies, copy_recordings
from turnjudge.report.page.columns import page_columns, page_comparing
from turnjudge.report.page.files import PageFiles
from turnjudge.report.page.part import PagePart
from turnjudge.report.page.precursors import Precursors
from turnjudge.report.page.render import SIGNATURE, write_page
from turnjudge.report.page.silences import Silences
from turnjudge.report.privacy import without_folders
from turnjudge.report.reliability import Reliability
from turnjudge.schema.call_columns import RESULTS
from turnjudge.schema.statuses import GONE, OK

_FIGURES = {
    "call": "id",
    "predicted_call_rating": "rating",
    "p_dissatisfied": "p",
    "dissatisfied_share": "share",
    "turning_point": "turningPoint",
    "turning_turn": "turningTurn",
    "customer_talk": "customerTalk",
    "agent_talk": "agentTalk",
    "queue_time": "queueTime",
    "hold_time": "holdTime",
    **{name: name for name in ("silence", "overlap", "interruptions", "transfers", "length", "timed")},
    **{name: name for name in ("curve", "reason", "quote", "evidence", "part", "first", "count")},
}


class ReportWriter:
    """Call `add` for each part of whole calls, then `finish`. The page appears when the `with` block ends well.

    Until then, and after any failure, an earlier report in the folder stays as it was. With columns to `keep`, even
    none, it is private; otherwise the worst calls' audio is copied,
    up to `audio_mb` megabytes, by `jobs` threads.
    """

    def __init__(
        self,
        folder: Path,
        model: Model,
        *,
        keep: Sequence[str] | None = None,
        audio_mb: float = REPORT_AUDIO_MB,
        jobs: int | None = None,
    ) -> None:
        self._path, self._model, self._private = folder / "report.html", model, keep is not None
        self._audio_limit, self._jobs = 0 if self._private else audio_mb * 1e6, jobs
        refuse_foreign(self._path, rf"(?s).{{0,1024}}{re.escape(SIGNATURE)}")
        self._files, self._precursors = PageFiles(folder), Precursors()
        self._lines: list[pd.DataFrame] = []
        self._parts: list[str] = []
        self._has_words = False
        self._silences: Silences = {}
        self._copies, self._page, self._finished = Copies(), ExitStack(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if kind or not self._finished:
            self._files.undo()
        self._page.__exit__(kind, error, traceback)  # puts the page in its place, or after an error removes it
        if self._finished and not kind:
            self._files.keep_only({*self._parts, *self._copies.names.values()})

    def add(self, scored: pd.DataFrame) -> None:
        """Take the scored turns of some whole calls, each call's rows together."""
        self.add_part(PagePart.of(scored, private=self._private))

    def add_part(self, part: PagePart) -> None:
        self._lines.append(part.lines.assign(part=len(self._parts)))
        self._parts.append(self._files.keep_script(part.script))
        self._has_words |= part.has_words
        self._precursors.add_steps(part.steps)
        for file, spans in part.silences.items():
            self._silences.setdefault(file, []).extend(spans)

    def finish(self, calls: pd.DataFrame, problems: pd.DataFrame, reliability: Reliability | None = None) -> None:
        """Copy the audio and make the page, from the tables of all calls (worst first) and of their problems."""
        lines = pd.concat(self._lines)
        is_scored = calls["call"].isin(lines.index)
        failed, calls = set(calls["call"][~is_scored]), calls[is_scored]
        compared = figures_of(calls)
        own = {"columns": page_columns(calls), "comparing": page_comparing(calls, compared)}
        calls = calls.filter([*RESULTS]).join(lines, on="call")
        gone = calls["status"] == GONE
        calls = calls.assign(
            recordings=[[] if out else files for out, files in zip(gone, calls["recordings"], strict=True)]
        )
        recordings = list(dict.fromkeys(file for files in calls["recordings"] for file in files))
        rate = 16_000 if self._model.band == "wide" else 8_000
        self._copies = copy_recordings(recordings, self._files, rate, self._audio_limit, self._jobs, self._silences)
        figures = (
            calls.reindex(columns=list(_FIGURES))
            .round({"length": 3})  # the others are those of calls.csv, so that both show the same digits
            .rename(columns=_FIGURES)
            .assign(
                bad=(calls["judgment"] == "dissatisfied").astype(int),
                quote=lambda own: own["quote"].where(own["reason"].isna()),
                evidence=lambda own: own["evidence"].where(own["reason"].isna()),
                status=calls["status"].mask(calls["status"] == OK),
                caller=compared["caller"],
                heldOut=compared["held_out"].where(compared["survey"].notna()),
                survey=compared["survey"],
                surveyBad=compared["survey_bad"].astype("Int64"),
                audio=[self._copies.names_of(files) for files in calls["recordings"]],
            )
            .dropna(axis="columns", how="all")
        )
        lists = ((name, values.astype(object).where(values.notna(), None).tolist()) for name, values in figures.items())
        data = {
            **own,
            "problems": [
                {
                    "call": call,
                    "failed": call in failed,
                    "problem": None if self._private else without_folders(problem, file),
                }
                for call, file, problem in problems[["call", "file", "problem"]].fillna("").itertuples(index=False)
            ],
            "precursors": self._precursors.summary(),
            "model": _model_facts(self._model, reliability or Reliability(self._model)),
            "folder": {
                "name": REPORT_FOLDER,
                "parts": self._parts,
                "private": self._private,
                "words": self._has_words,
                "audioBytes": self._copies.size,
                "audioLimited": self._copies.limited,
            },
        }
        scratch = self._page.enter_context(whole_file(self._path))
        write_page(scratch, "scores.html", calls=lists, data=data, has_audio=bool(self._copies.names))
        self._finished = True


def _model_facts(model: Model, reliability: Reliability) -> dict[str, Any]:
    of_turns = model.turn_ratings or model.call_ratings
    of_calls = model.call_ratings or model.turn_ratings
    return {
        "learntFrom": model.learnt_from,
        "quality": reliability.held_out,
        "unlike": reliability.notice,
        "measured": reliability.measured,
        "beatsChance": model.quality is None or model.quality.beats_chance,
        "evidence": [model.sources[name].title for name, weight in model.fusion.weights.sources.items() if weight],
        "scale": model.scale and asdict(model.scale),
        "threshold": model.threshold,
        "turnRatings": of_turns and asdict(of_turns),
        "callRatings": of_calls and asdict(of_calls),
    }
