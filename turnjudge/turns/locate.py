"""The turns of one call: as given, or found in its audio. Nothing here guesses who the customer is."""

from dataclasses import replace

from turnjudge.errors import TurnjudgeError
from turnjudge.recordings.recording import Recording, Shelf
from turnjudge.turns.call import Call, Turn
from turnjudge.turns.finding import find_turns

CUSTOMER_HINT = (
    "Say who the customer is with --customer: left or right (the channel), first or second (by who speaks first), "
    "or only (the customer alone is recorded)."
)
SIDES = ("left", "right")


def locate_turns(call: Call, shelf: Shelf) -> list[Turn]:
    """The call's turns in order. Those from a turn table keep their number and order."""
    who = call.customer.lower()
    if call.turns:
        return [_on_its_side(turn, who) for turn in call.turns]
    assert call.file is not None
    recording = shelf.get(call.file)
    _check_customer(recording, who)
    sides = find_turns(recording.tracks)
    if who in ("first", "second"):
        if not all(sides):
            raise TurnjudgeError(f"{call.file}: only one side speaks. Name the channel with --customer left or right.")
        who = SIDES[(sides[0][0] > sides[1][0]) == (who == "first")]
    channels = ("",) if recording.is_mono else SIDES
    turns = [
        Turn(call.file, start, end, "customer" if channel in ("", who) else "agent", channel)
        for channel, spans in zip(channels, sides, strict=True)
        for start, end in spans
    ]
    if not any(turn.role == "customer" for turn in turns):
        raise TurnjudgeError(f"{call.file}: the customer never speaks. Check --customer, and listen to the file.")
    return sorted(turns, key=lambda turn: turn.start)


def _on_its_side(turn: Turn, who: str) -> Turn:
    if turn.channel or who not in SIDES:
        return turn
    return replace(turn, channel=who if turn.role == "customer" else SIDES[who == "left"])


def _check_customer(recording: Recording, who: str) -> None:
    if who not in (*SIDES, "first", "second", "only"):
        known = f"has no transcript that could name '{who}'" if who else "does not show who the customer is"
        raise TurnjudgeError(f"{recording.path}: {known}. {CUSTOMER_HINT}")
    if recording.is_mono and who != "only":
        raise TurnjudgeError(f"{recording.path}: has one channel. Use --customer only, or give its turns with --turns.")
    if not recording.is_mono and who == "only":
        raise TurnjudgeError(f"{recording.path}: has two different channels. Use --customer left or right.")
