"""The alert's threshold keeps its promise on new calls."""

from types import SimpleNamespace

import numpy as np

from turnjudge.live.events import Alarm, Event
from turnjudge.model.alert import Alert
from turnjudge.training.alert import fit_alert

TURNS = 6


def calls(rng, good, bad):
    labels = np.repeat([0.0, 1.0], [good, bad])
    p = rng.beta(1 + 2 * labels[:, None], 3, (len(labels), TURNS))
    return p, SimpleNamespace(firsts=TURNS * np.arange(len(labels)), call_label=labels.repeat(TURNS))


def raises(p, threshold):
    alarm = Alarm(threshold)
    judged = (Event("turn", n, 0, 0, own, "dissatisfied" if own > 0.4 else "satisfied") for n, own in enumerate(p, 1))
    return any(map(alarm.alerts, judged))


def test_about_one_new_well_rated_call_in_twenty_raises_it():
    rng, raised = np.random.default_rng(0), []
    for _ in range(100):
        p, supervision = calls(rng, 39, 1)
        threshold = fit_alert(p.ravel(), 0.4, supervision).threshold
        raised += [raises(own, threshold) for own in calls(rng, 30, 0)[0].tolist()]
    assert 0.035 < np.mean(raised) < 0.062


def test_what_it_says_is_what_a_live_call_does():
    p, supervision = calls(np.random.default_rng(1), 60, 40)
    alert = fit_alert(p.ravel(), 0.4, supervision)
    raised = [raises(own, alert.threshold) for own in p.tolist()]
    assert f"caught {sum(raised[60:])} of 40" in alert.summary and f"in {sum(raised[:60])} of 60" in alert.summary
    assert sum(raised[60:]) > 10 and sum(raised[:60]) == 2


def test_too_few_calls_promise_nothing():
    p, supervision = calls(np.random.default_rng(2), 18, 5)
    assert "too few" in fit_alert(p.ravel(), 0.4, supervision).summary
    p, supervision = calls(np.random.default_rng(2), 0, 5)
    assert fit_alert(p.ravel(), 0.4, supervision) == Alert()
