"""What the pages tell of a site's past."""

from collections.abc import Sequence
from dataclasses import dataclass

from tempcast.core.clock import Hour
from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.results.verification import Review, Verification


@dataclass(frozen=True)
class Overview:
    """The whole record."""

    site: Site
    review: Review
    stand_in: Review | None  # the backtest's, while the live record is too short to judge
    newest: Sequence[Issued]  # each model's newest forecast, the main model's first

    @property
    def scored(self) -> Verification:
        return (self.stand_in or self.review).verification


@dataclass(frozen=True)
class Statement:
    """The forecasts issued from `first` to `last`."""

    site: Site
    review: Review
    first: Hour
    last: Hour
