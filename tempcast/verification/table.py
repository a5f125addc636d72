"""Every figure of some scorecards as one tidy table."""

from collections.abc import Iterable, Iterator
from itertools import product

import pandas as pd

from tempcast.verification.axes import ALL, CHANCE, Axis
from tempcast.verification.extremes import VIEWS
from tempcast.verification.scorecard import EVENTS, Scorecard
from tempcast.verification.tally import Grouped

_COLUMNS = {
    **dict.fromkeys(["site", "model", "truth", "subject", "view"], "str"),
    "ahead": "Int64",
    **dict.fromkeys(["versus", "by", "group", "score"], "str"),
    **dict.fromkeys(["value", "low", "high"], "float64"),
    "count": "int64",
}

_Topic = tuple[str, str | None, int | None, str | None]  # subject, view, ahead, versus


def tabulate(site: str, cards: Iterable[Scorecard], by: Axis | None = None) -> pd.DataFrame:
    rows = [
        (*owner, *topic, axis.name, group, score, figure.value, figure.low, figure.high, figure.count)
        for card in cards
        for owner in [(site, card.name, card.truth.name)]
        for topic, axis, grouped in _everything(card, [by] if by else [])
        for group, figures in grouped.items()
        for score in figures
        if axis is ALL or not score.startswith("below_q")  # eleven more rows for each group would drown the rest
        for figure in [figures[score]]
    ]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS).round(6)


def _everything(card: Scorecard, asked: list[Axis]) -> Iterator[tuple[_Topic, Axis, Grouped]]:
    for axis in (ALL, card.spans, *asked):
        yield ("hourly", None, None, None), axis, card.hourly(axis)
        for rival in card.rivals:
            yield ("hourly", None, None, rival), axis, card.against(rival, axis)
    calendar = [ALL, *(axis for axis in asked if axis.coordinate == "month")]
    for kind, event in EVENTS.items():
        for ahead in card.days_ahead(kind):
            for view, axis in product(VIEWS, calendar):
                yield (kind, view, ahead, None), axis, card.peaks(kind, view, ahead, axis)
            for axis in (*calendar, CHANCE):
                yield (event, None, ahead, None), axis, card.warnings(kind, ahead, axis)
