"""The rating-HMM experiment and a model's view, as tables on standard output."""

from collections.abc import Iterator
from itertools import accumulate

import pandas as pd

from turnjudge.cli.printing import figure, print_table
from turnjudge.evaluation.higashinaka.criteria import SIGNIFICANCE
from turnjudge.evaluation.higashinaka.results import Dimension, HMMEvaluation
from turnjudge.report.model_view import ACT_MODELS, LEAST_TRANSITION, ModelView, shortened

_CRITERIA = {"mr": "MR", "mae": "MAE", "kl": "KL", "mr_per_rating": "MR/r", "mae_per_rating": "MAE/r", "rho": "rho"}
_HIGHER_IS_BETTER = ("mr", "mr_per_rating", "rho")
_SEE_TURN_RATINGS = ["supervised", "constant"]
_MARKS = {"random": "r", "supervised": "s", "constant": "k", "anchored": "a"}
_MARKS_A_LINE = 4
_PROMPTS_SHOWN = 10
_WIDEST_LIST = 90  # characters


def print_dimensions(evaluation: HMMEvaluation) -> None:
    for dimension in evaluation.dimensions:
        _print_dimension(dimension)


def _print_dimension(dimension: Dimension) -> None:
    """Like the paper's Table 1: a row a criterion, a column a model."""
    facts, header = dimension.to_dict(), ["", *dimension.models.index]
    print(
        f"`{dimension.rating}` from `{dimension.call_rating}`: {facts['turns']:,} rated turns of "
        f"{facts['dialogues']:,} dialogues, in {facts['folds']} folds by {dimension.grouped_by}. "
        f"{dimension.training_dialogues:,} dialogues have an overall rating.\n"
    )
    title = f"Cropped to the span that all models rate: {dimension.kept_share:.0%} of the rated turns"
    if not dimension.kept_share:
        title = "No turn is rated by all models, so these figures are uncropped"
    print_table(title, header, _rows(dimension.models, dimension.better_than))
    marks = ", ".join(f"{_mark(name)} {name}" for name in dimension.models.index)
    print(f"* The best of the models that see no turn ratings.\n> Better than these (Steel-Dwass, p < {SIGNIFICANCE}):")
    print(f"  {marks}.\n")
    print_table(
        "Uncropped: until a model first leaves its common states, it gives the commonest overall rating",
        header,
        [*_rows(dimension.uncropped, {}), ["coverage", *(f"{share:.0%}" for share in dimension.uncropped["coverage"])]],
    )


def _rows(figures: pd.DataFrame, better_than: dict[str, dict[str, list[str]]]) -> Iterator[list[str]]:
    for criterion, title in _CRITERIA.items():
        rivals = figures[criterion].drop(_SEE_TURN_RATINGS, errors="ignore").round(3)
        best = rivals.index[rivals == (rivals.max() if criterion in _HIGHER_IS_BETTER else rivals.min())]
        yield [title, *(("*" if name in best else "") + figure(value) for name, value in figures[criterion].items())]
        beaten = [[_mark(name) for name in names] for names in better_than.get(criterion, {}).values()]
        for first in range(0, max(map(len, beaten), default=0), _MARKS_A_LINE):
            yield ["" if first else "  >", *(" ".join(marks[first : first + _MARKS_A_LINE]) for marks in beaten)]


def _mark(model: str) -> str:
    return _MARKS.get(model, model[0] + model[-1])


def print_view(view: ModelView) -> None:
    print_table(
        f"The states of the {view.topology} HMM",
        ["state", "likeliest acts", "dissatisfied", "starts"],
        (
            (name, _listed(view.likeliest(name)), f"{state['dissatisfied']:.0%}", f"{state['initial']:.0%}")
            for name, state in view.states.iterrows()
        ),
        text_columns=2,
    )
    if len(view.transitions):
        rows = ((arc.source, arc.target, figure(arc.probability, 2)) for arc in view.transitions.itertuples())
        print_table(f"Transitions above {LEAST_TRANSITION:g}", ["from", "to", "probability"], rows, text_columns=2)
    for source, name in ACT_MODELS.items():
        if len(acts := view.telling(source)):
            print_table(
                f"Acts and mood, by {name}: the factor on the odds that the caller is dissatisfied",
                ["goes with", "party", "act", "odds", "frequency"],
                (
                    ("unhappy" if odds > 1 else "happy", party, act, f"x{odds:.2f}", f"{frequency:.1%}")
                    for party, act, odds, frequency in acts.drop(columns="source").itertuples(index=False)
                ),
                text_columns=3,
            )
    if view.prompts:
        title = f"{len(view.prompts)} prompts were learnt from what the agents say"
        print_table(title, ["the commonest"], zip(view.prompts[:_PROMPTS_SHOWN]), text_columns=1)
    if view.topics:
        print_table("Topics, from how callers open", ["topic"], zip(view.topics), text_columns=1)
    for note in view.notes:
        print(note)


def _listed(acts: list[tuple[str, float]]) -> str:
    """As many as fit a terminal."""
    parts = [f"{shortened(act)} {probability:.2f}" for act, probability in acts]
    lengths = accumulate(len(part) + 2 for part in parts)
    return ", ".join(part for part, length in zip(parts, lengths, strict=True) if length <= _WIDEST_LIST) or "-"
