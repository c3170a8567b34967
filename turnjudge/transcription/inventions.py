"""Telling what Whisper made up from what was said. Digits always stay, so that they are masked and silenced."""

from collections.abc import Sequence
from statistics import fmean

from turnjudge.pretrained.recogniser import Heard, Word
from turnjudge.schema.numerals import DIGITS
from turnjudge.schema.parties import plain

_LONGEST_LOOP = 60  # words
_SHORTEST_WORD = 7  # spectra. Whatever repeats itself faster than that has no sound behind it.
_GUESSED = 0.1  # mean probability of a turn's words
_UNSURE = 0.6  # the same, of digits
_DOUBTFUL, _NO_SPEECH = 0.35, 0.5  # the same, where the window seems to hold no speech


def looped(heard: Heard) -> set[int]:
    """The numbers of the words that only repeat those before them. People who repeat themselves take time to."""
    words, found = heard.words, set[int]()
    texts = [plain(word.text) for word in words]
    for length in range(1, _LONGEST_LOOP + 1):
        repeats = [at >= length and text == texts[at - length] for at, text in enumerate(texts)]
        for first in range(length, len(words) - length + 1):
            copy = range(first, first + length)
            is_hurried = words[copy[-1]].end - words[first].start < _SHORTEST_WORD * length
            if all(repeats[first : first + length]) and (is_hurried or (heard.is_cut_off and all(repeats[first:-1]))):
                found.update(range(first, len(words)) if heard.is_cut_off and all(repeats[first:-1]) else copy)
    return {at for at in found if not _has_digit(words[at])}


def is_invented(words: Sequence[Word], no_speech: float) -> bool:
    """Whether a turn's words were made up over noise."""
    least = _DOUBTFUL if no_speech > _NO_SPEECH else _GUESSED
    digits = sum(character.isdigit() for word in words for character in word.text)
    return digits < 3 and mean_probability(words) < least


def may_be_counting_on(words: Sequence[Word]) -> bool:
    """Whether a turn is unsure digits alone. After a number, Whisper tends to hear digits in whatever comes next."""
    return all(map(_has_digit, words)) and mean_probability(words) < _UNSURE


def mean_probability(words: Sequence[Word]) -> float:
    return fmean(word.probability for word in words) if words else 0.0


def _has_digit(word: Word) -> bool:
    return any(map(str.isdigit, word.text)) or plain(word.text) in DIGITS
