"""Whisper as a speech recogniser, run by CTranslate2 on windows of any length up to 30 s."""

import hashlib
import json
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from turnjudge.choices import DEFAULT_RECOGNISER
from turnjudge.errors import TurnjudgeError, log
from turnjudge.pretrained.conversion import SOURCES, convert
from turnjudge.pretrained.hub import CONFIG, TOKENIZER, UnusableModel, locate, require_extra, stamps_of
from turnjudge.pretrained.runtime import once_a_process, runtime
from turnjudge.pretrained.whisper import STRIDE, log_mel
from turnjudge.schema.cue import UNSPACED

LONGEST_WINDOW = 3000  # spectra
_CONVERTED = "model.bin"
_CURE = (
    f"With a network, {DEFAULT_RECOGNISER} is fetched once. Without one, give --recogniser a folder with a Whisper "
    f"model's {', '.join(SOURCES)}."
)
_LANGUAGE = re.compile(r"<\|([a-z]{2,3})\|>")
_ENDS_UNSPACED = re.compile(rf"[{UNSPACED}\u3000-\u303f\uff01-\uff65]$")
_PROVEN_WIDTHS = (512, 768)  # whisper-base and -small. On less than 30 s, -tiny starts over; the others are untried.
_SPECTRA_A_TOKEN, _MOST_TOKENS = 8, 220  # beyond which a window is cut off, as it mostly loops


class Word(NamedTuple):
    text: str  # with its punctuation, and the space before it
    start: int  # spectra into its window
    end: int
    probability: float


class Heard(NamedTuple):
    words: list[Word]
    no_speech: float  # the probability that the window holds none
    is_cut_off: bool


def prepared(name: str) -> Path:
    """The folder that CTranslate2 loads. A model is fetched and converted if that was not done before."""
    require_extra("Transcripts", "tokenizers", "ctranslate2")
    if Path(name).is_absolute() and Path(name, _CONVERTED).is_file():
        return Path(name)
    from huggingface_hub import constants

    files = {file: locate(name, file, _CURE) for file in SOURCES}
    source = [*(str(file.resolve()) for file in files.values()), *stamps_of(name)]
    folder = Path(constants.HF_ASSETS_CACHE, "turnjudge", hashlib.sha256(ascii(source).encode()).hexdigest()[:16])
    if not folder.is_dir():
        log.info("Converting %s, once, into %s.", name, folder)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            scratch = TemporaryDirectory(dir=folder.parent)
        except OSError as error:
            raise UnusableModel(
                f"{folder}: cannot be written ({error}). Name another place in HF_ASSETS_CACHE."
            ) from None
        with scratch:
            try:
                (whole := Path(scratch.name, "model")).mkdir()
                convert(files, whole)
                whole.rename(folder)
            except Exception as error:  # whatever a file that is no Whisper model's makes the libraries raise
                if not folder.is_dir():  # else another process was quicker
                    raise _unusable(name, error) from None
    return folder


