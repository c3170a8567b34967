"""From the turns of some whole calls to all that the outputs take from them. It keeps nothing, so workers can do it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from turnjudge.formats.tables.write import csv_lines, for_writing
from turnjudge.model.learnt_calls import LearntCalls
from turnjudge.model.model import Model
from turnjudge.report.measured import Measured
from turnjudge.report.page.part import PagePart
from turnjudge.report.privacy import private_columns, without_words
from turnjudge.report.reasons import with_reasons
from turnjudge.report.tables import RESULTS, score_calls
from turnjudge.report.unknown import Unknown
from turnjudge.report.unlike import Sample, Unlike
from turnjudge.schema.masking import changed_columns, masked_table


@dataclass(frozen=True)
class Rendered:
    """Scored turns, and what a folder holds of them."""

    turns: pd.DataFrame
    columns: list[str] | None = None  # of `lines`
    lines: bytes = b""  # of turns.csv
    page: PagePart | None = None


@dataclass(frozen=True)
class ScoredPart:
    rendered: Rendered
    calls: pd.DataFrame
    masked: list[str]  # the columns in which something was
    unknown: Unknown
    measured: Measured
    samples: list[Sample]


@dataclass(frozen=True)
class Scorer:
    model: Model
    causal: bool
    keep: list[str] | None  # the own columns that stay, if the run is private
    keep_numbers: bool
    folder: Path | None  # absolute

    def __call__(self, given: pd.DataFrame) -> ScoredPart:
        part = masked_table(given)  # the model never reads the numbers, so keeping them changes no judgment
        unknown, measured, samples = Unknown(self.model), Measured(self.model), list[Sample]()
        with threadpool_limits(1):
            scored, calls = score_calls(
                part,
                self.model,
                unknown,
                causal=self.causal,
                on_judged=lambda *judged: samples.extend(self._unlike.samples(part, *judged)),
            )
        calls = measured.count(part, scored, calls, self._learnt)
        changed = [name for name in changed_columns(given, part) if name in scored and name not in RESULTS]
        if self.keep_numbers:
            scored, changed = scored.assign(**{name: given[name] for name in changed}), []
        if self.keep is not None:
            scored, changed = without_words(scored), []
        return ScoredPart(self.rendered(scored), with_reasons(calls, scored), changed, unknown, measured, samples)

    def rendered(self, scored: pd.DataFrame) -> Rendered:
        if not self.folder:
            return Rendered(scored)
        rows = for_writing(scored, self.folder)
        rows = rows if self.keep is None else rows.drop(columns=private_columns(rows, self.keep))
        page = PagePart.of(scored, private=self.keep is not None)
        return Rendered(scored, rows.columns.tolist(), csv_lines(rows, self.folder), page)

    @cached_property
    def _unlike(self) -> Unlike:
        return Unlike(self.model)

    @cached_property
    def _learnt(self) -> LearntCalls:
        return LearntCalls(self.model)
