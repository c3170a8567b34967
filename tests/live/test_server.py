"""The server with good and bad clients. Every server and webhook here is the test's own, on 127.0.0.1."""

import asyncio
import hmac
import io
import json
import signal
import subprocess
import sys
import threading
from base64 import b64encode
from contextlib import suppress
from functools import wraps

import pytest
import soundfile
from aiohttp import ClientSession, WSServerHandshakeError, web
from aiohttp.test_utils import TestServer as Webhook

import turnjudge
from tests.live.calls import RATE, example, fed
from tests.live.clients import START, converse, mu_law, plain_call, send, serving, twilio_call
from turnjudge.limits import LARGEST_MESSAGE_BYTES
from turnjudge.live import outlets, server
from turnjudge.live.access import TOKEN_VARIABLE, TWILIO_VARIABLE, Access

TOKEN = "a token for this test"
SHORT = example(6.2)  # with one turn


def in_loop(test):
    return wraps(test)(lambda *arguments, **keywords: asyncio.run(test(*arguments, **keywords)))


def lines(samples, call):
    return [json.loads(event.to_json(call)) for event in fed(samples)]


async def refusal(served, path, **options):
    with pytest.raises(WSServerHandshakeError) as error:
        await served.client.ws_connect(path, **options)
    return error.value.status


@in_loop
async def test_a_plain_calls_events_go_to_the_socket_the_output_and_the_webhook():
    posted, failures = [], [500]

    async def hook(request):
        if not failures:
            posted.append(await request.json())
        return web.Response(status=failures.pop() if failures else 204)

    (app := web.Application()).router.add_post("/", hook)
    async with Webhook(app, host="127.0.0.1") as webhook, serving(webhook=str(webhook.make_url("/"))) as served:
        answers, code = await converse(served, "/plain", *plain_call(example(11)))
    assert answers == served.printed == posted == lines(example(11), "one") and len(answers) == 2 and code == 1000


@in_loop
async def test_channels_are_taken_as_they_are_named_and_words_are_heard():
    start, *audio, stop = plain_call(SHORT[:, ::-1])
    say = {"type": "say", "role": "customer", "text": "This is useless and ridiculous."}
    async with serving() as served:
        (first, second), _ = await converse(
            served, "/plain", start | {"channels": ["agent", "customer"]}, *audio, say, stop
        )
    assert [first] == lines(SHORT, "one") and second["turn"] == 1 and "the customer said" in second["evidence"]


@in_loop
async def test_twilios_frames_may_be_late_repeated_or_lost(caplog):
    decoded = [
        soundfile.read(
            io.BytesIO(mu_law(side.copy())), dtype="int16", format="RAW", subtype="ULAW", samplerate=RATE, channels=1
        )[0]
        for side in SHORT.T
    ]
    heard = SHORT.copy()
    heard[:, 0], heard[:, 1] = decoded
    messages = twilio_call(SHORT[:, ::-1], customer="outbound")
    async with serving(customer="inbound") as served:
        assert await converse(served, "/twilio", *messages) == ([], 1000)
        messages[403], messages[407] = messages[407], messages[403]
        await converse(served, "/twilio", *messages[:420], *messages[410:])
        await converse(served, "/twilio", *messages[:421], *messages[422:])
    clean, disordered, lossy = served.printed
    assert [clean] == [disordered] == lines(heard, "CA1")
    assert lossy != clean and (lossy["start"], lossy["end"]) == (clean["start"], clean["end"])
    assert (
        "0.20 s of audio came too late or twice" in caplog.text
        and "0.02 s of the customer's audio were lost" in caplog.text
    )


