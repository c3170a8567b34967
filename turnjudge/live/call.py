"""`LiveCall`: judging a call while it runs."""

import os
from collections import deque
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from turnjudge.acoustics.measure import Settings, measure_turn
from turnjudge.arguments import typed
from turnjudge.audio.bandwidth import WIDE_RATE, sounds_narrow
from turnjudge.compiled import stop_interpreting
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evidence.registry import SOURCES
from turnjudge.hmm.sequences import PARTIES
from turnjudge.hmm.speaker_hmm import Sequences, SpeakerHMM
from turnjudge.limits import HIGHEST_RATE, LOWEST_RATE
from turnjudge.live.dialogue import EARLY_WORDS, LONGEST_TEXT, Dialogue
from turnjudge.live.events import Alarm, Event
from turnjudge.live.finder import TurnFinder
from turnjudge.live.side import REMEMBERED
from turnjudge.live.steps import Steps
from turnjudge.live.tape import Clip
from turnjudge.model.explain import explain
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model
from turnjudge.pretrained.sentences import embed
from turnjudge.report.tables import DECIMALS
from turnjudge.schema.features import is_acoustic
from turnjudge.turns.spans import Span
from turnjudge.turns.voice_activity import voice_detector

_WAIT_FOR_WORDS = 3.0  # seconds after a turn's end, before it may raise an alert without them
_LONGEST_MUTE = 20.0  # seconds
_LOUDEST = 100.0  # times full scale; floats beyond it are integers that were not scaled


