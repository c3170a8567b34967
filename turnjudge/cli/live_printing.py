"""A live call's events as lines of text."""

from turnjudge.live.events import Event


def in_words(seconds: float, event: Event) -> str:
    if event.kind == "alert":
        return f"{seconds:6.1f} s  ALERT at turn {event.turn}"
    judgment = f"{event.judgment} ({event.p_dissatisfied:.2f})" if event.judgment else "not judged"
    evidence = f": {event.evidence}" if event.evidence else ""
    return f"{seconds:6.1f} s  turn {event.turn}, {event.start:.1f} to {event.end:.1f} s, {judgment}{evidence}"
