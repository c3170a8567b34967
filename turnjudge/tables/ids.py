"""Matching the ids that people write to the calls that there are."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from turnjudge.recordings.suffixes import AUDIO_SUFFIXES

# Amazon Connect names a recording after its contact id and the time.
_CONNECT_STAMP = re.compile(r"_\d{8}t\d\d(?:.|%3a)?\d\d_utc$")


def without_extension(name: str) -> str:
    """Only an audio extension goes: Asterisk's ids, such as `1700000000.42`, keep their end."""
    stem, dot, extension = name.rpartition(".")
    return stem if stem and (dot + extension).lower() in AUDIO_SUFFIXES else name


class CallIndex:
    """Finds a call by its id, even with an extension, other letter case, or more or fewer of its folders."""

    def __init__(self, calls: Iterable[str]) -> None:
        self._calls = dict.fromkeys(calls)

    def find(self, name: str) -> list[str]:
        """The calls that `name` may mean. More than one means that it is ambiguous."""
        for exact in (name, without_extension(name)):
            if exact in self._calls:
                return [exact]
        whole, by_ending = self._loose
        endings = _endings(name)
        found = whole.get(endings[0]) or by_ending.get(endings[0])
        return found or next((whole[ending] for ending in endings if ending in whole), [])

    @cached_property
    def _loose(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        whole: dict[str, list[str]] = {}
        by_ending: dict[str, list[str]] = {}
        for call in self._calls:
            endings = _endings(call)
            whole.setdefault(endings[0], []).append(call)
            for ending in {*endings, _CONNECT_STAMP.sub("", endings[-1])}:
                by_ending.setdefault(ending, []).append(call)
        return whole, by_ending


def _endings(name: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`."""
    parts = without_extension(unicodedata.normalize("NFC", name)).casefold().replace("\\", "/").split("/")[-16:]
    return ["/".join(parts[first:]) for first in range(len(parts))]
