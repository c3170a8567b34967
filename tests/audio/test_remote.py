"""Remote files are listed and decoded as local ones are. `file://` takes the way of a URL without a server."""

import numpy as np
import pytest

from tests.audio.synthetic import buzz, encode, save
from turnjudge.audio.decode import decode
from turnjudge.audio.discover import list_files
from turnjudge.audio.remote import is_gone, stamp_of
from turnjudge.errors import TurnjudgeError
from turnjudge.schema.location import Url, as_file

pytest.importorskip("fsspec", reason="needs the s3 extra")
SOUND = buzz([(0, 1)], 1)


def samples(file):
    with decode(file) as stream:
        return np.concatenate(list(stream.blocks))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a::b.ogg", "a [1].m4a", "a.ulaw"])
def test_the_same_samples(tmp_path, name):
    options = {"format": "RAW", "subtype": "ULAW"} if name.endswith("ulaw") else {}
    path = (encode if name.endswith("m4a") else save)(tmp_path / name, SOUND, **options)
    assert np.array_equal(samples(as_file(f"file://{path}")), samples(path))


def test_a_truncated_file_is_named_by_its_url(tmp_path):
    path = save(tmp_path / "a.wav", SOUND)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(TurnjudgeError, match=f"^file://{path}: is truncated"):
        samples(as_file(f"file://{path}"))


def test_the_same_listing(tmp_path):
    for name in ("a.wav", "jan/b.wav", "jan/b.json", ".trash/c.wav", "jan/._b.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    local, remote = list_files(tmp_path), list_files(as_file(f"file://{tmp_path}/"))
    assert remote.recordings == {call: Url(f"file://{path}") for call, path in local.recordings.items()}
    assert (remote.others, remote.hidden) == (local.others, local.hidden) == ({"jan/b.json": "jan/b.json"}, 1)
    file = remote.recordings["a"]
    assert stamp_of(file) == remote.stamps[file] and not is_gone(file)
    (tmp_path / "a.wav").unlink()
    assert stamp_of(file) == "" and is_gone(file)


@pytest.mark.parametrize("url", ["sftp://ann:hunter2@127.0.0.1/calls", "https://127.0.0.1/a.wav?token=hunter2"])
def test_secrets_stay_out_of_the_results(url):
    with pytest.raises(TurnjudgeError, match="password or a query") as refusal:
        as_file(url)
    assert "hunter2" not in str(refusal.value)


def test_an_unknown_scheme():
    with pytest.raises(TurnjudgeError, match=r"nowhere://calls: .*Check the URL"):
        list_files(as_file("nowhere://calls"))