@pytest.mark.parametrize(
    ("path", "messages", "problem"),
    [
        ("/plain", ["{"], "malformed"),
        ("/plain", ["[" * 100_000], "malformed"),
        ("/plain", [b"\0\0"], "first message must be `start`"),
        ("/plain", [START, START], "came twice"),
        ("/plain", [START | {"rate": 1}], "rate is 1"),
        ("/plain", [START | {"call": "a\nb"}], "start.call"),
        ("/plain", [START | {"channels": ["agent"]}], "must name the customer"),
        ("/plain", [START, b"\0\0"], "not whole 16-bit samples"),
        ("/plain", [START, {"type": "4111 1111 1111 1111"}], "its kind must be one of"),
        ("/plain", [], "did not come within"),
        ("/twilio", twilio_call(SHORT[:160]), "Nothing names the customer's track"),
        ("/twilio", twilio_call(SHORT[:160], ["outbound"], customer="inbound"), "lacks the customer's track"),
        *(
            ("/twilio", [twilio_call(SHORT[:160], customer="inbound")[1], {"event": "media", "media": media}], problem)
            for media, problem in [
                (None, "lacks its `media`"),
                ({"track": "inbound", "timestamp": "0", "payload": "é"}, "not base64"),
                ({"track": "inbound", "timestamp": "99999999", "payload": ""}, "limit of 12 hours"),
            ]
        ),
    ],
)
@in_loop
async def test_a_malformed_message_ends_its_call_with_a_reason(path, messages, problem, caplog, monkeypatch):
    monkeypatch.setattr(server, "START_SECONDS", 5 if messages else 0.01)
    async with serving() as served:
        answers, code = await converse(served, path, *messages)
    assert code == 1008 and problem in caplog.text and "4111" not in caplog.text
    assert [problem in answer["message"] for answer in answers] == [True] * (path == "/plain")


@in_loop
async def test_an_oversized_message_or_a_dropped_connection_still_has_its_last_turn_judged(caplog):
    async with serving() as served:
        with suppress(ConnectionError):  # the server need not wait for the rest of it
            await converse(served, "/plain", *plain_call(example(5), "large")[:-1], bytes(LARGEST_MESSAGE_BYTES + 4))
        socket = await served.client.ws_connect("/plain", autoping=False)
        await send(socket, *plain_call(example(5), "dropped")[:-1])
        await socket.ping()
        await socket.receive()
        socket._response.connection.transport.abort()
        while (await (await served.client.get("/health")).json())["calls"]:
            await asyncio.sleep(0.01)
    assert served.printed == lines(example(5), "large") + lines(example(5), "dropped")
    assert "large: A message is over the limit" in caplog.text and "dropped: The connection ended" in caplog.text


@in_loop
async def test_a_hanging_webhook_a_blocked_output_and_a_stalled_client_hold_up_no_call(caplog, monkeypatch):
    monkeypatch.setattr(outlets, "DRAIN_SECONDS", 0.2)
    monkeypatch.setattr(server, "GRACE_SECONDS", 0)
    released, unblocked = asyncio.Event(), threading.Event()

    async def hook(request):
        await released.wait()
        return web.Response()

    (app := web.Application()).router.add_post("/secret", hook)
    async with Webhook(app, host="127.0.0.1") as webhook:
        async with serving(webhook=str(webhook.make_url("/secret")), write=lambda line: unblocked.wait()) as served:
            await send(await served.client.ws_connect("/plain"), *plain_call(SHORT, "stalled")[:-1])
            assert await converse(served, "/plain", *plain_call(SHORT)) == (lines(SHORT, "one"), 1000)
        released.set()
    unblocked.set()
    assert "Call one: 1 events did not reach the webhook" in caplog.text and "secret" not in caplog.text


@in_loop
async def test_an_alert_does_not_wait_behind_a_webhooks_other_events():
    alerted, say = asyncio.Event(), {"type": "say", "role": "customer", "text": "This is ridiculous, I told you!"}

    async def hook(request):
        if (await request.json())["kind"] == "alert":
            alerted.set()
        await alerted.wait()
        return web.Response()

    (app := web.Application()).router.add_post("/", hook)
    async with Webhook(app, host="127.0.0.1") as webhook, serving(webhook=str(webhook.make_url("/"))) as served:
        await converse(served, "/plain", START, say, say, {"type": "stop"})
    assert alerted.is_set()


@in_loop
async def test_what_was_sent_before_the_server_stops_is_heard():
    async with ClientSession() as client:
        async with serving() as served:
            await send(
                socket := await client.ws_connect(f"ws://127.0.0.1:{served.port}/plain"), *plain_call(example(11))
            )
        await socket.close()
    assert served.printed == lines(example(11), "one")


