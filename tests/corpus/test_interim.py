import pandas as pd

from turnjudge.jobs.inputs import open_table


def said(*rows):
    table = pd.DataFrame(rows, columns=["role", "start", "end", "text"]).assign(call="a")
    return open_table(table)["text"].tolist()


def test_a_recognisers_interim_results_make_one_turn(caplog):
    final = "I want to cancel my order."
    growing = [("user", 2, 2.3, "i"), ("user", 2, 3, "i want two can"), ("user", 2, 4, "i want to cancel")]
    assert said(("bot", 0, 1, "Hello"), ("user", 2, 4, final), *growing) == ["Hello", final]
    assert "3 rows are interim results" in caplog.text


def test_two_things_that_are_stamped_alike_both_stay(caplog):
    rows = [("bot", 0, 1, "One moment."), ("bot", 0, 4, "Your order is on its way."), ("user", 0, 5, "One moment")]
    assert said(*rows) == [row[3] for row in rows]
    assert "count as turns" in caplog.text
