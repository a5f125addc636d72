from hypothesis import given
from hypothesis import strategies as st

from tempcast.sources import spans

SPANS = st.lists(st.tuples(st.integers(-200, 200), st.integers(-200, 200)), max_size=6)


def hours(found):
    return [hour for start, end in found for hour in range(start, end + 1)]


@given(SPANS, SPANS)
def test_cutting_spans_is_the_difference_of_their_hours(whole, cuts):
    assert hours(spans.without(whole, cuts)) == sorted({*hours(whole)} - {*hours(cuts)})


@given(SPANS, st.integers(1, 5))
def test_pieces_hold_each_hour_once_newest_first_within_the_days_allowed(whole, days):
    pieces = spans.pieces(whole, days)
    assert hours(reversed(pieces)) == sorted({*hours(whole)})
    assert all(0 <= end // 24 - start // 24 < days for start, end in pieces)
