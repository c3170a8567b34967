"""What `score` returns, and the folder that it writes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from turnjudge.batch.assemble import for_writing
from turnjudge.choices import AnnotationKind
from turnjudge.files import refuse_overwrite, whole_file
from turnjudge.recordings.suffixes import REPORT_FOLDER
from turnjudge.report.writer import ReportWriter
from turnjudge.tables.load import load_turns
from turnjudge.tables.write import write_table
from turnjudge.transcripts.write import write_annotations

OUTPUTS = ("turns.csv", "calls.csv", "problems.csv", "report.html")


@dataclass(frozen=True)
class Scores:
    """`calls` worst first, the `problems` of those that failed, and the scored `turns`."""

    calls: pd.DataFrame
    problems: pd.DataFrame
    _load_turns: Callable[[], pd.DataFrame]

    @cached_property
    def turns(self) -> pd.DataFrame:
        """Read back on first use if the scores went to a folder, so that scoring an archive needs little memory."""
        return self._load_turns()


class Folder:
    """The place of a run's tables, report and annotations."""

    def __init__(self, path: Path, annotations: AnnotationKind | None, report: Callable[[], ReportWriter]) -> None:
        self.path, self._kind, self._report = path, annotations, report
        self._annotations, self._turns = path / "annotations", path.absolute() / "turns.csv"
        self.outputs = [path / name for name in (*OUTPUTS, REPORT_FOLDER)] + [self._annotations] * bool(annotations)

    def check(self, inputs: list[object]) -> None:
        """Refuse before any long work what `write` would have to refuse after it."""
        refuse_overwrite([self.path / name for name in OUTPUTS], inputs)
        refuse_overwrite(self._annotations.rglob("*.*") if self._kind else [], inputs)
        self._report()

    def write(self, parts: Iterable[pd.DataFrame], summary: Callable[[], tuple[pd.DataFrame, pd.DataFrame]]) -> Scores:
        """`summary` gives the calls and the problems, after the last part. Nothing is replaced until all is whole."""
        with (
            whole_file(self.path / "turns.csv") as turns_path,
            whole_file(self.path / "calls.csv") as calls_path,
            whole_file(self.path / "problems.csv") as problems_path,
            self._report() as report,  # whose page is written first on the way out, as that may fail
        ):
            write_table(self._on_the_way(parts, report), turns_path)
            calls, problems = summary()
            write_table(calls, calls_path)
            write_table(for_writing(problems, self.path), problems_path)
            report.finish(calls, problems)
        return Scores(calls, problems, self.read_turns)

    def write_problems(self, problems: pd.DataFrame) -> None:
        write_table(for_writing(problems, self.path), self.path / "problems.csv")

    def read_turns(self) -> pd.DataFrame:
        return load_turns(self._turns).reset_index(drop=True)

    def _on_the_way(self, parts: Iterable[pd.DataFrame], report: ReportWriter) -> Iterator[pd.DataFrame]:
        for scored in parts:
            report.add(scored)
            if self._kind:
                write_annotations(scored, self._annotations, self._kind)
            yield for_writing(scored, self.path)
