"""What `score` returns, and the folder that it writes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from turnjudge.audio.suffixes import REPORT_FOLDER
from turnjudge.choices import AnnotationKind
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.files import HIDDEN, refuse_foreign, refuse_overwrite, whole_file
from turnjudge.formats.tables.load import load_turns
from turnjudge.formats.tables.write import csv_header, csv_lines, for_writing, write_table
from turnjudge.report.annotations import Annotations
from turnjudge.report.page.writer import ReportWriter
from turnjudge.report.part import Rendered
from turnjudge.report.privacy import WITHHELD
from turnjudge.report.reliability import Reliability
from turnjudge.report.tables import RESULTS
from turnjudge.schema.columns import PROBLEMS_HEADER

_HEADERS = {
    "turns.csv": rf'(?:[^"\n]|"[^"]*")*,{",".join(RESULTS)}(,url)?\n',
    "calls.csv": (  # earlier releases end with `status`
        r"call,predicted_call_rating,dissatisfied_share,turning_point,.*,interruptions,status"
        r'(,(?:[^"\n]|"[^"]*")*,judgment)?\n'
    ),
    "problems.csv": PROBLEMS_HEADER,
}
Summary = tuple[pd.DataFrame, pd.DataFrame, Reliability]  # the tables are the calls and the problems


@dataclass(frozen=True)
class Scores:
    """`calls` worst first, the `problems` of those that failed, and the scored `turns`."""

    calls: pd.DataFrame
    problems: pd.DataFrame
    notes: list[str]  # sentences on what was left out or not known, and on calls unlike the model's own
    quality: list[str]  # sentences on what the model learnt from, and how good it is for these calls
    _load_turns: Callable[[], pd.DataFrame]

    @cached_property
    def turns(self) -> pd.DataFrame:
        """Read back on first use if the scores went to a folder, so that scoring an archive needs little memory."""
        return self._load_turns()


class Folder:
    """The place of a run's tables, report and annotations. It is private if it has columns to `keep`, even none."""

    def __init__(
        self,
        path: Path,
        annotations: AnnotationKind | None,
        keep: Sequence[str] | None,
        report: Callable[[], ReportWriter],
    ) -> None:
        self.path, self._kind, self._keep, self._report = path, annotations, keep, report
        self._annotations, self._turns = path / "annotations", path.absolute() / "turns.csv"
        self.outputs = [path / name for name in (*_HEADERS, "report.html", REPORT_FOLDER)] + [self._annotations]

    def check(self, inputs: list[object]) -> None:
        """Refuse before any long work what `write` would have to refuse after it."""
        refuse_overwrite(self.outputs[: len(_HEADERS) + 1], inputs)
        refuse_overwrite(self._annotations.rglob("*.*") if self._kind else [], inputs)
        for name, header in _HEADERS.items():
            refuse_foreign(self.path / name, header)
        self._report()
        ours = {HIDDEN, *(path.name for path in self.outputs)}
        if self._keep is not None and (others := sorted({path.name for path in self.path.glob("*")} - ours)):
            log.warning("%s: also holds %s, which --private does not clear.", self.path, examples(others, 6))
        if self._keep is not None and (corrected := Annotations(self._annotations, None).corrected):
            raise TurnjudgeError(
                f"{self._annotations}: has files that were changed by hand and may hold words: "
                f"{examples(path.name for path in sorted(corrected))}. Move them out of the private folder."
            )

    def write(self, parts: Iterable[Rendered], summary: Callable[[], Summary]) -> Summary:
        """`summary` is called after the last part. Nothing is replaced until all is whole."""
        annotations = Annotations(self._annotations, self._kind)
        with (
            whole_file(self.path / "turns.csv") as turns_path,
            whole_file(self.path / "calls.csv") as calls_path,
            whole_file(self.path / "problems.csv") as problems_path,
            self._report() as report,  # whose page is written first on the way out, as that may fail
        ):
            self._write_turns(parts, turns_path, report, annotations)
            calls, problems, reliability = summary()
            write_table(calls, calls_path)
            self.write_problems(problems, problems_path)
            report.finish(calls, problems, reliability)
        annotations.finish()
        return calls, problems, reliability

    def write_problems(self, problems: pd.DataFrame, path: Path | None = None) -> None:
        shown = problems if self._keep is None else problems.assign(problem=WITHHELD)  # a message may quote speech
        write_table(for_writing(shown, self.path), path or self.path / "problems.csv")

    def read_turns(self) -> pd.DataFrame:
        return load_turns(self._turns).reset_index(drop=True)

    def _write_turns(
        self, parts: Iterable[Rendered], path: Path, report: ReportWriter, annotations: Annotations
    ) -> None:
        columns: list[str] = []
        with whole_file(path) as scratch, scratch.open("wb") as file:
            for part in parts:
                assert part.page and part.columns
                report.add_part(part.page)
                annotations.add(part.turns)
                if not columns:
                    file.write(csv_header(columns := part.columns))
                if part.columns == columns:
                    file.write(part.lines)
                else:  # only one of the two parts has recordings behind URLs
                    file.write(csv_lines(for_writing(part.turns, self.path).reindex(columns=columns), self.path))
