"""Arithmetic on spans, against counting frames."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from turnjudge.turns.spans import as_mask, as_spans, covered, gaps, total, union

SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 10)).map(lambda own: (own[0], sum(own))), max_size=6)


@given(SPANS, SPANS)
def test_spans_agree_with_their_masks(spans, others):
    mask = as_mask(others, 50, 1)
    assert union(others) == as_spans(mask, 1)
    assert gaps(others, 50) == as_spans(~mask, 1)
    assert total(union(others)) == mask.sum()
    np.testing.assert_allclose(covered(spans, others), [mask[start:end].mean() for start, end in spans])
