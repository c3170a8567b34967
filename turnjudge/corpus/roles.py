"""The one place that decides who the customer is among a call's voices. Where that is in doubt, it refuses."""

from collections.abc import Sequence
from typing import NamedTuple

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.schema.call import ORDER, SIDES
from turnjudge.schema.parties import is_guessed_agent, is_label, plain, role_of

_LEAVE_OUT = "leave --customer out so that the roles given there are used"


class Voice(NamedTuple):
    """A speaker of a transcript or table, as far as that tells speakers apart."""

    name: str
    side: str = ""  # its channel, if known

    @property
    def is_person(self) -> bool:
        """Whether the name stands for someone. A diariser may give one person several labels."""
        return bool(self.name) and not is_label(self.name)

    def __str__(self) -> str:
        return self.name or f"the {self.side or 'unnamed'} channel"


class Doubt(TurnjudgeError):
    """The message goes on from the name of the transcript or table."""


def who_is_meant(voices: Sequence[Voice], who: str, name: str) -> str:
    """The customer's `name` in the rating sheet, if a voice goes by it; otherwise `who`."""
    return name if name and (_named(voices, name) or not who) else who


def customers_among(voices: Sequence[Voice], who: str) -> list[Voice]:
    """`voices` are in the order in which they first speak, and `who` is the value of --customer, if any."""
    roles = {voice: role_of(voice.name) for voice in voices}
    if any(plain(voice.name) == "callee" for voice in voices):  # either may have dialled
        roles = {voice: "" if plain(voice.name) == "caller" else role for voice, role in roles.items()}
    roles |= {voice: "" for voice in _named(voices, who) if is_guessed_agent(voice.name)}
    stated, unstated = ([voice for voice in voices if roles[voice] == role] for role in ("customer", ""))
    pointed = _pointed_to(voices, who, stated or unstated)
    if pointed and not set(pointed) & set(stated or unstated):
        customer = f", and the customer '{stated[0]}'" if stated else ""
        cure = (
            f"name the customer, as in --customer '{pointed[0]}'" if is_guessed_agent(pointed[0].name) else _LEAVE_OUT
        )
        raise Doubt(
            f"calls the speaker that --customer {who} points to '{pointed[0]}'{customer}. Correct that, or {cure}."
        )
    if stated:
        return _with_their_channel([voice for voice in stated if voice in pointed] or stated, unstated, voices)
    if not unstated:
        raise Doubt(f"has no speech of a customer, only of {examples(voices)}. Listen to the call.")
    chosen = [voice for voice in pointed if voice in unstated]
    if not chosen and len(unstated) == 1 and not _rules_out(who, unstated[0]):
        chosen = unstated  # anyone else is called an agent
    if not chosen or len({voice.name for voice in chosen if voice.is_person}) > 1:
        order = ", or first or second (by who speaks first)" if len(voices) == 2 else ""
        asked = f"a speaker {who!r}" if _is_name(who) else "who the customer is"
        raise Doubt(
            f"does not show {asked}. Its speakers are {examples(voices, 6)}. "
            f"Give them their roles, or use --customer with one of those names{order}."
        )
    return chosen


def _with_their_channel(customers: list[Voice], unstated: list[Voice], voices: Sequence[Voice]) -> list[Voice]:
    """A diariser's further labels on the customer's channel are the customer too. Another name there is in doubt."""
    if {voice.side for voice in voices} != set(SIDES):
        return customers
    beside = [voice for voice in unstated if voice.side == customers[0].side]
    if len({voice.side for voice in customers}) > 1 or any(voice.is_person for voice in beside):
        raise Doubt(
            f"does not show which of {examples([*customers, *beside], 6)} is the customer, who has one channel. "
            "Give each party one name or its role, and the channel with --customer."
        )
    return customers + beside


def _pointed_to(voices: Sequence[Voice], who: str, candidates: Sequence[Voice]) -> list[Voice]:
    """Where the voices lie on two channels, those outrank a diariser: all its labels on a channel are one party."""
    sides = list(dict.fromkeys(voice.side for voice in voices))
    is_stereo = set(sides) == set(SIDES)
    if who == "only":
        return list(candidates)
    if who in SIDES or (who in ORDER and is_stereo):
        return [voice for voice in voices if voice.side == (who if who in SIDES else sides[ORDER.index(who)])]
    if who in ORDER:
        # A third voice may be an announcement, another agent, or the customer under a second label.
        is_clear = len(voices) == 2 or (len(voices) > 2 and (len(candidates) == 1 or role_of(candidates[0].name)))
        return [voices[ORDER.index(who)]] if is_clear else []
    named = _named(voices, who)
    if is_stereo and named and not named[0].is_person:
        return [voice for voice in voices if voice.side == named[0].side and not voice.is_person]
    return named


def _named(voices: Sequence[Voice], who: str) -> list[Voice]:
    return [voice for voice in voices if who and plain(voice.name.casefold()) == plain(who.casefold())]


def _is_name(who: str) -> bool:
    return who not in ("", "only", *SIDES, *ORDER)


def _rules_out(who: str, voice: Voice) -> bool:
    return (_is_name(who) and voice.is_person) or (who in SIDES and voice.side not in ("", who))
