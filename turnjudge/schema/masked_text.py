"""Masking long numbers and e-mail addresses in what was said, whether they are written out or spoken."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from turnjudge.schema.call import Turn
from turnjudge.schema.numerals import DIGITS, FILLERS, IDEOGRAPHS, LEADING_ON, MISHEARD, PORTUGUESE, POWERS, TENS, ZEROS

MASKS = NUMBER, EMAIL = "[number]", "[email]"
FEWEST_DIGITS = 7
_GROUP = 3  # digits, after which words such as "and the next are" continue a number
_FEW_WORDS = 4  # within which such a group after a long number is the rest of it, or the card's code

_TOKEN = re.compile(rf"\d+|[{IDEOGRAPHS}]|[^\W\d_{IDEOGRAPHS}]+")
_DIGIT = re.compile(rf"[\d{IDEOGRAPHS}]")
_WORD = re.compile(r"[^\W\d_]+")
# Dates, times of day and prices, whose digits do not count.
_FIGURE = re.compile(
    r"\b(?:[0-3]?\d(?:st|nd|rd|th)? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember|t)?\.? "
    r"(?:[0-3]?\d(?:st|nd|rd|th|-[0-3]?\d)?,? )?(?:19|20)\d\d(?![.,:/-]?\d)"
    r"|(?<![\d.,:/-])(?:(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)?\d\d"
    r"|(?:[0-2]?\d:[0-5]\d(?::[0-5]\d)?-?){1,2}|(?:\d{1,3},\d{3}|\d{1,6})\.\d\d?|(?<=[$€£])(?:\d{1,3},\d{3}|\d{1,6})"
    r")(?![.,:/-]?\d)",
    re.IGNORECASE,
)
_ROUND = re.compile(r"(?<!\d)(?:(?:19|20)\d\d|[1-9]\d?,?\d?00)(?!\d)")  # years and amounts, two of which are no number
_DOT = r"(?:\.|[ ,]{1,2}(?:dot|punto|ponto|point|punkt)[ ,]{1,2})"
_BEFORE_A_SITE = "us|it|me|them|look|looked|looking|online|website|site|out|is|are|was|account|available|found|here"
_PROVIDERS = "(?:g ?mail|hotmail|yahoo|outlook|icloud|protonmail|gmx)"
_ADDRESS = re.compile(
    r"(?<![\w.%+-])[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*"
    rf"|(?<![\w.%+-])(?!(?:{_BEFORE_A_SITE}) at )(?:(?:\w|\d{{1,4}})[ ,.-]{{1,2}}){{0,40}}"  # spelt out
    rf"[\w.%+-]{{1,64}}(?:(?: (?:dot|underscore|dash|hyphen|punto|ponto|point|punkt) [\w-]{{1,64}})| \d{{1,4}}){{0,6}}"
    rf",? (?:at|@|at sign|arroba|arobase|chiocciola),? (?:[\w-]{{1,63}}(?: ?mail| ?look| ?cloud)?{_DOT}){{1,4}}"
    r"(?:com|org|net|edu|gov|info|biz|uk|(?-i:co|io|me|us|ca|au|nz|ie|in|za|de|at|ch|fr|be|nl|es|mx|it|pt|br|pl|eu))\b"
    rf"|(?<![\w.%+-])[\w.%+-]{{1,64}}(?:[.-]| at ){_PROVIDERS}(?:{_DOT}\w{{2,3}}){{0,2}}\b",  # misheard, or cut short
    re.IGNORECASE,
)
_MAY_HOLD_ADDRESS = re.compile(
    rf"@|{_PROVIDERS}|(?: at,? |arroba|arobase|chiocciola).{{0,80}}{_DOT}\w", re.IGNORECASE | re.DOTALL
)
_SECONDS = r"\d[\d.e+]*(?:(?:-| to )\d[\d.e+]*)? (?:s|Hz)\b"


@dataclass
class _Group:
    """Digits that follow each other within one turn."""

    turn: int
    start: int
    end: int
    digits: int
    before: set[str]  # the words since the last group, fillers apart


def masked(text: str) -> str:
    """`text` with NUMBER for each number of seven digits or more, and EMAIL for each address."""
    return masked_speech([text])[0]


def masked_speech(texts: Sequence[str]) -> list[str]:
    """The turns of one party, in order. People read a card out in groups, and those may be a turn each."""
    texts = [_ADDRESS.sub(EMAIL, text) if _MAY_HOLD_ADDRESS.search(text) else text for text in texts]
    long = [group for number in _numbers(texts) if _is_long(number, texts) for group in number]
    for group in reversed(long):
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


def _numbers(texts: Sequence[str]) -> Iterator[list[_Group]]:
    number, digits = list[_Group](), 0
    for group in _groups(texts):
        is_announced = group.before <= LEADING_ON and sum(own.digits for own in number[-2:]) >= _GROUP
        is_rest = digits >= FEWEST_DIGITS and group.digits >= _GROUP and len(group.before) <= _FEW_WORDS
        if group.before and not is_announced and not is_rest:
            yield number
            number, digits = [], 0
        number.append(group)
        digits += group.digits
    yield number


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
            yield group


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
            or (word in MISHEARD and last == 1 and (following == 1 or later in MISHEARD))
            or (word == "um" and is_portuguese)  # elsewhere it is a hesitation
        ):
            own = 1
        elif own == 1 and earlier in TENS and word.isalpha() and word != "zero":
            own = 0
        yield (last := own)


def _is_long(number: list[_Group], texts: Sequence[str]) -> bool:
    if sum(group.digits for group in number) < FEWEST_DIGITS:
        return False
    said = " ".join(_ROUND.sub(" ", texts[group.turn][group.start : group.end], count=2) for group in number)
    return any(_digits_of(_TOKEN.findall(said.lower())))
