import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from turnjudge.evidence.topics import OTHER, learn_topics, topics_of

MATTERS = {
    "Rechnung": ("Ich habe eine Frage zu meiner Rechnung [number]", "Ich sehe mir die Rechnung an"),
    "Paket": ("Ich habe eine Frage zu meinem Paket [number]", "Ich sehe mir das Paket an"),
    "Passwort": ("Ich habe mein Passwort vergessen", "Ich setze das Passwort zurück"),
}


def call(name, opening, answer="Gern"):
    said = [("agent", "Guten Tag"), ("customer", "Hallo"), ("customer", opening), ("agent", answer)]
    return pd.DataFrame(said, columns=["role", "text"]).assign(call=name)


def calls():
    return pd.concat([call(f"{key}-{n}", *own) for key, own in MATTERS.items() for n in range(8)], ignore_index=True)


def test_topics_are_named_by_the_words_that_calls_take_up():
    topics = learn_topics(calls())
    assert sorted(topics.names) == ["paket", "passwort", "rechnung"]
    new = [call("a", "Wo bleibt das Paket"), call("b", "Schönes Wetter heute"), call("c", None).assign(text=None)]
    new = pd.concat(new, ignore_index=True)
    assert topics_of(new, topics).fillna("").tolist()[::4] == ["paket", OTHER, ""]


def test_what_one_caller_says_is_no_topic():
    assert learn_topics(calls().assign(speaker=lambda turns: turns["call"].str.partition("-")[0])) is None
    assert learn_topics(calls().drop(columns="text")) is None


def test_topics_agree_with_the_domains_of_multiwoz(shared):
    turns = pd.read_csv(shared / "corpora/uss-mwoz.csv.gz")
    domain = turns["act"].str.extract(r"^(?!general|Booking)(\w+)-")[0].groupby(turns["call"]).first().dropna()
    found = topics_of(turns, learn_topics(turns)).groupby(turns["call"]).first()
    assert normalized_mutual_info_score(domain, found[domain.index]) >= 0.5


def test_an_opening_ends_where_it_has_said_something_that_others_say():
    turns = calls()
    turns.loc[turns["text"] == "Hallo", "text"] = [
        f"Name{letter} Nachname{letter} Ort{letter}" for letter in "abcdefghijklmnopqrstuvwx"
    ]
    later = turns.drop_duplicates("call").assign(role="customer", text="Passwort Passwort vergessen")
    topics = learn_topics(turns)
    found = topics_of(pd.concat([turns, later]).sort_values("call", kind="stable"), topics)
    assert found.value_counts().to_dict() == {"paket": 40, "passwort": 40, "rechnung": 40}
