"""Long numbers and addresses are masked however they are said, and everyday figures are not."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnjudge.schema.masked_text import masked, masked_message, masked_speech
from turnjudge.schema.masking import masked_table

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@pytest.mark.parametrize(
    "secret",
    [
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
        "4,111, 1,111, 1,111",
        "4. 1. 1. 1. 9. 9. 2",
        "5551234",
        "4-9-29 1735",
        "nine for ate to to oh seven",
        "(555) 123-4567",
        "555.123.4567",
        "07.12.34.56.78",
        "2000 1900 2024 4417",
        "1900190019001900",
        "Four one one one, um, double two, oh nine",
        "forty-one eleven twenty two thirty three",
        "one eight hundred five five five twelve twelve",
        "five five 5 and then one 2 three four",
        "four one to nine for three eight",
        "one million two hundred thirty four thousand five hundred sixty seven",
        "cuatro uno uno siete, veintidós, nueve",
        "null eins sieben dreiundzwanzig vierundfünfzig",
        "zéro six, vingt-trois, quarante et un, douze",
        "quatro um um um dois um um",
        "一三八零零一三八",
        "٠٥٥١٢٣٤٥٦٧",
    ],
)
def test_a_long_number_is_masked(secret):
    assert masked(f"My card: {secret}, thanks.") == "My card: [number], thanks."


@pytest.mark.parametrize(
    "address",
    [
        "pat.o'neil+shop@mail.example.co.uk",
        "pat dot lee at example dot com",
        "pat.lee at example.com",
        "p a t underscore 84 at g mail dot com",
        "P-A-T at example dot co dot uk",
        "pat.lee.gmail.com",
        "pat [at] example [dot] com",
        "pat84 at hotmail",
        "pat arroba ejemplo punto es",
    ],
)
def test_an_address_is_masked(address):
    assert masked(f"Write to {address}, please.") == "Write to [email], please."


@pytest.mark.parametrize(
    "text",
    [
        "My order is, um, 123456.",
        "one two three four five six",
        "twenty one, twenty two, twenty three",
        "I ordered on 2024-01-15 10:30, or was it 15/01/2024?",
        "It was sent on 15 March 2026, 10:30.",
        "Trains leave at 10:30, 11:45 and 13:15-14:00.",
        "It was $1,250.00 and then $1,310.50.",
        "Between 2019 and 2021, for 1500 and 2500 pounds.",
        "A table for 4 at 18:30 for 2 hours on May 12, 2024, 10:30.",
        "I have told you a million times, one to one.",
        "I looked at booking dot com in 2022, 2023, 2024.",
        "Visit us at example.com, or look at example.org. I was at work.It was late.",
    ],
)
def test_everyday_figures_stay(text):
    assert masked(text) == text


def test_a_number_that_is_read_out_over_several_turns():
    said = ["Sure, it is 4111", "", "okay, two two nine nine.", "And the last four are 1234. Got it?", "I have 2 cards"]
    hidden = ["Sure, it is [number]", "", "okay, [number].", "And the last [number] are [number]. Got it?", said[-1]]
    assert masked_speech(said) == hidden


def test_a_number_is_taken_up_again_after_an_aside():
    said = [
        "4929",
        "Hang on, one second",
        "Found them. 1735",
        "The dog is barking",
        "6648",
        "Last year they made me pay 1200 for it",
    ]
    assert masked_speech(said) == ["[number]", said[1], "Found them. [number]", said[3], "[number]", said[5]]


def test_an_address_over_two_turns():
    assert masked_speech(["It is pat dot lee.", "At example.com, thanks"]) == ["It is [email]", "[email], thanks"]


@pytest.mark.parametrize(
    "cell, hidden",
    [
        ("call 555-123-4567", "call [number]"),
        ("pat@example.com, 555-123-4567", "[email], [number]"),
        ("4929 1735 6648 2208", "[number]"),
        ("4111.1111.1111.1111", "[number]"),
        ("4111111111111111 737", "[number]"),
        ("请打电话13812345678给我", "请打电话[number]给我"),
    ],
)
def test_a_short_comment_is_masked(cell, hidden):
    assert masked_table(pd.DataFrame({"comment": [cell]}))["comment"][0] == hidden


def test_what_closely_follows_a_long_number_is_masked_too():
    assert (
        masked("4929 1735 6648 and R22-07, code 123, for 2 days") == "[number] and R[number], code [number], for 2 days"
    )


def test_a_table_is_masked_by_call_and_party_and_keeps_its_ids():
    rows = pd.DataFrame(
        {
            "call": ["20240115093000"] * 4 + ["b"],
            "role": ["customer", "agent", "customer", "agent", "customer"],
            "text": ["4111", "go on", "1112", None, "2213"],
            "speaker": "+15551234567",
            "act": ["inform(card=41111112)", None, "a", "b", "c"],
            "order": "A-123456789",
            "card": "Visa 4111 1111 1111 1111",
            "comment": "call me on 555 123 4567",
        }
    )
    expected = rows.assign(
        text=["[number]", "go on", "[number]", None, "2213"],
        act=["inform(card=[number])", None, "a", "b", "c"],
        card="Visa [number]",
        comment="call me on [number]",
    )
    pd.testing.assert_frame_equal(masked_table(rows), expected)


def test_the_users_dates_versions_and_amounts_stay():
    cells = ["Sun, 01 Mar 2026 00:19:55 +0000", "Sun Mar 1 2026 12:19 PM EST", "2026.03.15.1", "1.234.567,50 EUR"]
    cells += [f"20260326-093026-{digit}" for digit in range(10)] + ["20260326093026", "pat@example.com"]
    table = pd.DataFrame({"own": cells})
    assert masked_table(table) is table


def test_a_message_keeps_its_files_and_times():
    message = "/in/20240115093000.vtt: the turn from 1234.25 to 1240.75 s has the speaker '{}'."
    assert masked_message(message.format("4111 1111"), ["/in/20240115093000.vtt"]) == message.format("[number]")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.booleans(), st.sampled_from([" ", ", ", " uh ", "\n"])), min_size=7))
def test_no_digit_of_a_long_number_is_left_and_masking_twice_changes_nothing(digits):
    said = "It is " + "".join((NAMES[digit] if is_word else str(digit)) + gap for digit, is_word, gap in digits)
    hidden = masked_speech(said.split("\n"))
    assert not {*NAMES, *"0123456789"} & set(" ".join(hidden).replace(",", " ").split())
    assert masked_speech(hidden) == hidden
