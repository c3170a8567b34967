"""Arithmetic on spans of time, which are (start, end) in seconds."""

from collections.abc import Iterable, Sequence

import numpy as np

Span = tuple[float, float]


def union(spans: Iterable[Span], bridge: float = 0.0) -> list[Span]:
    """In order, and joined wherever they lie no more than `bridge` apart."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= bridge:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def gaps(spans: Iterable[Span], seconds: float) -> list[Span]:
    """What the spans leave of the time from 0 to `seconds`."""
    edges = [0.0, *(edge for span in union(spans) for edge in span), seconds]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end > start]


def total(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def covered(spans: Sequence[Span], by: Iterable[Span]) -> np.ndarray:
    """The share of each span that lies within the others. For a span of no length it is 0."""
    if not spans or not (by := union(by)):
        return np.zeros(len(spans))
    edges, times = np.array(by), np.array(spans)
    before = np.cumulative_sum(np.diff(edges).ravel(), include_initial=True).repeat(2)[1:-1]
    return np.diff(np.interp(times, edges.ravel(), before)).ravel() / np.maximum(np.diff(times).ravel(), 1e-9)


def outside(spans: Sequence[Span], others: Iterable[Span]) -> list[Span]:
    """The spans that lie mostly outside the others."""
    return [span for span, share in zip(spans, covered(spans, others).tolist(), strict=True) if share < 0.5]


def as_mask(spans: Iterable[Span], frames: int, rate: float) -> np.ndarray:
    """Which frames lie in a span, at `rate` frames a second."""
    mask = np.zeros(frames, bool)
    for start, end in spans:
        mask[max(round(start * rate), 0) : max(round(end * rate), 0)] = True
    return mask


def as_spans(mask: np.ndarray, rate: float) -> list[Span]:
    edges = (np.flatnonzero(np.diff(mask, prepend=False, append=False)) / rate).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
