"""Find which calls went wrong, and at which turn.

The public names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from turnjudge.errors import TurnjudgeError

if TYPE_CHECKING:
    from turnjudge.evaluation.rating_results import HMMEvaluation
    from turnjudge.evaluation.results import Evaluation
    from turnjudge.evidence.engelbrecht import EngelbrechtClassifier
    from turnjudge.jobs.evaluate import loso_eval
    from turnjudge.jobs.example import write_example
    from turnjudge.jobs.extract import extract
    from turnjudge.jobs.hmm_eval import hmm_eval
    from turnjudge.jobs.rank import rank
    from turnjudge.jobs.score import score
    from turnjudge.jobs.show import show_model
    from turnjudge.jobs.train import train
    from turnjudge.model.model import Model
    from turnjudge.model.storage import load_model, save_model
    from turnjudge.scores.folder import Scores
    from turnjudge.tables.write import write_table
    from turnjudge.view.tables import ModelView

__version__ = "0.1.0"
__all__ = [
    "EngelbrechtClassifier",
    "Evaluation",
    "HMMEvaluation",
    "Model",
    "ModelView",
    "Scores",
    "TurnjudgeError",
    "extract",
    "hmm_eval",
    "load_model",
    "loso_eval",
    "rank",
    "save_model",
    "score",
    "show_model",
    "train",
    "write_example",
    "write_table",
]

_HOMES = {
    "EngelbrechtClassifier": "evidence.engelbrecht",
    "Evaluation": "evaluation.results",
    "HMMEvaluation": "evaluation.rating_results",
    "Model": "model.model",
    "ModelView": "view.tables",
    "Scores": "scores.folder",
    "extract": "jobs.extract",
    "hmm_eval": "jobs.hmm_eval",
    "load_model": "model.storage",
    "loso_eval": "jobs.evaluate",
    "rank": "jobs.rank",
    "save_model": "model.storage",
    "score": "jobs.score",
    "show_model": "jobs.show",
    "train": "jobs.train",
    "write_example": "jobs.example",
    "write_table": "tables.write",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'turnjudge' has no attribute '{name}'")
    return getattr(import_module(f"turnjudge.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
