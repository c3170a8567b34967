"""An evaluation in plain sentences: whether the model beats chance, and whether more ratings would help."""

from typing import TYPE_CHECKING

import pandas as pd

from turnjudge.evaluation.turns.units import FEWEST
from turnjudge.evidence.learning import TEXT_HALF_TRUST
from turnjudge.model.model import Quality

if TYPE_CHECKING:
    from turnjudge.evaluation.turns.results import Evaluation

_SMALL_GAIN = {"turns": 0.02, "calls": 0.04}  # in UAF and in rho: doubling the data for less is not worth it
_FAIR_AUC = 0.65
_MATERIAL = {"turns": "labelled turns", "calls": "rated calls"}
_DO_NOT_RELY = "so do not rely on its judgments"


def quality_of(evaluation: "Evaluation") -> Quality:
    held_out = f"On {evaluation.test}" if evaluation.test else f"On held-out {evaluation.grouped_by}s"
    if shortage := evaluation.too_few.get(evaluation.unit):
        material = _MATERIAL[evaluation.unit]
        return Quality(
            f"{held_out} its quality cannot be measured, {_DO_NOT_RELY}. {_too_few(material, shortage)}.", False
        )
    said, fault, figures = (_of_turns if evaluation.unit == "turns" else _of_calls)(evaluation)
    said += f": {fault}, {_DO_NOT_RELY}." if fault else "."
    if worst := evaluation.worst_tenth:
        share = worst["rated_badly"] / worst["calls"]
        figures |= {"worst_tenth_share": share, "rated_badly_share": worst["share_of_all"]}
        sentences = [
            f"{held_out}, {worst['rated_badly']:,} of the {worst['calls']:,} rated calls that it ranks in the worst "
            f"tenth were rated badly ({share:.0%}), against {worst['share_of_all']:.0%} of all rated calls.",
            said[0].upper() + said[1:],
        ]
    else:
        sentences = [f"{held_out} {said}"]
    if evaluation.test and fault and ((auc := evaluation.models.loc["combined", "auc"]) or 0) > _FAIR_AUC:
        sentences.append(
            f"Its AUC is {auc:.2f}, so its threshold may be what does not carry over, more than its order."
        )
    if shortage := evaluation.too_few.get("turns"):
        sentences.append(f"{_too_few(_MATERIAL['turns'], shortage)}, so the rated calls were evaluated instead.")
    sentences += _on_more_data(evaluation, beats_chance=not fault)
    return Quality(" ".join(sentences), not fault, {name: float(value) for name, value in figures.items()})


def _too_few(material: str, shortage: str) -> str:
    return f"The {material} are too few ({shortage})"


def _of_turns(evaluation: "Evaluation") -> tuple[str, str | None, dict[str, float]]:
    """What to say, the fault if there is one, and the figures."""
    uaf, interval = evaluation.models["uaf"], evaluation.models.loc["combined", "uaf_interval"]
    said = (
        f"it judges turns at UAF {_with_interval(uaf['combined'], interval)}, where guessing gives "
        f"{uaf['chance']:.2f} and the commoner class {uaf['majority']:.2f}"
    )
    figures = {"uaf": uaf["combined"], "chance_uaf": uaf["chance"], "majority_uaf": uaf["majority"]}
    return said, None if interval[0] > _best_baseline(evaluation) else "no better than chance", figures


def _of_calls(evaluation: "Evaluation") -> tuple[str, str | None, dict[str, float]]:
    combined = evaluation.models.loc["combined"]
    rho, interval = (0.0, [0.0, 0.0]) if pd.isna(combined["rho"]) else (combined["rho"], combined["rho_interval"])
    said, figures = f"it ranks calls at rho {_with_interval(rho, interval)}", {"rho": rho}
    if calls := evaluation.call_ratings:
        figures |= {"mae": calls["mae"], "constant_mae": calls["constant_mae"]}
        said = (
            f"its call ratings are off by {calls['mae']:.2f} on average, against {calls['constant_mae']:.2f} for a "
            f"constant, and {said}"
        )
    if interval[0] <= 0:
        return said, "no better than chance", figures
    if evaluation.confusion.sum(axis=1).min() >= FEWEST and combined["uaf"] <= _best_baseline(evaluation):
        return f"{said}, but it flags them at UAF {combined['uaf']:.2f}", "no better than chance", figures
    return said, None, figures


def _best_baseline(evaluation: "Evaluation") -> float:
    return float(evaluation.models.loc[["majority", "chance"], "uaf"].max())


def _with_interval(value: float, interval: list[float]) -> str:
    low, high = (f"{end:.2f}" for end in interval)
    return f"{value:.2f}" if low == high else f"{value:.2f} ({low} to {high})"


def _on_more_data(evaluation: "Evaluation", *, beats_chance: bool) -> list[str]:
    if not (curve := evaluation.learning_curve):
        return []
    (low, high), unit = curve.gain_interval, evaluation.unit
    more = f"more {_MATERIAL[unit]}"
    half = f"with half of them, {'UAF' if unit == 'turns' else 'rho'} is {curve.with_half:.2f}"
    # A model that has learnt nothing yet has a flat curve too, and that says nothing of what is to come.
    if beats_chance and low > 0 and high >= _SMALL_GAIN[unit]:
        return [f"{more.capitalize()} should help: {half}."]
    # So has one that is still held close to the starter.
    if beats_chance and high < _SMALL_GAIN[unit] and (unit == "turns" or evaluation.count >= TEXT_HALF_TRUST):
        return [f"{more.capitalize()} are unlikely to help much: {half}."]
    return [f"It is too early to tell whether {more} would help: {half}."]
