"""Speakers' names that stand within a caption's or a label's text."""

import re
from collections import Counter
from collections.abc import Sequence

from turnjudge.schema.cue import Cue
from turnjudge.schema.parties import is_diarised, is_unknown, role_of

# `[Speaker 0] `, `(speaker 0) `, `[SPEAKER_00]: `, `Rivera, Sam: `, and our own `customer (dissatisfied, 0.81): `
_NAMED = re.compile(
    r"(?:>>|-)? ?(?:[\[(](?P<bracketed>[^\[\]()]{1,40})[\])](?P<colon>:)?"
    r"|(?P<name>[^:\uff1a]{1,60}?)(?: \((?:(?:dis)?satisfied|[\d.]+)[^()]*\))?(?::(?= |$)|\uff1a)) ?"
)
_LONGEST_PLAIN_NAME = 3  # words; a longer one must recur, or be written in capitalised words


def with_named_speakers(cues: Sequence[Cue]) -> list[Cue]:
    """Move speakers' names out of the text, where a format has no other place for them. A name holds until the next."""
    if any(cue.speaker for cue in cues):
        return list(cues)
    found = [_NAMED.match(cue.text) for cue in cues]
    uses = Counter(mark["name"] for mark in found if mark)
    marks = [mark if mark and _is_name(mark, uses) else None for mark in found]
    names = [(mark["name"] or mark["bracketed"]).strip() if mark else None for mark in marks]
    given = list(filter(None, names))
    # One "Note: ..." among plain captions names nobody.
    if not any(map(_is_party, given)) and not (len(set(given)) > 1 and names[0] and 4 * len(given) >= len(cues)):
        return list(cues)
    named, speaker = [], ""
    for cue, mark, name in zip(cues, marks, names, strict=True):
        speaker = speaker if name is None else "" if is_unknown(name) else name
        named.append(cue._replace(speaker=speaker, text=cue.text[mark.end() :] if mark else cue.text))
    return named


def _is_name(mark: re.Match[str], uses: Counter[str]) -> bool:
    if name := mark["bracketed"]:  # `[music]` is none
        return bool(mark["colon"] or _is_party(name) or is_unknown(name))
    words = re.sub(r"\(.*\)", "", mark["name"]).split()
    is_short = len(words) <= _LONGEST_PLAIN_NAME and "," not in "".join(words)
    return is_short or uses[mark["name"]] > 1 or not any(word[0].islower() for word in words)


def with_labels_as_speakers(cues: Sequence[Cue]) -> list[Cue]:
    """Labels that are nothing but names, such as `agent` or `spk_1`, are speakers and not words."""
    labels = {cue.text for cue in cues}
    few_names = 1 < len(labels) <= min(4, len(cues) / 2) and all(len(label.split()) <= 2 for label in labels)
    named = with_named_speakers(cues)
    if not any(cue.speaker for cue in named) and (
        few_names or 2 * sum(_is_party(cue.text) for cue in cues) > len(cues)
    ):
        return [cue._replace(speaker=cue.text, text="") for cue in cues]
    return named


def _is_party(name: str) -> bool:
    return (bool(role_of(name)) and len(name.split()) <= 2) or is_diarised(name)
