import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from numeracy_jax.batching.windows import windows


@settings(max_examples=200, deadline=None)
@given(st.integers(0, 500), st.integers(1, 80), st.integers(0, 100))
def test_windows_fit_overlap_and_own_each_token_once(length, size, overlap):
    cut = windows(length, size, overlap)
    assert [token for window in cut for token in window.owned] == list(range(length))
    assert (len(cut) == 1) == (length <= size)
    for seen, owned in cut:
        assert 0 <= seen.start <= owned.start <= owned.stop <= seen.stop <= length
        assert len(seen) <= size
    for one, following in itertools.pairwise(cut):
        assert one.seen.stop - following.seen.start == min(overlap, size // 2)
