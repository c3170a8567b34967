"""Matching the ids that people write to the calls that there are."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from turnjudge.audio.suffixes import AUDIO_SUFFIXES

# Amazon Connect names a contact's recordings and analyses after its id, then their kind or time.
_CONNECT = re.compile(r"_(?:call_recording_redacted_|analysis_|\d{8}t\d\d(?:.|%3a)?\d\d_utc$)[^/]*$", re.IGNORECASE)
_DECIMAL = re.compile(r"\d+\.\d+")  # such as Asterisk's ids, which a spreadsheet takes for numbers
_ROOTED = re.compile(r"[/\\]|\w+:[/\\]")
_MOST_FOLDERS = 16


def without_extension(name: str) -> str:
    """Only an audio extension goes: Asterisk's ids, such as `1700000000.42`, keep their end."""
    stem, dot, extension = name.rpartition(".")
    return stem if stem and (dot + extension).lower() in AUDIO_SUFFIXES else name


def contact_of(name: str) -> str:
    """The contact id in the name of one of Amazon Connect's files; otherwise empty."""
    return name[name.rfind("/") + 1 : found.start()] if (found := _CONNECT.search(name)) else ""


def is_ivr_leg(name: str) -> bool:
    """Connect keeps the part of a contact that its bot handled in a folder of that name."""
    return "ivr" in name.casefold().split("/")[:-1]


class CallIndex:
    """Finds a call by its id, even with an extension, other letter case, or more or fewer of its folders."""

    def __init__(self, calls: Iterable[str], files: Mapping[str, object] | None = None) -> None:
        """`files` says where the calls' recordings lie, and so which folders are above their ids."""
        self._calls, self._files = dict.fromkeys(calls), files or {}

    def find(self, name: str) -> list[str]:
        """The calls that `name` may mean. More than one means that it is ambiguous."""
        for exact in (name, without_extension(name)):
            if exact in self._calls:
                return [exact]
        whole, by_ending = self._loose
        endings = _endings(name)
        for ending, calls in [(endings[0], whole), (endings[0], by_ending), *((own, whole) for own in endings[1:])]:
            if found := [call for call, own in calls.get(ending.casefold(), []) if _same_letters(own, ending)]:
                return [call for call in found if not (contact_of(call) and is_ivr_leg(call))] or found
        return []

    def match(self, names: Iterable[str]) -> dict[str, list[str]]:
        """`find` for all the ids of one table, which show together whether folders, case and zeros tell calls apart."""
        found = {name: self.find(name) for name in names}
        if not any(name.endswith("0") and _DECIMAL.fullmatch(name) for name in found):
            for name in filter(_DECIMAL.fullmatch, found):  # its closing zeros may have been dropped
                found[name] += [own for zeros in range(1, 7) for own in self.find(name + "0" * zeros)]
        rivals = defaultdict(list)
        for name, calls in found.items():
            if len(calls) == 1:
                rivals[calls[0]].append(name)
        above = {name: self._folders_above(name, call) for call, names in rivals.items() for name in names}
        deepest = max((shared for shared, _ in above.values()), default=0)
        for call, claims in rivals.items():
            for name in claims:
                shared, foreign = above[name]
                others = [other for other in claims if other != name]
                moved = shared == deepest and all(above[other][1] == foreign for other in others)
                is_twin = any(_stem(name) != _stem(other) == _stem(call) for other in others)
                if is_twin or (foreign and not (moved and self._may_have_moved(name, call, shared, foreign[-1]))):
                    found[name] = []
        return found

    def _folders_above(self, name: str, call: str) -> tuple[int, list[str]]:
        """Of the name's folders above the call's id: how many are also its recording's, and the rest."""
        depth = call.count("/") + 1
        named = _parts(name)[:-depth]
        real, shared = _parts(str(self._files.get(call) or "").casefold())[:-depth] if named else [], 0
        while named and real and named[-1].casefold() == real.pop():
            named, shared = named[:-1], shared + 1
        return shared, [part for part in named if part not in (".", "..")]

    def _may_have_moved(self, name: str, call: str, shared: int, folder: str) -> bool:
        """A path may lead to where the recordings once lay. An id, or a path to a folder beside theirs, does not."""
        if without_extension(name) == name and not _ROOTED.match(name):
            return False
        steps = [os.pardir] * (call.count("/") + 2 + shared)
        file = str(self._files.get(call) or "")
        return not (file and os.path.isdir(os.path.normpath(os.path.join(file, *steps, folder))))  # noqa: PTH112, PTH118

    @cached_property
    def _loose(self) -> tuple[dict[str, list[tuple[str, str]]], ...]:
        """By lower-case name, the calls with their own spelling of it: whole ids, and all their endings."""
        whole, by_ending = defaultdict(list), defaultdict(list)
        for call in self._calls:
            endings = _endings(call)
            whole[endings[0].casefold()].append((call, endings[0]))
            for ending in {*endings, contact_of(endings[-1])} - {""}:
                by_ending[ending.casefold()].append((call, ending))
        return whole, by_ending


def _same_letters(one: str, other: str) -> bool:
    """People and exports put an id into capitals or lower case. Two mixtures are two ids, as in Salesforce."""
    pairs = zip(one.split("/"), other.split("/"), strict=True)
    return all(a == b or any(own in (own.lower(), own.upper()) for own in (a, b)) for a, b in pairs)


def _parts(name: str) -> list[str]:
    return without_extension(unicodedata.normalize("NFC", name)).replace("\\", "/").split("/")[-_MOST_FOLDERS:]


def _stem(name: str) -> str:
    return _parts(name)[-1]


def _endings(name: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`."""
    parts = _parts(name)
    return ["/".join(parts[first:]) for first in range(len(parts))]
