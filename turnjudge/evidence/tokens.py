"""Dividing text in any script into tokens."""

import re
import unicodedata

from turnjudge.schema.cue import UNSPACED

_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff"  # vowel signs and the like, which \w leaves out
_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{_MARKS}])+|[?!]")  # without spaces, a token is a character
_DIGITS = re.compile(r"\d+|\[number\]")  # all numbers are one token, masked or not
WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")  # as it is written, with its punctuation
# English tokens that say nothing when they stand alone.
FILLERS = frozenset(
    """
    0 ? ! a about actually after ah all also am an and any are as at be because been before being but by can could d
    did didn do does doesn don er erm for from get go going gonna got had has have haven having he hello her here hey hi
    him his hm hmm how i if in into is isn it its just know let like ll m may me might mm much my now of oh ok okay on
    one or our out over please re really right s say see she should so some something sure t than that the their them
    then there these they this those to too uh um up us ve very was wasn we well were what when where which who will
    with won would yeah yep yes you your
    """.split()  # noqa: SIM905
)


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(_DIGITS.sub("0", unicodedata.normalize("NFKC", text).casefold()))
