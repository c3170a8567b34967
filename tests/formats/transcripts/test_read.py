"""Transcripts give their cues in seconds, or a message."""

import pytest

from tests.formats.transcripts.samples import SAMPLES
from tests.fuzzing import accepted_share, mangled
from turnjudge.errors import TurnjudgeError
from turnjudge.formats.transcripts.read import cues_of, read_transcript
from turnjudge.schema.cue import joined

# Each file's first cue, and how many speakers and channels it has.
REAL = {
    "assemblyai/utterances.json": ((0.17, 0.718, "Yeah.", "A"), 1, 1),
    "assemblyai/words_only.json": ((0.17, 0.718, "Yeah.", "A"), 1, 1),
    "audformat/segmented.csv": ((1.317198, 4.059882), 1, 1),
    "aws/call_analytics.json": ((0.04, 5.05), 2, 1),
    "aws/transcribe_channels.json": ((0.49, 0.7, "She", "", "ch_1"), 1, 2),
    "aws/transcribe_speakers.json": ((0.49, 0.7, "She", "spk_0"), 3, 1),
    "deepgram/speakers.json": ((3.04, 3.54, "And,", "0"), 3, 1),
    "deepgram/speakers_no_utterances.json": ((3.04, 3.54, "And,", "0"), 3, 1),
    "deepgram/utterances.json": ((0.08, 0.32, "Yeah.", ""), 1, 1),
    "subtitles/captions_with_bom.vtt": ((0.5, 7.0, "Caption text #1"), 1, 1),
    "subtitles/cue_tags.vtt": ((16.5, 18.5, "When the moon hits your eye"), 1, 1),
    "subtitles/sample.srt": ((0.5, 7.0, "Caption text #1"), 1, 1),
    "subtitles/sample.vtt": ((0.5, 7.0, "Caption text #1"), 1, 1),
    "textgrid/elan_export.TextGrid": ((0.064691, 0.08439, "B"), 1, 1),
    "textgrid/long.TextGrid": ((0.31542, 0.67555, "mary"), 1, 1),
    "textgrid/short_with_newlines.TextGrid": ((0.064691, 1.117148, "BOBBY RIPPED THE LEDGER"), 1, 1),
    "whisper/whisper_timestamped.json": ((0.12, 0.38, "Yeah,"), 1, 1),
}


