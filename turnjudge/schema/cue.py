"""What every transcript reader yields: timed stretches of speech."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

WORDLESS = "..."  # the label of a turn whose words are not known, where an empty label would mean a pause
# Scripts without spaces between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_CLOSE_SET = re.compile(rf"[{UNSPACED}\u3000-\u303f\uff01-\uff65]{{2}}")


class Cue(NamedTuple):
    """A word, caption or segment. Whatever the transcript does not say is empty."""

    start: float  # seconds
    end: float
    text: str = ""
    speaker: str = ""
    channel: str = ""  # as the transcript writes it
    recording: str = ""  # in the formats that can cover several
    fault: str = ""  # why the entry cannot be used, with its place


def bad_cue(fault: str) -> Cue:
    return Cue(math.nan, math.nan, fault=fault)


def joined(words: Iterable[str]) -> str:
    """With a space between each two, unless their script has none."""
    own = list(filter(None, words))
    pairs = zip(["", *own], own, strict=False)
    return "".join(word if not last or _CLOSE_SET.match(last[-1] + word[0]) else f" {word}" for last, word in pairs)


class NotATranscript(ValueError):
    """A sound file of another kind, such as notes or a recording's metadata."""


class Malformed(ValueError):
    """A transcript that breaks its format. The message names the place."""
