"""Recordings in a real S3 server, SeaweedFS, on loopback."""

import json
import os
import shutil
from functools import partial
from urllib.request import urlopen

import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.audio.synthetic import encode
from tests.batch.runs import finish, free_ports, serving, start, wait_until

s3fs = pytest.importorskip("s3fs", reason="needs the s3 extra")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS's program, weed")]
KEY, SECRET = "test-key", "test-secret"
PLACES = ["file", "url"]


def _answers(url):
    try:
        return urlopen(url, timeout=30).close() is None
    except OSError:
        return False


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaweed")
    user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = {
        **ports,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "s3.port.iceberg": 0,
        "dir": folder,
        "s3.config": folder / "s3.json",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 40,
        "master.peers": "none",
        "filer.localSocket": "filer.sock",
        "s3.localSocket": "s3.sock",
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    environment = {
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull),
    }

    words = [f"-{name}={value}" for name, value in options.items()]
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in environment.items():
            patch.setenv(name, value)
        with serving("weed", "server", "-s3", *words, log=folder / "log", cwd=folder):
            wait_until(lambda: _answers(f"{endpoint}/status"))
            system = s3fs.S3FileSystem(key=KEY, secret=SECRET, endpoint_url=endpoint, use_listings_cache=False)
            system.mkdir("archive")
            yield system


@pytest.fixture
def upload(s3, tmp_path):
    def put(folder):
        for path in folder.rglob("*.*"):
            s3.pipe_file(f"archive/{tmp_path.name}/{path.relative_to(folder).as_posix()}", path.read_bytes())
        return f"s3://archive/{tmp_path.name}"

    return put


def test_a_bucket_scores_as_a_folder_does_and_reruns_alike(s3, upload, few, model, tmp_path, measured):
    samples, _ = soundfile.read(few / "call-03.wav", dtype="float32")
    (few / "ü #1?").mkdir()
    encode(few / "ü #1?/a b.mp3", *samples.T)
    (few / "call-01.txt").write_text("3.6\t5.4\tHello\n")
    (few / "broken.wav").write_text("no audio")
    (few / "._call-01.wav").write_text("hidden")
    url, score = upload(few), partial(turnjudge.score, model=model, customer="left", jobs=1)
    local, remote = score(few, output=tmp_path / "local"), score(url + "/", output=tmp_path / "remote")
    assert (tmp_path / "local/calls.csv").read_bytes() == (tmp_path / "remote/calls.csv").read_bytes()
    pd.testing.assert_frame_equal(local.turns.drop(columns="file"), remote.turns.drop(columns=PLACES))
    assert remote.turns["url"][0] == f"{url}/call-01.wav" and "Hello" in remote.turns["text"].tolist()
    assert remote.problems["problem"][0].startswith(f"{url}/broken.wav: cannot be read as audio")
    copies = [sorted(path.read_bytes() for path in (tmp_path / kind).rglob("*.flac")) for kind in ("local", "remote")]
    assert len(copies[0]) == 4 and copies[0] == copies[1]
    measured()
    s3.pipe_file(f"{url}/call-02.wav", (few / "call-03.wav").read_bytes())
    s3.rm_file(f"{url}/broken.wav")
    assert score(url, output=tmp_path / "remote").problems.empty and measured() == ["call-02"]
    assert score(f"{url}/call-01.wav").turns["text"].dropna().tolist() == ["Hello"]


def test_turn_tables_in_the_bucket_and_from_an_earlier_run(s3, upload, few, tmp_path):
    (few / "turns.csv").write_text("file,start,end,note\ncall-01.wav,3.6,5.4,a\ncall-02.wav,3,5,b\ngone.wav,1,2,c\n")
    url, extract = upload(few), partial(turnjudge.extract, customer="left", jobs=1)
    local, remote = extract(few), extract(url, output=tmp_path / "out/t.csv")
    pd.testing.assert_frame_equal(local.drop(columns="file"), remote.drop(columns="file"))
    assert [problem["problem"] for problem in remote.attrs["problems"]] == [
        f"{url}/gone.wav: no such file or folder. Check the URL."
    ]
    assert extract(url, turns=tmp_path / "out/t.csv")["pitch_mean"].equals(local["pitch_mean"])
    s3.pipe_file(f"{url}/turns.csv", b"file,start,end\ncall-01.wav,5,3\n")
    with pytest.raises(turnjudge.TurnjudgeError, match=rf"^{url}/turns\.csv"):
        extract(url)


def test_wrong_urls_and_credentials(s3, upload, few, tmp_path):
    url = upload(few)
    for wrong in (f"{url}/nothing", "s3://no-such-bucket"):
        with pytest.raises(turnjudge.TurnjudgeError, match=f"{wrong}: no such file or folder"):
            turnjudge.extract(wrong)
    status, messages = finish(start("extract", url, cwd=tmp_path, env={**os.environ, "AWS_SECRET_ACCESS_KEY": "wrong"}))
    assert status == 2 and "Check the connection and credentials" in messages
