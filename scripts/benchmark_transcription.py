"""The figures of docs/transcription.md.

python -m venv tools && tools/bin/pip install faster-whisper piper-tts jiwer whisper-normalizer soundfile soxr
python scripts/benchmark_transcription.py --tools tools/bin/python [speed] [memory] [chats] [roles]

The tools need an environment of their own, as faster-whisper wants an older `tokenizers`.
"""

import argparse
import json
import os
import resource
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import numpy as np
import pandas as pd
import soundfile
import soxr
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import turnjudge
from turnjudge.acoustics.measure import Settings
from turnjudge.audio.recording import Recordings
from turnjudge.batch.task import measure_call
from turnjudge.choices import DEFAULT_RECOGNISER
from turnjudge.corpus.locate import locate_turns
from turnjudge.pretrained.recogniser import prepared
from turnjudge.schema.call import Call, Turn
from turnjudge.schema.masking import masked_table
from turnjudge.schema.wording import Wording
from turnjudge.threads import ONE_THREAD
from turnjudge.transcription.roles import is_swapped
from turnjudge.transcription.turns import transcribed

CHATS, CHAT_TURNS, LONGEST = 40, 14, {"customer": 25, "agent": 12}  # the last in words
ROLES = ("customer", "agent")


def tool(options: argparse.Namespace, name: str, *arguments: object) -> Any:
    command = [options.tools, Path(__file__).with_name("transcription_tools.py"), name]
    settings: Any = {"stdout": subprocess.PIPE, "text": True, "check": True, "env": os.environ | ONE_THREAD}
    return json.loads(subprocess.run(command, input=json.dumps(arguments), **settings).stdout)


def spoken_chats(options: argparse.Namespace) -> pd.DataFrame:
    """Every second chat of MAIA, cut short and spoken. Its placeholders for names are left out."""
    table, folder = options.scratch / "chats.csv", options.scratch / "chats"
    if not table.exists():
        folder.mkdir(parents=True, exist_ok=True)
        rows = pd.read_csv(options.shared / "corpora/maia.csv.gz")
        words = rows["text"].str.replace(r"#\w+#", " ", regex=True).str.split()
        rows["text"] = [" ".join(own[: LONGEST[role]]) for own, role in zip(words, rows["role"], strict=True)]
        rows = rows[rows["call"].isin(rows["call"].unique()[::2][:CHATS]) & rows["text"].str.contains("[A-Za-z]")]
        rows = rows.groupby("call").head(CHAT_TURNS)
        calls = rows.groupby("call", sort=False)[["role", "text"]]
        rows[["start", "end"]] = tool(
            options, "speak", {f"{folder}/{id}.wav": own.values.tolist() for id, own in calls}
        )
        rows.to_csv(table, index=False)
    return pd.read_csv(table)


def chats(options: argparse.Namespace) -> None:
    """A found turn counts for the spoken turn that holds its middle, which takes the mean of those by their length."""
    rows, asked = spoken_chats(options), {"model": "starter-neural", "jobs": 1}
    folder, output = options.scratch / "chats", options.scratch / "chats-scores"
    rows["as text"] = turnjudge.score(rows[["call", "role", "text"]], **asked).turns["p_dissatisfied"]
    found = turnjudge.score(
        folder, customer="left", transcribe=True, recogniser=options.recogniser, output=output, audio_mb=0, **asked
    ).turns
    found = found.assign(middle=(found["start"] + found["end"]) / 2, length=found["end"] - found["start"])
    spoken = rows[["call", "role", "start"]].reset_index(names="row").sort_values("start")
    found = pd.merge_asof(found.sort_values("middle"), spoken, left_on="middle", right_on="start", by=["call", "role"])
    judged = found.dropna(subset="p_dissatisfied")
    weighted = (judged["p_dissatisfied"] * judged["length"]).groupby(judged["row"]).sum()
    rows["from audio"] = weighted / judged.groupby("row")["length"].sum()
    heard = found.dropna(subset="text").groupby("row")["text"].agg(" ".join).reindex(rows.index, fill_value="")
    labelled = rows.dropna(subset="label")
    print(f"{len(labelled)} labelled turns, of which {labelled['from audio'].isna().sum()} have no score from audio.")
    print(f"Word error rate, turn by turn: {tool(options, 'error_rate', rows['text'].tolist(), heard.tolist()):.3f}")
    for name in ("as text", "from audio"):
        print(f"AUC {name}: {roc_auc_score(labelled['label'] == 'dissatisfied', labelled[name].fillna(0)):.3f}")