@in_loop
async def test_calls_past_the_limit_are_refused_until_one_ends():
    async with serving(max_calls=1) as served:
        await send(
            socket := await served.client.ws_connect("/plain"), START, {"type": "say", "role": "customer", "text": "Hi"}
        )
        await socket.receive()
        assert await refusal(served, "/plain") == 503
        assert await (await served.client.get("/health")).json() == {"status": "ok", "calls": 1, "max_calls": 1}
        await socket.close()
        assert await converse(served, "/plain", START, {"type": "stop"}) == ([], 1000)


@in_loop
async def test_a_wrong_token_is_refused():
    async with serving(Access(TOKEN), customer="inbound") as served:
        for headers in ({}, {"Authorization": "Bearer wröng"}, {"Authorization": "Bearer "}):
            assert await refusal(served, "/plain", headers=headers) == 401
        headers = {"Authorization": f"Bearer {TOKEN}"}
        assert await converse(served, "/plain", START, {"type": "stop"}, headers=headers) == ([], 1000)
        for token, code in (("wrong", 1008), ("", 1008), (TOKEN, 1000)):
            assert await converse(served, "/twilio", *twilio_call(SHORT[:160], token=token)) == ([], code)
    async with serving() as served:
        assert await refusal(served, "/plain", origin="https://example.com") == 401


@in_loop
async def test_a_wrong_signature_is_refused():
    def signed(url, key=TOKEN):
        return {"X-Twilio-Signature": b64encode(hmac.digest(key.encode(), url.encode(), "sha1")).decode()}

    url, messages = "wss://judge.example.com/twilio", twilio_call(SHORT[:160], customer="inbound")
    async with serving(Access(twilio_token=TOKEN, public_url=url)) as served:
        for headers in ({}, signed(url, "another key"), signed(url + "s"), {"X-Twilio-Signature": "é"}):
            assert await refusal(served, "/twilio", headers=headers) == 403
        assert await refusal(served, "/plain", headers={"Authorization": "Bearer "}) == 401
        for headers in (signed(url), signed(url + "/")):
            assert await converse(served, "/twilio", *messages, headers=headers) == ([], 1000)
    async with serving(Access(twilio_token=TOKEN)) as served:
        headers = signed(f"wss://127.0.0.1:{served.port}/twilio")
        assert await converse(served, "/twilio", *messages, headers=headers) == ([], 1000)


@pytest.mark.parametrize(("token", "problem"), [("", "a secret is needed"), ("short", "too easy to guess")])
def test_another_address_needs_a_secret(token, problem, monkeypatch):
    monkeypatch.setattr(server.Server, "listening", lambda *_: pytest.fail("it would have listened"))
    monkeypatch.delenv(TWILIO_VARIABLE, raising=False)
    monkeypatch.setenv(TOKEN_VARIABLE, token)
    for host in ("0.0.0.0", "", "::", "localhost.example.com"):
        with pytest.raises(turnjudge.TurnjudgeError, match=problem):
            turnjudge.serve("starter", host=host)


@pytest.mark.slow
@in_loop
async def test_sigterm_finishes_the_calls_events(tmp_path, monkeypatch):
    for name in (TOKEN_VARIABLE, TWILIO_VARIABLE):
        monkeypatch.delenv(name, raising=False)
    command = [sys.executable, "-m", "turnjudge", "serve", "--model", "starter", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        try:
            address = next(line for line in process.stderr if line.startswith("Listening")).split()[2].rstrip(",")
            async with ClientSession() as client, client.ws_connect(f"{address}/plain", autoping=False) as socket:
                await send(socket, *plain_call(example(5))[:-1])
                await socket.ping()
                await socket.receive()
                process.send_signal(signal.SIGTERM)
                answers = [json.loads(answer.data) async for answer in socket]
            printed = process.communicate()[0]
        finally:
            process.kill()
    assert answers[:-1] == [json.loads(printed)] == lines(example(5), "one") and socket.close_code == 1001
    assert "server stopped" in answers[-1]["message"]
    assert process.returncode == 0 and not list(tmp_path.iterdir())
