import gzip
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.transcripts import bot_logs as made
from tests.formats.transcripts.bot_logs import CALL
from turnjudge.errors import TurnjudgeError
from turnjudge.formats.transcripts.logs import log_table, named_calls, read_log
from turnjudge.jobs.inputs import open_table

SAID = [list(turn[:2]) for turn in CALL]


def save(path, *values):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text("\n".join(map(json.dumps, values)), encoding="utf-8")
    return path


def said(table):
    return table[["role", "text"]].to_numpy().tolist()


@pytest.mark.parametrize("platform", made.ALL)
def test_only_what_was_said_makes_turns(platform, tmp_path):
    table = open_table(save(tmp_path / "c1.json", platform()))
    assert said(table) == SAID
    assert set(table["call"]) == {"c1"}
    if platform in made.TIMED:
        assert table[["start", "end"]].to_numpy().tolist() == [list(turn[2:]) for turn in CALL]
        assert set(table["date"]) == {made.DATE}
    else:
        assert "end" not in table


@pytest.mark.parametrize(
    "platform", [made.vapi, made.vapi_webhook, made.retell, made.livekit, made.rasa, made.anthropic]
)
def test_many_calls_in_a_list_a_page_or_lines(platform, tmp_path):
    calls = [platform("a"), platform("b")]
    files = (
        save(tmp_path / "l.json", calls),
        save(tmp_path / "p.json", {"items": calls}),
        save(tmp_path / "l.jsonl", *calls),
    )
    for file in files:
        table = open_table(file)
        assert (table["call"].tolist(), said(table)) == (["a"] * 4 + ["b"] * 4, SAID * 2)


def test_the_parts_and_spellings_that_people_save(tmp_path):
    snake_case = json.loads(
        re.sub(r'"\w+":', lambda key: re.sub("([A-Z])", r"_\1", key[0]).lower(), json.dumps(made.vapi()))
    )
    lines = "".join(f"{'User' if role == 'customer' else 'Agent'}: {text}\n" for role, text, *_ in CALL)
    forms = [
        snake_case,
        made.vapi()["artifact"]["messages"],
        {"event": "call_analyzed", "call": made.retell()},
        made.retell()["transcript_object"],
        {"call_id": "c", "agent_id": "a", "call_status": "ended", "transcript": lines},
        made.livekit()["chat_history"],
        {"transcript": made.livekit()["chat_history"]},
        made.rasa()["events"],
        {"transcript": made.pipecat()},
    ]
    for number, form in enumerate(forms):
        assert said(open_table(save(tmp_path / f"{number}.json", form))) == SAID, form
    for number, rows in enumerate(
        [made.openai(), made.pipecat(), [{"sender_id": "s"} | e for e in made.rasa()["events"]]]
    ):
        assert said(open_table(save(tmp_path / f"{number}.jsonl", *rows))) == SAID
    (tmp_path / "wide.json").write_text(json.dumps(made.vapi(), indent=2), encoding="utf-16")
    (tmp_path / "packed.json.gz").write_bytes(gzip.compress(json.dumps(made.retell()).encode()))
    assert said(open_table(tmp_path / "wide.json")) == said(open_table(tmp_path / "packed.json.gz")) == SAID


def test_json_lines_with_a_turn_tables_columns_stay_that_table(tmp_path):
    rows = [
        {"call": "a", "role": "system", "text": "Hello", "label": None},
        {"call": "a", "role": "user", "text": "No"},
    ]
    assert said(open_table(save(tmp_path / "t.jsonl", *rows))) == [["agent", "Hello"], ["customer", "No"]]
    renamed = save(tmp_path / "r.jsonl", *({"call": "a", "role": row["role"], "content": row["text"]} for row in rows))
    assert len(open_table(renamed, {"columns": {"text": "content"}})) == 2


def test_rasa_gives_acts_and_a_call_for_each_session(tmp_path):
    tracker = made.rasa("s")
    button = {"event": "user", "text": '/inform{"a": 1}', "parse_data": {"intent": {"name": "inform"}}}
    tracker["events"] += [{"event": "user", "text": "/restart"}, {"event": "session_started"}, button]
    table = open_table(save(tmp_path / "t.json", tracker))
    assert table["act"].tolist() == ["utter_greet", "intent_1", "action_track", "intent_3", "inform"]
    assert table["call"].tolist() == ["s#1"] * 4 + ["s#2"]
    assert table["text"].isna().tolist() == [False] * 4 + [True]


def test_retells_scrubbed_copy_is_the_one_read(tmp_path):
    scrubbed = made.retell(call=[("customer", "[name] speaking", 1, 2)])["transcript_object"]
    call = made.retell() | {"scrubbed_transcript_with_tool_calls": scrubbed}
    assert said(open_table(save(tmp_path / "c.json", call))) == [["customer", "[name] speaking"]]


