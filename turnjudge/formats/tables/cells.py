"""Gathering rows or Arrow batches into a frame of cells, without holding a large table twice."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from turnjudge.errors import TurnjudgeError
from turnjudge.formats.tables.size import check_shape
from turnjudge.schema.columns import is_feature

_CELLS_AT_ONCE = 500_000


def from_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]], first: int) -> pd.DataFrame:
    """Cells of text from the rows below a header, numbered from `first`. Short rows are filled up."""
    width, rows, parts, count = len(header), iter(rows), [], 0
    check_shape(path, 0, width)
    while chunk := list(islice(rows, _CELLS_AT_ONCE // max(width, 1))):
        for number, row in enumerate(chunk, first + count):
            if len(row) > width and "".join(row[width:]).strip():
                raise TurnjudgeError(
                    f"{path}, row {number}: has {len(row)} cells and the header has {width}. "
                    "Put quotes around values that hold the separator, such as decimal commas."
                )
        count += len(chunk)
        check_shape(path, count, width)
        columns = islice(zip_longest(header, *chunk, fillvalue=""), width)
        parts.append(pa.record_batch([pa.array(cells[1:], pa.large_string()) for cells in columns], list(header)))
    return from_batches(path, parts, first)


def from_batches(path: Path, batches: Iterable[pa.RecordBatch], first: int) -> pd.DataFrame:
    """Features that are floats already go into one array, batch by batch; the other columns stay in Arrow."""
    pending, rows = [], 0
    for batch in batches:
        rows += batch.num_rows
        check_shape(path, rows, batch.num_columns)
        pending.append(batch)
    if not rows or not pending[0].num_columns:
        return pd.DataFrame()
    schema = pending[0].schema
    floats = [at for at, field in enumerate(schema) if is_feature(field.name) and field.type == pa.float64()]
    others = sorted(set(range(len(schema))) - set(floats))
    rest = pa.Table.from_batches([batch.select(others) for batch in pending]).combine_chunks()
    values, row = np.empty((rows, len(floats))), 0
    pending.reverse()
    while floats and pending:
        batch = pending.pop().select(floats)
        values[row : row + batch.num_rows] = batch.to_tensor(null_to_nan=True).to_numpy()
        row += batch.num_rows
        pa.default_memory_pool().release_unused()
    columns = {at: _series(column) for at, column in zip(others, rest.columns, strict=True)}
    cells = pd.concat([pd.DataFrame(columns), pd.DataFrame(values, columns=floats, copy=False)], axis=1)
    return cells[list(range(len(schema)))].set_axis(schema.names, axis=1).set_axis(pd.RangeIndex(first, first + rows))


def _series(column: pa.ChunkedArray) -> pd.Series:
    # By way of floats, long ids beside an empty cell would lose their last digits.
    return column.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}.get)
