"""A call's turns from its transcript: who is who, on which channel, and which words make one turn."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from turnjudge.audio.recording import Recording
from turnjudge.audio.remote import local_copy
from turnjudge.corpus.found import blank_turn
from turnjudge.corpus.roles import Doubt, Voice, customers_among, who_is_meant
from turnjudge.corpus.waits import handovers, with_course, without_played
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.transcripts.read import cues_of, read_transcript
from turnjudge.schema.call import ORDER, SIDES, Call, Turn
from turnjudge.schema.cue import Cue
from turnjudge.schema.location import File
from turnjudge.schema.parties import is_guessed_agent, is_unknown, plain, role_of
from turnjudge.turns.channels import Channels
from turnjudge.turns.finding import join_pauses
from turnjudge.turns.spans import outside
from turnjudge.turns.words import report_cues, with_words

Party = tuple[str, str]  # role and channel
_NOBODY = ("", "")
_SLACK = 0.2  # seconds by which a word's times may miss its sound
_ECHO_SHARE = 0.3  # of a cue, the most in which its channel may have sound of its own, if it is an echo
_MOST_MOVED = 0.4  # of the speech of the customer's label, that may lie on the other channel


@dataclass(frozen=True)
class Transcript:
    """A file's cues by speaker, in order of who speaks first. Without speakers, `voices` is empty."""

    path: File
    cues: list[Cue]
    voices: dict[Voice, list[Cue]]  # with the channels that the transcript states
    nameless: list[Cue]  # the speech that it gives to none of those
    who: str  # what picks the customer among them

    @property
    def has_text(self) -> bool:
        return any(cue.text for cue in self.cues)

    @property
    def usefulness(self) -> int:
        """2 if it shows who the customer is, 1 if it only tells voices apart."""
        shows = (role_of(voice.name) or plain(voice.name) == plain(self.who) for voice in self.voices)
        return bool(self.voices) * (1 + (self.who in (*SIDES, *ORDER, "only") or any(shows)))


def transcripts_of(call: Call, paths: Sequence[File]) -> list[Transcript]:
    """The call's transcripts, the most useful first. Reading stops at one that has speakers and words."""
    found: list[Transcript] = []
    for path in paths:
        if found and found[-1].has_text and found[-1].usefulness == 2:
            log.warning("%s: is not read, as %s gives the turns and their words.", path, found[-1].path.name)
        elif cues := list(call.cues) or _own_cues(path, call):
            found.append(_by_voice(path, cues, call))
        else:
            log.warning("%s: is not used, as it holds no timed speech in a known format.", path)
    found.sort(key=lambda one: (one.usefulness, one.has_text), reverse=True)
    for unused in [one for one in found[1:] if one.cues is not words_of(found)]:
        log.warning("%s: is not used, as %s is the better transcript.", unused.path, found[0].path.name)
    return found


def _own_cues(transcript: File, call: Call) -> list[Cue]:
    with local_copy(transcript) as path:
        return cues_of(read_transcript(path, call.encoding) or [], call.id, path)


def words_of(transcripts: Sequence[Transcript]) -> list[Cue]:
    return next((transcript.cues for transcript in transcripts if transcript.has_text), [])


def _by_voice(path: File, cues: list[Cue], call: Call) -> Transcript:
    channels = sorted({cue.channel for cue in cues if cue.channel})
    side_of = dict(zip(channels, SIDES, strict=True)) if len(channels) == 2 else {}
    pairs = {(cue.speaker, cue.channel) for cue in cues}
    # Services number the speakers afresh on each channel, or not at all.
    by_channel = side_of and (len({speaker for speaker, _ in pairs}) < len(pairs) or not all(map(all, pairs)))
    by_channel = by_channel and not any(role_of(speaker) for speaker, _ in pairs)
    by_name: dict[str, list[Cue]] = defaultdict(list)
    for cue in cues:
        by_name[cue.channel if by_channel else "" if is_unknown(cue.speaker) else cue.speaker].append(cue)
    nameless = by_name.pop("", [])
    who = who_is_meant([Voice(name) for name in by_name], call.customer, call.name)
    if len(by_name) == 1 and not any(role_of(name) or plain(name) == plain(who) for name in by_name):
        by_name.clear()  # a diariser that heard one voice may have merged two
    stated = side_of and all(len({cue.channel for cue in own}) == 1 and own[0].channel for own in by_name.values())
    voices = {Voice(name, side_of[own[0].channel] if stated else ""): own for name, own in by_name.items()}
    has_words = any(cue.text for own in voices.values() for cue in own)  # if not, the nameless cues are their words
    return Transcript(path, cues, voices, [cue for cue in nameless if has_words or not cue.text], who)


