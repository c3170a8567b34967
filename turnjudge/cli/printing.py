"""Results as tables on standard output."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from turnjudge.formats.tables.numbers import rounded
from turnjudge.schema.statuses import FAILED, GONE, NO_CUSTOMER, NO_EVIDENCE

if TYPE_CHECKING:
    from turnjudge import Scores

WORST_CALLS_SHOWN = 5
_UNKNOWN = "-"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1) -> None:
    """The first `text_columns` are set left and the others right. Nothing is cut off, or read as markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, name in enumerate(header):
        table.add_column(Text(name), justify="left" if number < text_columns else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(figure(cell)) for cell in row))
    print(f"{title}\n")
    Console(width=1000).print(table)
    print()


def figure(value: Any, decimals: int = 3) -> str:
    if isinstance(value, list | tuple):
        return " to ".join(figure(end, 2) for end in value)
    if pd.isna(value):
        return _UNKNOWN
    if isinstance(value, float):
        return rounded(value, decimals)
    return "".join(letter if letter.isprintable() else " " for letter in str(value))  # no terminal escapes from ids


def print_scores(scores: "Scores") -> None:
    calls = scores.calls[scores.calls["judgment"].notna()]
    turns, unhappy = calls["customer_turns"].sum(), (calls["judgment"] == "dissatisfied").sum()
    flagged = round((calls["dissatisfied_share"] * calls["customer_turns"]).sum())
    counts = scores.calls["status"].value_counts()
    others = {
        FAILED: "failed",
        NO_EVIDENCE: "had no evidence",
        NO_CUSTOMER: "had no customer",
        GONE: "are kept from recordings that are gone",
    }
    rest = "".join(f"; {counts[status]:,} {what}" for status, what in others.items() if status in counts)
    has_ratings = calls["predicted_call_rating"].notna().any()
    print_table(
        f"Scored {len(calls):,} calls{rest}. {unhappy:,} of them, and {flagged:,} of {turns:,} customer turns, "
        "are judged dissatisfied. The worst calls:",
        [
            *("call", "judgment", "predicted rating" if has_ratings else "chance of satisfaction"),
            *("dissatisfied turns", "turning point"),
        ],
        (
            (
                *(row.call, row.judgment),
                figure(row.predicted_call_rating, 1) if has_ratings else percent(1 - row.p_dissatisfied),
                *(percent(row.dissatisfied_share), _turning_point(row)),
            )
            for row in calls.head(WORST_CALLS_SHOWN).itertuples()
        ),
        text_columns=2,
    )


def percent(share: float) -> str:
    return _UNKNOWN if pd.isna(share) else f"{rounded(100 * share, 0)}%"


def _turning_point(call: Any) -> str:
    if pd.isna(call.turning_point):
        return _UNKNOWN if pd.isna(call.turning_turn) else f"turn {call.turning_turn}"
    return f"{call.turning_point // 60:.0f}:{int(call.turning_point % 60):02}"
