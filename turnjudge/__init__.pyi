from .errors import TurnjudgeError as TurnjudgeError
from .evaluation.comparisons.results import Comparison as Comparison
from .evaluation.higashinaka.results import HMMEvaluation as HMMEvaluation
from .evaluation.turns.results import Evaluation as Evaluation
from .formats.tables.write import write_table as write_table
from .jobs.compare import compare as compare
from .jobs.evaluate import loso_eval as loso_eval
from .jobs.example import write_example as write_example
from .jobs.extract import extract as extract
from .jobs.hmm_eval import hmm_eval as hmm_eval
from .jobs.measure import measure as measure
from .jobs.rank import rank as rank
from .jobs.replay import replay as replay
from .jobs.score import score as score
from .jobs.serve import serve as serve
from .jobs.show import show_model as show_model
from .jobs.train import train as train
from .live.call import LiveCall as LiveCall
from .live.events import Event as Event
from .model.model import Model as Model
from .model.storage import load_model as load_model
from .model.storage import save_model as save_model
from .report.folder import Scores as Scores
from .report.model_view import ModelView as ModelView
from .training.classifier import TurnClassifier as TurnClassifier
from .training.engelbrecht import EngelbrechtClassifier as EngelbrechtClassifier

__version__: str