def known_language(name: str, language: str) -> str:
    """Its code, or nothing for `auto`. This also checks the model, without loading its weights."""
    folder = prepared(name)
    try:
        added = [token["content"] for token in json.loads((folder / TOKENIZER).read_bytes())["added_tokens"]]
        is_english = not json.loads((folder / CONFIG).read_bytes())["lang_ids"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise _unusable(name, error) from None
    known = ["en"] if is_english else sorted(found[1] for token in added if (found := _LANGUAGE.fullmatch(token)))
    if (code := re.split("[-_]", language.strip().lower())[0]) not in ("", "auto", *known):
        raise TurnjudgeError(f"--language {language}: is no code that {name} knows. Give auto, or {', '.join(known)}.")
    return code.removeprefix("auto")


def _unusable(name: str, error: Exception) -> UnusableModel:
    return UnusableModel(f"{name}: cannot be used as a recogniser ({type(error).__name__}: {error}). {_CURE}")


class Recogniser:
    """A window is the mel power of some speech: (spectra, `bands`)."""

    def __init__(self, name: str) -> None:
        folder = prepared(name)
        ctranslate2 = runtime()
        from tokenizers import Tokenizer

        self._view = ctranslate2.StorageView.from_array
        device = "cuda" if ctranslate2.get_cuda_device_count() else "cpu"
        try:
            self._model = ctranslate2.models.Whisper(str(folder), device, compute_type="int8", intra_threads=1)
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
            self.bands: int = self._model.n_mels
            states = self.encode([np.ones((2 * STRIDE, self.bands), np.float32)])  # a GPU's libraries load only now
        except Exception as error:
            if device == "cpu":
                raise _unusable(name, error) from None
            raise UnusableModel(
                f"{name}: does not run on the GPU ({error}). To use the CPU, set CUDA_VISIBLE_DEVICES to nothing."
            ) from None
        self.takes_short_windows = states.shape[-1] in _PROVEN_WIDTHS
        self._end_of_text = self._tokenizer.token_to_id("<|endoftext|>")

    def encode(self, windows: Sequence[np.ndarray]) -> np.ndarray:
        """(windows, positions, width). Each ends in silence, whose state fills it up to the longest."""
        spectra = (np.ascontiguousarray(log_mel(window).T[None]) for window in windows)
        states = [np.array(self._model.encode(self._view(own), to_cpu=True), np.float32)[0] for own in spectra]
        longest = max(map(len, states))
        return np.stack([np.pad(own, ((0, longest - len(own)), (0, 0)), "edge") for own in states])

    def language(self, states: np.ndarray) -> str:
        """The likeliest for all the windows together."""
        if not self._model.is_multilingual:
            return "en"
        windows = [dict(own) for own in self._model.detect_language(self._view(states))]
        return max(windows[0], key=lambda token: sum(own[token] for own in windows))[2:-2]

    def decode(self, states: np.ndarray, lengths: Sequence[int], language: str) -> list[Heard]:
        """`lengths` are the windows' spectra that hold speech."""
        task = [f"<|{language}|>", "<|transcribe|>"] if self._model.is_multilingual else []
        *start, untimed = map(self._tokenizer.token_to_id, ["<|startoftranscript|>", *task, "<|notimestamps|>"])
        view, most = self._view(states), min(states.shape[1] * STRIDE // _SPECTRA_A_TOKEN, _MOST_TOKENS)
        prompts = [[*start, untimed]] * len(states)
        # CTranslate2 generates half of `max_length`, as the other half is Whisper's room for a prompt.
        results = self._model.generate(view, prompts, beam_size=1, max_length=2 * most, return_no_speech_prob=True)
        heard = []
        for at, result in enumerate(results):
            tokens = [token for token in result.sequences_ids[0] if token < self._end_of_text]
            words = self._words(states[at : at + 1], start, tokens, lengths[at]) if tokens else []
            heard.append(Heard(words, result.no_speech_prob, len(tokens) >= most))
        return heard

    def _words(self, state: np.ndarray, start: list, tokens: list[int], length: int) -> list[Word]:
        """One window is aligned at a time, as that holds every token's probabilities over the whole vocabulary."""
        (aligned,) = self._model.align(self._view(state), start, [tokens], length)
        path, probabilities = np.array(aligned.alignments), aligned.text_token_probs  # tokens with positions, rising
        decode = self._tokenizer.decode
        times = STRIDE * path[np.searchsorted(path[:, 0], np.arange(len(tokens) + 1)).clip(max=len(path) - 1), 1]
        pieces = [decode([token]) for token in tokens]
        is_spoken = [any(character.isalnum() or character == "\ufffd" for character in piece) for piece in pieces]
        firsts = [0]
        for at in range(1, len(tokens)):
            # Whisper writes a number as one word even if it was read out over several turns.
            is_next_group = pieces[at][:1].isdigit() and pieces[at - 1][-1:] in tuple("0123456789,-")
            if (
                is_next_group
                or pieces[at].startswith(" ")
                or (is_spoken[at] and _ENDS_UNSPACED.search(decode(tokens[firsts[-1] : at])))
            ):
                firsts.append(at)
        words = []
        for first, after in pairwise([*firsts, len(tokens)]):
            spoken = [at for at in range(first, after) if is_spoken[at]] or [first]  # punctuation lies in the pauses
            probability = float(np.mean([probabilities[at] for at in spoken]))
            words.append(Word(decode(tokens[first:after]), times[spoken[0]], times[spoken[-1] + 1], probability))
        return words


open_recogniser = once_a_process(Recogniser)
