"""What `loso-eval` and `rank` print."""

from typing import TYPE_CHECKING

import pandas as pd

from turnjudge.cli.printing import figure, print_table

if TYPE_CHECKING:
    from turnjudge import Evaluation

MOST_GROUPS_SHOWN = 60
_INTERVAL = "95% interval"
_HEADERS = {"uaf": "UAF", "uar": "UAR", "auc": "AUC", "vs_paper": "UAF - paper's"}


def print_evaluation(evaluation: "Evaluation") -> None:
    unit, group = evaluation.unit, evaluation.grouped_by
    groups = f"{evaluation.predictions['group'].nunique():,} {group}s"
    design = f", held out by {group}: {groups} in {evaluation.folds} folds"
    design = f" of {groups} in {evaluation.test}, which the models did not learn from" if evaluation.test else design
    causal = ", each turn judged by the past alone" if evaluation.causal else ""
    models = evaluation.models.dropna(axis="columns", how="all")
    print_table(
        f"{evaluation.count:,} {unit}{design}{causal}",
        ["model", *(_INTERVAL if name.endswith("_interval") else _HEADERS.get(name, name) for name in models.columns)],
        models.itertuples(),
    )
    if evaluation.confusion.to_numpy().any():
        header = ["truth", *(f"judged {name}" for name in evaluation.confusion.columns)]
        print_table("Confusion matrix of combined", header, evaluation.confusion.itertuples())
        per_group, title = evaluation.per_group, f"Combined by {group}"
        if len(per_group) > MOST_GROUPS_SHOWN:
            per_group = per_group.sort_values(["accuracy", "count"], ascending=[True, False]).head(10)
            title += ": the 10 least accurate (--json has all)"
        print_table(title, [group, unit, "dissatisfied", "UAF", "accuracy"], per_group.itertuples())
    if calls := evaluation.call_ratings:
        print_table(
            f"Predicted ratings of {calls['calls']:,} held-out calls",
            ["model", "mean error", "rho", _INTERVAL],
            [
                ("constant", calls["constant_mae"], None, None),
                ("combined", calls["mae"], calls["rho"], calls["rho_interval"]),
            ],
        )
    if versus := evaluation.versus:
        print_table(
            f"{_HEADERS.get(versus.measure, 'Rho')} against that of {versus.table}, on the same folds",
            ["model", "this table", "that table", "difference", f"paired {_INTERVAL}"],
            (
                (name, first, second, f"{difference:+.3f}", interval and "{:+.3f} to {:+.3f}".format(*interval))
                for name, first, second, difference, interval in versus.models.itertuples()
            ),
        )
    print(evaluation.quality().summary)
    if versus:
        print(versus.summary)


def print_ranking(ranking: pd.DataFrame) -> None:
    print_table(
        "Features by squared SVM weight. Recursive elimination keeps those with a star.",
        ["rank", "feature", "higher means", "squared weight", "kept"],
        (
            (row.rank, row.feature, row.direction, figure(row.squared_weight, 4), "*" if row.kept else "")
            for row in ranking.itertuples()
        ),
        text_columns=3,
    )
