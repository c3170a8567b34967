"""A table of segments beside a recording, such as audformat's or Whisper's TSV."""

from pathlib import Path

from turnjudge.formats.options import ReadOptions
from turnjudge.schema.cue import Cue, NotATranscript


def read_segments(path: Path, encoding: str) -> list[Cue]:
    # They bring pandas, which a worker seldom needs.
    from turnjudge.formats.tables.headers import has_times
    from turnjudge.formats.tables.load import load_turns
    from turnjudge.formats.tables.read import read_cells

    cells = read_cells(path, options := ReadOptions(encoding=encoding))
    if not has_times(cells.columns):
        raise NotATranscript
    rows = load_turns(path, options)
    if path.suffix.lower() == ".tsv" and list(cells) == ["start", "end", "text"] and (rows["end"] % 1 == 0).all():
        rows[["start", "end"]] /= 1000  # Whisper's, which is in whole milliseconds
    rows["text"] = rows.get("text", rows.get("word", ""))
    rows["speaker"] = rows.get("role", rows.get("speaker", ""))
    texts = rows.reindex(columns=["text", "speaker", "channel", "file"]).astype(object).fillna("")
    return [Cue(*values) for values in zip(rows["start"], rows["end"], *(texts[name] for name in texts), strict=True)]