def _transcribed(file: Path, recogniser: str, language: str = "en") -> tuple[float, list[Turn]]:
    """CPU seconds of finding and transcribing the turns, as the peer's time has its detector too."""
    with closing(Recordings(Settings().rate)) as recordings, threadpool_limits(1):
        recordings.get(file)
        began = time.process_time()
        turns = locate_turns(Call(file.stem, file, "left"), recordings)
        turns = transcribed(turns, Wording(recogniser, language), recordings)
        return time.process_time() - began, turns


def speed(options: argparse.Namespace) -> None:
    files = sorted((options.shared / "calls/spokenwoz").glob("*.flac"))
    words = pd.read_csv(options.shared / "calls/spokenwoz-words.csv", keep_default_na=False)
    said = words.groupby(["call", "role"])["word"].agg(" ".join)
    references = [said[file.stem, role] for file in files for role in ROLES]
    _transcribed(options.shared / "calls/spokenwoz/SNG0072.flac", options.recogniser)  # loads kernels and weights
    for _ in range(options.rounds):
        seconds, calls = zip(*(_transcribed(file, options.recogniser) for file in files), strict=True)
        texts = [" ".join(turn.text for turn in turns if turn.role == role) for turns in calls for role in ROLES]
        speech = sum(turn.end - turn.start for turns in calls for turn in turns)
        theirs = tool(options, "peer", str(prepared(DEFAULT_RECOGNISER)), list(map(str, files)))
        for name, (spent, own) in {"turnjudge": (sum(seconds), texts), "faster-whisper": theirs}.items():
            errors = tool(options, "error_rate", references, own)
            print(f"{name:16}{spent:6.1f} s{speech / spent:5.0f} times real time, word error rate {errors:.3f}")
        print(f"{theirs[0] / sum(seconds):.2f} times as fast on {speech:.0f} s of speech")


def _peak(file: Path, recogniser: str) -> tuple[int, float]:
    with threadpool_limits(1):
        result = measure_call(Call("hour", file, "left", wording=Wording(recogniser)), Settings(features="extended"))
    return sum(bool(turn.text) for turn in result.turns), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory(options: argparse.Namespace) -> None:
    """Of a worker's task on a long call, made of the SpokenWOZ calls over and over at changing speeds."""
    calls = np.concatenate([soundfile.read(file)[0] for file in (options.shared / "calls/spokenwoz").glob("*.flac")])
    copies = [soxr.resample(calls, 8000, 8000 + 40 * number) for number in range(options.minutes // 5 + 1)]
    soundfile.write(file := options.scratch / "long.wav", np.concatenate(copies)[: options.minutes * 60 * 8000], 8000)
    prepared(options.recogniser)
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        turns, megabytes = pool.submit(_peak, file, options.recogniser).result()
    print(f"A call of {options.minutes} minutes: {turns} turns with words, and a peak of {megabytes:.0f} MB.")


def roles(options: argparse.Namespace) -> None:
    print(f"{'corpus':16}{'dialogues':>10}{'wrongly refused':>17}{'refused if swapped':>20}")
    for corpus in ("frames", "uss-mwoz", "uss-sgd", "maia", "maia-portuguese", "convai", "conture"):
        rows = masked_table(pd.read_csv(options.shared / f"corpora/{corpus}.csv.gz").dropna(subset="text"))
        sides = [[own["text"][own["role"] == role].tolist() for role in ROLES] for _, own in rows.groupby("call")]
        wrong, right = (sum(is_swapped(*own[::step]) for own in sides) for step in (1, -1))
        print(f"{corpus:16}{len(sides):10}{wrong:17}{right / len(sides):20.0%}")


def main() -> None:
    parts = {part.__name__: part for part in (speed, memory, chats, roles)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--tools", default="tools/bin/python")
    parser.add_argument("--recogniser", default=DEFAULT_RECOGNISER)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--scratch", type=Path, default=Path(gettempdir(), "turnjudge-transcription"))
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
