"""Reading labels and turn ratings as numbers. `score` does that too, without the imports of training."""

import numpy as np
import pandas as pd


def labels_of(turns: pd.DataFrame, column: str) -> np.ndarray:
    """A column as numbers. What is said of an agent's turn goes to the customer's next, which reacts to it."""
    if column not in turns:
        return np.full(len(turns), np.nan)
    values = turns[column] if column == "rating" else turns[column].map({"satisfied": 0.0, "dissatisfied": 1.0})
    values, customer = values.astype(float), turns["role"] == "customer"
    of_agents = values.mask(customer).groupby(turns["call"], sort=False)
    closing = of_agents.shift(-1).where(turns["call"] != turns["call"].shift(-2))  # an agent's last word has no next
    return values.fillna(of_agents.shift(1)).fillna(closing).to_numpy()
