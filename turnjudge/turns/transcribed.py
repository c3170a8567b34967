"""A call's turns from its transcript: who is who, on which channel, and which words make one turn."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.recordings.places import File, local_copy
from turnjudge.recordings.recording import Recording
from turnjudge.tables.vocabulary import plain, role_of
from turnjudge.transcripts.cue import Cue
from turnjudge.transcripts.read import cues_of, read_transcript
from turnjudge.turns.call import ORDER, SIDES, Call, Turn
from turnjudge.turns.channels import channels_of
from turnjudge.turns.finding import join_pauses
from turnjudge.turns.words import with_words


@dataclass(frozen=True)
class Transcript:
    """A file's cues by speaker, in order of who speaks first. Without speakers, `voices` is empty."""

    path: File
    cues: list[Cue]
    voices: dict[str, list[Cue]]
    sides: dict[str, str]  # each voice's channel, if the transcript says

    @property
    def has_text(self) -> bool:
        return any(cue.text for cue in self.cues)

    def named(self, who: str) -> list[str]:
        """The voices that go by that name."""
        return [voice for voice in self.voices if who and plain(voice) == plain(who)]


def transcripts_of(call: Call, paths: Sequence[File]) -> list[Transcript]:
    """The call's transcripts, the most useful first. Reading stops at one that has speakers and words."""
    found: list[Transcript] = []
    for path in paths:
        if cues := list(call.cues) or _own_cues(path, call.id):
            found.append(_by_voice(path, cues, call.customer))
            if found[-1].has_text and _usefulness(found[-1], call.customer) == 2:
                break
    return sorted(found, key=lambda one: (_usefulness(one, call.customer), one.has_text), reverse=True)


def _own_cues(transcript: File, call: str) -> list[Cue]:
    with local_copy(transcript) as path:
        return cues_of(read_transcript(path) or [], call, path)


def words_of(transcripts: Sequence[Transcript]) -> list[Cue]:
    return next((transcript.cues for transcript in transcripts if transcript.has_text), [])


def _usefulness(transcript: Transcript, who: str) -> int:
    """2 if it shows who the customer is, 1 if it only tells voices apart."""
    by_name = transcript.named(who) or any(map(role_of, transcript.voices))
    return bool(transcript.voices) + bool(by_name or (transcript.voices and who in (*SIDES, *ORDER, "only")))


def _by_voice(path: File, cues: list[Cue], who: str) -> Transcript:
    channels = sorted({cue.channel for cue in cues if cue.channel})
    side_of = dict(zip(channels, SIDES, strict=True)) if len(channels) == 2 else {}
    places = {(cue.speaker, cue.channel) for cue in cues}
    # Services number the speakers afresh on each channel, or not at all.
    by_channel = side_of and (len({speaker for speaker, _ in places}) < len(places) or not all(map(all, places)))
    by_channel = by_channel and not any(role_of(speaker) for speaker, _ in places)
    voices: dict[str, list[Cue]] = defaultdict(list)
    for cue in cues:
        if voice := cue.channel if by_channel else cue.speaker:
            voices[voice].append(cue)
    if len(voices) == 1 and not any(role_of(voice) or plain(voice) == plain(who) for voice in voices):
        voices.clear()  # a diariser that heard one voice may have merged two
    stated = side_of and all(
        len({cue.channel for cue in own} - {""}) == 1 and own[0].channel for own in voices.values()
    )
    sides = {voice: side_of[own[0].channel] for voice, own in voices.items()} if stated else {}
    return Transcript(path, cues, dict(voices), sides)


def transcribed_turns(transcripts: Sequence[Transcript], recording: Recording, who: str) -> list[Turn]:
    """The turns of the first transcript's speakers; none if it cannot tell the two sides apart."""
    transcript = transcripts[0]
    if not transcript.voices:
        return []
    speech = {voice: [(cue.start, cue.end) for cue in cues] for voice, cues in transcript.voices.items()}
    sides = transcript.sides or ({} if recording.is_mono else channels_of(speech, recording))
    if not (customers := _customers(transcript, sides, who)):
        return []
    parties: dict[tuple[str, str], list[Cue]] = defaultdict(list)
    for voice, cues in transcript.voices.items():
        parties["customer" if voice in customers else "agent", "" if recording.is_mono else sides[voice]] += cues
    turns = []
    for (role, channel), cues in parties.items():
        others = [cue for party, theirs in parties.items() if party != (role, channel) for cue in theirs]
        turns += merged(cues, others, recording.path, role, channel)
    turns.sort(key=lambda turn: turn.start)
    return turns if any(turn.text for turn in turns) else with_words(turns, words_of(transcripts))


def merged(cues: Sequence[Cue], others: Sequence[Cue], file: File, role: str, channel: str) -> list[Turn]:
    """One party's words or captions as turns, by the rule that joins speech found in audio."""
    cues = sorted(cues, key=lambda cue: cue.start)
    spans = join_pauses([cue[:2] for cue in cues], [cue[:2] for cue in others])
    return with_words([Turn(file, start, end, role, channel) for start, end in spans if end > start], cues)


def _customers(transcript: Transcript, sides: dict[str, str], who: str) -> list[str]:
    voices, path = list(transcript.voices), transcript.path
    by_role = [voice for voice in voices if role_of(voice) == "customer"]
    unnamed = [voice for voice in voices if not role_of(voice)]
    if not by_role and len(unnamed) == 1 and len(voices) > 1:
        by_role = unnamed  # everyone else is called an agent
    if who in SIDES:
        chosen = [voice for voice in voices if sides.get(voice) == who]
        if not by_role and len(set(sides.values())) == 1 and (unnamed or not chosen):
            return []  # its speakers do not follow the channels, and the audio knows better
    elif who in ORDER:
        chosen = voices[ORDER.index(who) :][:1] if len(voices) > 1 else []
    else:
        chosen = unnamed if who == "only" and not by_role else transcript.named(who)
    agents = [voice for voice in chosen if role_of(voice) == "agent"]
    if agents and not set(chosen) & set(by_role):
        raise TurnjudgeError(
            f"{path}: calls the speaker that --customer {who} points to '{agents[0]}'. "
            "Correct --customer, or leave it out so that the transcript's roles are used."
        )
    if customers := (by_role if agents else chosen) or by_role:
        return customers
    if not unnamed:
        raise TurnjudgeError(f"{path}: has no speech of a customer, only of {examples(voices)}. Listen to the call.")
    raise TurnjudgeError(
        f"{path}: does not show {f'a speaker {who!r}' if who else 'who the customer is'}. Its speakers are "
        f"{examples(voices, 6)}. Use --customer with one of those names, or first or second (by who speaks first)."
    )
