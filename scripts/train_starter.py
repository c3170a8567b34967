"""Build the two starter models, from EmoDB and the model-written turns in `starter_examples/` alone.

    python scripts/train_starter.py [--shared ../shared] [--scratch DIR]

It needs the `neural` extra. `scripts/accuracy.py starter` measures the result on other data.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic_core import to_json
from scipy import sparse
from scipy.special import logit

import turnjudge
from starter_voices import staged_table
from turnjudge.choices import DEFAULT_ENCODER
from turnjudge.evidence.learning import Equations
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.registry import SOURCES
from turnjudge.evidence.source import Source
from turnjudge.model.fusion import Fusion, Link, Weights
from turnjudge.model.model import Quality
from turnjudge.model.storage import STARTERS
from turnjudge.training.dataset import Recipe, dataset_of
from turnjudge.training.fit import fit_model
from turnjudge.training.hmm import anchored
from turnjudge.training.starts import HEARD, melodies

EXAMPLES = Path(__file__).with_name("starter_examples")
# A calm report of a problem is no complaint, but is nearer to one than small talk is.
GRADES = {"routine": 0.0, "problem": 0.6, "unhappy": 1.0}
SINGLE_WEIGHT = 0.2  # single exchanges were written to be hard, and whole dialogues to be typical
PENALTY = 2.0
# The spread of each source's log likelihood ratios over the examples. They are clearer than real turns, so a link that
# was fitted to them would be too sure.
SPREAD = {"words": 1.8, "meaning": 1.8}
RELATIVE, USUAL_VOICE, VOICE_OFFSET = 0.85, -0.8, -0.3
LEVELS = 0.55, 0.85, -0.5  # the HMM's memory, purity and opening; those of the staged calls are only our own script's
CALL_THRESHOLD = 0.3  # even a bad call has mostly calm turns
LEARNT_FROM = "acted German anger (EmoDB) on simulated telephone lines, and {:,} model-written English turns"
SUMMARY = (
    "It has seen no ratings. It hears a voice that grows more heated than the caller's own, and reads unhappy words{}. "
    "Use it to pick calls to listen to, and train on your own ratings when you have them."
)


def read_examples() -> pd.DataFrame:
    paths = sorted(EXAMPLES.glob("*.csv"))
    weights = [1.0 if path.stem.startswith("whole") else SINGLE_WEIGHT for path in paths]
    tables = (pd.read_csv(path).assign(weight=weight) for path, weight in zip(paths, weights, strict=True))
    return pd.concat(tables, ignore_index=True).rename_axis("call")


def text_sources(examples: pd.DataFrame) -> dict[str, Source]:
    turns = examples[["agent", "customer"]].stack().dropna().rename_axis(["call", "role"]).reset_index(name="text")
    observed, everything, sources = Observations.of(turns, SPREAD), np.arange(len(examples)), {}
    root = np.sqrt(examples["weight"].to_numpy())
    problem = [Equations(sparse.diags_array(root, format="csr"), root * examples["kind"].map(GRADES).to_numpy(), False)]
    for name, spread in SPREAD.items():
        learner = SOURCES[name].learner(observed.inputs[name], everything, everything)
        basis = learner.basis(everything, problem, learner.sizes[0])
        weights = basis.solve(problem, [PENALTY])
        sources[name] = basis.model(weights[:, 0] * spread / np.nanstd(basis.scores(everything, weights)))
    return sources | {"words": replace(sources["words"], knows_english=True)}


def starter(calls: pd.DataFrame, of_text: dict[str, Source], weights: dict[str, float]) -> turnjudge.Model:
    dataset = replace(dataset_of(calls, Recipe(), "the staged calls"), starts={})
    model = fit_model(dataset, np.arange(len(dataset.observed.rows)))[0]
    prior, hmm = float(logit(model.dissatisfied_share)), anchored(model.dissatisfied_share, *LEVELS)
    return replace(
        model,
        sources={"voice": model.sources["voice"], **{name: of_text[name] for name in weights}},
        links={"voice": Link(1.0, prior + VOICE_OFFSET), **dict.fromkeys(weights, Link(1.0, prior))},
        fusion=Fusion(Weights({"voice": 1.0, **weights}, RELATIVE, usual=USUAL_VOICE), hmm, Link()),
        threshold=0.5,
        call_threshold=CALL_THRESHOLD,
        band="telephone",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--scratch", type=Path, help="keep the staged calls' features here, for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if not (kept := Path(args.scratch or temporary, "starter-calls.parquet")).exists():
            staged_table(args.shared / "corpora/emodb").to_parquet(kept)
        calls, examples = pd.read_parquet(kept), read_examples()
    heard = turnjudge.extract(args.shared / "corpora/emodb", band="telephone", features="extended")
    HEARD.write_bytes(to_json(melodies(Observations.of(heard, ["voice"]).features).astype(float).round(1).tolist()))
    of_text, learnt_from = text_sources(examples), LEARNT_FROM.format(len(examples))
    plain = starter(calls.drop(columns=calls.filter(regex=r"^neural_").columns), of_text, {"words": 1.0})
    neural = starter(calls, of_text, {"words": 0.45, "meaning": 0.55})
    models = {
        "starter": (replace(plain, feature_set="extended"), " in English"),
        "starter-neural": (replace(neural, feature_set="neural", encoder=DEFAULT_ENCODER), ""),
    }
    for name, (model, language) in models.items():
        quality = Quality(SUMMARY.format(language), beats_chance=True)
        turnjudge.save_model(replace(model, learnt_from=learnt_from, quality=quality), STARTERS[name])


if __name__ == "__main__":
    main()