def read(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_transcript(folder / name)


@pytest.mark.parametrize("name", REAL)
def test_real_files(shared, name):
    cues, (first, speakers, channels) = read_transcript(shared / "formats" / name), REAL[name]
    assert cues[0][: len(first)] == first
    assert (len({cue.speaker for cue in cues}), len({cue.channel for cue in cues})) == (speakers, channels)


def test_one_rttm_for_many_recordings(shared):
    cues = read_transcript(path := shared / "formats/rttm/multi_file.rttm")
    own = cues_of(cues, "trn00", path)
    assert (len(cues), len(own), own[0][:4]) == (77, 14, (3.168, 3.968, "", "MÉO069"))
    with pytest.raises(TurnjudgeError, match="but not other"):
        cues_of(cues, "other", path)


@pytest.mark.parametrize("name", ["a.TextGrid", "a.srt", "a.stm", "a.txt"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_as_windows_saves_them(tmp_path, name, encoding):
    assert read(tmp_path, name, SAMPLES[name].replace("\n", "\r\n"), encoding) == read(tmp_path, name, SAMPLES[name])


@pytest.mark.filterwarnings("error")
def test_padding_with_nul_bytes(tmp_path):
    assert len(read(tmp_path, "a.TextGrid", SAMPLES["a.TextGrid"] + "\0\0")) == 2


def test_whispers_tsv_is_in_milliseconds(tmp_path):
    assert read(tmp_path, "a.tsv", "start\tend\ttext\n500\t1500\tHi\n")[0][:3] == (0.5, 1.5, "Hi")


@pytest.mark.parametrize(
    ("tier", "speaker", "text"), [("Ann", "Ann", "Bob"), ("words", "", "Bob"), ("Speaker", "Bob", "")]
)
def test_textgrid_of_one_tier(tmp_path, tier, speaker, text):
    grid = f'File type = "ooTextFile"\n"TextGrid"\n0 1 <exists> 1 "IntervalTier" "{tier}" 0 1 1 0 1 "Bob"'
    assert read(tmp_path, "a.TextGrid", grid)[0][2:4] == (text, speaker)


def test_labels_that_are_names(tmp_path):
    assert [cue[2:4] for cue in read(tmp_path, "a.txt", "0\t1\tagent\n1\t2\tcaller\n")] == [
        ("", "agent"),
        ("", "caller"),
    ]


def test_a_colon_in_a_caption_names_nobody(tmp_path):
    text = "1\n00:00:01,000 --> 00:00:02,000\nListen: no\n\n2\n00:00:03,000 --> 00:00:04,000\n[music] yes\n"
    assert [cue[2:4] for cue in read(tmp_path, "a.srt", text)] == [("Listen: no", ""), ("[music] yes", "")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Call her back"),
        ("a.txt", ""),
        ("a.json", '{"sid": "RE1"}'),
        ("a.json", "[]"),
        ("a.csv", "a,b\n1,2\n"),
    ],
)
def test_other_files_are_no_transcripts(tmp_path, name, text):
    assert read(tmp_path, name, text) is None


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"segments": [', "line 1"),
        ("a.json", "[" * 100_000, "JSON"),
        ("a.json", '{"segments": [{"start": 1}]}', "an entry has no usable start and end"),
        ("a.json", '{"segments": [{"start": NaN, "end": 1}]}', "entry 1 runs from nan"),
        ("a.rttm", "SPEAKER a 1 x 1 <NA> <NA> s <NA>", "line 1 has 'x'"),
        ("a.rttm", "\nSPEAKER a 1 0", "line 2"),
        ("a.stm", "a 1 s 2 1 hi", "from 2 to 1 s"),
        ("a.txt", "0\t1\ta\nb", "line 2"),
        ("a.vtt", "00:01.000 --> 00:02.000\nHi", "WEBVTT"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 2\nHi", "line 3 has no well-formed times"),
        ("a.srt", "Hi", "no line of times"),
        ("a.TextGrid", SAMPLES["a.TextGrid"][:-30], "TextGrid"),
        ("a.TextGrid", "Hi", "does not begin"),
    ],
    ids=lambda value: value[:12],
)
def test_broken_transcript_names_the_place(tmp_path, name, text, message):
    with pytest.raises(TurnjudgeError, match=f"{name}: .*{message}"):
        read(tmp_path, name, text)


def test_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("turnjudge.formats.transcripts.read.LARGEST_TRANSCRIPT_BYTES", 10)
    with pytest.raises(TurnjudgeError, match="larger than the limit"):
        read(tmp_path, "a.stm", SAMPLES["a.stm"])


PIECES = [*'"<>[]{}:,.-\t\n\0 0é', "", "null", "nan", "<NA>", "-->", "\\ud800", "9" * 400]


def test_mangled_transcript_gives_sound_cues_or_a_message(tmp_path):
    def attempt(rng):
        name = rng.choice(list(SAMPLES))
        if not (cues := read(tmp_path, name, mangled(SAMPLES[name], PIECES, rng))):
            raise TurnjudgeError("it is no transcript")
        assert all(0 <= cue.start <= cue.end and "\n" not in cue.text.encode().decode() for cue in cues)

    assert 0.2 < accepted_share(attempt, 200) < 0.9


def captions(*texts):
    return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n\n" for n, text in enumerate(texts, 1))


@pytest.mark.parametrize(
    ("mark", "name"),
    [
        ("Rivera, Sam: ", "Rivera, Sam"),
        ("Dr. Sam de la Rivera (Acme): ", "Dr. Sam de la Rivera (Acme)"),
        ("+1 555 0100: ", "+1 555 0100"),
        (">> SAM: ", "SAM"),
        ("(speaker 1) ", "speaker 1"),
        ("(speaker ?) ", ""),
    ],
)
def test_speakers_names_in_captions(tmp_path, mark, name):
    cues = read(tmp_path, "a.srt", captions("Caller: hi", f"{mark}yes", "Caller: well, it is this: no", f"{mark}ok"))
    assert [cue[2:4] for cue in cues] == [
        ("hi", "Caller"),
        ("yes", name),
        ("well, it is this: no", "Caller"),
        ("ok", name),
    ]


def test_one_caption_with_both_parties(tmp_path):
    cues = read(tmp_path, "a.srt", captions("- Agent: Hello\nthere\n- Customer: Hi"))
    assert [cue[2:4] for cue in cues] == [("Hello there", "Agent"), ("Hi", "Customer")]


@pytest.mark.parametrize(("times", "start"), [("0:0:2.40 --> 0:0:14.250", 2.04), ("00:00:02.40 --> 00:00:14.25", 2.4)])
def test_teams_does_not_pad_its_milliseconds(tmp_path, times, start):
    assert read(tmp_path, "a.vtt", f"WEBVTT\n\n{times}\nhi\n")[0].start == start


def test_whisper_cpp(tmp_path):
    text = '{"transcription": [{"offsets": {"from": 460, "to": 1520}, "text": " hello", "speaker": "1"}]}'
    assert read(tmp_path, "a.json", text)[0][:4] == (0.46, 1.52, "hello", "1")


def test_words_without_times_reach_to_the_end_of_their_segment(tmp_path):
    words = '[{"word": "a", "start": 1, "end": 2}, {"word": "4471"}, {"word": "2020"}]'
    cues = read(tmp_path, "a.json", f'{{"segments": [{{"start": 1, "end": 5, "words": {words}}}]}}')
    assert [cue[:3] for cue in cues] == [(1, 2, "a"), (2, 5, "4471 2020")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", captions("a", "b", "c").replace("02,000 -->", "02,000 ->")),
        ("a.srt", captions("a", "b", "c").replace("02,900", "soon")),
        ("a.stm", "r 1 s 1 2 a\nr 1 s x 3 b\nr 1 s 3 4 c\n"),
        ("a.txt", "1\t2\ta\nb\n3\t4\tc\n"),
        ("a.json", '{"segments": [{"start": 1, "end": 2, "text": "a"}, {}, {"start": 3, "end": 4, "text": "c"}]}'),
    ],
    ids=lambda value: value[:8],
)
def test_one_bad_cue_costs_only_itself(tmp_path, caplog, name, text):
    assert [cue.text for cue in read(tmp_path, name, text)] == ["a", "c"] and "1 of its cues" in caplog.text


def test_a_word_that_ends_before_it_starts_keeps_its_text(tmp_path, caplog):
    cues = read(tmp_path, "a.stm", "r 1 s 1 2 a\nr 1 s 2.5 2.2 b\nr 1 s 3 4 c\n")
    assert cues[1][:3] == (2.5, 2.5, "b") and "from 2.5 to 2.2 s" in caplog.text


def test_scripts_without_spaces_are_joined_without():
    assert joined(["部", "屋", "を", "OK", "", "です", "。", "네", "네"]) == "部屋を OK です。 네 네"
