"""Masking long numbers and e-mail addresses in what was said, whether they are written out or spoken."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from turnjudge.schema.call import Turn
from turnjudge.schema.numerals import DIGITS, FILLERS, IDEOGRAPHS, LEADING_ON, MISHEARD, PORTUGUESE, POWERS, TENS, ZEROS

MASKS = NUMBER, EMAIL = "[number]", "[email]"
FEWEST_DIGITS = 7
_GROUP = 3  # digits, after which words such as "and the next are" continue a number
_FEW_WORDS = 4  # within which such a group after a long number is the rest of it, or the card's code
_FEW_TURNS = 3  # of the same party, within which a group that ends its turn takes a number up again
_LONGEST_NAME = 120  # characters of an address before its @

_TOKEN = re.compile(rf"\d+|[{IDEOGRAPHS}]|[^\W\d_{IDEOGRAPHS}]+")
_DIGIT = re.compile(rf"[\d{IDEOGRAPHS}]")
_WORD = re.compile(r"[^\W\d_]+")
# Dates, times of day and prices, whose digits do not count.
_FIGURE = re.compile(
    r"\b(?:[0-3]?\d(?:st|nd|rd|th)? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember|t)?\.? "
    r"(?:[0-3]?\d(?:st|nd|rd|th|-[0-3]?\d)?,? )?(?:19|20)\d\d(?![.,:/-]?\d)"
    r"|(?<![\d.,:/-])(?:(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20|(?<!-))\d\d"
    r"|(?:(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?-?){1,2}|(?:\d{1,3},\d{3}|\d{1,6})\.\d\d?|(?<=[$€£])(?:\d{1,3},\d{3}|\d{1,6})"
    r")(?![.,:/-]?\d)",
    re.IGNORECASE,
)
_ROUND = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d|[1-9]\d?,?\d?00)(?!\d)"
)  # years and amounts, three of which are no number
_AT = r"(?:,? (?:at|@|at sign|arroba|arobase|chiocciola),? | ?[(\[]at[)\]] ?)"
_DOT = r"(?:\.| ?[(\[]dot[)\]] ?|[ ,]{1,2}(?:dot|punto|ponto|point|punkt)[ ,]{1,2})"
_BEFORE_A_SITE = "us|it|me|them|look|looked|looking|online|website|site|out|is|are|was|account|available|found|here"
_PROVIDERS = "(?:g ?mail|hotmail|yahoo|outlook|icloud|protonmail|gmx)"
_ADDRESS = re.compile(
    r"(?<![\w.%+-])[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*"
    rf"|(?<![\w.%+-])(?:(?:\w|\d{{1,4}})[ ,.-]{{1,2}}){{0,40}}(?!(?:{_BEFORE_A_SITE}) at )"  # spelt out
    rf"[\w.%+-]{{1,64}}(?:(?: (?:dot|underscore|dash|hyphen|punto|ponto|point|punkt) [\w-]{{1,64}})| \d{{1,4}}){{0,6}}"
    rf"{_AT}(?:[\w-]{{1,63}}(?: ?mail| ?look| ?cloud)?{_DOT}){{1,4}}"
    r"(?:com|org|net|edu|gov|info|biz|uk|(?-i:co|io|me|us|ca|au|nz|ie|in|za|de|at|ch|fr|be|nl|es|mx|it|pt|br|pl|eu))\b"
    rf"|(?<![\w.%+-])[\w.%+-]{{1,64}}(?:[.-]| at ){_PROVIDERS}(?:{_DOT}\w{{2,3}}){{0,2}}\b",  # misheard, or cut short
    re.IGNORECASE,
)
_MAY_HOLD_ADDRESS = re.compile(rf"@|{_PROVIDERS}|{_AT}.{{0,80}}{_DOT}\w", re.IGNORECASE | re.DOTALL)
_SECONDS = r"\d[\d.e+]*(?:(?:-| to )\d[\d.e+]*)? (?:s|Hz)\b"


@dataclass
class _Group:
    """Digits that follow each other within one turn."""

    turn: int
    start: int
    end: int
    digits: int
    before: set[str]  # the words since the last group, fillers apart
    is_last: bool = False  # nothing but fillers follows in its turn


@dataclass
class _Number:
    groups: list[_Group] = field(default_factory=list)
    digits: int = 0


def masked(text: str) -> str:
    """`text` with NUMBER for each number of seven digits or more, and EMAIL for each address."""
    return masked_speech([text])[0]


def masked_speech(texts: Sequence[str]) -> list[str]:
    """The turns of one party, in order. People read a card out in groups, and those may be a turn each."""
    texts = _without_addresses(texts)
    long = [group for number in _numbers(texts) if _is_long(number, texts) for group in number.groups]
    for group in sorted(long, key=lambda group: group.start, reverse=True):
        text = texts[group.turn]
        start = group.start - (text[group.start - 1 : group.start] == "(" and ")" in text[group.start : group.end])
        texts[group.turn] = text[:start] + NUMBER + text[group.end :]
    return texts


def masked_turns(turns: Sequence[Turn]) -> list[Turn]:
    """The turns of one call."""
    texts = masked_by_party([turn.text for turn in turns], [turn.role for turn in turns])
    return [turn if text == turn.text else replace(turn, text=text) for turn, text in zip(turns, texts, strict=True)]


def masked_message(message: str, names: Iterable[str]) -> str:
    """A message that may quote a transcript. The `names` of files and calls, and times, stay as they are."""
    kept = "|".join([*map(re.escape, sorted(filter(None, names), key=len, reverse=True)), _SECONDS])
    parts = re.split(f"({kept})", message)
    return "".join(part if number % 2 else masked(part) for number, part in enumerate(parts))


def masked_by_party(texts: list[str], parties: Iterable[object]) -> list[str]:
    """`parties` say whose each text is."""
    rows: dict[object, list[int]] = {}
    for row, party in enumerate(parties):
        rows.setdefault(party, []).append(row)
    hidden = list(texts)
    for own in rows.values():
        for row, text in zip(own, masked_speech([texts[row] for row in own]), strict=True):
            hidden[row] = text
    return hidden


def _without_addresses(texts: Sequence[str]) -> list[str]:
    """One may begin in the turn before."""
    hidden = list(texts)
    for turn, text in enumerate(texts):
        earlier = hidden[turn - 1][-_LONGEST_NAME:].rstrip(" .,") if turn else ""
        if not _MAY_HOLD_ADDRESS.search(f"{earlier[-3:]} {text}"):
            continue
        for found in _ADDRESS.finditer(f"{earlier} {text[:1].lower()}{text[1:]}"):
            if found.start() < len(earlier) < found.end() - 1:
                kept = hidden[turn - 1].rstrip(" .,")[: found.start() - len(earlier)]
                hidden[turn - 1], text = kept + EMAIL, EMAIL + text[found.end() - len(earlier) - 1 :]
                break
        hidden[turn] = _ADDRESS.sub(EMAIL, text)
    return hidden


def _numbers(texts: Sequence[str]) -> list[_Number]:
    numbers, unfinished = [number := _Number()], _Number()
    for group in _groups(texts):
        if _resumes(unfinished, group):
            number = unfinished
        elif not _continues(number, group):
            numbers.append(number := _Number())
        number.groups.append(group)
        number.digits += group.digits
        unfinished = number if number.digits > _GROUP else unfinished
    return numbers


def _continues(number: _Number, group: _Group) -> bool:
    is_announced = group.before <= LEADING_ON and sum(own.digits for own in number.groups[-2:]) >= _GROUP
    is_rest = number.digits >= FEWEST_DIGITS and group.digits >= _GROUP and len(group.before) <= _FEW_WORDS
    return not group.before or is_announced or is_rest


def _resumes(number: _Number, group: _Group) -> bool:
    """After a few turns of something else, such as "Hang on"."""
    if not number.groups or not 0 < group.turn - (last := number.groups[-1]).turn <= _FEW_TURNS or not group.is_last:
        return False
    return group.digits >= _GROUP if number.digits >= FEWEST_DIGITS else group.digits > _GROUP and last.is_last


def _groups(texts: Sequence[str]) -> Iterator[_Group]:
    before: set[str] = set()
    for turn, text in enumerate(texts):
        if not _DIGIT.search(text) and DIGITS.keys().isdisjoint(words := _WORD.findall(text.lower())):
            before |= set(words) - FILLERS
            continue
        tokens, group = list(_TOKEN.finditer(_FIGURE.sub(lambda figure: " " * len(figure[0]), text))), None
        words = [token[0].lower() for token in tokens]
        for token, word, digits in zip(tokens, words, _digits_of(words), strict=True):
            if digits is None:
                before |= {word} - FILLERS
            elif group and not before:
                group.end, group.digits = token.end(), group.digits + digits
            else:
                if group:
                    yield group
                group, before = _Group(turn, *token.span(), digits, before), set()
        if group:
            yield replace(group, is_last=not before)


def _digits_of(words: list[str]) -> Iterator[int | None]:
    """How many digits each word adds to a number; None if it is no part of one."""
    plain = [None, *(len(word) if _DIGIT.match(word) else DIGITS.get(word) for word in words), None]
    last, is_portuguese = None, not PORTUGUESE.isdisjoint(words)
    for earlier, word, later, own, following in zip(
        ["", *words], words, [*words[1:], ""], plain[1:], plain[2:], strict=False
    ):
        if word in POWERS and last is not None:
            own = 0 if later == "and" or following == 2 or (following and word != "hundred") else POWERS[word]
        elif (
            (word in ZEROS and (last or following or later in ZEROS))
            or (word in MISHEARD and last == 1 and (following == 1 or later in MISHEARD | ZEROS))
            or (word == "um" and is_portuguese)  # elsewhere it is a hesitation
        ):
            own = 1
        elif own == 1 and earlier in TENS and word.isalpha() and word != "zero":
            own = 0
        yield (last := own)


def _is_long(number: _Number, texts: Sequence[str]) -> bool:
    if number.digits < FEWEST_DIGITS:
        return False
    said = " ".join(_ROUND.sub(" ", texts[group.turn][group.start : group.end], count=3) for group in number.groups)
    return any(_digits_of(_TOKEN.findall(said.lower())))
