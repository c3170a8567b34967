"""The named values of options. It imports nothing heavy, so that the command line starts at once."""

from typing import Literal, get_args

TrackName = Literal["inbound", "outbound"]  # Twilio's
AnnotationKind = Literal["textgrid", "audacity"]
BandName = Literal["telephone", "wide"]
BandChoice = Literal["auto", "telephone", "wide"]
EngineName = Literal["fast", "praat"]
FeatureSetName = Literal["paper", "extended", "neural"]
LearnFrom = Literal["turns", "calls", "both"]
RecipeName = Literal["combined", "paper"]
Topology = Literal["anchored", "ergodic0", "ergodic1", "ergodic2", "concat1", "concat2"]
WordsName = Literal["basic", "neural"]

DEFAULT_ENCODER = DEFAULT_RECOGNISER = "openai/whisper-base"
DEFAULT_ENGINE: EngineName = "fast"
RATING_MODELS = ("random", *get_args(Topology)[1:], "supervised", "constant", "anchored")  # of `hmm-eval`
OutcomeName = Literal[
    "rating", "dissatisfied", "predicted", "survey", "interruptions", "silence", "queue_time", "hold_time", "transfers"
]
GroupingName = Literal["value", "range", "day", "week", "month"]
