"""Words that a phone system says and a person in conversation does not."""

import re
from collections.abc import Sequence

from turnjudge.schema.cue import Cue
from turnjudge.turns.spans import Span

_PHRASES = (
    r"(agents|advis[eo]rs|operators|representatives|colleagues|lines) are (\w+ )?(busy|engaged|assisting|helping)",
    r"your call is (very )?important|your call will be answered|(next|first) available (agent|advis|operator|repres)",
    r"(call|conversation)s? (may|will|can) be (recorded|monitored)|(estimated|expected) wait|in the queue is",
    r"you are (now |currently )?(caller )?(number|at position|first|next) .{0,20}in (the queue|line)",
    r"continue to hold|high(er than \w+)? (call volume|volume of calls)|for [\w ]{2,40},? (please )?press (\d|one|two)",
    r"(mitarbeiter|leitungen|plätze)\b.{0,40}(im gespräch|belegt|besetzt)|nächsten? freien? mitarbeiter",
    r"(agentes|operadores|líneas)\b.{0,30}ocupad[oa]s|su llamada es (muy )?importante|(puede|podrá) ser grabada",
    r"(conseillers|agents|lignes)\b.{0,30}(occupée?s|en ligne)|votre appel est important|appel .{0,30}être enregistré",
)
_ANNOUNCEMENT = re.compile("|".join(_PHRASES), re.IGNORECASE)
_PERSON = re.compile(r"\b(I|I'm|my|me|speaking|ich|mein|soy|je)\b", re.IGNORECASE)
_SENTENCE_END = (".", "!", "?")
_PAUSE = 0.6  # seconds, which end a sentence that has no full stop


def is_announcement(text: str) -> bool:
    """Whether a sentence is a queue's or a menu's. An agent or caller who says the like speaks of themselves."""
    return bool(_ANNOUNCEMENT.search(text)) and not _PERSON.search(text)


def announced(cues: Sequence[Cue]) -> list[Span]:
    """Each passage of one speaker up to its last announcement, if nothing before that is a person's."""
    spans: list[Span] = []
    words: list[str] = []
    cues = sorted(cue for cue in cues if cue.text)
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        if not words:
            opened, is_person = cue.start, False
        words.append(cue.text)
        breaks = following is None or following.speaker != cue.speaker or following.start - cue.end > _PAUSE
        if breaks or cue.text.endswith(_SENTENCE_END):
            sentence = " ".join(words)
            is_person = is_person or bool(_PERSON.search(sentence))
            if not is_person and is_announcement(sentence):
                spans.append((opened, cue.end))
            words = [] if breaks else [""]
    return spans
