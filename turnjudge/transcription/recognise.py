"""The words of a call's turns, from their samples."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, starmap

import numpy as np

from turnjudge.audio.recording import Progress, unheeded
from turnjudge.pretrained.recogniser import LONGEST_WINDOW, Heard, Recogniser, Word, open_recogniser
from turnjudge.transcription.inventions import is_invented, looped, may_be_counting_on, mean_probability
from turnjudge.transcription.windows import LONG, NO_TURN, SHORT, Window, halves_of, spectra_of, windows_of

Clips = Iterable[tuple[int, np.ndarray]]  # the number and the samples of each of a party's turns

_BATCH = 8  # windows that are decoded together; each takes 30 MB
_FOR_LANGUAGE = 3  # windows
_TAIL = 50  # spectra of silence, by which Whisper knows that the speech is over
_LAST_SOUND = 14  # spectra before a word's end. Its start is unsure, as it takes in any pause or noise before it.
_SHORTEST_WINDOW = 800  # spectra; on less it often fails to stop


@dataclass
class Transcript:
    language: str
    texts: dict[int, str] = field(default_factory=dict)  # by turn
    dropped: list[int] = field(default_factory=list)  # the turns from which loops or invented words were taken


def recognise(
    parties: Sequence[Clips], rate: int, name: str, language: str = "", on_progress: Progress = unheeded
) -> Transcript:
    """No window holds two parties, so no word can go to the wrong one. An empty `language` is detected."""
    recogniser, transcript = open_recogniser(name), Transcript(language)
    usual, least = (SHORT, _SHORTEST_WINDOW) if recogniser.takes_short_windows else (LONG, LONGEST_WINDOW)
    windows = chain.from_iterable(
        windows_of(((number, spectra_of(samples, rate, recogniser.bands)) for number, samples in clips), usual)
        for clips in parties
    )
    said: dict[int, list[tuple[Word, float]]] = {}
    dropped: set[int] = set()
    while batch := list(islice(windows, _BATCH)):
        on_progress(0)
        states = recogniser.encode([_padded(window, least) for window in batch])
        if not transcript.language:
            transcript.language = recogniser.language(states[:: math.ceil(len(batch) / _FOR_LANGUAGE)].copy())
        first = zip(batch, recogniser.decode(states, _lengths(batch), transcript.language), strict=True)
        again = partial(_heard_well, recogniser=recogniser, language=transcript.language, on_progress=on_progress)
        for window, heard in chain.from_iterable(starmap(again, first)):
            loops, own = looped(heard), dict[int, list[Word]]()
            for at, (number, word) in enumerate(zip(_turns_of(heard.words, window), heard.words, strict=True)):
                if at in loops:
                    dropped.add(number)
                else:
                    own.setdefault(number, []).append(word)
            for number, words in own.items():
                if may_be_counting_on(words):
                    on_progress(0)
                    alone = Window(*(part[window.turns == number] for part in window))
                    other = _heard_alone(alone, recogniser, transcript.language, least)
                    words = words if other.is_cut_off else max(words, other.words, key=mean_probability)
                said.setdefault(number, []).extend((word, heard.no_speech) for word in words)
    for number, pairs in said.items():
        spoken, no_speech = zip(*pairs, strict=True)
        if is_invented(spoken, max(no_speech)):
            dropped.add(number)
        else:
            transcript.texts[number] = "".join(word.text for word in spoken).strip(" -")
    transcript.dropped = sorted(dropped)
    return transcript


def _padded(window: Window, least: int) -> np.ndarray:
    return np.pad(window.power, ((0, max(_TAIL, least - len(window.power))), (0, 0)))


def _lengths(windows: Sequence[Window]) -> list[int]:
    return [len(window.power) for window in windows]


def _heard_well(
    window: Window, heard: Heard, recogniser: Recogniser, language: str, on_progress: Progress
) -> Iterator[tuple[Window, Heard]]:
    """A window that looped or was cut off has lost words, so it is heard again.

    Loops are much rarer at the length that Whisper learnt from. Scripts such as Thai need more tokens than a whole
    window is allowed, so one that was cut off is halved.
    """
    if not heard.is_cut_off and not looped(heard):
        yield window, heard
        return
    for part in halves_of(window) if heard.is_cut_off else [window]:
        on_progress(0)
        yield part, _heard_alone(part, recogniser, language, LONGEST_WINDOW)


def _heard_alone(window: Window, recogniser: Recogniser, language: str, least: int) -> Heard:
    return recogniser.decode(recogniser.encode([_padded(window, least)]), _lengths([window]), language)[0]


def _turns_of(words: list[Word], window: Window) -> list[int]:
    """For each word, the turn whose sound lies nearest to it."""
    sounding = np.flatnonzero(window.turns != NO_TURN)
    times = (max((word.start + word.end) / 2, word.end - _LAST_SOUND) for word in words)
    return [int(window.turns[sounding[np.abs(sounding - time).argmin()]]) for time in times]
