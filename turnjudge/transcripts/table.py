"""A table of segments beside a recording, such as audformat's or Whisper's TSV."""

from pathlib import Path

from turnjudge.tables.headers import has_times
from turnjudge.tables.load import load_turns
from turnjudge.tables.options import ReadOptions
from turnjudge.tables.read import read_cells
from turnjudge.transcripts.cue import Cue, NotATranscript


def read_segments(path: Path, encoding: str) -> list[Cue]:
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
