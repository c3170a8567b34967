"""`replay`: play a recording through a `LiveCall`, to see what would have come and when."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Unpack

import pandas as pd

from turnjudge.acoustics.bands import BANDS
from turnjudge.audio.recording import Recording
from turnjudge.errors import TurnjudgeError
from turnjudge.jobs.inputs import open_table
from turnjudge.jobs.options import DEFAULT_MODEL, Place, ReplayOptions, takes
from turnjudge.live.call import LiveCall
from turnjudge.live.events import Event
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model
from turnjudge.schema.call import SIDES
from turnjudge.turns.channels import Channels

_CHUNK = 0.02  # seconds
_RECOGNITION = 0.3  # after the customer's turn, at which its words come


@takes(ReplayOptions)
def replay(
    audio: Place, model: Model | Place = DEFAULT_MODEL, **options: Unpack[ReplayOptions]
) -> Iterator[tuple[float, Event]]:
    """Each event, after the second of the recording at which it comes. The options are those of `turnjudge replay`."""
    path, who = Path(audio), options["customer"]
    model = model if isinstance(model, Model) else load_model(model)
    rate = BANDS[model.band or "telephone"].rate
    turns = None if options["turns"] is None else _rows(open_table(options["turns"]), path.stem)
    words = deque(() if turns is None else _words(turns))
    with closing(Recording(path, rate)) as recording:
        if who not in (("only",) if recording.is_mono else SIDES):
            raise TurnjudgeError(
                f"{path}: a live call needs the customer on a channel of their own. Use --customer left or right "
                "for two channels, or --customer only for the customer's voice alone."
            )
        if turns is not None and not recording.is_mono:
            _check_side(turns, recording, str(who))
        tracks = recording.tracks[:: -1 if who == "right" else 1]
        call = LiveCall(model, rate, alert_threshold=options["alert_threshold"])
        while (now := call.seconds) < recording.seconds:
            events = call.feed(*(track.cut(now, now + _CHUNK) for track in tracks))
            while words and (words[0][0] <= call.seconds or call.seconds >= recording.seconds):
                events += call.say(*words.popleft()[1:])
            yield from ((call.seconds, event) for event in events)
        yield from ((call.seconds, event) for event in call.close())


def _rows(table: pd.DataFrame, call: str) -> pd.DataFrame:
    turns = table[table["call"] == call].reindex(columns=["start", "end", "role", "text", "act"])
    if not len(turns) or turns[["start", "end"]].isna().any(axis=None):
        raise TurnjudgeError(f"--turns: needs rows for the call {call}, each with its `start` and `end`.")
    return turns


def _check_side(turns: pd.DataFrame, recording: Recording, who: str) -> None:
    speech = {role: own[["start", "end"]].to_numpy() for role, own in turns.groupby("role")}
    sides = Channels(recording).of_speakers(speech)
    if sides.get("agent") == who != sides.get("customer", who):
        raise TurnjudgeError(
            f"{recording.path}: by the times in --turns, the {who} channel is the agent's. Correct --customer."
        )


def _words(turns: pd.DataFrame) -> list[tuple[float, str, str, str]]:
    """When a bot would have known each turn's words, with its role, text and act."""
    when = turns["start"].where(turns["role"] == "agent", turns["end"] + _RECOGNITION)
    texts = turns[["role", "text", "act"]].astype("str").fillna("")
    return sorted(zip(when, *(texts[name] for name in texts), strict=True))
