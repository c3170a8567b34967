"""The sources of evidence, each a subclass of `Source`, by the names under which models store them."""

from typing import Any

from turnjudge.evidence.acts import Acts
from turnjudge.evidence.meaning import Meaning
from turnjudge.evidence.voice import Voice
from turnjudge.evidence.words import Words

SOURCES: dict[str, Any] = {"voice": Voice, "words": Words, "meaning": Meaning, "acts": Acts}


def source_names(pretrained: bool = False) -> list[str]:
    return [name for name, source in SOURCES.items() if pretrained or not source.is_pretrained]
