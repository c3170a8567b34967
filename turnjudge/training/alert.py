"""Setting the alert's threshold on held-out causal probabilities."""

import math
from itertools import accumulate

import numpy as np

from turnjudge.model.alert import Alert, Run
from turnjudge.training.supervision import Supervision

FALSE_ALERTS = 0.05  # the most of the well-rated calls that may raise one


def fit_alert(p: np.ndarray, turn_threshold: float, supervision: Supervision) -> Alert:
    """The lowest threshold that a new well-rated call passes with a chance of 5% at most (a conformal quantile).

    The badly rated calls have no say in it, so the share of them that it catches is held out.
    """
    firsts = supervision.firsts

    def weights(call: np.ndarray) -> np.ndarray:
        runs = accumulate(call.tolist(), lambda run, own: run.then(own, own > turn_threshold), initial=Run())
        return np.array([run.weight for run in runs][1:])

    calls, labels = np.split(p, firsts[1:]), supervision.call_label[firsts]
    good, bad = ([weights(calls[at]) for at in np.flatnonzero(labels == label)] for label in (0, 1))
    if not good or not bad:
        return Alert()
    peaks = sorted(own.max() for own in good)
    rank = len(good) + 1 - math.floor(FALSE_ALERTS * (len(good) + 1))
    threshold = float(peaks[rank - 1] if rank <= len(good) else max(peaks[-1], Alert.threshold))
    caught = [(int(np.argmax(own > threshold)) + 1, len(own)) for own in bad if own.max() > threshold]
    summary = f"Live, its alert would have caught {len(caught):,} of {len(bad):,} badly rated held-out calls"
    if caught:
        turn, count = np.quantile(caught, 0.5, axis=0, method="lower")
        summary += f", typically at the customer's turn {turn} of {count}"
    summary += f", and gone off in {sum(peak > threshold for peak in peaks):,} of {len(good):,} well-rated ones."
    if rank > len(good):
        summary += f" Those are too few to hold false alerts to {FALSE_ALERTS:.0%}."
    return Alert(threshold, summary)