def test_a_call_that_is_reported_as_it_grows_counts_once(tmp_path):
    save(tmp_path / "1.json", made.vapi_webhook(call=CALL[:2], kind="conversation-update"))
    save(tmp_path / "2.json", made.vapi_webhook())
    save(tmp_path / "3.json", made.vapi_webhook(call=CALL[:3], kind="speech-update"))
    assert said(open_table(tmp_path)) == SAID


def test_calls_that_only_share_an_id_are_named_by_their_files(tmp_path):
    save(tmp_path / "mon/a.json", made.rasa("default"))
    save(tmp_path / "tue/a.json", made.rasa("default", CALL[::-1]))
    assert open_table(tmp_path)["call"].unique().tolist() == ["mon/a", "tue/a"]


def test_all_that_is_no_turn_is_counted(tmp_path, caplog):
    caplog.set_level("INFO", "turnjudge")
    save(tmp_path / "a.json", made.retell("a"))
    save(tmp_path / "b.json", {"call_id": "b", "agent_id": "x", "call_status": "not_connected"})
    save(tmp_path / "c.json", [{"role": "user", "text": "my", "is_final": False}, {"role": "user", "text": "my bill"}])
    save(tmp_path / "settings.json", {"colour": "blue"})
    assert len(open_table(tmp_path)) == 5
    for fact in (
        "nobody speaks, so they are left out: b",
        "1 tool call result",
        "1 dtmf",
        "1 interim",
        "settings.json",
    ):
        assert fact in caplog.text


def test_json_that_is_no_log_is_refused_with_the_formats(tmp_path):
    with pytest.raises(TurnjudgeError, match=r"no log in which anyone speaks.*Vapi"):
        open_table(save(tmp_path / "whisper.json", {"segments": []}))


VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=2)
)


@given(st.sampled_from(made.ALL), st.lists(st.integers(0, 50), min_size=1, max_size=6), VALUES)
def test_a_spoilt_log_is_read_or_refused(tmp_path_factory, platform, steps, value):
    node = holder = {"log": platform()}
    for step in steps:
        if node and isinstance(node, dict | list):
            parent, key = node, list(node)[step % len(node)] if isinstance(node, dict) else step % len(node)
            node = parent[key]
    parent[key] = value
    try:
        calls = named_calls({"a": read_log(save(tmp_path_factory.getbasetemp() / "spoilt.json", holder["log"]))})
    except TurnjudgeError as error:
        assert "spoilt.json" in str(error)
    else:
        assert not calls or set(log_table({name: call for name, (_, call) in calls.items()})["role"]) <= {
            "agent",
            "customer",
        }


def test_the_fields_beside_chat_messages_are_columns_of_the_call(tmp_path):
    fields = {"queue": "bills", "CSAT": 2, "rating": 4, "date": "3/15/26", "audio": "x.wav", "system": made.ORDERS}
    file = save(tmp_path / "a.json", fields | {"messages": made.openai()})
    columns = {"queue": "bills", "call_rating": 2, "log_rating": "4", "date": "3/15/26", "audio": "x.wav"}
    assert open_table(file).drop(columns=["call", "role", "text"]).iloc[0].to_dict() == columns
    assert set(open_table(file, {"columns": {"call_rating": "log_rating"}})["call_rating"]) == {4}


def test_calls_from_one_number_share_a_caller_and_the_number_is_not_written(tmp_path):
    numbers = ["+15550100", "+15550100", "+15550101", *["+15550199"] * 5]  # the last is a switchboard's
    calls = [made.vapi(f"v{at}") | {"customer": {"number": number}} for at, number in enumerate(numbers)]
    calls[1] = made.retell("v1") | {"direction": "outbound", "from_number": "+15550177", "to_number": numbers[1]}
    table = open_table(save(tmp_path / "calls.json", calls))
    callers = table.groupby("call")["speaker"].first().dropna().to_dict()
    assert callers == {"v0": "caller of v0", "v1": "caller of v0", "v2": "caller of v2"}
    assert "1555" not in table.to_csv()


def test_further_spellings_of_messages(tmp_path):
    def listed(*messages):
        return said(open_table(save(tmp_path / "a.json", list(messages))))

    assert listed({"type": "constructor", "kwargs": {"type": "human", "content": "Hi"}}) == [["customer", "Hi"]]
    assert listed({"role": "user", "content": [{"type": "text", "text": {"value": "Hi"}}]}) == [["customer", "Hi"]]
    handed_over = {"role": "customer", "text": "Help"}, {"role": "human", "text": "Here"}
    assert listed(*handed_over) == [["customer", "Help"], ["agent", "Here"]]
    keyed = made.vapi(call=[*CALL, ("customer", "User's Keypad Entry: 1234", 10, 11)])
    assert listed(keyed) == SAID


def test_an_unknown_id_or_party_is_named_with_the_cure(tmp_path, caplog):
    messages = [message | {"ticket_id": ticket} for ticket in "ab" for message in made.pipecat()]
    open_table(save(tmp_path / "a.json", [*messages, {"role": "Abara", "content": "Hello"}]))
    assert "`ticket_id` are read as one call" in caplog.text
    assert "1 messages are left out, as their `role` is not known" in caplog.text