class LiveCall:
    """Judges one call's turns as they come, as `score --causal` would.

    `model` is a model, its path, "starter" or "starter-neural". Load it once for many calls. `rate` is that of the
    samples to come, and `alert_threshold` overrides the model's. Each method returns the events that it caused.
    """

    @typed
    def __init__(
        self: "LiveCall",
        model: Model | str | os.PathLike[str],
        rate: int = 8000,
        *,
        alert_threshold: float | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else load_model(model)
        self.name = "A live call"  # in messages
        _check(self.model, rate, alert_threshold)
        self._settings = Settings(
            self.model.band or "telephone", self.model.feature_set or "paper", encoder=self.model.encoder
        )
        self._steps, self._finder = Steps(int(rate), self._settings.rate), TurnFinder(self._settings.rate)
        self._dialogue = Dialogue(self._settings.names if self.model.feature_set else ())
        self._alarm = Alarm(self.model.alert.threshold if alert_threshold is None else alert_threshold)
        self._unsettled: Event | None = None  # the latest turn, until the alarm has had it
        self._early_words: deque[tuple[str, str]] = deque(maxlen=REMEMBERED)  # of speech that is not over yet
        self._is_wide = self._gives_words = self._is_closed = False
        _load(self._settings, *self.model.sources)

    @property
    def seconds(self) -> float:
        """The length of the audio so far."""
        return self._steps.seconds

    def feed(
        self, customer: "ArrayLike | bytes | None" = None, agent: "ArrayLike | bytes | None" = None
    ) -> list[Event]:
        """The next samples of either side or of both: floats from -1 to 1, or 16-bit integers or their bytes."""
        self._require_open()
        chunks = [_samples("customer", customer), _samples("agent", agent)]
        events: list[Event] = []
        if chunks[0] is not None or chunks[1] is not None:
            for block in self._steps.add(chunks):
                events += self._hear(block)
        return events

    @typed
    def say(self: "LiveCall", role: str, text: str | None = "", act: str | None = None) -> list[Event]:
        """An utterance's words or act: the agent's as it begins, and the customer's as soon as they are recognised."""
        self._require_open()
        if role not in PARTIES:
            raise TurnjudgeError(f"role is {role!r}. It must be customer or agent.")
        text, act = (text or "").strip(), (act or "").strip()
        if len(text) + len(act) > LONGEST_TEXT:
            raise TurnjudgeError(f"The {role}'s words are over the limit of {LONGEST_TEXT:,} characters. Split them.")
        if not text and not act:
            return []
        if role == "agent":
            self._dialogue.agent_said(self.seconds, text, act)
            return self._settle_if_over()
        self._gives_words = True
        events = self._take(self._finder.search())
        latest = self._dialogue.latest
        is_overdue = not latest.has_words and self.seconds < latest.end + _WAIT_FOR_WORDS
        if self._finder.is_speaking and not is_overdue:
            self._early_words.append((text, act))
            return events
        self._dialogue.customer_said(round(self.seconds, 2), text, act)
        events += self._judge()
        return _latest_only(events) + self._settle_if_over()

    def close(self) -> list[Event]:
        """Ends the call, and judges a turn that it cut short."""
        if self._is_closed:
            return []
        self._is_closed = True
        events = [event for block in self._steps.rest() for event in self._hear(block)]
        events += self._take(self._finder.rest()) + self._settle()
        if not self._dialogue.turns and self.seconds > _LONGEST_MUTE:
            log.warning("%s: its %.0f s had no speech on the customer's side alone.", self.name, self.seconds)
        elif self._dialogue.turns:
            self._report_absent_evidence()
        return events

    def _report_absent_evidence(self) -> None:
        table = self._dialogue.table((), (), self.seconds).dropna(axis=1, how="all")
        for name, source in self.model.sources.items():
            if self.model.fusion.weights.sources[name] and not source.is_weak and not source.is_in(table):
                _warn_once(f"The model goes by {source.title}, and had to do without that in a live call.")

    def _require_open(self) -> None:
        if self._is_closed:
            raise TurnjudgeError("This call is closed. Make a new LiveCall for each call.")

    def _hear(self, block: np.ndarray) -> list[Event]:
        events: list[Event] = []
        for turns in self._finder.steps(block):
            events += self._take(turns) + self._settle_if_over()
        return events

    def _take(self, turns: list[Span]) -> list[Event]:
        """Judge what a search has found."""
        events = []
        for span in turns:
            self._dialogue.heard(span, self._features(span))
            if span == turns[-1] and not self._finder.is_speaking:
                while self._early_words:
                    self._dialogue.latest.add(*self._early_words.popleft())
            events += self._judge()
        if self._early_words and not self._finder.is_speaking:  # what sounded like speech was none
            while self._early_words:
                self._dialogue.customer_said(self._finder.now, *self._early_words.popleft())
            events += self._judge()
        return events

    def _features(self, turn: Span) -> np.ndarray:
        if not self.model.feature_set:
            return np.empty(0)
        samples = self._finder.customers_audio(turn)
        if self._settings.band == "wide" and not self._is_wide:
            if sounds_narrow(Clip(samples, WIDE_RATE)):
                _warn_once(
                    "A live turn is too narrow for the wide band. For telephone audio, train with --band telephone."
                )
                return np.full(len(self._settings.names), np.nan)
            self._is_wide = True
        return measure_turn(samples, self._settings)[0]

    def _judge(self) -> list[Event]:
        """The latest turn's event, after any alert of the turn before."""
        turn, finder = self._dialogue.latest, self._finder
        events = self._settle() if self._unsettled and self._unsettled.turn != turn.number else []
        observed = self.model.observe(self._dialogue.table(finder.agents_turns, finder.waits, self.seconds), True)
        judged = self.model.judge(observed)
        event = Event("turn", turn.number, *((turn.start, turn.end) if self.seconds else (None, None)))
        if judged.has_evidence[-1]:
            event = replace(event, p_dissatisfied=round(float(judged.p[-1]), DECIMALS), judgment="satisfied")
            if judged.dissatisfied[-1]:
                only_last = replace(judged, dissatisfied=np.arange(len(judged.p)) == len(judged.p) - 1)
                event = replace(event, judgment="dissatisfied", evidence=explain(self.model, observed, only_last)[-1])
        self._unsettled = event
        return [*events, event]

    def _settle_if_over(self) -> list[Event]:
        """The threshold was set on whole turns with their words, so an alert waits for that."""
        if not self._unsettled:
            return []
        turn = self._dialogue.latest
        if self._gives_words and not turn.has_words and self._finder.now < turn.end + _WAIT_FOR_WORDS:
            return []
        if turn.features is None:  # its speech may be still to come
            is_over = not self.seconds or (self._finder.now > turn.end + EARLY_WORDS and self._finder.is_idle)
        else:
            is_over = not self._finder.may_go_on()
        return self._settle() if is_over or self._dialogue.is_answered else []

    def _settle(self) -> list[Event]:
        event, self._unsettled = self._unsettled, None
        return self._alarm.alerts(event) if event else []


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


@cache
def _load(settings: Settings, *sources: str) -> None:
    """The kernels, the detector and any encoders take seconds to load, which no caller should wait for in mid-call."""
    with voice_detector():
        measure_turn(np.arange(settings.rate, dtype=np.float32) * 200 / settings.rate % 1, settings)
    stop_interpreting()
    one = np.zeros(1, np.int64)
    SpeakerHMM.start(1, one).posteriors(Sequences(one, one, np.arange(2)), causal=True)
    if any(SOURCES[name].is_pretrained for name in sources):
        embed(["Hello"])


def _latest_only(events: list[Event]) -> list[Event]:
    """Without a judgment that the last one replaces at once."""
    return [event for event in events[:-1] if (event.kind, event.turn) != ("turn", events[-1].turn)] + events[-1:]


def _check(model: Model, rate: int, alert_threshold: float | None) -> None:
    if not (LOWEST_RATE <= rate <= HIGHEST_RATE and rate % 1 == 0):
        raise TurnjudgeError(f"rate is {rate!r}. Give whole samples a second, from {LOWEST_RATE} to {HIGHEST_RATE}.")
    if model.band == "wide" and rate < WIDE_RATE:
        raise TurnjudgeError(
            f"Audio at {rate} Hz is too narrow for this model's wide band. Train one with --band telephone."
        )
    if own := [name for name in model.features if not is_acoustic(name)]:
        raise TurnjudgeError(f"The model reads {own[0]}, which a live call does not have. Train one without it.")
    if alert_threshold is not None and not alert_threshold >= 0:
        raise TurnjudgeError(f"alert_threshold is {alert_threshold!r}. It must be 0 or more.")


def _samples(side: str, given: "ArrayLike | bytes | None") -> np.ndarray | None:
    """A copy as float32, or None if there are no samples."""
    if given is None:
        return None
    if isinstance(given, bytes | bytearray) or (isinstance(given, memoryview) and given.format == "B"):
        if len(given) % 2:
            raise TurnjudgeError(f"{side}: has an odd number of bytes. Give whole 16-bit samples.")
        given = np.frombuffer(given, "<i2")
    values = np.asarray(given)
    if values.ndim != 1:
        if values.ndim != 2 or 1 not in values.shape:
            raise TurnjudgeError(f"{side}: has the shape {values.shape}. Give one side's samples as a flat array.")
        values = values.ravel()
    if not len(values):
        return None
    if values.dtype.kind == "i" and values.itemsize == 2:
        return np.multiply(values, 2**-15, dtype=np.float32)
    if values.dtype.kind != "f":
        raise TurnjudgeError(f"{side}: is {values.dtype}, whose full scale is not known. Give floats or int16.")
    if not abs(values).max() <= _LOUDEST:
        raise TurnjudgeError(f"{side}: has samples that are not numbers from -1 to 1. Give integers as int16.")
    return values.astype(np.float32)