def transcribed_turns(transcripts: Sequence[Transcript], recording: Recording) -> list[Turn]:
    """The turns of the first transcript's speakers; none if it cannot tell the two sides apart."""
    transcript = transcripts[0]
    voices, who = transcript.voices, transcript.who
    channels = None if recording.is_mono or not voices else Channels(recording)
    if channels:
        heard = channels.of_speakers({voice: [cue[:2] for cue in cues] for voice, cues in voices.items()})
        if len(set(heard.values())) == 2 or not all(voice.side for voice in voices):
            voices = {voice._replace(side=heard[voice]): cues for voice, cues in voices.items()}
        one_sided = len({voice.side for voice in voices}) == 1 and not any(role_of(voice.name) for voice in voices)
        if one_sided and who in (*SIDES, *ORDER):
            return []  # its speakers do not follow the channels, and the audio knows better
    if not voices:
        return []
    voices, course = without_played(voices, recording)
    if course.queue_end and not voices:
        return course.marked([blank_turn(recording.path)])
    try:
        customers = customers_among(list(voices), who)
    except Doubt as doubt:
        raise TurnjudgeError(f"{transcript.path}: {doubt}") from None
    agents = [voice for voice in voices if voice not in customers]
    is_unsure = not channels and len(voices) > 2 and not all(role_of(voice.name) for voice in agents)
    if is_unsure or (
        not who and not role_of(customers[0].name) and any(is_guessed_agent(voice.name) for voice in agents)
    ):
        message = "%s: %s is taken for the customer, and %s for the agents. If that is wrong, give them their roles."
        log.warning(message, transcript.path, customers[0], examples(agents, 6))
    spoken = [
        (("customer" if voice in customers else "agent", voice.side if channels else ""), voice, cue)
        for voice, cues in voices.items()
        for cue in cues
    ]
    spoken += [(_NOBODY, Voice(""), cue) for cue in transcript.nameless if outside([cue[:2]], course.waits)]
    parties = _by_channel(spoken, transcript, channels, customers[0].side) if channels else [one[::2] for one in spoken]
    nameless = [cue for party, cue in parties if party == _NOBODY]
    report_cues("%s: %d cues name no speaker, and are left out: at %s.", transcript.path, nameless)
    turns = []
    for party in dict.fromkeys(party for party, _ in parties if party != _NOBODY):
        own, others = ([cue for one, cue in parties if (one == party) == is_own] for is_own in (True, False))
        turns += merged(own, others, recording.path, *party)
    turns.sort(key=lambda turn: turn.start)
    (channels or Channels(recording)).report_unclaimed(turns, transcript.path, course.waits)
    if not any(turn.text for turn in turns):
        turns = with_words(turns, words_of(transcripts), transcript.path, course.waits)
    return with_course(turns, course, recording, handovers({voice: voices[voice] for voice in agents}))


def _by_channel(
    spoken: list[tuple[Party, Voice, Cue]], transcript: Transcript, channels: Channels, customers_side: str
) -> list[tuple[Party, Cue]]:
    """The channels outrank the transcript. A cue whose sound is on the other one is an echo, or the other party's."""
    spans, sides = [cue[:2] for _, _, cue in spoken], np.array([side for (_, side), _, _ in spoken])
    (starts, ends), texts = np.array(spans).T, np.array([plain(cue.text) for _, _, cue in spoken], object)
    sounding = dict(zip(SIDES, channels.sounding(spans), strict=True))
    kept, echoes, moved = [], [], []
    for number, ((party, voice, cue), alone) in enumerate(zip(spoken, channels.alone(spans, _SLACK), strict=True)):
        side, other = party[1], SIDES[party[1] == "left"]
        is_echo = False
        if side and sounding[side][number] <= _ECHO_SHARE * max(sounding[other][number], cue.end - cue.start):
            rivals = (sides == other) & (starts < cue.end) & (ends > cue.start)
            is_repeated = party[0] == "customer" or sounding[side][number] < sounding[other][number]
            is_repeated &= bool(cue.text) and texts[number] in texts[rivals]
            is_echo = bool(rivals.any() and (alone == other or is_repeated))
        if is_echo:
            echoes.append(cue)
        elif alone not in ("", side):
            is_customer = alone == customers_side and role_of(voice.name) != "agent"
            kept.append((("customer" if is_customer else "agent", alone), cue))
            moved.append((party[0], cue))
        else:  # one caption with both parties' words gives each its own part of the time
            is_shared = side and ((sides == other) & (starts == cue.start) & (ends == cue.end)).any()
            kept.append((party, Cue(*channels.trimmed(side, cue[:2]), *cue[2:]) if is_shared else cue))
    path, claimed = transcript.path, [cue for (role, _), _, cue in spoken if role == "customer"]
    strays = [cue for role, cue in moved if role == "customer"]
    if transcript.who not in SIDES and _seconds(strays) > _MOST_MOVED * _seconds(claimed):
        raise TurnjudgeError(
            f"{path}: has the customer on both channels. Name the channel with --customer left or right."
        )
    report_cues("%s: %d cues are echoes of the other channel, and are left out: at %s.", path, echoes)
    report_cues("%s: %d cues go to the party on whose channel they sound: at %s.", path, [cue for _, cue in moved])
    return kept


def _seconds(cues: Sequence[Cue]) -> float:
    return sum(cue.end - cue.start for cue in cues)


def merged(cues: Sequence[Cue], others: Sequence[Cue], file: File, role: str, channel: str) -> list[Turn]:
    """One party's words or captions as turns, by the rule that joins speech found in audio."""
    cues = sorted(cues, key=lambda cue: cue.start)
    spans = join_pauses([cue[:2] for cue in cues], [cue[:2] for cue in others])
    return with_words([Turn(file, start, end, role, channel) for start, end in spans if end > start], cues, file)
