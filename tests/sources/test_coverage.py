import numpy as np
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from tempcast.core.site import Site
from tempcast.plugin import Request
from tempcast.sources.coverage import Coverage

NOW, WANTED = 490_000, (480_000, 480_999)


@given(st.sets(st.integers(*WANTED), max_size=30), st.sets(st.integers(*WANTED), max_size=300))
def test_every_empty_hour_is_missing_again_a_day_later_until_it_is_filled(empty, also_asked):
    def resumed(memo):
        return Coverage.accompanying(Request(Site("here", 0, 0), None), memo, [WANTED], WANTED)

    filled = np.array(sorted({*range(WANTED[0], WANTED[1] + 1)} - empty))
    with time_machine.travel(NOW * 3600, tick=False) as traveller:
        coverage = resumed({}).receiving(WANTED, filled, NOW)
        if also_asked:
            coverage = coverage.receiving((min(also_asked), max(also_asked)), filled, NOW)
        assert resumed(coverage.memo).missing == []
        traveller.shift(86_400)
        asked = set()
        while missing := resumed(coverage.memo).missing:
            asked.update(range(missing[0][0], missing[0][1] + 1))
            coverage = coverage.receiving(missing[0], np.arange(WANTED[0], WANTED[1] + 1), NOW)
    assert empty <= asked and bool(asked) == bool(empty) and not coverage.holes
