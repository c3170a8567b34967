"""Ratings as surveys export them: `4/5`, `1 - Very satisfied`, `Good`. They become numbers, higher being better."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.tables.numbers import NOTHING
from turnjudge.schema.parties import plain

USUAL_TOP, _MIDDLE = 5, 3
_NUMBER = r"(?P<number>[0-9]+(?:[.,][0-9]+)?)"
_WORDS = r"(?P<words>[^0-9]*[^\W0-9_][^0-9]*?)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_NUMBER} ?(?:(?:/|out of|of) ?(?P<top>[0-9]+))?(?: ?stars?)?",
        rf"{_NUMBER}\W+{_WORDS}",
        rf"{_WORDS}\W+{_NUMBER}\)?",
        _WORDS,
    )
]
_LEGEND = re.compile(
    rf"{_NUMBER} ?(?P<mark>[-=:(]|is|being|means|for) ?\W?"
    r"(?P<words>(?:[^\W\d]| )+?)(?: and| to)?(?: ?[^\w ]| (?=[0-9])|$)",
    re.I,
)
_RANGE = re.compile(r"(?:\b[01] ?(?:[-–]|to) ?|out of )([0-9]+)|\bnps\b", re.IGNORECASE)  # noqa: RUF001
_UNRATED = re.compile(
    r"offered|(i )?(don t|do not) know|not sure|unsure|no (opinion|input|reply)|prefer not to (say|answer)"
    r"|did not (answer|respond)|time ?out|timed out|hung up|hang ?up|invalid|abandoned|pending"
)
_PLEASED = "satisfied|happy|pleased|likely|easy|helpful|useful|friendly|good|well|positive|agree"
_DISPLEASED = "dissatisfied|unsatisfied|unhappy|displeased|unlikely|difficult|hard|unhelpful|unfriendly|bad|poor"
_DISPLEASED += "|negative|disagree"
_MUCH, _SOME = "very|extremely|highly|completely|totally|strongly", "somewhat|moderately|fairly|quite|mostly|slightly"
_LEVELS = {
    1: rf"({_MUCH}) ({_DISPLEASED})|not at all ({_PLEASED})|not ({_PLEASED}) at all|terrible|awful|horrible|worst",
    2: rf"(({_SOME}) )?({_DISPLEASED})|not (very |so |too )?({_PLEASED})|below average|thumbs down",
    3: r"neutral|neither .* nor .*|fair|average|ok|okay",
    4: rf"(({_SOME}) )?({_PLEASED})|above average|thumbs up",
    5: rf"({_MUCH}) ({_PLEASED})|excellent|outstanding|great|amazing|best",
}
_ONE_SIDED = {"slightly": 2, "somewhat": 3, "moderately": 3}  # in a scale that starts from "not at all"
_CURE = "List all the answers from worst to best, as in --answers 'Bad,Fair,Good', or export the ratings as numbers."


class _Answer(NamedTuple):
    number: float = np.nan
    words: str = ""
    top: float = np.nan  # the 10 of `4/10`


def numbered(
    cells: pd.Series, header: str, legend: str, answers: Sequence[str], source: str
) -> tuple[pd.Series, float, int]:
    """The cells with numbers in place of answers, the top of their scale if that is stated, and its direction.

    That is -1 if the numbers were turned round, 1 if words show that they need not be, and else 0. The `header` and
    the `legend` above it may say both. Cells that are no answers are left for the parser of numbers to refuse.
    """
    read = {cell: _answer(cell) for cell in cells.dropna().unique().tolist()}
    where = f"{source}: `{header}`"
    if answers:
        values, top, direction = *_as_listed(read, answers, where), 1
    else:
        rated = {cell: one for cell, one in read.items() if not _is_unrated(one)}
        values, top, direction = _as_worded(rated, header, _legend(f"{legend} {header}", where), where)
    values |= {cell: np.nan for cell, one in read.items() if cell not in values and _is_unrated(one)}
    if worded := sorted((value, cell) for cell, value in values.items() if read[cell].words and not np.isnan(value)):
        log.info("%s is read as %s.", where, examples((f"'{cell}' = {value:g}" for value, cell in worded), 11))
    written = {cell: "" if np.isnan(value) else f"{value:.6g}" for cell, value in values.items()}
    return cells.replace(written) if written else cells, top, direction


def _answer(cell: str) -> _Answer:
    if found := next(filter(None, (form.fullmatch(cell) for form in _FORMS)), None):
        parts = found.groupdict()
        number, top = (float((parts.get(name) or "nan").replace(",", ".")) for name in ("number", "top"))
        return _Answer(number, _spoken(parts.get("words") or ""), top)
    return _Answer()


def _spoken(words: str) -> str:
    return plain(words.casefold()).replace("_", " ").removesuffix(" with comment")


def _is_unrated(answer: _Answer) -> bool:
    words = answer.words
    return bool(words and (_UNRATED.fullmatch(words) or re.fullmatch(NOTHING, words.replace("n a", "na"))))


def _as_listed(read: dict[str, _Answer], answers: Sequence[str], where: str) -> tuple[dict[str, float], float]:
    """Numbers keep their own scale. Up to five worded answers are spread from 1 to 5, and more count from 1."""
    listed = [_answer(answer) for answer in answers]
    steps = sorted(one.number for one in listed if not one.words)
    if len(steps) < len(listed) or np.isnan(steps).any():
        steps = np.linspace(1, max(len(listed), USUAL_TOP), len(listed)).round(2).tolist()

    def place(cell: str, own: _Answer) -> int | None:
        fits = (
            cell.casefold() == answer.casefold() or (own.words == one.words if one.words else own.number == one.number)
            for answer, one in zip(answers, listed, strict=True)
        )
        return next((number for number, fit in enumerate(fits) if fit), None)

    places = {cell: place(cell, own) for cell, own in read.items()}
    values = {cell: np.nan if at is None else steps[at] for cell, at in places.items()}
    others = [cell for cell, at in places.items() if at is None and not _is_unrated(read[cell])]
    if others and all(at is None for at in places.values()):
        raise TurnjudgeError(f"{where} holds none of --answers, only {examples(others, 6)}. {_CURE}")
    if others:
        log.warning("%s holds answers that --answers lacks, so they count as unrated: %s.", where, examples(others, 6))
    return values, steps[-1]


def _legend(text: str, where: str) -> list[_Answer]:
    """What a question says of its numbers, as in `from 1 (excellent) to 5 (poor)`."""
    found = list(_LEGEND.finditer(text))
    legend = [_Answer(float(one["number"].replace(",", ".")), _spoken(one["words"])) for one in found]
    is_foreign = sum(one["mark"] in "=(" for one in found) > 1 and not _levels(one.words for one in legend)
    if is_foreign or re.search(r"(?i)low(er|est)? (is|=) (better|best)", text):
        raise TurnjudgeError(
            f"{where} may count from best to worst. List its numbers, worst first: --answers 5,4,3,2,1."
        )
    return legend


def _as_worded(
    read: dict[str, _Answer], header: str, legend: list[_Answer], where: str
) -> tuple[dict[str, float], float, int]:
    if len(tops := {one.top: cell for cell, one in read.items() if one.top > 0}) > 1:
        raise TurnjudgeError(f"{where} mixes scales: {examples(tops.values())}. Put all the ratings on one.")
    if stated := _RANGE.search(header.replace("_", " ")):
        tops.setdefault(float(stated[1] or 10), header)
    levels = _levels(one.words for one in [*read.values(), *legend])
    anchors = {(one.number, levels[one.words]) for one in [*read.values(), *legend] if one.words in levels}
    anchors = {(number, level) for number, level in anchors if not np.isnan(number)}
    low, high = (end((number for number, _ in anchors), default=np.nan) for end in (min, max))
    unknown = [cell for cell, one in read.items() if one.words and one.words not in levels]
    if unknown := [cell for cell in unknown if not low <= read[cell].number <= high]:
        raise TurnjudgeError(f"{where} holds answers whose order is not known: {examples(unknown, 6)}. {_CURE}")
    values = {cell: one.number for cell, one in read.items() if one.number >= 0 and (one.words or not cell.isdigit())}
    bare = {cell: float(levels[one.words]) for cell, one in read.items() if one.words and np.isnan(one.number)}
    if is_turned := _runs_downwards(anchors, where):
        mirror = _mirror(anchors, where)
        log.warning("%s has its best answer at its lowest number, so the numbers are turned round.", where)
        values = {cell: mirror - one.number for cell, one in read.items() if one.number >= 0}
        anchors = {(mirror - number, level) for number, level in anchors}
    # A scale on which "satisfied" is 3, or "very satisfied" 7, is not the usual one.
    unusual = [number for number, level in anchors if number <= _MIDDLE < level or (level == USUAL_TOP != number)]
    top = next(iter(tops), max(number for number, _ in anchors) if unusual else np.nan)
    if bare and (top > USUAL_TOP or any(one.number > USUAL_TOP or one.number < 1 for one in read.values())):
        raise TurnjudgeError(f"{where} has words without numbers on a scale other than 1 to 5. {_CURE}")
    return values | bare, top, -1 if is_turned else int(bool(anchors or bare))


def _levels(answers: Iterable[str]) -> dict[str, int]:
    """The place from 1 to 5 of each answer that is a part of a common English scale."""
    levels = {words: level for words in set(answers) for level, form in _LEVELS.items() if re.fullmatch(form, words)}
    if not any(re.search(rf"\b({_DISPLEASED})$", words) for words in levels):
        if any(words.startswith("not ") for words in levels):
            return {words: _ONE_SIDED.get(words.split()[0], level) for words, level in levels.items()}
        return {words: level for words, level in levels.items() if not words.startswith("slightly")}  # it may be either
    return levels


def _runs_downwards(anchors: set[tuple[float, int]], where: str) -> bool:
    slopes = {np.sign((a - b) * (of_a - of_b)) for (a, of_a), (b, of_b) in combinations(anchors, 2)} - {0}
    if len(slopes) > 1:
        raise TurnjudgeError(f"{where} has numbers that do not follow the order of their words. {_CURE}")
    return slopes == {-1} if slopes else any((number - _MIDDLE) * (level - _MIDDLE) < 0 for number, level in anchors)


def _mirror(anchors: set[tuple[float, int]], where: str) -> float:
    """The sum of the scale's two ends, which opposite answers show."""
    if all(number + level == 2 * _MIDDLE for number, level in anchors):
        return 2 * _MIDDLE
    ends = [(number, level) for number, level in anchors if abs(level - _MIDDLE) == abs(min(anchors)[1] - _MIDDLE)]
    if min(ends)[1] + max(ends)[1] != 2 * _MIDDLE:
        raise TurnjudgeError(f"{where} counts from best to worst, and does not show the ends of its scale. {_CURE}")
    return min(ends)[0] + max(ends)[0]
