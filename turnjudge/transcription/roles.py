"""Refusing a call whose customer plainly talks like the agent, by weights from `scripts/train_roles.py`."""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean, harmonic_mean

from turnjudge.errors import TurnjudgeError
from turnjudge.schema.call import ORDER, SIDES, Call, Turn
from turnjudge.schema.masked_text import masked_speech

WEIGHTS_FILE = Path(__file__).with_name("roles.json")
_WORD = re.compile(r"[^\W\d_]+")
# Offers of service. Without one, a caller who only asks a lot of questions would pass for an agent.
_SERVICE = re.compile(
    r"\b(?:(?:can|may|could) (?:i|we) (?:help|assist|do for you)"
    r"|(?:i|we) (?:can|could|may) (?:help|assist|offer|do for)"
    r"|(?:thanks|thank you) for (?:calling|contacting|holding|waiting|your patience|choosing)"
    r"|(?:happy|glad|here) to (?:help|assist)|would you (?:like|prefer) (?:me|to (?:book|make|leave|try|go|reserve))"
    r"|(?:shall|should) i (?:book|go ahead|reserve)|(?:do you need|is there|will there be) anything else"
    r"|(?:may|can|could) i (?:please )?(?:have|take|get) your (?:full )?(?:name|account|order|card|date|email|phone)"
    r"|your (?:booking|reservation|appointment|order|account|refund|payment|tickets?|reference|confirmation)"
    r"|let me (?:just )?(?:check|look|see what)|please (?:confirm|hold|bear)|apologi[sz]e for|sorry (?:to hear|for the)"
    r"|(?:i|we) (?:have )?found (?:\d+|a|an|one|two|three|several) |(?:i|we) can book|are you looking for)",
    re.IGNORECASE,
)
# A turn with one of these may quote the agent, or ask for the agent's name.
_COMPLAINT = re.compile(
    r"\b(?:every time|you,? (?:just |always |all )?(?:say|keep|tell me)|stop (?:saying|asking)"
    r"|complain|sick of|fed up)",
    re.IGNORECASE,
)
_LEAST_KNOWN = 0.7  # of a side's words. Below that it is not English, and says nothing.
# In log odds that the agent speaks:
_MOST_A_TURN = 3.0  # so that no one turn decides, such as a quotation
_LEAST_LEAD = 0.5  # of the average turn over the other side's
_PLAINLY = 6.0  # that lead, summed over the turns, and 1 for each further offer of service


class SwappedRoles(TurnjudgeError):
    pass


def check_roles(call: Call, turns: Sequence[Turn]) -> None:
    """Only where --customer is given. A transcript or a table that states the roles needs no such option."""
    if not call.customer or call.wording.trusts_customer:
        return
    said = ([turn.text for turn in turns if turn.role == role and turn.text] for role in ("customer", "agent"))
    if is_swapped(*map(masked_speech, said)):
        file = next(turn.file for turn in turns if turn.role == "customer")
        named, cure = call.customer, "Correct --customer"
        for values, shown in ((SIDES, ("in", "out") if call.other_file else SIDES), (ORDER, ORDER)):
            if call.customer in values:
                named, other = shown[:: 1 if call.customer == values[0] else -1]
                cure = f"Use --customer {other}, or a `customer` column in the ratings"
        raise SwappedRoles(
            f"{file}: the side named as the customer ({named}) talks like the agent, so its voice is not "
            f"measured. {cure}. If you listened and it is right, add --trust-customer."
        )


def terms_of(text: str) -> set[str]:
    """Words and word pairs. Case and punctuation are left out, as recognisers differ in them."""
    words = _WORD.findall(text.casefold())
    return {*words, *map(" ".join, pairwise(["^", *words]))}


def is_swapped(customer: Sequence[str], agent: Sequence[str]) -> bool:
    """Whether the turns of the side called `customer` are an agent's, and more so than the other side's."""
    customer = [text for text in customer if not _COMPLAINT.search(text)]
    if (offers := _services(customer) - _services(agent)) <= 0 or not (own := _agents_odds(customer)):
        return False
    other = _agents_odds(agent)
    # The sides are compared, as short turns and an unknown trade lower the odds of both alike.
    lead = fmean(own) - fmean(other or [0])
    return lead > _LEAST_LEAD and lead * harmonic_mean([len(own), len(other or own)]) + offers > _PLAINLY


def _services(texts: Sequence[str]) -> int:
    return len({phrase.casefold() for text in texts for phrase in _SERVICE.findall(text)})


def _agents_odds(texts: Sequence[str]) -> list[float]:
    """Of each different turn. One that is repeated says no more the second time."""
    weights, turns = _weights(), [terms for terms in map(terms_of, dict.fromkeys(texts)) if terms]
    words = [term in weights for terms in turns for term in terms if " " not in term]
    if sum(words) < _LEAST_KNOWN * len(words):
        return []
    odds = (math.fsum(weights.get(term, 0) for term in terms) / math.sqrt(len(terms)) for terms in turns)
    return [min(max(own, -_MOST_A_TURN), _MOST_A_TURN) for own in odds]


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS_FILE.read_bytes())
