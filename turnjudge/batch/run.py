"""A batch: measure the calls that the store lacks, then read all of them back in order, a part at a time."""

import hashlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from turnjudge.acoustics.measure import Settings
from turnjudge.audio.bandwidth import WIDE_RATE
from turnjudge.audio.decode import decode
from turnjudge.audio.remote import is_restored, stamp_of
from turnjudge.batch.assemble import StoredPart, problem_rows
from turnjudge.batch.packed import Columns, Packed
from turnjudge.batch.store import Results, Store, digest
from turnjudge.batch.task import ARCHIVED, NARROW, SWAPPED
from turnjudge.batch.workers import Finished, in_order, measure_calls, open_pool
from turnjudge.corpus.plan import Plan
from turnjudge.errors import TurnjudgeError, log
from turnjudge.progress import with_progress
from turnjudge.schema.call import Call

PART_TURNS = 4000  # calls are scored and written in parts of about this many rows
FEW_PARTS = 4  # are done sooner than workers could load what scoring needs
_PROBLEMS_SHOWN, _NOTES_SHOWN = 20, 3

T = TypeVar("T")
Problem: TypeAlias = dict[str, str]


class Batch:
    """Once made, it has a result for every call of the plan, and `settings` says in which band."""

    def __init__(
        self,
        plan: Plan,
        settings: Settings,
        store: Store,
        *,
        jobs: int | None,
        scheduler: str | None,
        auto_band: bool = False,
        lenders: Sequence[Path] = (),
    ) -> None:
        """`lenders` are other stores, in which the same calls may have been transcribed."""
        self.plan, self._store, self._lenders = plan, store, lenders
        self.problems: list[Problem] = []  # filled as `parts` is read
        self._notes: dict[str, list[str]] = {}  # likewise; by kind
        self._keys = [(digest(call), _stamp(call, plan)) for call in plan.calls]
        recordings = plan.listing.recordings.values()
        only = next(iter(recordings)) if plan.listing.one_file else None
        self.gone = store.forget_outdated(set(map(str, recordings)), set(self._keys), only)
        if jobs is None and len(plan.calls) == 1:  # to count the cores takes longer than to measure it
            jobs = 1
        self._open_pool = partial(open_pool, jobs, scheduler)
        with ExitStack() as stack:
            self._pool = cache(lambda: stack.enter_context(closing(self._open_pool())))
            try:
                if not auto_band:
                    self._measure(settings)
                elif narrow := self._measure(replace(settings, band="wide"), until_narrow=True):
                    log.info("%s is telephone audio, so all calls are measured in the telephone band.", narrow.file)
                    self._measure(replace(settings, band="telephone"))
            except KeyboardInterrupt:
                if store.lasts:
                    log.warning("The calls that were finished are kept. Run the same command to go on.")
                raise

    @property
    def fingerprint(self) -> bytes:
        """Equal for two batches only if their parts and problems are."""
        failures = sorted((number, result.outcome) for number, result in self._transient.items())
        total = hashlib.sha256(digest(self._results.definitions, failures, sorted(self._causes.items())))
        for key in self._keys:
            total.update(b"".join(key))
        for table in (self.plan.turns, self.plan.ratings):
            if table is not None:
                total.update(digest(table.dtypes.to_dict()) + pd.util.hash_pandas_object(table).to_numpy().tobytes())
        return total.digest()

    @property
    def notes(self) -> list[str]:
        """What was left out of the calls that `parts` has given: the first few of each kind, and a count."""
        return [
            note
            for notes in self._notes.values()
            for note in (*notes[:_NOTES_SHOWN], f"The like holds for {len(notes) - _NOTES_SHOWN:,} more files.")[
                : len(notes)
            ]
        ]

    def parts(self) -> Iterator[pd.DataFrame]:
        """The turns of the calls that could be measured. Raises `NothingMeasured` if there are none."""
        return map(StoredPart.rows, self._stored_parts())

    def worked(self, work: Callable[[pd.DataFrame], T]) -> Generator[T]:
        """What `work` makes of each of the `parts`, in their order. Workers do it if there are many."""
        parts, on_rows = self._stored_parts(), partial(_on_rows, work)
        if len(first := list(islice(parts, FEW_PARTS + 1))) <= FEW_PARTS:
            yield from map(on_rows, first)
            return
        with closing(self._open_pool()) as pool:
            yield from in_order(on_rows, chain(first, parts), pool)

    def _stored_parts(self) -> Iterator[StoredPart]:
        waiting: list[tuple[Call, Packed, Columns]] = []
        rows = total = 0
        for number, call in with_progress(enumerate(self.plan.calls), len(self.plan.calls), "Writing"):
            stored = None if number in self._transient else self._results.get(int(self._rows[number]), call)
            count, problems, notes = (stored[0] if stored else self._transient[number]).outline(call)
            self.problems += problem_rows(call, problems)
            for kind, note in notes:
                self._notes.setdefault(kind, []).append(note)
            if stored and count:
                waiting.append((call, *stored))
                rows, total = rows + count, total + count
            if rows and (rows >= PART_TURNS or number == len(self.plan.calls) - 1):
                yield StoredPart(waiting, self.plan.share([call for call, _, _ in waiting]), self.settings)
                waiting, rows = [], 0
        if not total:
            raise NothingMeasured(self.problems)

    def _measure(self, settings: Settings, *, until_narrow: bool = False) -> Call | None:
        """Fill the store. With `until_narrow`, give up at the first call that is too narrow, and return it."""
        calls, self.settings, self._results = self.plan.calls, settings, Results(self._store, settings)
        self._rows, self._transient = np.zeros(len(calls), np.int64), dict[int, Packed]()
        self._causes: dict[int, str] = {}  # of failures, some of which may end though the files stay the same
        for number, call in enumerate(calls):
            self._rows[number], cause = self._results.find(self._keys[number])
            if cause == NARROW and until_narrow:
                return call
            is_back = cause == ARCHIVED and all(map(is_restored, call.files))
            if is_back or (cause == SWAPPED and call.wording.trusts_customer):
                self._rows[number] = 0
            elif cause:
                self._causes[number] = cause
        missing = np.flatnonzero(self._rows == 0).tolist()
        if kept := len(calls) - len(missing):
            log.info("%d of the %d calls were measured in the %s band before.", kept, len(calls), settings.band)
        for lender in self._lenders if calls[0].wording.recogniser else ():
            if (lent := self._results.borrow([self._keys[number] for number in missing], lender)) > 0:
                log.info("The words of %d calls are taken from %s.", lent, lender.parent)
        if not until_narrow:
            return self._run(missing, until_narrow=False)
        # To waste little on a band that must be given up, the likeliest call goes first. The others go in an order
        # that samples the whole archive, as files of one kind tend to lie together.
        missing.sort(key=self._keys.__getitem__)
        first = list(islice((number for number in missing if _has_low_rate(calls[number])), 1))
        rest = [number for number in missing if number not in first]
        return self._run(first, until_narrow=True) or self._run(rest, until_narrow=True)

    def _run(self, numbers: Sequence[int], *, until_narrow: bool) -> Call | None:
        if not numbers:
            return None
        narrow: list[Call] = []
        wanted = takewhile(lambda _: not narrow, numbers)
        calls = ((number, self._results.with_turns(self._keys[number], self.plan.calls[number])) for number in wanted)
        kept = chain.from_iterable(map(self._keep, measure_calls(calls, self.settings, self._pool())))
        for _, call, result in with_progress(
            kept, len(numbers), "Transcribing" if self.plan.calls[0].wording.recogniser else "Measuring"
        ):
            if result.cause == NARROW and until_narrow:
                narrow.append(call)
        return narrow[0] if narrow else None

    def _keep(self, results: list[Finished]) -> list[Finished]:
        with self._store.database:  # one transaction
            for number, call, result in results:
                if result.cause:
                    self._causes[number] = result.cause
                if result.transient:
                    self._transient[number] = result
                else:
                    self._rows[number] = self._results.put(self._keys[number], call, result)
        return results


class NothingMeasured(TurnjudgeError):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(f"No recording could be measured. {problems[0]['problem']}")


def log_problems(problems: Sequence[str], listing: Path | None) -> None:
    """All of them, or the first few if a file lists them."""
    for problem in problems[: _PROBLEMS_SHOWN if listing else None]:
        log.warning("%s", problem)
    if listing and len(problems) > _PROBLEMS_SHOWN:
        log.warning("%d more problems are listed in %s.", len(problems) - _PROBLEMS_SHOWN, listing)


def _on_rows(work: Callable[[pd.DataFrame], T], part: StoredPart) -> T:
    return work(part.rows())


def _stamp(call: Call, plan: Plan) -> bytes:
    # A transcript of all calls changes with each new one, and the call's own share of it is in its key.
    files = [file for file in call.files if not (call.cues and file in call.transcripts)]
    return digest([plan.listing.stamps.get(file) or stamp_of(file) for file in files])


def _has_low_rate(call: Call) -> bool:
    if isinstance(call.file, Path):
        with suppress(TurnjudgeError), decode(call.file) as stream:
            return stream.rate < WIDE_RATE
    return False
