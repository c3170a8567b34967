"""`score`: judge every customer turn and every call."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Unpack, cast

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from turnjudge.acoustics.measure import Settings
from turnjudge.batch.assemble import turn_rows
from turnjudge.batch.record import RunRecord
from turnjudge.batch.run import PART_TURNS, Batch, NothingMeasured, log_problems
from turnjudge.batch.store import Store, digest
from turnjudge.batch.workspace import claim, keep_store_outside, store_in, stores_in
from turnjudge.choices import EngineName
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import listed
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.jobs.inputs import inputs_of, is_audio, open_plan, open_table
from turnjudge.jobs.options import DEFAULT_MODEL, DEFAULT_TABLE, Place, ScoreOptions, takes
from turnjudge.jobs.wording import with_wording
from turnjudge.model.fit import check_fit
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model, model_json
from turnjudge.pretrained.sentences import fetch_text_encoder
from turnjudge.report.call_columns import CallColumns
from turnjudge.report.folder import Folder, Scores, Summary
from turnjudge.report.gone import gone_calls, like
from turnjudge.report.measured import Measured
from turnjudge.report.page.writer import ReportWriter
from turnjudge.report.part import Rendered, ScoredPart, Scorer
from turnjudge.report.privacy import columns_to_keep, private_columns
from turnjudge.report.reasons import with_reasons
from turnjudge.report.reliability import Reliability
from turnjudge.report.tables import worst_first
from turnjudge.report.unknown import Unknown
from turnjudge.report.unlike import Unlike
from turnjudge.schema.columns import PROBLEM_COLUMNS
from turnjudge.schema.masking import masked_table
from turnjudge.schema.statuses import NO_CUSTOMER


@takes(ScoreOptions)
def score(
    source: Table, model: Model | Place = DEFAULT_MODEL, *, output: Place | None = None, **options: Unpack[ScoreOptions]
) -> Scores:
    """Score recordings or a turn table with a model, the path of one, "starter" or "starter-neural".

    With `output`, the tables and the report are written to that folder, and the next run on it measures only new and
    changed calls. The other arguments are the options of `turnjudge score`.
    """
    private, jobs = options["private"], options["jobs"]
    if options["keep"] and not private:
        raise TurnjudgeError("--keep names the columns that stay under --private. Add that option, or leave it out.")
    inputs = [model, *inputs_of(source, options)]
    beside_model = Path() if isinstance(model, Model) else Path(model).parent
    model = model if isinstance(model, Model) else load_model(model)
    unread: list[dict[str, str]] = []
    if is_audio(source):
        plan = with_wording(open_plan(cast(Place, source), options), options, model.recogniser, model.language)
        settings = _settings(model, options["engine"])
        table = turn_rows([], plan.share([]), settings).reindex([0]).assign(band=settings.band)  # the columns to come
    else:
        plan, table = None, open_table(source, {**options, "keep_numbers": True}, on_problem=unread.append)
    check_fit(table, model, name_of(source))
    if "text" in table and any(own.is_pretrained for own in model.sources.values()):
        fetch_text_encoder()  # a missing one stops the run before any call is measured
    columns = table[:0].assign(topic="") if model.topics else table
    kept = columns_to_keep(columns, listed(options["keep"])) if private else None
    scorer = Scorer(
        model, options["causal"], kept, options["keep_numbers"], None if output is None else Path(output).absolute()
    )
    run = _Run(scorer, options["forget_missing"], name_of(source), unread)
    with ExitStack() as stack:
        if output is not None:
            report = partial(ReportWriter, Path(output), model, keep=kept, audio_mb=options["audio_mb"], jobs=jobs)
            run.folder = Folder(Path(output), options["annotations"], kept, report)
            run.folder.check(inputs + (plan.inputs if plan else []))
            stack.enter_context(claim(*run.folder.outputs))
            if private:
                keep_store_outside(run.folder.path)
        if plan is None:
            scores = run.scores(map(scorer, _table_parts(table)))
        else:
            store = stack.enter_context(store_in(run.folder.path if run.folder else None))
            lenders = stores_in(beside_model, Path(DEFAULT_TABLE).parent)  # where `train` and `extract` leave theirs
            run.batch = batch = Batch(plan, settings, store, jobs=jobs, scheduler=options["scheduler"], lenders=lenders)
            asked = (
                scorer.causal,
                kept,
                run.forget_missing,
                scorer.keep_numbers,
                options["annotations"],
                float(options["audio_mb"]),
            )
            scores = run.kept_scores(store, digest(batch.fingerprint, model_json(model), asked))
    for sentence in scores.quality:
        log.info("%s", sentence)
    for note in scores.notes:
        log.warning("%s", note)
    if kept is not None:
        left_out = examples(
            ["audio", "words", *private_columns(columns.drop(columns="text", errors="ignore"), kept)], 30
        )
        log.warning("Left out as private: %s. Call ids and file names stay. --keep lets columns stay.", left_out)
    listing = run.folder.path / "problems.csv" if run.folder and not private else None
    log_problems(scores.problems["problem"].tolist(), listing)
    return scores


def _settings(model: Model, engine: EngineName) -> Settings:
    """At least the extended set is measured. It costs little more, and the next model may read it."""
    return Settings(
        model.band or "telephone", "neural" if model.feature_set == "neural" else "extended", engine, model.encoder
    )


@dataclass
class _Run:
    scorer: Scorer
    forget_missing: bool
    source: str
    unread: list[dict[str, str]]  # the problems of logs without audio
    folder: Folder | None = None
    batch: Batch | None = None
    _calls: list[pd.DataFrame] = field(default_factory=list)
    _masked: set[str] = field(default_factory=set)  # columns
    _gone: set[str] = field(default_factory=set)

    def kept_scores(self, store: Store, request: bytes) -> Scores:
        assert self.batch
        if not self.folder:
            return self._of_batch(self.batch)
        record = RunRecord(store, request, self.folder.outputs)
        if tables := record.tables():
            log.info("Nothing has changed since %s was written.", self.folder.path)
            notes, quality = (table["sentence"].tolist() for table in tables[2:])
            return Scores(tables[0], tables[1], notes, quality, self.folder.read_turns)
        try:
            scores = self._of_batch(self.batch)
        except NothingMeasured:
            self.folder.write_problems(self._problems())
            raise
        sentences = (pd.DataFrame({"sentence": own}, dtype="str") for own in (scores.notes, scores.quality))
        record.keep([scores.calls, scores.problems, *sentences])
        return scores

    def _of_batch(self, batch: Batch) -> Scores:
        with closing(batch.worked(self.scorer)) as parts:  # a failure in writing also stops the workers
            return self.scores(parts)

    def scores(self, parts: Iterable[ScoredPart]) -> Scores:
        model, keep = self.scorer.model, self.scorer.keep
        unknown, unlike, measured, own = Unknown(model), Unlike(model), Measured(model), CallColumns(model, keep)
        rendered = self._gathered(parts, unknown, unlike, measured, own)
        summary = partial(self._summary, unlike, measured, own)
        if self.folder:
            (calls, problems, reliability), load_turns = self.folder.write(rendered, summary), self.folder.read_turns
        else:
            turns = pd.concat((part.turns for part in rendered), ignore_index=True)
            turns = turns if keep is None else turns.drop(columns=private_columns(turns, keep))
            (calls, problems, reliability), load_turns = summary(), lambda: turns
        notes = [*(self.batch.notes if self.batch else ()), *unknown.sentences(), *own.notes]
        if own_masked := sorted(self._masked - {"text"}):
            notes.append(f"Long numbers or addresses are masked in {examples(own_masked)}. --keep-numbers keeps them.")
        notes += filter(None, [reliability.notice])
        return Scores(calls, problems, notes, reliability.sentences(), load_turns)

    def _gathered(
        self, parts: Iterable[ScoredPart], unknown: Unknown, unlike: Unlike, measured: Measured, own: CallColumns
    ) -> Iterator[Rendered]:
        """Each part's turns, and then those of the calls that are gone. What is said of all calls is kept meanwhile."""
        for part in parts:
            unknown.merge(part.unknown)
            measured.merge(part.measured)
            for sample in part.samples:
                unlike.add(sample)
            own.add(scored := part.rendered.turns)
            self._masked.update(part.masked)
            self._calls.append(part.calls)
            yield part.rendered
        calls, listing = pd.concat(self._calls), self.batch.plan.listing if self.batch else None
        if (calls["status"] == NO_CUSTOMER).all():  # a quiet night is no failure
            log.warning("%s: no customer speaks in any call. If that is wrong, check --customer.", self.source)
        elif not unknown.judged:
            raise TurnjudgeError(
                f"{self.source}: has no customer turn that the model can judge. {' '.join(unknown.sentences())} "
                "Check who the customer is, or train a model on data like this. Of the starters, only "
                "starter-neural reads other languages than English."
            )
        if self.folder and (gone := gone_calls(self.folder.path, calls, listing, forget=self.forget_missing)):
            turns = like(gone[1] if self.scorer.keep_numbers else masked_table(gone[1]), scored)
            self._calls.append(with_reasons(gone[0], turns))  # without their words, which are gone too
            self._gone = set(gone[0]["call"])
            own.add(turns)
            yield from map(self.scorer.rendered, _table_parts(turns))

    def _summary(self, unlike: Unlike, measured: Measured, own: CallColumns) -> Summary:
        calls, problems = pd.concat(self._calls, ignore_index=True), self._problems()
        with threadpool_limits(1):
            reliability = Reliability(self.scorer.model, unlike.titles(), measured.sentences())
        calls = worst_first(calls, sorted(set(problems["call"]) - set(calls["call"])))
        calls = own.joined(calls, self.batch.plan.ratings if self.batch else None)
        return calls if self.scorer.keep_numbers else masked_table(calls), problems, reliability

    def _problems(self) -> pd.DataFrame:
        problems = [one for one in self.batch.problems if one["call"] not in self._gone] if self.batch else self.unread
        return pd.DataFrame(problems, columns=PROBLEM_COLUMNS, dtype="str")


def _table_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    firsts = np.flatnonzero(~table["call"].duplicated())
    starts = firsts[np.unique(firsts // PART_TURNS, return_index=True)[1]]
    for start, end in pairwise([*starts, len(table)]):
        yield table.iloc[start:end].reset_index(drop=True)
