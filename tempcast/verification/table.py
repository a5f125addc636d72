"""Every figure of some scorecards as one tidy table."""

from collections.abc import Iterable, Iterator
from itertools import product

import pandas as pd

from tempcast.verification.axes import ALL, CHANCE, Axis
from tempcast.verification.extremes import VIEWS
from tempcast.verification.scorecard import EVENTS, Scorecard, Topic

_COLUMNS = {
    **dict.fromkeys(["site", "model", "truth", "subject", "view"], "str"),
    "ahead": "Int64",
    **dict.fromkeys(["versus", "by", "group", "score"], "str"),
    **dict.fromkeys(["value", "low", "high"], "float64"),
    "count": "int64",
}
_LISTED_WITHOUT_CASES = ("over_size", "under_size")  # any other score without cases needs a column that a rival lacks


def tabulate(cards: Iterable[tuple[str, Scorecard]], by: Axis | None = None) -> pd.DataFrame:
    """Each card comes with the name of its site."""
    rows = [
        (*owner, *topic._replace(by=axis.name), group, score, figure.value, figure.low, figure.high, figure.count)
        for site, card in cards
        for owner in [(site, card.name, "provisional" if card.provisional else "final")]
        for topic, axis in _everything(card, [by] if by else [])
        for group, figures in card.read(topic, axis).items()
        for score, figure in figures.items()
        if figure.count or score in _LISTED_WITHOUT_CASES
    ]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS).round(6)


def _everything(card: Scorecard, asked: list[Axis]) -> Iterator[tuple[Topic, Axis]]:
    for axis, versus in product((ALL, card.spans, *asked), (None, *card.rivals)):
        yield Topic(versus=versus), axis
    for kind, event in EVENTS.items():
        for ahead, versus in product(card.days_ahead(kind), (None, *card.rivals)):
            for view, axis in product(VIEWS, (ALL, *asked)):
                yield Topic(kind, view, ahead, versus), axis
            for axis in (ALL, *asked, CHANCE):
                yield Topic(event, None, ahead, versus), axis
