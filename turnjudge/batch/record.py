"""Knowing that an output folder is up to date, so that a run with nothing new to do writes nothing."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from turnjudge.audio.remote import stamp_of
from turnjudge.batch.program import build
from turnjudge.batch.store import Store, digest


class RunRecord:
    """Valid while the `request`, the program and the `outputs` (files or folders) all stay as they were."""

    def __init__(self, store: Store, request: bytes, outputs: Iterable[Path]) -> None:
        self._store, self._request, self._outputs = store, request, list(outputs)

    def tables(self) -> list[pd.DataFrame] | None:
        """The tables that were kept with it, if it is valid."""
        if (content := self._store.record(self._outputs[0].name, self._fingerprint())) is None:
            return None
        source, tables = pa.BufferReader(content), []
        while source.tell() < len(content):
            tables.append(pa.ipc.open_stream(source).read_pandas())
        return tables

    def keep(self, tables: Iterable[pd.DataFrame]) -> None:
        sink = pa.BufferOutputStream()
        for table in tables:
            columns = pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
            with pa.ipc.new_stream(sink, columns.schema) as writer:
                writer.write_table(columns)
        self._store.keep_record(self._outputs[0].name, self._fingerprint(), sink.getvalue().to_pybytes())

    def _fingerprint(self) -> bytes:
        return digest(self._request, build(), [(str(path.absolute()), *_stamps(path)) for path in self._outputs])


def _stamps(path: Path) -> Iterator[bytes]:
    if path.is_file():
        yield digest(stamp_of(path))
    for folder, inner, names in os.walk(path):
        inner.sort()
        yield digest([(name, stamp_of(Path(folder, name))) for name in sorted(names)])
