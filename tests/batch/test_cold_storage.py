"""An archived object, on a mock of S3 on loopback that answers as Amazon's documentation says."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.batch.runs import finish, start

pytest.importorskip("s3fs", reason="needs the s3 extra")
ENTRY = "<Contents><Key>{}</Key><Size>{}</Size><ETag>1</ETag><StorageClass>{}</StorageClass></Contents>"


@pytest.fixture
def bucket(few, monkeypatch):
    state = {"restored": False, "asked": 0}
    objects = {"calls/warm.wav": "STANDARD", "calls/cold.wav": "GLACIER"}
    audio = (few / "call-01.wav").read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        def do_GET(self):
            key = self.path.partition("?")[0].removeprefix("/cold-test").lstrip("/")
            if not key:
                entries = "".join(ENTRY.format(name, len(audio), kind) for name, kind in objects.items())
                return self.answer(
                    200, f"<ListBucketResult><KeyCount>2</KeyCount>{entries}</ListBucketResult>".encode()
                )
            if key not in objects:
                return self.answer(404)
            if objects[key] == "GLACIER" and self.command == "GET" and not state["restored"]:
                state["asked"] += 1
                return self.answer(403, b"<Error><Code>InvalidObjectState</Code><Message>No</Message></Error>")
            restore = {"x_amz_restore": 'ongoing-request="false"'} if state["restored"] else {}
            return self.answer(200, audio, ETag="1", x_amz_storage_class=objects[key], **restore)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, value in {
            **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "test"),
            **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull),
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}",
        }.items():
            monkeypatch.setenv(name, value)
        yield state
        server.shutdown()


def test_an_archived_object_is_named_and_not_fetched_again_until_it_is_restored(bucket, model, tmp_path):
    def run():
        status, messages = finish(
            start("score", "s3://cold-test/calls", "--model", model, "--customer", "left", cwd=tmp_path)
        )
        return status, "is archived in cold storage" in messages and "credentials" not in messages, bucket["asked"]

    assert run() == run() == (1, True, 1)
    bucket["restored"] = True
    assert run() == (0, False, 1)
